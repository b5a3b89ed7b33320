//! Takes a service's events to their subscribers, and its own events and timers to it.
//!
//! Each step is stored after it is done, so a crash can repeat one but never lose it.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_runtime::Hook;
use tenon_store::{Claim, Document, Due, Published};
use tenon_types::service::{CONFIGURED, Delivery, DeliveryKind, PERSON_REMOVED};
use tenon_types::text::truncate;
use tenon_types::{Code, Digest, PluginName, Result, Timestamp, WorkspaceId, random};
use tokio::time::{sleep, timeout};

use super::Service;
use crate::{Kernel, Occasion, Principal};

const HOUR: Duration = Duration::from_secs(60 * 60);
/// Timers do not follow the wall clock when it is set, so it is read at least this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);
const PAUSE_WHEN_CLAIMED: Duration = Duration::from_millis(250);
const LONGEST_ERROR: usize = 1024;
const FIRINGS_AT_ONCE: usize = 64;

/// The last of a service's events whose triggers have their firings, by its number and its time. It is
/// stored with them, so that a crash does not fire them again. This is a stored format.
#[derive(PartialEq, Serialize, Deserialize)]
struct Announced(u64, Timestamp);

impl Document for Announced {
    const KIND: &'static str = "announced";
}

/// It finds its service anew at each step, since a migration may have moved the data.
pub(super) struct Courier {
    pub(super) kernel: Arc<Kernel>,
    pub(super) workspace: WorkspaceId,
    pub(super) name: PluginName,
}

impl Courier {
    pub(super) async fn work(self, set_up: Digest, configured: Value) {
        let _only_one = self.claim().await;
        while !self.attempt(self.tell_of_set_up(set_up, &configured)).await {}
        let deliver = async |kind| loop {
            self.attempt(self.deliver_next(kind)).await;
        };
        let pass_on = async {
            loop {
                self.attempt(self.pass_on_next()).await;
            }
        };
        let tidy = async {
            loop {
                self.attempt(async {
                    self.kernel.visit(&self.workspace, &self.name).await?.depot.tidy().await
                })
                .await;
                sleep(HOUR).await;
            }
        };
        tokio::join!(deliver(DeliveryKind::Event), deliver(DeliveryKind::Timer), pass_on, tidy);
    }

    /// The node that was chosen before may not have stopped yet.
    async fn claim(&self) -> Option<Claim> {
        let (cluster, name) =
            (self.kernel.cluster()?, format!("courier/{}/{}", self.workspace, self.name));
        loop {
            match cluster.try_claim(&name).await {
                Ok(Some(claim)) => return Some(claim),
                _ => sleep(PAUSE_WHEN_CLAIMED).await,
            }
        }
    }

    async fn attempt(&self, step: impl Future<Output = Result<()>>) -> bool {
        let Err(error) = step.await else { return true };
        // Where the service has been disabled, this is stopped before it wakes.
        sleep(PAUSE_AFTER_FAILURE).await;
        tracing::warn!(
            "a delivery for `{}` in workspace `{}` is tried again: {error}",
            self.name,
            self.workspace.name()
        );
        false
    }

    async fn tell_of_set_up(&self, set_up: Digest, data: &Value) -> Result<()> {
        let visit = self.kernel.visit(&self.workspace, &self.name).await?;
        match visit.service.hooks.listens() {
            true => {
                visit
                    .depot
                    .queue_if_changed(&set_up.hex(), from_host(CONFIGURED, data.clone())?)
                    .await
            }
            false => Ok(()),
        }
    }

    async fn deliver_next(&self, kind: DeliveryKind) -> Result<()> {
        let (mut queued, due) = {
            let visit = self.kernel.visit(&self.workspace, &self.name).await?;
            (visit.depot.queued.subscribe(), visit.depot.next_due(kind).await?)
        };
        match due {
            Some(due) if due.at.has_passed() => {
                let is_removal = due.delivery.name == PERSON_REMOVED;
                self.deliver(due).await?;
                if is_removal {
                    let visit = self.kernel.visit(&self.workspace, &self.name).await?;
                    visit.service.premises.removals.have_changed().await;
                }
            }
            Some(due) => {
                let left = Duration::from_millis(
                    due.at.millis().saturating_sub(Timestamp::now().millis()),
                );
                drop(timeout(left.min(LONGEST_SLEEP), queued.changed()).await);
            }
            None => drop(queued.changed().await),
        }
        Ok(())
    }

    async fn deliver(&self, mut due: Due) -> Result<()> {
        // What a service with no hooks is told by the host, it has not asked for.
        let visit = self.kernel.visit(&self.workspace, &self.name).await?;
        if !visit.service.hooks.listens() && due.delivery.name.starts_with("host:") {
            return visit.depot.note_delivered(due).await;
        }
        drop(visit);
        let principal = Principal::of_plugin(&self.workspace, &self.name).reacting(due.is_reaction);
        let (place, hook) = (self.workspace.name(), Hook::Deliver(due.delivery.clone()));
        let taken = self.kernel.call_hook(&principal, (&place, &self.name), hook).await;
        let visit = self.kernel.visit(&self.workspace, &self.name).await?;
        let error = match taken {
            Ok(_) => return visit.depot.note_delivered(due).await,
            // The host had no room, which is not the service's fault.
            Err(error) if matches!(error.code, Code::Unavailable | Code::TooManyCalls) => {
                return Err(error);
            }
            Err(error) => error,
        };
        let attempts = due.delivery.attempts + 1;
        (due.delivery.attempts, due.delivery.error) =
            (attempts, Some(truncate(&error.with_hint(), LONGEST_ERROR).into()));
        if attempts < visit.service.traits.attempts {
            return visit.depot.postpone(due, Timestamp::now() + pause_after(attempts)).await;
        }
        tracing::warn!("`{}` in workspace `{place}` has a dead letter: {error}", self.name);
        visit.depot.give_up(due).await
    }

    /// No visit is held while another is waited for, or two migrations could wait for each other.
    async fn pass_on_next(&self) -> Result<()> {
        let (mut published, events) = {
            let visit = self.kernel.visit(&self.workspace, &self.name).await?;
            let published = visit.depot.published.subscribe();
            (published, visit.depot.events_after(visit.depot.last_passed_on().await?).await?)
        };
        let Some(last) = events.last().map(|last| last.event.id) else {
            let _ = published.changed().await;
            return Ok(());
        };
        let workspace = self.kernel.snapshot.load().still(&self.workspace)?.clone();
        for subscriber in workspace.services() {
            let heard: Vec<_> =
                events.iter().filter_map(|it| self.for_subscriber(subscriber, it)).collect();
            if !heard.is_empty() {
                self.kernel.queue_events(&self.workspace, subscriber.name(), heard).await?;
            }
        }
        if !workspace.triggers.is_empty() {
            self.fire_triggers(events).await?;
        }
        self.kernel.visit(&self.workspace, &self.name).await?.depot.note_passed_on(last).await
    }

    async fn fire_triggers(&self, events: Vec<Published>) -> Result<()> {
        let (documents, count) = (self.kernel.store.documents(Some(&self.workspace)), events.len());
        let known = documents.get::<Announced>(&self.name).await?;
        let done = events.iter().position(|it| known == Some(Announced(it.event.id, it.event.at)));
        let mut firings = Vec::new();
        for (place, Published { event, is_reaction, .. }) in
            events.into_iter().enumerate().skip(done.map_or(0, |place| place + 1))
        {
            let name = &format!("{}:{}", self.name, event.topic);
            let occasion = Occasion { name, data: event.data, is_reaction };
            firings.extend(self.kernel.announce_in(&self.workspace, &occasion)?);
            if firings.len() >= FIRINGS_AT_ONCE || place + 1 == count && !firings.is_empty() {
                firings.push(documents.put(&self.name, &Announced(event.id, event.at))?);
                self.kernel.store.apply(std::mem::take(&mut firings)).await?;
                self.kernel.jobs_are_due();
            }
        }
        Ok(())
    }

    fn for_subscriber(
        &self,
        subscriber: &Service,
        published: &Published,
    ) -> Option<(Delivery, bool)> {
        let Published { event, is_reaction, .. } = published;
        let name = match *subscriber.name() == self.name {
            true => Some(event.topic.clone()).filter(|topic| subscriber.own_topics.is_match(topic)),
            false => {
                Some(format!("{}:{}", self.name, event.topic)).filter(|name| subscriber.hears(name))
            }
        };
        // The numbers begin again after the data has been deleted.
        let id = format!("{}-{}-{:012}", self.name, event.at.millis(), event.id);
        let (kind, data) = (DeliveryKind::Event, event.data.clone());
        Some((
            Delivery { id, kind, name: name?, data, at: event.at, attempts: 0, error: None },
            *is_reaction,
        ))
    }
}

impl Kernel {
    /// A service that has been disabled meanwhile misses them.
    pub(super) async fn queue_events(
        &self,
        workspace: &WorkspaceId,
        service: &str,
        events: Vec<(Delivery, bool)>,
    ) -> Result<()> {
        let Ok(visit) = self.visit(workspace, service).await else { return Ok(()) };
        visit.depot.queue(events).await
    }
}

pub(super) fn from_host(name: &str, data: Value) -> Result<Delivery> {
    let (id, kind) = (format!("host-{}", hex::encode(random::<8>()?)), DeliveryKind::Event);
    Ok(Delivery {
        id,
        kind,
        name: name.into(),
        data,
        at: Timestamp::now(),
        attempts: 0,
        error: None,
    })
}

/// A second, then three times as long each time, up to an hour.
fn pause_after(attempts: u32) -> Duration {
    Duration::from_secs(3_u64.saturating_pow(attempts - 1)).min(HOUR)
}
