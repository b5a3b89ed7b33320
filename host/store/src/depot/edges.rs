//! Labelled edges between nodes, which can be followed either way.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_types::service::{Edge, EdgeQuery, Page};
use tenon_types::{Error, Result};

use super::batch::Batch;
use super::read::{LARGEST_PAGE, Scan, own};
use super::table::{DOCUMENT, KEY, parse};
use super::{Depot, keys, within};

/// Its keys are in the order of the sources, and its index in that of the targets.
pub(super) const TABLE: (&str, &str, &[&str]) = ("_edges", "target", &["label", "target"]);

/// This is a stored format.
#[derive(Serialize, Deserialize)]
struct StoredEdge {
    label: String,
    source: String,
    target: String,
    data: String,
}

impl Depot {
    pub async fn edges(&self, query: EdgeQuery) -> Result<Page<Edge>> {
        let (table, label) = (&self.tables[TABLE.0], query.label);
        let scan = match (query.source, query.target) {
            (Some(source), Some(target)) => {
                Scan::of(table, None, &[key([&label, &source, &target])?.into()])
            }
            (Some(source), None) => {
                let prefix = key([&label, &source])?;
                let bounds = [prefix.clone(), keys::beyond(&prefix)].map(|it| Some(it.into()));
                Scan::between(table, None, &[], bounds)
            }
            (None, Some(target)) => {
                key([&label, &target])?;
                Scan::of(table, Some(TABLE.1), &[label.into(), target.into()])
            }
            (None, None) => Err(Error::invalid("give the edges' source, their target, or both")),
        };
        let scan = scan?.after(query.after.as_deref())?;
        let Page { items, next } =
            self.page(table, scan, within(query.limit, LARGEST_PAGE)?).await?;
        let edge =
            |StoredEdge { label, source, target, data }| Edge { label, source, target, data };
        Ok(Page { items: items.iter().map(|it| own(it).map(edge)).collect::<Result<_>>()?, next })
    }

    pub(super) fn link(&self, batch: &mut Batch, edge: Edge) -> Result<()> {
        let Edge { label, source, target, data } = edge;
        DOCUMENT.check(data.len() as u64)?;
        parse(&data)?;
        let key = key([&label, &source, &target])?;
        batch.put(&self.tables[TABLE.0], &key, &StoredEdge { label, source, target, data })
    }

    pub(super) fn unlink(&self, batch: &mut Batch, names: [&str; 3]) -> Result<()> {
        key(names).map(|key| batch.delete(&self.tables[TABLE.0], &key))
    }
}

fn key<const N: usize>(names: [&str; N]) -> Result<String> {
    names.iter().try_for_each(|name| KEY.check(name.len() as u64))?;
    Ok(keys::of(&names.map(Value::from)))
}
