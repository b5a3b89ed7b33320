//! One sandbox, whether its driver or its keeper does the work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use futures::future::BoxFuture;
use tenon_types::{Access, Place, Result};
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::gate::Tenancy;
use crate::job::{Halt, Input};
use crate::sync::Mirror;
use crate::{Command, Driver, Ending, Job, Site, unavailable};

/// For what a driver should do at once.
const PATIENCE: Duration = Duration::from_secs(30);

/// Dropping it has it destroyed.
pub(crate) struct Sandbox {
    pub(crate) site: Arc<Site>,
    pub(crate) doom: Arc<Halt>,
    /// Cancelled once it has been destroyed.
    pub(crate) is_gone: CancellationToken,
    mirror: Mutex<Mirror>,
    is_asleep: AtomicBool,
    is_in_doubt: AtomicBool,
}

impl Sandbox {
    pub(crate) fn new(site: Arc<Site>) -> Arc<Self> {
        Arc::new(Self {
            site,
            doom: Arc::default(),
            is_gone: CancellationToken::new(),
            mirror: Mutex::default(),
            is_asleep: AtomicBool::default(),
            is_in_doubt: AtomicBool::default(),
        })
    }

    pub(crate) fn driver(&self) -> &dyn Driver {
        &*self.site.template.driver
    }

    fn place(&self) -> Place {
        self.site.template.traits.place
    }

    pub(crate) async fn set_up(self: &Arc<Self>) -> Result<()> {
        let Some(script) = self.site.template.settings.setup.clone() else { return Ok(()) };
        let (command, (job, input)) = (Command { script, ..Command::default() }, Job::new(false)?);
        command.check()?;
        self.site.gate.tenancy().admit(&job);
        let (done, ()) = tokio::join!(job.open(true).succeed(), self.run(&job, command, input));
        match done {
            Err(error) if self.is_in_doubt.load(Relaxed) => Err(unavailable(error.message)),
            done => done.map_err(|error| error.context("the set-up script failed")),
        }
    }

    pub(crate) async fn attach(&self, tenancy: Arc<Tenancy>) -> Result<()> {
        *self.site.gate.tenancy.lock() = tenancy;
        self.driver().attach(&self.site).await
    }

    /// Tells whether it can serve another lease.
    pub(crate) async fn reset(self: &Arc<Self>) -> Result<bool> {
        self.rouse().await?;
        *self.site.gate.tenancy.lock() = Tenancy::new(self.site.template.permit.clone(), None);
        *self.mirror.lock().await = Mirror::default();
        Ok(self.driver().reset(&self.site).await? && self.set_up().await.map(|()| true)?)
    }

    /// Ends `job` in every case.
    /// Boxed, so that what sets a sandbox up does not carry the room for it.
    pub(crate) fn run<'a>(
        &'a self,
        job: &'a Arc<Job>,
        command: Command,
        input: Input,
    ) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            let time = command.time();
            let attempt = async {
                self.push(job).await?;
                self.exec(job, command, input).await
            };
            let bounded = async {
                tokio::select! {
                    biased;
                    why = self.doom.raised() => Ending::Stopped(why),
                    outcome = timeout(time, attempt) => match outcome {
                        Ok(Ok(ending)) => ending,
                        Ok(Err(error)) => {
                            self.is_in_doubt.store(true, Relaxed);
                            Ending::Stopped(error.with_hint())
                        }
                        Err(_) => Ending::Stopped(format!("it ran past its time limit of {time:?}")),
                    },
                }
            };
            let ending = job.supervise(bounded).await;
            if matches!(self.place(), Place::Remote | Place::Device) && self.doom.reason().is_none()
            {
                self.clear_up_after(job, &ending).await;
            }
            if self.place() != Place::Wasm {
                self.site.gate.tenancy().permit.grantor.may_have_written();
            }
            job.end(ending);
        })
    }

    async fn exec(&self, job: &Arc<Job>, command: Command, mut input: Input) -> Result<Ending> {
        if let Some(keeper) = self.site.keeper() {
            return keeper.run(job, command, input).await;
        }
        let (driver, site) = (self.driver(), &self.site);
        let forward = async {
            job.has_begun.cancelled().await;
            while let Some(bytes) = input.recv().await {
                driver.send(site, job.id.clone(), bytes).await?;
            }
            driver.send(site, job.id.clone(), Vec::new()).await
        };
        tokio::select! {
            code = driver.exec(site, command, job.clone()) => code.map(Ending::Exited),
            Err(error) = forward, if job.is_interactive => Err(error),
        }
    }

    async fn clear_up_after(&self, job: &Job, ending: &Ending) {
        if matches!(ending, Ending::Stopped(_))
            && let Err(error) = promptly(self.driver().kill(&self.site, job.id.clone())).await
        {
            // Whatever is still running there ends with the sandbox.
            self.doom.raise(&format!("one of its jobs could not be killed: {error}"));
        } else if !job.is_interactive {
            match self.pull().await {
                Ok(remarks) => remarks.iter().for_each(|remark| job.remark(remark)),
                Err(error) => {
                    job.remark(&format!("its changes to files are not saved yet: {error}"))
                }
            }
        }
    }

    async fn push(&self, job: &Job) -> Result<()> {
        if self.place() == Place::Remote
            && let Some(folder) = &self.site.gate.tenancy().folder
        {
            let remarks = self.mirror.lock().await.push(&self.site, &folder.path).await?;
            remarks.iter().for_each(|remark| job.remark(remark));
        }
        Ok(())
    }

    pub(crate) async fn pull(&self) -> Result<Vec<String>> {
        match &self.site.gate.tenancy().folder {
            Some(folder) if self.place() == Place::Remote && folder.access == Access::Write => {
                self.mirror.lock().await.pull(&self.site, &folder.path).await
            }
            _ => Ok(Vec::new()),
        }
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.is_asleep.load(Relaxed)
    }

    pub(crate) async fn sleep(&self) -> Result<()> {
        if let Err(error) = self.pull().await {
            tracing::warn!("a sandbox sleeps with changes that are not synced: {error}");
        }
        // First, since a sleep that fails may have happened all the same.
        self.is_asleep.store(true, Relaxed);
        match self.site.keeper() {
            Some(keeper) => keeper.freeze(true).await,
            None => self.driver().sleep(&self.site).await,
        }
    }

    /// Fails if it cannot take a job.
    pub(crate) async fn rouse(&self) -> Result<()> {
        if let Some(why) = self.doom.reason() {
            return Err(unavailable(why));
        }
        let keeper = self.site.keeper();
        if self.is_asleep() {
            match &keeper {
                Some(keeper) => keeper.freeze(false).await?,
                None => self.driver().wake(&self.site).await?,
            }
            self.is_asleep.store(false, Relaxed);
        }
        if keeper.is_some() || self.is_in_doubt.load(Relaxed) {
            self.health().await
        } else {
            Ok(())
        }
    }

    pub(crate) async fn health(&self) -> Result<()> {
        match self.site.keeper() {
            Some(keeper) => keeper.health().await?,
            None if self.place() == Place::Wasm => {}
            None => promptly(self.driver().health(&self.site)).await?,
        }
        self.is_in_doubt.store(false, Relaxed);
        Ok(())
    }

    pub(crate) async fn destroy(&self, why: &str) {
        self.doom.raise(why);
        if self.place() != Place::Wasm {
            self.is_gone.cancelled().await;
        }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.doom.raise("nobody needs it");
    }
}

pub(crate) async fn promptly<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = || unavailable(format!("its driver did not answer within {PATIENCE:?}"));
    timeout(PATIENCE, work).await.map_err(|_| late())?
}
