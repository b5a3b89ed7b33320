//! Feeds this node's followers of a thread that another node writes. Events come from the log, of which
//! a pulse only gives notice. The words of a reply are in no log yet, and come in the pulses.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::StreamExt;
use serde::{Deserialize, Serialize};
use tenon_store::Cluster;
use tenon_types::Result;
use tenon_types::agent::Delta;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::Order;
use crate::head::Head;
use crate::slot::{Feed, Slot};

/// A pulse may be lost.
const POLLED_EVERY: Duration = Duration::from_secs(1);

/// Nodes of two releases exchange it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pulse {
    Stored,
    Said {
        /// The thread's last event by then.
        after: u64,
        /// How much of the text and of the reasoning has come before.
        from: (usize, usize),
        delta: Delta,
    },
}

/// It works for as long as a follower holds it.
pub(crate) struct Relay {
    _task: AbortOnDropHandle<()>,
}

struct Reader {
    slot: Arc<Slot>,
    /// The last event that it knows of.
    place: u64,
}

impl Feed {
    pub(crate) fn lengths(&self) -> (usize, usize) {
        (self.partial.text.len(), self.partial.reasoning.len())
    }

    pub(crate) fn pulse_from(&self, from: (usize, usize)) -> Pulse {
        let Delta { text, reasoning } = &self.partial;
        let delta = Delta { text: text[from.0..].into(), reasoning: reasoning[from.1..].into() };
        Pulse::Said { after: self.last, from, delta }
    }
}

impl Slot {
    pub(crate) fn pulse(&self, pulse: impl FnOnce() -> Pulse) {
        if let Some(cluster) = self.engine.kernel.cluster() {
            cluster.bus.tell(&self.topic(), &pulse());
        }
    }

    /// `place` is an event that is in the log. A single machine needs none.
    pub(crate) fn relay(self: &Arc<Self>, place: u64) -> Option<Arc<Relay>> {
        let (cluster, mut known) = (self.engine.kernel.cluster()?.clone(), self.relay.lock());
        let relay = Weak::upgrade(&known).unwrap_or_else(|| {
            let task = tokio::spawn(Reader { slot: self.clone(), place }.run(cluster));
            Arc::new(Relay { _task: AbortOnDropHandle::new(task) })
        });
        *known = Arc::downgrade(&relay);
        Some(relay)
    }

    fn topic(&self) -> String {
        format!("thread.{}", self.id)
    }
}

impl Reader {
    async fn run(mut self, cluster: Arc<Cluster>) {
        let Ok(mut pulses) = cluster.bus.listen(&self.slot.topic()).await else { return };
        // What was said before it began to listen.
        let mut outcome = async { self.read_log().await.and(self.peek().await) }.await;
        loop {
            if let Err(error) = outcome {
                tracing::debug!("the thread {} is followed by polling: {error}", self.slot.id);
            }
            let pulse = match timeout(POLLED_EVERY, pulses.next()).await {
                Ok(Some(notice)) => notice.read().await,
                Ok(None) => return,
                Err(_) => None,
            };
            outcome = self.hear(pulse.unwrap_or(Pulse::Stored)).await;
        }
    }

    async fn hear(&mut self, pulse: Pulse) -> Result<()> {
        if self.add(pulse).await? { Ok(()) } else { self.peek().await }
    }

    /// Gives `false` where some words before these are missing.
    async fn add(&mut self, pulse: Pulse) -> Result<bool> {
        let Pulse::Said { after, from, delta } = pulse else {
            return self.read_log().await.map(|()| true);
        };
        if after > self.place {
            self.read_log().await?;
        }
        let mut follows_on = true;
        self.slot.feed.send_if_modified(|feed| {
            let (said, thought) = feed.lengths();
            if after < feed.reply {
                return false;
            }
            follows_on = from.0 <= said && from.1 <= thought;
            if follows_on {
                feed.partial.text += delta.text.get(said - from.0..).unwrap_or_default();
                feed.partial.reasoning +=
                    delta.reasoning.get(thought - from.1..).unwrap_or_default();
            }
            feed.lengths() != (said, thought)
        });
        Ok(follows_on)
    }

    async fn peek(&mut self) -> Result<()> {
        let Some(owner) = self.slot.owner().await? else { return Ok(()) };
        let answer = timeout(POLLED_EVERY, self.slot.ask(&owner, &Order::Peek)).await;
        match answer.ok().transpose()?.and_then(|pulse| serde_json::from_value(pulse).ok()) {
            Some(pulse) => self.add(pulse).await.map(drop),
            None => Ok(()),
        }
    }

    async fn read_log(&mut self) -> Result<()> {
        let slot = &self.slot;
        // Its own drafts fill the feed.
        if slot.is_running() {
            return Ok(());
        }
        let Some(head) =
            slot.place.documents.get::<Head>(&slot.id).await?.filter(|it| !it.is_deleted)
        else {
            slot.feed.send_if_modified(|feed| !std::mem::replace(&mut feed.is_in_doubt, true));
            return Ok(());
        };
        self.place = self.place.max(slot.feed.borrow().last);
        while self.place < head.last_event {
            let entries = slot.log().after(self.place).await?;
            self.place = entries.last().map_or(head.last_event, |last| last.event.id);
            slot.feed.send_modify(|feed| feed.take(entries));
        }
        Ok(())
    }
}
