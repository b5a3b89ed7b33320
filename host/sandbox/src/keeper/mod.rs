//! The keeper is the host's own program, run as the first process of a local sandbox. It starts jobs
//! and holds them to the limits. It hands sockets of the sandbox's network out to the host, which is
//! how the proxy and previews reach a namespace that has no route to anywhere.
//!
//! This file is the host's side. A keeper ends, and with it all in its sandbox, when the host does.

mod disk;
mod processes;
mod serve;
mod watch;
mod wire;

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tenon_egress::{Relay, RelayTerms};
use tenon_types::limits::GIB;
use tenon_types::{CommandTemplate, Error, Result};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

pub use self::serve::{KEEPER_COMMAND, keep_sandbox};
pub(crate) use self::wire::Limits;
use self::wire::{Reply, Request};
use crate::gate::Gate;
use crate::job::Input;
use crate::process::Program;
use crate::streams::Streams;
use crate::{Command, Ending, Job, unavailable};

const PATIENCE: Duration = Duration::from_secs(10);
const LAST_WORDS: u64 = 2048;
const RELAY: RelayTerms = RelayTerms { allowance: 4 * GIB, allows_plain_http: true };

pub(crate) struct Keeper {
    control: Control,
    program: Mutex<Program>,
    _relay: AbortOnDropHandle<()>,
}

struct Control(UnixStream);

impl Keeper {
    pub(crate) async fn start(
        mut command: tokio::process::Command,
        template: &CommandTemplate,
        (limits, private): (Limits, Vec<PathBuf>),
        gate: Arc<Gate>,
    ) -> Result<Self> {
        let (control, theirs) = pair().map_err(|cause| Error::internal("make a socket", cause))?;
        command.stdin(theirs).stdout(Stdio::null()).stderr(Stdio::piped());
        let (control, mut program) = (Control(control), Program::start(command, template)?);
        let begun = async {
            let listener = control.fetch(&Request::Begin { limits, private }).await?;
            TcpListener::from_std(listener.into())
        };
        let cause = match begun.await {
            Ok(listener) => {
                let relay =
                    AbortOnDropHandle::new(tokio::spawn(Relay::open(listener, RELAY, gate)));
                return Ok(Self { control, program: Mutex::new(program), _relay: relay });
            }
            Err(cause) => cause,
        };
        // Or it would go on waiting, and so would the reading of its last words.
        drop(control);
        let mut said = String::new();
        if let Some(errors) = program.0.stderr.take() {
            let _ = timeout(PATIENCE, errors.take(LAST_WORDS).read_to_string(&mut said)).await;
        }
        let said = Some(said.trim().to_owned()).filter(|it| !it.is_empty());
        let (program, cause) = (template.target(), said.unwrap_or_else(|| cause.to_string()));
        Err(unavailable(format!("`{program}` made no sandbox: {cause}")))
    }

    pub(crate) async fn run(&self, job: &Job, mut command: Command, rest: Input) -> Result<Ending> {
        let input = (std::mem::take(&mut command.input), rest);
        let (streams, theirs) = Streams::new().map_err(lost)?;
        let borrowed = theirs.each_ref().map(AsFd::as_fd);
        let channel = self.control.ask(&Request::Run(command), &borrowed).await.map_err(lost)?;
        drop(theirs);
        let (reply, _) =
            streams.pump(job, input, wire::receive::<Reply>(&channel)).await.map_err(lost)?;
        Ok(reply.map_or_else(Ending::Stopped, Ending::Exited))
    }

    pub(crate) async fn connect(&self, port: u16) -> io::Result<TcpStream> {
        TcpStream::from_std(self.control.fetch(&Request::Connect(port)).await?.into())
    }

    pub(crate) async fn freeze(&self, is_frozen: bool) -> Result<()> {
        self.control.settle(&Request::Freeze(is_frozen)).await.map(drop).map_err(lost)
    }

    /// Also kills what jobs have left in the background.
    pub(crate) async fn clear(&self) -> Result<()> {
        self.control.settle(&Request::Clear).await.map(drop).map_err(lost)
    }

    pub(crate) async fn health(&self) -> Result<()> {
        match self.program.lock().await.0.try_wait() {
            Ok(None) => Ok(()),
            _ => Err(unavailable("the sandbox has died")),
        }
    }

    /// Returns once nothing runs in it.
    pub(crate) async fn stop(&self) {
        let _ = rustix::net::shutdown(&self.control.0, rustix::net::Shutdown::Both);
        let program = &mut self.program.lock().await.0;
        if timeout(PATIENCE, program.wait()).await.is_err() {
            let _ = program.kill().await;
        }
    }
}

impl Control {
    async fn ask(&self, request: &Request, with: &[BorrowedFd<'_>]) -> io::Result<UnixStream> {
        let (channel, theirs) = pair()?;
        // So short that it is written at once, and never mixed with another.
        wire::send(&self.0, &(), &[theirs.as_fd()]).await?;
        drop(theirs);
        wire::send(&channel, request, with).await.map(|()| channel)
    }

    /// For the requests that are answered at once.
    async fn settle(&self, request: &Request) -> io::Result<Vec<OwnedFd>> {
        let answered = async { wire::receive::<Reply>(&self.ask(request, &[]).await?).await };
        let (reply, descriptors) = timeout(PATIENCE, answered).await??;
        reply.map(|_| descriptors).map_err(io::Error::other)
    }

    async fn fetch(&self, request: &Request) -> io::Result<OwnedFd> {
        let socket = self.settle(request).await?.pop().ok_or(io::ErrorKind::InvalidData)?;
        rustix::io::ioctl_fionbio(&socket, true)?;
        Ok(socket)
    }
}

fn passed(limit: &str, setting: &str) -> String {
    format!("the sandbox passed its limit of {limit}, which is the driver's setting `{setting}`")
}

fn pair() -> io::Result<(UnixStream, OwnedFd)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    Ok((wire::adopt(ours.into())?, theirs.into()))
}

fn lost(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe => {
            unavailable("the sandbox has died")
        }
        _ => unavailable(format!("the sandbox cannot be reached: {cause}")),
    }
}
