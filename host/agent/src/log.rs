//! A thread's events. One row holds those of one transaction, under the id of its last.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tenon_kernel::Place;
use tenon_store::{Direction, Document, Write, under};
use tenon_types::agent::{Event, Happening, ThreadMessage};
use tenon_types::model::Opaque;
use tenon_types::{Error, Result};

const ROWS_PER_READ: usize = 64;

/// This is a stored format.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) event: Event,
    /// What a vendor needs back, by the place of its part in the message. No client sees it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) opaque: Vec<(usize, Opaque)>,
}

#[derive(Serialize, Deserialize)]
struct Row(Vec<Arc<Entry>>);

impl Document for Row {
    const KIND: &'static str = "log";
}

#[derive(Clone, Copy)]
pub(crate) struct Log<'a> {
    pub(crate) place: &'a Place,
    pub(crate) thread: &'a str,
}

impl Entry {
    pub(crate) fn message(&self) -> Option<&ThreadMessage> {
        if let Happening::Message { message } = &self.event.what { Some(message) } else { None }
    }
}

impl Log<'_> {
    pub(crate) fn append(self, entries: &[Arc<Entry>]) -> Result<Option<Write>> {
        let put = |last: &Arc<Entry>| {
            self.place.documents.put(&self.key(last.event.id), &Row(entries.into()))
        };
        entries.last().map(put).transpose()
    }

    /// The first few after the event `after`. Empty at the end.
    pub(crate) async fn after(self, after: u64) -> Result<Vec<Arc<Entry>>> {
        let mut entries =
            self.read(after.saturating_add(1)..u64::MAX, Direction::Forward, ROWS_PER_READ).await?;
        entries.retain(|entry| entry.event.id > after);
        Ok(entries)
    }

    /// The last few before the event `before`, newest first. Empty at the start.
    pub(crate) async fn before(self, before: u64) -> Result<Vec<Arc<Entry>>> {
        let mut entries = self.read(before..u64::MAX, Direction::Forward, 1).await?;
        entries.extend(self.read(0..before, Direction::Back, ROWS_PER_READ).await?);
        entries.retain(|entry| entry.event.id < before);
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.event.id));
        Ok(entries)
    }

    pub(crate) async fn entry(self, id: u64) -> Result<Arc<Entry>> {
        let row = self.read(id..u64::MAX, Direction::Forward, 1).await?;
        let found = row.into_iter().find(|entry| entry.event.id == id);
        found.ok_or_else(|| Error::not_found(format!("the thread has no event {id}")))
    }

    pub(crate) async fn clear(self) -> Result<()> {
        self.place.documents.clear::<Row>(under(&format!("{}/", self.thread))).await
    }

    async fn read(
        self,
        ids: Range<u64>,
        direction: Direction,
        rows: usize,
    ) -> Result<Vec<Arc<Entry>>> {
        let keys = self.key(ids.start)..self.key(ids.end);
        let rows = self.place.documents.list(keys, direction, rows).await?;
        Ok(rows.into_iter().flat_map(|(_, Row(entries))| entries).collect())
    }

    fn key(self, id: u64) -> String {
        format!("{}/{id:020}", self.thread)
    }
}
