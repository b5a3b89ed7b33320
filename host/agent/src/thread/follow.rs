//! A thread's events as they come, from any place in it.

use std::sync::Arc;
use std::time::Duration;

use tenon_kernel::{Action, Principal};
use tenon_types::agent::{Delta, Event};
use tenon_types::{AgentName, Error, Result};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::check_access;
use crate::Agents;
use crate::cluster::Relay;
use crate::head::Head;
use crate::slot::{Feed, Slot, no_thread};

const QUIET: Duration = Duration::from_secs(15);
/// A project's sharing is in the store, which is not asked for each word.
const TRUSTED_FOR: Duration = Duration::from_secs(1);

pub enum Update {
    Event(Box<Event>),
    Delta(Delta),
    /// The deltas since the last message are void. All of the reply so far follows.
    Reset,
}

pub struct Follower {
    slot: Arc<Slot>,
    feed: watch::Receiver<Feed>,
    who: Principal,
    project: String,
    agent: AgentName,
    checked_at: Instant,
    place: u64,
    /// The log is known to reach this far.
    end: u64,
    /// Which reply, and how much it has given of its text and of its reasoning.
    shown: (u64, usize, usize),
    /// Its client may hold deltas from an earlier connection.
    needs_reset: bool,
    _relay: Option<Arc<Relay>>,
}

impl Agents {
    pub async fn follow(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        after: u64,
    ) -> Result<Follower> {
        // Held from before the read, so that its feed misses nothing after that.
        let slot = self.0.slot(&self.0.kernel.enter(who, workspace, Action::ReadThreads)?, id);
        let (_, head) = self.read(who, workspace, id).await?;
        if after > head.last_event {
            return Err(Error::invalid(format!(
                "the thread's last event is {}, and not {after}",
                head.last_event
            )));
        }
        let _relay = slot.relay(head.last_event);
        let follower = Follower::new(slot, who.clone(), &head, after, head.last_event);
        // Another node may have given its client some of the reply.
        let needs_reset = follower.needs_reset
            || _relay.is_some()
                && after > 0
                && head.is_in_flight()
                && head.node.as_ref() != self.0.node();
        Ok(Follower { needs_reset, _relay, ..follower })
    }
}

impl Follower {
    pub(crate) fn new(slot: Arc<Slot>, who: Principal, head: &Head, place: u64, end: u64) -> Self {
        let (feed, project, agent) =
            (slot.feed.subscribe(), head.project.clone(), head.origin.agent.clone());
        let needs_reset = !feed.borrow().partial.is_empty();
        Self {
            slot,
            feed,
            who,
            project,
            agent,
            checked_at: Instant::now(),
            place,
            end,
            shown: (0, 0, 0),
            needs_reset,
            _relay: None,
        }
    }

    pub(crate) fn slot(&self) -> &Arc<Slot> {
        &self.slot
    }

    /// The last event that it has given.
    pub fn place(&self) -> u64 {
        self.place
    }

    /// Empty after a while with no news. It fails once its reader has lost the right.
    pub async fn next(&mut self) -> Result<Vec<Update>> {
        loop {
            self.check().await?;
            let updates = self.look();
            if !updates.is_empty() {
                return Ok(updates);
            }
            if self.place < self.end {
                let entries = self.slot.log().after(self.place).await?;
                self.place = entries.last().ok_or_else(|| no_thread(&self.slot.id))?.event.id;
                return Ok(entries
                    .iter()
                    .map(|entry| Update::Event(entry.event.clone().into()))
                    .collect());
            }
            if timeout(QUIET, self.feed.changed()).await.is_err() {
                return Ok(Vec::new());
            }
        }
    }

    async fn check(&mut self) -> Result<()> {
        let Slot { place, id, .. } = &*self.slot;
        place.allows(&self.who, Action::ReadThreads)?;
        if self.feed.borrow().is_in_doubt {
            let head = place.documents.get::<Head>(id).await?.filter(|head| !head.is_deleted);
            self.end = self.end.max(head.ok_or_else(|| no_thread(id))?.last_event);
        }
        if self.checked_at.elapsed() > TRUSTED_FOR {
            check_access(place, &self.who, id, &self.project, &self.agent).await?;
            self.checked_at = Instant::now();
        }
        Ok(())
    }

    /// What the feed has that is new, and follows on from its place.
    fn look(&mut self) -> Vec<Update> {
        let feed = self.feed.borrow_and_update();
        self.end = self.end.max(feed.recent.last().map_or(0, |last| last.event.id));
        let mut updates = Vec::new();
        for entry in &feed.recent {
            if entry.event.id == self.place + 1 {
                self.place += 1;
                updates.push(Update::Event(entry.event.clone().into()));
            }
        }
        let Delta { text, reasoning } = &feed.partial;
        let (_, said, thought) =
            Some(self.shown).filter(|it| it.0 == feed.reply).unwrap_or_default();
        let new = Delta { text: text[said..].into(), reasoning: reasoning[thought..].into() };
        if self.place >= self.end && !new.is_empty() {
            updates.extend(std::mem::take(&mut self.needs_reset).then_some(Update::Reset));
            updates.push(Update::Delta(new));
            self.shown = (feed.reply, text.len(), reasoning.len());
        }
        updates
    }
}
