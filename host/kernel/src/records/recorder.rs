//! Gathers call records in memory, and writes them in batches.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_store::{Entries, Journal};
use tenon_types::limits::MIB;
use tenon_types::view::CallFacts;
use tenon_types::{Code, Error, Result, WorkspaceId};
use tokio::sync::Notify;

use super::Numbers;
use super::batch::Batch;
use super::text::{bytes_done, bytes_said};
use crate::live::Live;
use crate::{Kernel, blocking, detached};

/// The name of its numbers' mark.
pub(crate) const CALLS: &str = "calls";
/// With the time that a write takes, a crash loses less than 200 ms.
const GATHERING: Duration = Duration::from_millis(100);
const LARGEST_BACKLOG: usize = 16 * MIB as usize;
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const ROWS_AT_ONCE: usize = 1000;
const BYTES_PER_CALL: usize = 24;
const BYTES_PER_KIND: usize = 256;

pub(crate) struct Recorder {
    queue: Mutex<Queue>,
    gathered: Notify,
    written: Notify,
    /// Rows that the disk has refused so far, and what they count for. Its lock keeps rows in order.
    unwritten: tokio::sync::Mutex<(Vec<Entries>, usize)>,
}

struct Queue {
    numbers: Numbers,
    batches: HashMap<WorkspaceId, Batch>,
    bytes: usize,
    /// Those bytes, and the ones on their way to the disk.
    backlog: usize,
}

impl Recorder {
    pub(crate) fn new(numbers: Numbers) -> Self {
        Self {
            queue: Mutex::new(Queue { numbers, batches: HashMap::new(), bytes: 0, backlog: 0 }),
            gathered: Notify::new(),
            written: Notify::new(),
            unwritten: Default::default(),
        }
    }

    /// The number of this host's last call.
    pub(super) fn newest(&self) -> u64 {
        self.queue.lock().numbers.last
    }

    /// A call that could not be recorded does not run.
    pub(crate) async fn wait_for_room(&self) -> Result<()> {
        let is_full = || self.queue.lock().backlog >= LARGEST_BACKLOG;
        if is_full()
            && tokio::time::timeout(LONGEST_WAIT, self.written.notified()).await.is_err()
            && is_full()
        {
            return Err(Error::new(
                Code::Unavailable,
                "the host cannot record calls as fast as they come",
            )
            .hint("try again shortly; if it lasts, check the host's disk"));
        }
        Ok(())
    }

    pub(super) fn record(&self, live: &Live, mut facts: CallFacts, duration: Duration) {
        let queue = &mut *self.queue.lock();
        if queue.batches.is_empty() {
            self.gathered.notify_one();
        }
        // A clone of the id would be one more count for all threads to contend on.
        let batch = match queue.batches.get_mut(&live.id) {
            Some(batch) => batch,
            None => queue.batches.entry(live.id.clone()).or_default(),
        };
        let mut bytes = BYTES_PER_CALL;
        let kind = batch.kind_of(&facts).or_else(|| {
            live.record_text.charge(&mut facts);
            batch.kind_of(&facts)
        });
        let kind = kind.unwrap_or_else(|| {
            bytes += BYTES_PER_KIND + bytes_said(&facts) + bytes_done(&facts);
            batch.add_kind(facts)
        });
        batch.add(queue.numbers.next(), kind, duration.as_micros() as u64);
        queue.bytes += bytes;
        queue.backlog += bytes;
    }
}

impl Kernel {
    pub(crate) async fn keep_recording(self: Arc<Self>) {
        loop {
            self.recorder.gathered.notified().await;
            tokio::time::sleep(GATHERING).await;
            while let Err(error) = self.flush_records().await {
                tracing::error!("cannot write call records: {error}");
                tokio::time::sleep(LONGEST_WAIT).await;
            }
        }
    }

    /// Returns once every call that has ended is on disk, with what it has cost.
    pub(crate) async fn flush_records(self: &Arc<Self>) -> Result<()> {
        let kernel = self.clone();
        detached(async move {
            let Recorder { queue, written, unwritten, .. } = &kernel.recorder;
            let (rows, bytes) = &mut *unwritten.lock().await;
            let (batches, last) = {
                let queue = &mut *queue.lock();
                *bytes += std::mem::take(&mut queue.bytes);
                (std::mem::take(&mut queue.batches), queue.numbers.last)
            };
            let snapshot = kernel.snapshot.load_full();
            let pack = move || {
                let kept = batches.iter().filter(|(id, _)| snapshot.still(id).is_ok());
                kept.map(|(id, batch)| Journal::calls(id).pack(batch.last_id, batch.len(), batch))
                    .collect()
            };
            rows.extend(blocking::<Vec<Entries>>(pack).await?);
            // Each workspace has a row, and very many would not fit in one transaction.
            while !rows.is_empty() {
                let some = ..rows.len().min(ROWS_AT_ONCE);
                kernel.store.append(&rows[some], (CALLS, last)).await?;
                rows.drain(some);
            }
            queue.lock().backlog -= std::mem::take(bytes);
            written.notify_waiters();
            kernel.save_usage().await
        })
        .await
    }
}
