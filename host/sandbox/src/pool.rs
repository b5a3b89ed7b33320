//! Finds a claim its lease: the one that it has, a warm sandbox, a new one, or a place in the queue.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tenon_types::{Code, Error, PluginName, Result, Timestamp, WorkspaceId};
use tokio::sync::{Notify, OwnedMutexGuard};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::previews::Link;
use crate::sandbox::Sandbox;
use crate::upkeep::Condition;
use crate::{Claim, Holder, Lease, Site, Template, new_id, unavailable};

const LONGEST_WAIT: Duration = Duration::from_secs(60);
const LONGEST_QUEUE: usize = 64;
/// A driver that is full cannot tell when it has room again.
const PAUSE: Duration = Duration::from_secs(2);
const LEASES_PER_WORKSPACE: usize = 1024;

pub struct Sandboxes {
    /// Where each sandbox has a folder.
    pub(crate) yard: PathBuf,
    pub(crate) most: usize,
    /// Every sandbox from before it is made until after it is destroyed.
    pub(crate) sites: Mutex<Vec<Arc<Site>>>,
    pub(crate) warm: Mutex<Vec<Arc<Sandbox>>>,
    pub(crate) leases: Mutex<Vec<Arc<Lease>>>,
    pub(crate) conditions: Mutex<HashMap<(WorkspaceId, PluginName), Condition>>,
    pub(crate) links: Mutex<HashMap<String, Link>>,
    pub(crate) preview_origin: OnceLock<String>,
    pub(crate) tasks: TaskTracker,
    pub(crate) closing: CancellationToken,
    turns: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    pub(crate) freed: Notify,
    fences: AtomicU64,
}

impl Sandboxes {
    pub fn new(yard: PathBuf, most: usize) -> Arc<Self> {
        Arc::new(Self {
            yard,
            most,
            sites: Mutex::default(),
            warm: Mutex::default(),
            leases: Mutex::default(),
            conditions: Mutex::default(),
            links: Mutex::default(),
            preview_origin: OnceLock::new(),
            tasks: TaskTracker::new(),
            closing: CancellationToken::new(),
            turns: Mutex::default(),
            freed: Notify::new(),
            fences: AtomicU64::default(),
        })
    }

    /// Of all drivers and workspaces, with those that are being made or destroyed.
    pub fn count(&self) -> usize {
        self.sites.lock().len()
    }

    pub fn leases_of(&self, workspace: &WorkspaceId) -> Vec<Arc<Lease>> {
        let mut leases = self.all_leases_of(workspace);
        leases.retain(|lease| lease.lapse().is_none());
        leases
    }

    /// Also those that the next sweep will end.
    pub fn all_leases_of(&self, workspace: &WorkspaceId) -> Vec<Arc<Lease>> {
        self.leases.lock().iter().filter(|it| it.claim.workspace == *workspace).cloned().collect()
    }

    /// For one call, where each job is a fresh instance anyway. It is never listed.
    pub fn borrow(self: &Arc<Self>, claim: Claim, template: &Arc<Template>) -> Result<Arc<Lease>> {
        let sandbox = Sandbox::new(Site::new(&self.yard, new_id()?, template));
        Ok(Arc::new(Lease::new(self, claim, sandbox)?))
    }

    /// A lease that is never listed, and ends when it is dropped.
    pub async fn try_out(
        self: &Arc<Self>,
        claim: Claim,
        templates: &[Arc<Template>],
    ) -> Result<Arc<Lease>> {
        let sandbox = self.wait_for_sandbox(&claim, templates).await?;
        Ok(Arc::new(Lease::new(self, claim, sandbox)?))
    }

    /// `templates` are tried in order.
    pub async fn lease(
        self: &Arc<Self>,
        claim: Claim,
        templates: &[Arc<Template>],
    ) -> Result<Arc<Lease>> {
        let who = match &claim.holder {
            Holder::Thread(id) => id.as_str(),
            Holder::Plugin(name) => name,
            Holder::Person | Holder::Named(_) => &claim.owner,
        };
        let _own_turn = self.turn(format!("claim {} {who}", claim.workspace)).lock_owned().await;
        let held = self.leases_of(&claim.workspace);
        let (first, is_named) =
            (templates.first().map(|it| &it.name), matches!(claim.holder, Holder::Named(_)));
        let is_meant = |lease: &&Arc<Lease>| {
            let own = &lease.template.name;
            lease.claim.is_like(&claim)
                && templates.iter().any(|it| it.name == *own)
                && (is_named || [Some(own), lease.stands_in_for.as_ref()].contains(&first))
        };
        if let Some(lease) = held.iter().find(is_meant) {
            if is_named {
                lease.take_over().await;
            }
            lease.renew(None);
            return Ok(lease.clone());
        }
        if held.len() >= LEASES_PER_WORKSPACE {
            return Err(full(format!("a workspace has at most {LEASES_PER_WORKSPACE} leases")));
        }
        let sandbox = self.wait_for_sandbox(&claim, templates).await?;
        let mut lease = Lease::new(self, claim, sandbox)?;
        lease.stands_in_for = first.filter(|it| **it != lease.template.name).cloned();
        let lease = Arc::new(lease);
        self.leases.lock().push(lease.clone());
        Ok(lease)
    }

    /// Only the first in the queue tries, so that nobody is overtaken.
    fn wait_for_sandbox<'a>(
        self: &'a Arc<Self>,
        claim: &'a Claim,
        templates: &'a [Arc<Template>],
    ) -> BoxFuture<'a, Result<Arc<Sandbox>>> {
        Box::pin(async move {
            let names: Vec<&str> = templates.iter().map(|template| &*template.name).collect();
            let queue = self.turn(format!("queue {} {names:?}", claim.workspace));
            let (deadline, mut front) =
                (Instant::now() + LONGEST_WAIT, None::<OwnedMutexGuard<()>>);
            let mut refusal = full("others are waiting for a sandbox");
            loop {
                let freed = self.freed.notified();
                if front.is_some() || queue.try_lock().is_ok() {
                    match self.try_each(claim, templates).await {
                        Err(error) if error.code == Code::TooManyCalls => refusal = error,
                        outcome => return outcome,
                    }
                }
                // A waiter holds the queue twice.
                if front.is_none() && Arc::strong_count(&queue) > 2 * LONGEST_QUEUE {
                    return Err(refusal.context(format_args!("{LONGEST_QUEUE} are in the queue")));
                }
                let wait = async {
                    match front {
                        None => front = Some(queue.clone().lock_owned().await),
                        Some(_) => {
                            self.make_way(claim, templates);
                            let _ = timeout(PAUSE, freed).await;
                        }
                    }
                };
                if timeout_at(deadline, wait).await.is_err() {
                    return Err(
                        refusal.context(format_args!("no sandbox came free in {LONGEST_WAIT:?}"))
                    );
                }
            }
        })
    }

    async fn try_each(
        self: &Arc<Self>,
        claim: &Claim,
        templates: &[Arc<Template>],
    ) -> Result<Arc<Sandbox>> {
        let mut failures = Vec::new();
        for template in templates {
            match async { self.provide(template, claim.tenancy(template)?).await }.await {
                Ok(sandbox) => return Ok(sandbox),
                Err(error) => failures.push(error.context(&template.name)),
            }
            if let Some(refusal) = failures.pop_if(|error| error.code == Code::InvalidArguments) {
                return Err(refusal);
            }
        }
        let is_full = failures.iter().any(|error| error.code == Code::TooManyCalls);
        let messages: Vec<&str> = failures.iter().map(|error| &*error.message).collect();
        let error =
            if is_full { full(messages.join("; ")) } else { unavailable(messages.join("; ")) };
        Err(Error { hint: failures.iter().find_map(|error| error.hint.clone()), ..error })
    }

    /// Ends the lease that has slept longest, unless a client has asked for it by name.
    fn make_way(&self, claim: &Claim, templates: &[Arc<Template>]) {
        let mut leases = self.leases_of(&claim.workspace);
        leases.retain(|lease| {
            templates.iter().any(|template| template.name == lease.template.name)
                && !matches!(lease.claim.holder, Holder::Named(_))
                && Some(lease.clock.lock()).is_some_and(|it| it.is_asleep && it.visitors == 0)
        });
        if let Some(lease) = leases.iter().min_by_key(|lease| lease.clock.lock().stirred) {
            lease.begin_to_stop("it was asleep, and its place was needed");
        }
    }

    pub(crate) fn forget(&self, lease: &Lease) {
        self.leases.lock().retain(|other| other.id != lease.id);
        self.links.lock().retain(|_, link| !std::ptr::eq(link.lease.as_ptr(), lease));
    }

    /// Never below the clock, so that it grows across restarts too.
    pub(crate) fn next_fence(&self) -> u64 {
        self.fences.fetch_max(Timestamp::now().millis(), Relaxed);
        self.fences.fetch_add(1, Relaxed)
    }

    pub(crate) fn turn(&self, key: String) -> Arc<tokio::sync::Mutex<()>> {
        let mut turns = self.turns.lock();
        turns.retain(|_, turn| turn.strong_count() > 0);
        let known = turns.entry(key).or_default();
        let turn = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&turn);
        turn
    }
}

pub(crate) fn full(message: impl Into<String>) -> Error {
    Error::new(Code::TooManyCalls, message)
}
