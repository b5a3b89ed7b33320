//! A thread while something is working on it or following it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tenon_kernel::{Place, Playbook};
use tenon_types::agent::{Author, Delta, Happening};
use tenon_types::text::excerpt;
use tenon_types::{Code, Error, Result};
use tokio::sync::{Mutex, OwnedMutexGuard, watch};
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::cluster::{Relay, contended, is_contended};
use crate::context::Conversation;
use crate::draft::Draft;
use crate::head::Head;
use crate::log::{Entry, Log};
use crate::stretch::Stretches;

const RECENT_EVENTS: usize = 32;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

pub(crate) struct Slot {
    pub(crate) engine: Arc<Engine>,
    pub(crate) place: Place,
    pub(crate) id: String,
    pub(crate) feed: watch::Sender<Feed>,
    /// How many calls are waiting for its run to end.
    pub(crate) callers: watch::Sender<usize>,
    pub(crate) relay: parking_lot::Mutex<Weak<Relay>>,
    state: Arc<Mutex<State>>,
}

enum Loaded {
    Here(OwnedMutexGuard<State>, Option<Head>),
    /// Another node is running it.
    Elsewhere(Head),
}

#[derive(Default)]
pub(crate) struct State {
    /// As it is stored. While it is absent, none of the thread's effects is running.
    pub(crate) head: Option<Arc<Head>>,
    pub(crate) conversation: Option<Conversation>,
    pub(crate) playbook: Option<Arc<Playbook>>,
    /// Ends the effects of the present run.
    pub(crate) stop: Option<CancellationToken>,
    /// Counts it among its workspace's runs.
    pub(crate) running: Option<Arc<()>>,
    pub(crate) stretches: Stretches,
}

/// What followers look at. Each keeps its own place, so a slow one holds up nobody.
#[derive(Default)]
pub(crate) struct Feed {
    /// The last few events. Whoever is further behind reads the log.
    pub(crate) recent: Vec<Arc<Entry>>,
    /// All of the reply that is arriving.
    pub(crate) partial: Delta,
    /// The event at which `partial` was last emptied.
    pub(crate) reply: u64,
    /// The last event that it has taken.
    pub(crate) last: u64,
    /// The thread is gone, or `recent` may lack something.
    pub(crate) is_in_doubt: bool,
}

impl Feed {
    /// In a cluster some may have come already, and some before them may never come.
    pub(crate) fn take(&mut self, entries: Vec<Arc<Entry>>) {
        for entry in entries {
            let id = entry.event.id;
            if id <= self.last {
                continue;
            }
            if ends_deltas(&entry.event.what) || self.last > 0 && id > self.last + 1 {
                (self.partial, self.reply) = (Delta::default(), id);
            }
            self.last = id;
            self.recent.push(entry);
        }
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_EVENTS));
    }
}

fn ends_deltas(what: &Happening) -> bool {
    match what {
        Happening::Message { message } => message.role == Author::Assistant,
        Happening::Reset | Happening::RunEnded { .. } => true,
        _ => false,
    }
}

impl Engine {
    pub(crate) fn slot(self: &Arc<Self>, place: &Place, id: &str) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        let known = slots.entry((place.id.clone(), id.into())).or_default();
        known.upgrade().unwrap_or_else(|| {
            let slot = Arc::new(Slot {
                engine: self.clone(),
                place: place.clone(),
                id: id.into(),
                feed: watch::Sender::default(),
                callers: watch::Sender::default(),
                relay: Default::default(),
                state: Arc::default(),
            });
            *known = Arc::downgrade(&slot);
            slot
        })
    }

    pub(crate) fn count_run(&self, place: &Place) -> Arc<()> {
        let mut running = self.running.lock();
        let known = running.entry(place.id.clone()).or_default();
        let counted = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&counted);
        counted
    }

    pub(crate) fn runs_in(&self, place: &Place) -> usize {
        self.running.lock().get(&place.id).map_or(0, Weak::strong_count)
    }
}

/// The same for one that is someone else's.
pub(crate) fn no_thread(id: &str) -> Error {
    Error::not_found(format!("there is no thread `{}`", excerpt(id)))
        .hint("see `tenon thread list`")
}

impl Slot {
    pub(crate) fn log(&self) -> Log<'_> {
        Log { place: &self.place, thread: &self.id }
    }

    pub(crate) fn is_running(&self) -> bool {
        self.state.try_lock().map_or(true, |state| state.running.is_some())
    }

    /// Waits for the thread's turn.
    pub(crate) async fn draft(self: &Arc<Self>) -> Result<Draft> {
        match self.load().await? {
            Loaded::Here(state, Some(head)) if !head.is_deleted => {
                Ok(Draft::new(self.clone(), state, head))
            }
            Loaded::Here(..) => Err(no_thread(&self.id)),
            Loaded::Elsewhere(_) => Err(contended()),
        }
    }

    /// A draft of `new`, or else the thread that has its id already.
    pub(crate) async fn create(self: &Arc<Self>, new: Head) -> Result<Result<Draft, Head>> {
        Ok(match self.load().await? {
            Loaded::Here(state, None) => Ok(Draft::new(self.clone(), state, new)),
            Loaded::Here(_, Some(head)) if head.is_deleted => return Err(no_thread(&self.id)),
            Loaded::Here(_, Some(head)) | Loaded::Elsewhere(head) => Err(head),
        })
    }

    /// A head that is read from the store may tell of effects that a crash has cut off.
    async fn load(self: &Arc<Self>) -> Result<Loaded> {
        self.engine.kernel.until_ready().await;
        loop {
            let mut state = self.state.clone().lock_owned().await;
            // Any node may have changed one that is at rest.
            let is_own = |head: &&Head| self.engine.node().is_none() || head.is_in_flight();
            if let Some(head) = state.head.as_deref().filter(is_own).cloned() {
                return Ok(Loaded::Here(state, Some(head)));
            }
            (state.head, state.conversation) = (None, None);
            match self.place.documents.get::<Head>(&self.id).await? {
                Some(head)
                    if head.is_in_flight()
                        && self.engine.is_elsewhere(head.node.as_ref()).await? =>
                {
                    return Ok(Loaded::Elsewhere(head));
                }
                Some(head) if head.is_in_flight() && head.is_fleeting => {
                    Draft::new(self.clone(), state, head).delete().await?
                }
                Some(head) if head.is_in_flight() => {
                    let mut draft = Draft::new(self.clone(), state, head);
                    draft.recover()?;
                    draft.commit().await?;
                }
                head => {
                    state.head = head.clone().map(Arc::new);
                    return Ok(Loaded::Here(state, head));
                }
            }
        }
    }

    /// Keeps trying, since no request will.
    pub(crate) fn recover_soon(self: Arc<Self>) {
        let (tasks, stopping) = (self.engine.tasks.clone(), self.engine.stopping.clone());
        tasks.spawn(stopping.run_until_cancelled_owned(async move {
            let is_left = |it: &Error| it.code != Code::NotFound && !is_contended(it);
            while let Some(error) = self.draft().await.err().filter(is_left) {
                tracing::warn!("the thread {} will be tried again: {error}", self.id);
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
            }
        }));
    }

    /// Gives up what is in flight, after a failure to store something. The store says what holds.
    pub(crate) async fn start_over(self: Arc<Self>) {
        tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
        self.state.lock().await.forget();
        self.recover_soon();
    }

    pub(crate) async fn wake(self: &Arc<Self>) -> Result<()> {
        match self.load().await? {
            Loaded::Elsewhere(_) => Err(contended()),
            Loaded::Here(_, None) => Ok(()),
            Loaded::Here(mut state, Some(head)) if head.is_deleted => {
                state.head = None;
                self.sweep(&head).await
            }
            Loaded::Here(state, Some(head)) => {
                let mut draft = Draft::new(self.clone(), state, head);
                draft.look_around().await?;
                draft.commit().await.map(drop)
            }
        }
    }
}

impl State {
    pub(crate) fn forget(&mut self) {
        std::mem::take(self).stop.inspect(|stop| stop.cancel());
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let (mut slots, key) = (self.engine.slots.lock(), (self.place.id.clone(), self.id.clone()));
        // A successor may have taken its place.
        if slots.get(&key).is_some_and(|known| known.strong_count() == 0) {
            slots.remove(&key);
        }
    }
}
