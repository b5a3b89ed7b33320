use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::to_string as json;
use tenon_plugin::{Result, conflict};
use wasip2::random::insecure::get_insecure_random_u64;

use crate::bindings::storage::{self, Write};
use crate::bindings::{explain, parse};
use crate::blobs::Uploaded;
use crate::{Audience, Collection, Moment, Point, Series};

const ATTEMPTS: u32 = 100;
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// Writes that happen together or not at all, and only if what it has read is still so.
///
/// That holds for the documents that [`get`](Self::get) has read, present or absent. It does not
/// hold for queries, searches or edges: rest such a rule on one document, or on a unique index.
#[derive(Default)]
pub struct Transaction {
    reads: Vec<storage::Read>,
    writes: Vec<Write>,
    /// What each document is, as far as this has read or written it.
    known: BTreeMap<(&'static str, String), Option<String>>,
}

/// Runs `work` until what it has read is still so when it commits. It should change nothing but
/// through its argument, since it may run several times. An error writes nothing.
pub fn transaction<T>(mut work: impl FnMut(&mut Transaction) -> Result<T>) -> Result<T> {
    for attempt in 0..ATTEMPTS {
        let mut transaction = Transaction::default();
        let outcome = work(&mut transaction);
        let Transaction { reads, writes, .. } = transaction;
        // An error is checked too, since it may come of reading two documents at different moments.
        let writes = if outcome.is_ok() { writes } else { Vec::new() };
        if writes.is_empty() && reads.len() < 2
            || storage::commit(&reads, &writes).map_err(explain)?
        {
            return outcome;
        }
        let longest = Duration::from_millis(1 << attempt.min(16)).min(LONGEST_PAUSE);
        std::thread::sleep(longest.mul_f64(get_insecure_random_u64() as f64 / u64::MAX as f64));
    }
    Err(conflict!("others changed the same documents {ATTEMPTS} times in a row; try again"))
}

impl Transaction {
    /// It sees this transaction's own writes.
    pub fn get<T: DeserializeOwned>(
        &mut self,
        collection: Collection<T>,
        key: &str,
    ) -> Result<Option<T>> {
        let place = (collection.name, key.to_owned());
        if !self.known.contains_key(&place) {
            let found =
                storage::get(collection.name, &[key.into()]).map_err(explain)?.pop().flatten();
            let version = found.as_ref().map_or(0, |document| document.version);
            self.reads.push(storage::Read {
                collection: collection.name.into(),
                key: key.into(),
                version,
            });
            self.known.insert(place.clone(), found.map(|document| document.value));
        }
        self.known[&place].as_deref().map(|value| parse(value, key)).transpose()
    }

    /// The document keeps any vector that it has.
    pub fn put<T: Serialize>(
        &mut self,
        collection: Collection<T>,
        key: &str,
        value: &T,
    ) -> Result<()> {
        self.write(collection.name, key, json(value)?, None);
        Ok(())
    }

    /// An empty `vector` takes away the one that the document has.
    pub fn put_with_vector<T: Serialize>(
        &mut self,
        collection: Collection<T>,
        key: &str,
        value: &T,
        vector: &[f32],
    ) -> Result<()> {
        self.write(collection.name, key, json(value)?, Some(vector.into()));
        Ok(())
    }

    pub fn delete<T>(&mut self, collection: Collection<T>, key: &str) {
        self.known.insert((collection.name, key.into()), None);
        self.writes.push(Write::Delete((collection.name.into(), key.into())));
    }

    pub fn link(
        &mut self,
        label: &str,
        source: &str,
        target: &str,
        data: &impl Serialize,
    ) -> Result<()> {
        let (label, source, target) = (label.into(), source.into(), target.into());
        self.writes.push(Write::Link(storage::Edge { label, source, target, data: json(data)? }));
        Ok(())
    }

    pub fn unlink(&mut self, label: &str, source: &str, target: &str) {
        self.writes.push(Write::Unlink((label.into(), source.into(), target.into())));
    }

    /// A point at the moment of an earlier one replaces that.
    pub fn append(
        &mut self,
        series: Series,
        key: &str,
        points: impl IntoIterator<Item = (Moment, f64)>,
    ) {
        let points = points.into_iter().map(|(at, value)| Point { at, value }).collect();
        self.writes.push(Write::Append((series.0.into(), key.into(), points)));
    }

    /// Makes `uploaded` the blob of this name.
    pub fn keep(&mut self, name: &str, uploaded: &Uploaded) {
        self.writes.push(Write::KeepBlob((name.into(), uploaded.sha256.clone())));
    }

    pub fn delete_blob(&mut self, name: &str) {
        self.writes.push(Write::DeleteBlob(name.into()));
    }

    /// Subscribers and triggers get it, and of the clients that follow the service, those in `audience`.
    pub fn publish(
        &mut self,
        topic: &str,
        data: &impl Serialize,
        audience: Audience,
    ) -> Result<()> {
        self.writes.push(Write::Publish(storage::Announcement {
            topic: topic.into(),
            data: json(data)?,
            audience,
        }));
        Ok(())
    }

    /// Has [`Hooks::on_timer`](crate::Hooks::on_timer) run once. It replaces a timer of the same name.
    pub fn set_timer(&mut self, name: &str, at: Moment, data: &impl Serialize) -> Result<()> {
        self.writes.push(Write::SetTimer(storage::Alarm {
            name: name.into(),
            at,
            data: json(data)?,
        }));
        Ok(())
    }

    pub fn cancel_timer(&mut self, name: &str) {
        self.writes.push(Write::CancelTimer(name.into()));
    }

    fn write(
        &mut self,
        collection: &'static str,
        key: &str,
        value: String,
        vector: Option<Vec<f32>>,
    ) {
        self.known.insert((collection, key.into()), Some(value.clone()));
        self.writes.push(Write::Put(storage::Put {
            collection: collection.into(),
            key: key.into(),
            value,
            vector,
        }));
    }
}
