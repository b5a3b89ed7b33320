//! Labelled edges between nodes, which are any texts. A [`Transaction`](crate::Transaction) makes them.

use serde::de::DeserializeOwned;
use tenon_plugin::Result;

use crate::Page;
pub use crate::bindings::storage::Edge;
use crate::bindings::{explain, parse, storage};
use crate::query::LARGEST_PAGE;

/// Those that begin at `source`, in the order of their targets.
pub fn from(label: &str, source: &str) -> impl Iterator<Item = Result<Edge>> {
    Page::all(move |after| page(label, Some(source), None, after, LARGEST_PAGE))
}

/// Those that end at `target`, in the order of their sources.
pub fn to(label: &str, target: &str) -> impl Iterator<Item = Result<Edge>> {
    Page::all(move |after| page(label, None, Some(target), after, LARGEST_PAGE))
}

pub fn between(label: &str, source: &str, target: &str) -> Result<Option<Edge>> {
    Ok(page(label, Some(source), Some(target), None, 1)?.items.pop())
}

/// Give a source, a target or both.
pub fn page(
    label: &str,
    source: Option<&str>,
    target: Option<&str>,
    after: Option<String>,
    limit: u32,
) -> Result<Page<Edge>> {
    let [source, target] = [source, target].map(|node| node.map(Into::into));
    let query =
        storage::EdgeQuery { label: label.into(), source, target, after, limit, extra: None };
    storage::edges(&query).map(|page| Page { items: page.edges, next: page.next }).map_err(explain)
}

impl Edge {
    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        parse(&self.data, &self.label)
    }
}
