//! How many calls may run at once, and how often.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenon_runtime::{Holding, Pool, Share};
use tenon_types::limits::ROOT_CALLS;
use tenon_types::{Allowance, Code, Error, Rate, Result, WorkspaceName};
use tokio::sync::{Semaphore, SemaphorePermit};

const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// Enough to absorb a burst even where the limit itself is small.
const SHORTEST_QUEUE: usize = 64;

/// One workspace's limits, with a short queue before them that is served in order.
pub(crate) struct Gate {
    workspace: WorkspaceName,
    most: AtomicUsize,
    running: Semaphore,
    /// Places to give up as they come free, since the limit was lowered while they were taken.
    owed: AtomicUsize,
    waiting: AtomicUsize,
    rate: Mutex<Option<(Rate, Allowance)>>,
}

/// A place in the queue. Dropping it gives it back.
struct Queued<'a>(&'a AtomicUsize);

impl Drop for Queued<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Gate {
    pub(crate) fn new(workspace: WorkspaceName, most: usize) -> Self {
        Self {
            workspace,
            most: most.into(),
            running: Semaphore::new(most),
            owed: AtomicUsize::default(),
            waiting: AtomicUsize::default(),
            rate: Mutex::default(),
        }
    }

    pub(crate) fn most(&self) -> usize {
        self.most.load(Relaxed)
    }

    pub(crate) fn set_limits(&self, most: usize, rate: Option<Rate>) {
        let before = self.most.swap(most, Relaxed);
        self.owed.fetch_add(before.saturating_sub(most), Relaxed);
        self.running.add_permits(most.saturating_sub(before));
        let mut own = self.rate.lock();
        if own.map(|(rate, _)| rate) != rate {
            *own = rate.map(|rate| (rate, Allowance::default()));
        }
    }

    pub(crate) fn check_rate(&self) -> Result<()> {
        let Some((rate, allowance)) = &mut *self.rate.lock() else { return Ok(()) };
        allowance.take(*rate, 1, Instant::now()).map_err(|wait| {
            Error::too_often(format!("this workspace is at its limit of {rate} calls"), wait)
                .hint(self.remedy("--rate N/s"))
        })
    }

    /// One who `is_patient` waits for as long as it takes, and fills no place in the queue.
    pub(crate) async fn enter(&self, is_patient: bool) -> Result<SemaphorePermit<'_>> {
        while let Ok(permit) = self.running.try_acquire() {
            if let Some(permit) = self.unless_owed(permit) {
                return Ok(permit);
            }
        }
        let wait = async {
            loop {
                if let Some(permit) = self.unless_owed(self.running.acquire().await.ok()?) {
                    return Some(permit);
                }
            }
        };
        let permit = if is_patient {
            wait.await
        } else if let Some(_place) = self.join_queue() {
            tokio::time::timeout(LONGEST_WAIT, wait).await.ok().flatten()
        } else {
            None
        };
        if let Some(permit) = permit {
            return Ok(permit);
        }
        let message = format!("this workspace is at its limit of {} calls at once", self.most());
        Err(Error::new(Code::TooManyCalls, message).hint(self.remedy("--calls N")))
    }

    fn join_queue(&self) -> Option<Queued<'_>> {
        let longest = self.most().clamp(SHORTEST_QUEUE, ROOT_CALLS as usize);
        let with_one_more = |waiting: usize| (waiting < longest).then_some(waiting + 1);
        self.waiting.fetch_update(Relaxed, Relaxed, with_one_more).ok()?;
        Some(Queued(&self.waiting))
    }

    fn unless_owed<'a>(&self, permit: SemaphorePermit<'a>) -> Option<SemaphorePermit<'a>> {
        if self.owed.fetch_update(Relaxed, Relaxed, |owed| owed.checked_sub(1)).is_err() {
            return Some(permit);
        }
        permit.forget();
        None
    }

    fn remedy(&self, flag: &str) -> String {
        let workspace = self.workspace.flag();
        format!("try again shortly, or raise the limit with `tenon quota set {flag}{workspace}`")
    }
}

/// One of the whole host's places. It never waits: parents hold places while their nested calls
/// ask, and could all be waiting for each other.
pub(crate) fn take_place(pool: &Pool, share: &Share, what: &str) -> Result<Holding> {
    let mut place = pool.holding(share);
    if place.grow(1) {
        return Ok(place);
    }
    let message = format!("the host has no room for more {what}, of {} at once", pool.capacity());
    Err(Error::new(Code::Unavailable, message).hint("try again shortly"))
}
