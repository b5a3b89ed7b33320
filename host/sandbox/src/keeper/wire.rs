//! What the host and a keeper say: JSON after its length, with descriptors beside it.
//!
//! Each request has a socket of its own, which the host passes over the keeper's standard input.
//! Closing that socket cancels the request.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::Interest;
use tokio::net::UnixStream;

use crate::Command;

/// A command at its longest, with every character escaped.
const LONGEST: usize = 1 << 20;
const ROOM_FOR_DESCRIPTORS: usize = rustix::cmsg_space!(ScmRights(3));

#[cfg(target_os = "linux")]
const KEPT_FROM_CHILDREN: RecvFlags = RecvFlags::CMSG_CLOEXEC;
#[cfg(not(target_os = "linux"))]
const KEPT_FROM_CHILDREN: RecvFlags = RecvFlags::empty();

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub(crate) memory: u64,
    pub(crate) processes: u64,
    pub(crate) file_size: u64,
    /// How much its folder and its home may grow.
    pub(crate) disk: u64,
    /// What is left of the workspace's quota.
    pub(crate) room: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// The first. Its reply brings the socket that the sandbox's proxy listens on. It is refused
    /// if any of the host's `private` paths can be seen.
    Begin {
        limits: Limits,
        private: Vec<PathBuf>,
    },
    /// It brings the three standard streams.
    Run(Command),
    /// Its reply brings the connection.
    Connect(u16),
    Freeze(bool),
    Clear,
}

/// An exit code or 0, or else why there is none.
pub(super) type Reply = Result<i32, String>;

pub(super) fn adopt(socket: OwnedFd) -> io::Result<UnixStream> {
    let socket = std::os::unix::net::UnixStream::from(socket);
    socket.set_nonblocking(true)?;
    UnixStream::from_std(socket)
}

pub(super) async fn send(
    socket: &UnixStream,
    message: &impl Serialize,
    mut descriptors: &[BorrowedFd<'_>],
) -> io::Result<()> {
    let text = serde_json::to_vec(message)?;
    let whole = [&(text.len() as u32).to_le_bytes()[..], &text].concat();
    let mut rest = &whole[..];
    while !rest.is_empty() {
        let attempt = || {
            let mut room = [MaybeUninit::uninit(); ROOM_FOR_DESCRIPTORS];
            let mut beside = SendAncillaryBuffer::new(&mut room);
            if !descriptors.is_empty() {
                beside.push(SendAncillaryMessage::ScmRights(descriptors));
            }
            Ok(sendmsg(socket, &[IoSlice::new(rest)], &mut beside, SendFlags::empty())?)
        };
        let sent = socket.async_io(Interest::WRITABLE, attempt).await?;
        (rest, descriptors) = (&rest[sent..], &[]);
    }
    Ok(())
}

pub(super) async fn receive<T: DeserializeOwned>(
    socket: &UnixStream,
) -> io::Result<(T, Vec<OwnedFd>)> {
    let (mut length, mut descriptors) = ([0; 4], Vec::new());
    fill(socket, &mut length, &mut descriptors).await?;
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut text = vec![0; length];
    fill(socket, &mut text, &mut descriptors).await?;
    Ok((serde_json::from_slice(&text)?, descriptors))
}

async fn fill(socket: &UnixStream, buffer: &mut [u8], found: &mut Vec<OwnedFd>) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        let attempt = || {
            let mut room = [MaybeUninit::uninit(); ROOM_FOR_DESCRIPTORS];
            let mut beside = RecvAncillaryBuffer::new(&mut room);
            let into = &mut [IoSliceMut::new(&mut buffer[filled..])];
            let received = recvmsg(socket, into, &mut beside, KEPT_FROM_CHILDREN)?;
            for message in beside.drain() {
                if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                    found.extend(descriptors.take(3_usize.saturating_sub(found.len())));
                }
            }
            Ok(received.bytes)
        };
        match socket.async_io(Interest::READABLE, attempt).await? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            more => filled += more,
        }
    }
    Ok(())
}
