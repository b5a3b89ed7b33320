//! On the host's own machine, `tenon mcp` passes its standard input and output to the host and steps
//! aside. Copying them would add two hops between processes, which take longer than a call does.
//!
//! The client sends one message on a Unix socket: a [`Claim`], with both descriptors attached. The
//! host answers [`TAKEN`], or closes. It sends [`FINISHED`] once the input has ended and all is answered.

use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};
use tenon_kernel::Action;
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::time::timeout;

use super::stdio;
use crate::App;

const TAKEN: u8 = b'+';
const FINISHED: u8 = b'.';
const LONGEST_CLAIM: usize = 4096;
const PATIENCE: Duration = Duration::from_secs(10);

type Space = [MaybeUninit<u8>; rustix::cmsg_space!(ScmRights(2))];

#[derive(Serialize, Deserialize)]
struct Claim {
    token: String,
    workspace: String,
}

pub enum Handover {
    /// Nothing has been read or written, so the client can still copy the streams itself.
    Declined,
    Finished,
    /// The host stopped while the client still had more to say.
    BrokenOff,
}

/// The client's half. It blocks for as long as the host serves this process's standard streams.
pub fn hand_over(socket: &Path, token: &str, workspace: &str) -> Handover {
    let (input, output) = (io::stdin(), io::stdout());
    let streams = [input.as_fd(), output.as_fd()];
    let claim =
        serde_json::json!(Claim { token: token.into(), workspace: workspace.into() }).to_string();
    let flags = streams.map(fcntl_getfl);
    let mut answer = Vec::new();
    if streams.into_iter().all(can_be_polled) {
        let _ = offer(socket, claim.as_bytes(), &streams)
            .and_then(|mut host| host.read_to_end(&mut answer));
    }
    // The host made them non-blocking, and a shell may go on to use them.
    for (stream, flags) in streams.into_iter().zip(flags) {
        let _ = flags.and_then(|flags| fcntl_setfl(stream, flags));
    }
    match answer[..] {
        [] => Handover::Declined,
        [TAKEN, FINISHED] => Handover::Finished,
        _ => Handover::BrokenOff,
    }
}

fn can_be_polled(stream: BorrowedFd<'_>) -> bool {
    fstat(stream).is_ok_and(|stat| {
        matches!(FileType::from_raw_mode(stat.st_mode), FileType::Fifo | FileType::Socket)
    })
}

fn offer(
    socket: &Path,
    claim: &[u8],
    streams: &[BorrowedFd<'_>],
) -> io::Result<std::os::unix::net::UnixStream> {
    let host = std::os::unix::net::UnixStream::connect(socket)?;
    let mut space: Space = [MaybeUninit::uninit(); _];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(streams));
    sendmsg(&host, &[IoSlice::new(claim)], &mut attached, SendFlags::empty())?;
    Ok(host)
}

/// The host's half. Whatever it declines, the client then asks over HTTP, and hears why there.
pub(crate) async fn take_over(app: Arc<App>, mut client: UnixStream) -> Option<()> {
    let received =
        timeout(PATIENCE, client.async_io(Interest::READABLE, || receive(&client))).await;
    let (Claim { token, workspace }, [input, output]) = received.ok()?.ok()?;
    let principal = app.kernel.authenticate(&token).await.ok()?;
    app.kernel.authorise(&principal, &workspace, Action::ListTools).ok()?;
    // Editors give sockets as often as pipes, and reading and writing are the same for both.
    let input = pipe::Receiver::from_owned_fd_unchecked(non_blocking(input)?).ok()?;
    let output = pipe::Sender::from_owned_fd_unchecked(non_blocking(output)?).ok()?;
    client.write_u8(TAKEN).await.ok()?;

    tokio::select! {
        () = stdio::converse(&app, &principal, &workspace, input, output) => {}
        // Ending `tenon mcp` must end the conversation, as it would with any server.
        _ = client.read_u8() => return None,
    }
    app.kernel
        .authorise(&principal, &workspace, Action::ListTools)
        .ok()
        .filter(|()| !app.stopping.is_cancelled())?;
    client.write_u8(FINISHED).await.ok()
}

fn receive(client: &UnixStream) -> io::Result<(Claim, [OwnedFd; 2])> {
    let mut claim = [0; LONGEST_CLAIM];
    let mut space: Space = [MaybeUninit::uninit(); _];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let length =
        recvmsg(client, &mut [IoSliceMut::new(&mut claim)], &mut attached, RecvFlags::empty())?
            .bytes;
    let streams: Vec<OwnedFd> = match attached.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(streams)) => streams.collect(),
        _ => Vec::new(),
    };
    Ok((
        serde_json::from_slice(&claim[..length])?,
        streams.try_into().map_err(|_| io::ErrorKind::InvalidData)?,
    ))
}

fn non_blocking(stream: OwnedFd) -> Option<OwnedFd> {
    fcntl_setfd(&stream, FdFlags::CLOEXEC).ok()?;
    fcntl_setfl(&stream, fcntl_getfl(&stream).ok()? | OFlags::NONBLOCK).ok()?;
    can_be_polled(stream.as_fd()).then_some(stream)
}
