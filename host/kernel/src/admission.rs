//! How many calls may run at once.

use std::time::Duration;

use tenon_types::limits::{NESTED_RESERVE, ROOT_CALLS};
use tenon_types::{Code, Error, Result};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::Kernel;

const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// Enough to absorb a burst even where the limit itself is small.
const SHORTEST_QUEUE: usize = 64;

/// One workspace's limit, with a short queue before it that is served in order.
pub(crate) struct Gate {
    most: usize,
    running: Semaphore,
    waiting: Semaphore,
}

impl Gate {
    pub(crate) fn new(most: usize) -> Self {
        Self {
            most,
            running: Semaphore::new(most),
            waiting: Semaphore::new(most.max(SHORTEST_QUEUE)),
        }
    }

    pub(crate) async fn enter(&self) -> Result<SemaphorePermit<'_>> {
        if let Ok(permit) = self.running.try_acquire() {
            return Ok(permit);
        }
        if let Ok(_place) = self.waiting.try_acquire()
            && let Ok(Ok(permit)) = tokio::time::timeout(LONGEST_WAIT, self.running.acquire()).await
        {
            return Ok(permit);
        }
        Err(Error::new(
            Code::TooManyCalls,
            format!("this workspace is at its limit of {} calls at once", self.most),
        )
        .hint("try again shortly, or raise the limit with `tenon serve --max-calls N`"))
    }
}

impl Kernel {
    pub(crate) fn admit_root(&self) -> Result<SemaphorePermit<'_>> {
        self.root_calls.try_acquire().map_err(|_| full(ROOT_CALLS, "calls"))
    }

    /// Never waits: parents hold places while they do, and could all be waiting for each other.
    pub(crate) fn admit_nested(&self) -> Result<SemaphorePermit<'_>> {
        self.nested_calls.try_acquire().map_err(|_| full(NESTED_RESERVE, "nested calls"))
    }
}

fn full(most: u32, what: &str) -> Error {
    Error::new(Code::Unavailable, format!("the host is at its limit of {most} {what} at once"))
        .hint("try again shortly")
}
