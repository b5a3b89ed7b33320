//! A thread while something is working on it or following it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tenon_kernel::{Place, Playbook};
use tenon_types::agent::Delta;
use tenon_types::text::excerpt;
use tenon_types::{Code, Error, Result};
use tokio::sync::{Mutex, OwnedMutexGuard, watch};
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::context::Conversation;
use crate::draft::Draft;
use crate::head::Head;
use crate::log::{Entry, Log};

const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);

pub(crate) struct Slot {
    pub(crate) engine: Arc<Engine>,
    pub(crate) place: Place,
    pub(crate) id: String,
    pub(crate) feed: watch::Sender<Feed>,
    /// How many calls are waiting for its run to end.
    pub(crate) callers: watch::Sender<usize>,
    state: Arc<Mutex<State>>,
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
}

/// What followers look at. Each keeps its own place, so a slow one holds up nobody.
#[derive(Default)]
pub(crate) struct Feed {
    /// The last few events. Whoever is further behind reads the log.
    pub(crate) recent: Vec<Arc<Entry>>,
    /// All of the reply that is arriving.
    pub(crate) partial: Delta,
    /// Grows whenever `partial` is emptied.
    pub(crate) reply: u64,
    /// The thread is gone, or `recent` may lack something.
    pub(crate) is_in_doubt: bool,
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
            (state, Some(head)) if !head.is_deleted => Ok(Draft::new(self.clone(), state, head)),
            _ => Err(no_thread(&self.id)),
        }
    }

    /// A draft of `new`, or else the thread that has its id already.
    pub(crate) async fn create(self: &Arc<Self>, new: Head) -> Result<Result<Draft, Head>> {
        Ok(match self.load().await? {
            (state, None) => Ok(Draft::new(self.clone(), state, new)),
            (_, Some(head)) if head.is_deleted => return Err(no_thread(&self.id)),
            (_, Some(head)) => Err(head),
        })
    }

    /// A head that is read from the store may tell of effects that a crash has cut off.
    async fn load(self: &Arc<Self>) -> Result<(OwnedMutexGuard<State>, Option<Head>)> {
        self.engine.kernel.until_ready().await;
        loop {
            let mut state = self.state.clone().lock_owned().await;
            if let Some(head) = state.head.as_deref().cloned() {
                return Ok((state, Some(head)));
            }
            match self.place.documents.get::<Head>(&self.id).await? {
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
                    return Ok((state, head));
                }
            }
        }
    }

    /// Keeps trying, since no request will.
    pub(crate) fn recover_soon(self: Arc<Self>) {
        let (tasks, stopping) = (self.engine.tasks.clone(), self.engine.stopping.clone());
        tasks.spawn(stopping.run_until_cancelled_owned(async move {
            while let Some(error) = self.draft().await.err().filter(|it| it.code != Code::NotFound)
            {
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
            (_, None) => Ok(()),
            (mut state, Some(head)) if head.is_deleted => {
                state.head = None;
                self.sweep(&head).await
            }
            (state, Some(head)) => {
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
