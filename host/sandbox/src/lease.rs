//! One holder's right to one sandbox, for as long as it is used.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tenon_types::{Error, Place, PluginName, Result, Timestamp, WorkspaceId, view};
use tokio::sync::Semaphore;

use crate::gate::Tenancy;
use crate::job::Halt;
use crate::sandbox::Sandbox;
use crate::template::TERMS;
use crate::{Job, Permit, Sandboxes, Template, new_id};

const MOST_CONNECTIONS: usize = 128;

#[derive(Clone, PartialEq)]
pub enum Holder {
    Thread(String),
    /// Whatever a person does outside a thread.
    Person,
    Named(String),
    /// With a sandbox under its own grant.
    Plugin(PluginName),
}

/// Who asks for a sandbox, and for what.
pub struct Claim {
    pub workspace: WorkspaceId,
    pub holder: Holder,
    pub owner: String,
    pub project: Option<String>,
    /// The project's, or else the workspace's.
    pub folder: PathBuf,
    /// Stands in for the driver's.
    pub permit: Option<Arc<Permit>>,
    /// Whether whoever asked still has the right to it.
    pub is_entitled: Box<dyn Fn() -> bool + Send + Sync>,
}

pub struct Lease {
    pub id: String,
    pub claim: Claim,
    pub template: Arc<Template>,
    /// The driver that was asked for first, if another had to stand in.
    pub(crate) stands_in_for: Option<PluginName>,
    pub(crate) pool: Arc<Sandboxes>,
    pub(crate) tenancy: Arc<Tenancy>,
    /// Held while it sleeps, wakes or is replaced.
    pub(crate) sandbox: tokio::sync::Mutex<Arc<Sandbox>>,
    /// With a name for those that go on without a handle.
    pub(crate) jobs: Mutex<Vec<(Option<JobName>, Arc<Job>)>>,
    pub(crate) clock: Mutex<Clock>,
    pub(crate) connections: Arc<Semaphore>,
    pub(crate) end: Halt,
    created_at: Timestamp,
}

/// The plugin that started it, and what that calls it.
pub(crate) type JobName = (String, String);

pub(crate) struct Clock {
    fence: u64,
    term: Duration,
    restarts: u32,
    pub(crate) visitors: usize,
    pub(crate) is_asleep: bool,
    pub(crate) renewed: Instant,
    /// A preview keeps it awake, but does not renew it.
    pub(crate) stirred: Instant,
    pub(crate) checked: Instant,
}

impl Claim {
    /// Whether both mean one lease. A thread's is the same whoever sends its next message.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let is_shared = matches!(self.holder, Holder::Thread(_) | Holder::Plugin(_));
        (&self.workspace, &self.holder, &self.project)
            == (&other.workspace, &other.holder, &other.project)
            && (is_shared || self.owner == other.owner)
    }

    pub(crate) fn tenancy(&self, template: &Template) -> Result<Arc<Tenancy>> {
        let permit = self.permit.as_ref().unwrap_or(&template.permit);
        let shares_folder = matches!(template.traits.place, Place::Local | Place::Remote);
        let folder = shares_folder.then(|| permit.folder(&self.folder)).transpose()?;
        Ok(Tenancy::new(permit.clone(), folder.flatten()))
    }
}

impl Lease {
    pub(crate) fn new(pool: &Arc<Sandboxes>, claim: Claim, sandbox: Arc<Sandbox>) -> Result<Self> {
        let (template, now) = (sandbox.site.template.clone(), Instant::now());
        let clock = Clock {
            fence: pool.next_fence(),
            term: template.settings.expiry,
            restarts: 0,
            visitors: 0,
            is_asleep: false,
            renewed: now,
            stirred: now,
            checked: now,
        };
        Ok(Self {
            id: new_id()?,
            claim,
            template,
            stands_in_for: None,
            pool: pool.clone(),
            tenancy: sandbox.site.gate.tenancy(),
            sandbox: tokio::sync::Mutex::new(sandbox),
            jobs: Mutex::default(),
            clock: Mutex::new(clock),
            connections: Arc::new(Semaphore::new(MOST_CONNECTIONS)),
            end: Halt::default(),
            created_at: Timestamp::now(),
        })
    }

    pub fn view(&self) -> view::Lease {
        let (Claim { holder, owner, project, .. }, jobs) = (&self.claim, self.running().len());
        let (mut name, mut thread, mut plugin) = (None, None, None);
        match holder.clone() {
            Holder::Named(given) => name = Some(given),
            Holder::Thread(id) => thread = Some(id),
            Holder::Plugin(own) => plugin = Some(own),
            Holder::Person => {}
        }
        let clock = self.clock.lock();
        view::Lease {
            id: self.id.clone(),
            driver: self.template.name.clone(),
            kind: self.template.traits.kind.clone(),
            owner: plugin.is_none().then(|| owner.clone()),
            name,
            thread,
            plugin,
            project: project.clone(),
            fence: clock.fence,
            asleep: clock.is_asleep,
            jobs,
            restarts: clock.restarts,
            created_at: self.created_at,
            expires_at: Timestamp::now() + clock.time_left(),
        }
    }

    pub fn check_term(term: Duration) -> Result<Duration> {
        let refusal = || Error::invalid("a lease or a preview lasts between a second and 24 hours");
        TERMS.contains(&term).then_some(term).ok_or_else(refusal)
    }

    pub fn renew(&self, term: Option<Duration>) {
        let (mut clock, now) = (self.clock.lock(), Instant::now());
        (clock.term, clock.renewed, clock.stirred) = (term.unwrap_or(clock.term), now, now);
    }

    pub fn check_fence(&self, given: Option<u64>) -> Result<()> {
        match (given, self.clock.lock().fence) {
            (Some(given), fence) if given != fence => Err(Error::conflict(format!(
                "the fence {given} is stale: this lease has been taken over, and has {fence}"
            ))),
            _ => Ok(()),
        }
    }

    /// Shuts out whoever had it, and stops their jobs.
    pub(crate) async fn take_over(&self) {
        self.clock.lock().fence = self.pool.next_fence();
        self.running().iter().for_each(|job| job.stop("its lease has been taken over"));
        let sandbox = self.sandbox.lock().await;
        if let Some(keeper) = sandbox.site.keeper()
            && let Err(error) = keeper.clear().await
        {
            sandbox.destroy(&error.message).await;
        }
    }

    /// Why it has to end, if it has.
    pub(crate) fn lapse(&self) -> Option<&'static str> {
        if !self.template.permit.holds() || self.claim.permit.iter().any(|own| !own.holds()) {
            return Some("its grant has changed");
        }
        if !(self.claim.is_entitled)() {
            return Some("its holder has lost the right to it");
        }
        self.clock.lock().time_left().is_zero().then_some("its lease has expired")
    }

    pub(crate) fn running(&self) -> Vec<Arc<Job>> {
        self.jobs.lock().iter().map(|(_, job)| job).filter(|it| it.is_running()).cloned().collect()
    }

    /// Gives why.
    pub async fn ended(&self) -> String {
        self.end.raised().await
    }

    pub(crate) fn check_open(&self) -> Result<()> {
        let ended = |why| Err(Error::conflict(format!("the sandbox has ended: {why}")));
        self.end.reason().map_or(Ok(()), ended)
    }

    /// Its sandbox, awake, or a new one if that has failed.
    pub(crate) fn ready(&self) -> BoxFuture<'_, Result<Arc<Sandbox>>> {
        Box::pin(async move {
            let mut sandbox = self.sandbox.lock().await;
            self.check_open()?;
            if let Err(error) = sandbox.rouse().await {
                tracing::warn!("a sandbox of `{}` is replaced: {error}", self.template.name);
                sandbox.destroy(&error.message).await;
                // They must not be taken for running in the new one.
                futures::future::join_all(self.running().iter().map(|job| job.ended())).await;
                *sandbox = self.pool.provide(&self.template, self.tenancy.clone()).await?;
                self.clock.lock().restarts += 1;
            }
            let mut clock = self.clock.lock();
            (clock.is_asleep, clock.stirred) = (false, Instant::now());
            Ok(sandbox.clone())
        })
    }

    /// Returns once nothing of it runs. Dropping the future does not stop the clearing up.
    pub async fn stop(self: &Arc<Self>, why: &str) {
        if let Some(ending) = self.begin_to_stop(why) {
            let _ = ending.await;
        }
    }

    pub(crate) fn begin_to_stop(
        self: &Arc<Self>,
        why: &str,
    ) -> Option<tokio::task::JoinHandle<()>> {
        if !self.end.raise(why) {
            return None;
        }
        self.pool.forget(self);
        let (lease, why) = (self.clone(), why.to_owned());
        Some(self.pool.tasks.spawn(async move {
            let (sandbox, jobs) = (lease.sandbox.lock().await.clone(), lease.running());
            // A sleeping one has been synced, and is not woken only to be destroyed.
            if !sandbox.is_asleep() && sandbox.doom.reason().is_none() {
                jobs.iter().for_each(|job| job.stop(&why));
                futures::future::join_all(jobs.iter().map(|job| job.ended())).await;
                if let Err(error) = sandbox.pull().await {
                    tracing::warn!("a sandbox's last changes to files are lost: {error}");
                }
                if lease.claim.permit.is_none() && lease.pool.take_back(&sandbox).await {
                    return;
                }
            }
            sandbox.destroy(&why).await;
        }))
    }
}

impl Clock {
    fn time_left(&self) -> Duration {
        if self.visitors > 0 { self.term } else { self.term.saturating_sub(self.renewed.elapsed()) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.running().iter().for_each(|job| job.stop("its lease has ended"));
    }
}
