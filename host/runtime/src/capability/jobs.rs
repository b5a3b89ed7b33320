//! `tenon:sandbox`: jobs, the leases that run them in sandboxes, and `process`, which runs them on
//! the host's machine.

use std::sync::Arc;
use std::time::Duration;

use tenon_sandbox::{Channel, Command, Ending, JobHandle, Visit, run_program};
use tenon_types::text::excerpt;
use tenon_types::{Code, CommandTemplate, Error, Result};
use tokio::sync::OwnedSemaphorePermit;
use wasmtime::component::{HasSelf, Linker, Resource};

use crate::bounds::PROGRAMS_AT_ONCE;
use crate::driver::bindings::tenon::sandbox::{jobs, leases, outlets, process};
use crate::instance::State;

#[expect(unreachable_pub, reason = "the bindings re-export it")]
pub struct OpenJob {
    handle: JobHandle,
    _visit: Option<Arc<Visit>>,
    _place: Option<OwnedSemaphorePermit>,
}

#[expect(unreachable_pub, reason = "the bindings re-export it")]
pub struct OpenLease(Arc<Visit>);

/// A refusal goes to the guest, and a bad handle traps.
type Told<T> = wasmtime::Result<Result<T, jobs::Error>>;

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    jobs::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    leases::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    process::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    outlets::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl jobs::Host for State {}

impl jobs::HostJob for State {
    async fn read(&mut self, job: Resource<OpenJob>, wait_ms: u64) -> wasmtime::Result<jobs::News> {
        let news = self.table.get(&job)?.handle.read(Duration::from_millis(wait_ms)).await;
        let chunk = |(channel, bytes)| match channel {
            Channel::Stdout => jobs::Chunk { channel: jobs::Channel::Stdout, bytes },
            Channel::Stderr => jobs::Chunk { channel: jobs::Channel::Stderr, bytes },
        };
        Ok(jobs::News {
            chunks: news.chunks.into_iter().map(chunk).collect(),
            skipped: news.skipped,
            position: news.position,
            ending: news.ending.map(|ending| match ending {
                Ending::Exited(code) => jobs::Ending::Exited(code),
                Ending::Stopped(why) => jobs::Ending::Stopped(why),
            }),
        })
    }

    async fn seek(&mut self, job: Resource<OpenJob>, position: u64) -> wasmtime::Result<()> {
        self.table.get(&job)?.handle.seek(position);
        Ok(())
    }

    async fn write(&mut self, job: Resource<OpenJob>, bytes: Vec<u8>) -> Told<()> {
        Ok(self.table.get(&job)?.handle.write(bytes).await.map_err(Into::into))
    }

    async fn end_input(&mut self, job: Resource<OpenJob>) -> wasmtime::Result<()> {
        self.table.get(&job)?.handle.end_input();
        Ok(())
    }

    async fn kill(&mut self, job: Resource<OpenJob>) -> wasmtime::Result<()> {
        self.table.get(&job)?.handle.kill();
        Ok(())
    }

    async fn take_turn(&mut self, job: Resource<OpenJob>) -> wasmtime::Result<()> {
        self.table.get_mut(&job)?.handle.take_turn().await;
        Ok(())
    }

    async fn end_turn(&mut self, job: Resource<OpenJob>) -> wasmtime::Result<()> {
        self.table.get_mut(&job)?.handle.end_turn();
        Ok(())
    }

    async fn note(&mut self, job: Resource<OpenJob>) -> wasmtime::Result<String> {
        Ok(self.table.get(&job)?.handle.note())
    }

    async fn set_note(&mut self, job: Resource<OpenJob>, note: String) -> Told<()> {
        Ok(self.table.get(&job)?.handle.set_note(note).map_err(Into::into))
    }

    async fn drop(&mut self, job: Resource<OpenJob>) -> wasmtime::Result<()> {
        Ok(self.table.delete(job).map(drop)?)
    }
}

impl leases::Host for State {
    async fn open(&mut self, kind: String) -> Told<Resource<OpenLease>> {
        self.open_lease(&kind, false).await
    }

    async fn open_private(&mut self, kind: String) -> Told<Resource<OpenLease>> {
        self.open_lease(&kind, true).await
    }
}

impl leases::HostLease for State {
    async fn start(
        &mut self,
        lease: Resource<OpenLease>,
        command: jobs::Command,
    ) -> Told<Resource<OpenJob>> {
        self.start_job(&lease, None, command).await
    }

    async fn start_named(
        &mut self,
        lease: Resource<OpenLease>,
        name: String,
        command: jobs::Command,
    ) -> Told<Resource<OpenJob>> {
        self.start_job(&lease, Some(name), command).await
    }

    async fn find(
        &mut self,
        lease: Resource<OpenLease>,
        name: String,
    ) -> Told<Option<Resource<OpenJob>>> {
        let visit = self.table.get(&lease)?.0.clone();
        let Some(found) = visit.find(&name).await.transpose() else { return Ok(Ok(None)) };
        Ok(self.hand_over(found.map(|handle| OpenJob::during(visit, handle)))?.map(Some))
    }

    async fn names(&mut self, lease: Resource<OpenLease>) -> wasmtime::Result<Vec<String>> {
        Ok(self.table.get(&lease)?.0.names())
    }

    async fn preview(
        &mut self,
        lease: Resource<OpenLease>,
        port: u16,
        seconds: u64,
    ) -> Told<String> {
        let preview = self.table.get(&lease)?.0.lease.preview(port, Duration::from_secs(seconds));
        Ok(preview.map(|preview| preview.url).map_err(Into::into))
    }

    async fn drop(&mut self, lease: Resource<OpenLease>) -> wasmtime::Result<()> {
        Ok(self.table.delete(lease).map(drop)?)
    }
}

impl process::Host for State {
    async fn run(&mut self, name: String, arguments: Vec<String>) -> Told<Resource<OpenJob>> {
        let (command, site) = (self.command(&name), self.host.as_ref().and_then(|it| it.site()));
        let place = self.ledger.bounds.programs.clone().try_acquire_owned().map_err(|_| {
            Error::new(
                Code::TooManyCalls,
                format!("a plugin runs {PROGRAMS_AT_ONCE} programs at once"),
            )
        });
        let started = async {
            let (place, handle) =
                (place?, run_program(&command?, arguments, site.as_deref()).await?);
            Ok(OpenJob { handle, _visit: None, _place: Some(place) })
        };
        let started = started.await;
        self.hand_over(started)
    }

    async fn keep(&mut self, name: String, arguments: Vec<String>) -> Told<()> {
        let (command, site) = (self.command(&name), self.host.as_ref().and_then(|it| it.site()));
        let site = site.ok_or_else(|| Error::forbidden("only a driver can start a keeper"));
        Ok(async { site?.keep(&command?, arguments).await }.await.map_err(Into::into))
    }
}

impl State {
    fn command(&self, name: &str) -> Result<CommandTemplate> {
        let command = self.ledger.bounds.grant.commands.get(name).cloned();
        command.ok_or_else(|| {
            let cause = format!("the command `{}` is not granted", excerpt(name));
            let remedy = "a host administrator can grant what its manifest asks for, with `tenon enable PLUGIN --yes`";
            self.ledger.deny_with(&cause, Some(remedy));
            Error::forbidden(cause)
        })
    }

    async fn open_lease(&mut self, kind: &str, is_private: bool) -> Told<Resource<OpenLease>> {
        let visit = match &self.host {
            Some(host) => host.open_sandbox(kind, is_private).await,
            None => Err(Error::forbidden("a plugin has no sandbox while it lists its tools")),
        };
        self.hand_over(visit.map(|visit| OpenLease(Arc::new(visit))))
    }

    async fn start_job(
        &mut self,
        lease: &Resource<OpenLease>,
        name: Option<String>,
        command: jobs::Command,
    ) -> Told<Resource<OpenJob>> {
        let visit = self.table.get(lease)?.0.clone();
        let started = visit.start(name, command.into()).await;
        self.hand_over(started.map(|handle| OpenJob::during(visit, handle)))
    }

    fn hand_over<T: Send + 'static>(&mut self, made: Result<T>) -> Told<Resource<T>> {
        Ok(match made {
            Ok(made) => Ok(self.table.push(made)?),
            Err(error) => Err(error.into()),
        })
    }
}

impl OpenJob {
    fn during(visit: Arc<Visit>, handle: JobHandle) -> Self {
        Self { handle, _visit: Some(visit), _place: None }
    }
}

impl From<Error> for jobs::Error {
    fn from(error: Error) -> Self {
        Self { code: error.code.name(), message: error.with_hint() }
    }
}

impl From<jobs::Command> for Command {
    fn from(command: jobs::Command) -> Self {
        let jobs::Command { script, arguments, environment, folder, input, .. } = command;
        let timeout = command.timeout_ms.map(Duration::from_millis);
        let is_interactive = command.interactive;
        Self { script, arguments, environment, folder, input, is_interactive, timeout }
    }
}

impl From<Command> for jobs::Command {
    fn from(command: Command) -> Self {
        let (timeout_ms, interactive) =
            (Some(command.time().as_millis() as u64), command.is_interactive);
        let Command { script, arguments, environment, folder, input, .. } = command;
        Self { script, arguments, environment, folder, input, interactive, timeout_ms, extra: None }
    }
}
