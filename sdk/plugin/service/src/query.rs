use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_plugin::Result;

use crate::Entry;
use crate::bindings::{explain, storage};

pub(crate) const LARGEST_PAGE: u32 = 256;

/// A range of one index.
#[must_use]
pub struct Query<T>(storage::Query, PhantomData<fn() -> T>);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Give it as `after` for the next page. Absent on the last.
    pub next: Option<String>,
}

impl<T: DeserializeOwned> Query<T> {
    pub(crate) fn new(collection: &str, index: Option<&str>) -> Self {
        let query = storage::Query {
            collection: collection.into(),
            index: index.map(Into::into),
            equal: Vec::new(),
            from: None,
            below: None,
            descending: false,
            after: None,
            limit: LARGEST_PAGE,
            extra: None,
        };
        Self(query, PhantomData)
    }

    /// Fixes the index's next field.
    pub fn equal(mut self, value: impl Into<Value>) -> Self {
        self.0.equal.push(value.into().to_string());
        self
    }

    /// The first field that is not fixed is at least this.
    pub fn from(mut self, value: impl Into<Value>) -> Self {
        self.0.from = Some(value.into().to_string());
        self
    }

    /// The first field that is not fixed is less than this.
    pub fn below(mut self, value: impl Into<Value>) -> Self {
        self.0.below = Some(value.into().to_string());
        self
    }

    /// The first field that is not fixed begins with this.
    pub fn prefix(self, text: &str) -> Self {
        self.from(text).below(format!("{text}{}", char::MAX))
    }

    pub fn descending(mut self) -> Self {
        self.0.descending = true;
        self
    }

    /// Up to 256 documents, after the `next` of the page before.
    pub fn page(&self, after: Option<String>, limit: u32) -> Result<Page<Entry<T>>> {
        let page =
            storage::find(&storage::Query { after, limit, ..self.0.clone() }).map_err(explain)?;
        Ok(Page {
            items: page.documents.into_iter().map(Entry::of).collect::<Result<_>>()?,
            next: page.next,
        })
    }

    pub fn first(&self) -> Result<Option<Entry<T>>> {
        Ok(self.page(None, 1)?.items.pop())
    }

    /// Every document, read a page at a time.
    pub fn all(self) -> impl Iterator<Item = Result<Entry<T>>> {
        Page::all(move |after| self.page(after, LARGEST_PAGE))
    }

    pub fn count(&self) -> Result<u64> {
        storage::count(&self.0).map_err(explain)
    }
}

impl<T> Page<T> {
    pub fn map<U>(self, each: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(each).collect(), next: self.next }
    }

    pub(crate) fn all(
        read: impl Fn(Option<String>) -> Result<Self>,
    ) -> impl Iterator<Item = Result<T>> {
        let mut cursor = Some(None);
        let pages = std::iter::from_fn(move || {
            Some(match read(cursor.take()?) {
                Ok(Self { items, next }) => {
                    cursor = next.map(Some);
                    items.into_iter().map(Ok).collect()
                }
                Err(error) => vec![Err(error)],
            })
        });
        pages.flatten()
    }
}
