//! Joins a process's three standard streams to a job.

use std::io;
use std::os::fd::OwnedFd;

use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio_util::sync::CancellationToken;

use crate::job::{Input, MOST_OUTPUT};
use crate::output::LARGEST_CHUNK;
use crate::{Channel, Job};

/// A pipe holds at most 1 MiB. Anything more comes from a process that was left behind.
const READS_AFTER_THE_END: usize = (1 << 20) / LARGEST_CHUNK;

/// The host's ends.
pub(crate) struct Streams {
    stdin: Sender,
    stdout: Receiver,
    stderr: Receiver,
}

impl Streams {
    /// Also gives the process's ends, in the order of their numbers.
    pub(crate) fn new() -> io::Result<(Self, [OwnedFd; 3])> {
        let (input, output, errors) = (io::pipe()?, io::pipe()?, io::pipe()?);
        let ours = Self {
            stdin: Sender::from_owned_fd(input.1.into())?,
            stdout: Receiver::from_owned_fd(output.0.into())?,
            stderr: Receiver::from_owned_fd(errors.0.into())?,
        };
        Ok((ours, [input.0.into(), output.1.into(), errors.1.into()]))
    }

    /// Until `ended`, and not until the pipes close: a process in the background may keep them.
    pub(crate) async fn pump<T>(
        self,
        job: &Job,
        (first, rest): (Vec<u8>, Input),
        ended: impl Future<Output = T>,
    ) -> T {
        let has_ended = CancellationToken::new();
        let (outcome, ..) = tokio::join!(
            async {
                let _on_ending = has_ended.drop_guard_ref();
                ended.await
            },
            has_ended.run_until_cancelled(feed(self.stdin, first, rest)),
            follow(self.stdout, job, Channel::Stdout, &has_ended),
            follow(self.stderr, job, Channel::Stderr, &has_ended),
        );
        outcome
    }
}

pub(crate) async fn feed(
    mut to: impl AsyncWrite + Unpin,
    first: Vec<u8>,
    mut rest: Input,
) -> io::Result<()> {
    to.write_all(&first).await?;
    while let Some(bytes) = rest.recv().await {
        to.write_all(&bytes).await?;
    }
    to.shutdown().await
}

async fn follow(mut pipe: Receiver, job: &Job, channel: Channel, has_ended: &CancellationToken) {
    let mut buffer = vec![0; LARGEST_CHUNK];
    while let Some(read) = has_ended.run_until_cancelled(pipe.read(&mut buffer)).await {
        let Ok(length @ 1..) = read else { return };
        job.print(channel, &buffer[..length]).await;
    }
    // Asked directly, since the runtime may not have heard yet that there is more.
    for _ in 0..READS_AFTER_THE_END {
        match rustix::io::read(&pipe, &mut buffer[..]) {
            Ok(0) => return,
            Ok(length) => job.print(channel, &buffer[..length]).await,
            Err(_) => break,
        }
    }
    // A closed pipe would kill a server that was left in the background, at its first line of log.
    tokio::spawn(async {
        tokio::io::copy(&mut pipe.take(MOST_OUTPUT), &mut tokio::io::sink()).await
    });
}
