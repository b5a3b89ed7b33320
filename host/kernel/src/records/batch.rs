//! Many call records as one row. This is a stored format.

use serde::{Deserialize, Serialize};
use tenon_store::Row;
use tenon_types::Result;
use tenon_types::view::CallFacts;

/// A search further back would cost a call more than a repeated entry costs the disk.
const RECENT_KINDS: usize = 16;

/// Calls repeat, so what they share is written once, and a repeat takes three small numbers.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Batch {
    pub(super) last_id: u64,
    kinds: Vec<CallFacts>,
    /// Its kind, how far its id is from the one before, and its duration in microseconds.
    calls: Vec<(usize, u64, u64)>,
    /// That of its row.
    #[serde(skip)]
    floor: u64,
}

impl Batch {
    pub(super) fn of(row: &Row) -> Result<Self> {
        Ok(Self { floor: row.floor, ..row.unpack()? })
    }

    pub(super) fn len(&self) -> usize {
        self.calls.len()
    }

    pub(super) fn kind_of(&self, facts: &CallFacts) -> Option<usize> {
        let mut recent = self.kinds.iter().enumerate().rev().take(RECENT_KINDS);
        recent.find(|(_, known)| *known == facts).map(|(kind, _)| kind)
    }

    pub(super) fn add_kind(&mut self, facts: CallFacts) -> usize {
        self.kinds.push(facts);
        self.kinds.len() - 1
    }

    pub(super) fn add(&mut self, id: u64, kind: usize, duration_us: u64) {
        self.calls.push((kind, id - self.last_id, duration_us));
        self.last_id = id;
    }

    /// Oldest first: each call's id, its duration in microseconds, and its facts.
    pub(super) fn calls(
        &self,
        is_wanted: impl Fn(&CallFacts) -> bool,
    ) -> impl Iterator<Item = (u64, u64, &CallFacts)> {
        let wanted: Vec<Option<&CallFacts>> =
            self.kinds.iter().map(|facts| is_wanted(facts).then_some(facts)).collect();
        let (mut own_id, mut id) = (0, self.floor);
        self.calls.iter().filter_map(move |&(kind, step, duration_us)| {
            own_id += step;
            id = own_id.max(id + 1);
            Some((id, duration_us, (*wanted.get(kind)?)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_calls_read_back_from_their_stored_form() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100 {
            let (mut batch, mut calls, mut id) =
                (Batch::default(), Vec::new(), random.u64(..1 << 52));
            for _ in 0..random.usize(..200) {
                id += random.u64(1..10_000);
                let facts = CallFacts { tool: random.u8(..40).to_string(), ..CallFacts::default() };
                let kind = batch.kind_of(&facts).unwrap_or_else(|| batch.add_kind(facts.clone()));
                calls.push((id, random.u64(..), facts));
                batch.add(id, kind, calls[calls.len() - 1].1);
            }
            let stored: Batch = serde_json::from_value(serde_json::json!(batch)).unwrap();
            let read =
                stored.calls(|_| true).map(|(id, duration, facts)| (id, duration, facts.clone()));
            assert_eq!(read.collect::<Vec<_>>(), calls);
        }
    }
}
