use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_plugin::Result;

use crate::Entry;
use crate::bindings::{explain, storage};

#[must_use]
pub struct Search<T>(storage::Search, PhantomData<fn() -> T>);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit<T> {
    pub key: String,
    pub value: T,
    /// The higher, the better.
    pub score: f32,
}

impl<T: DeserializeOwned> Search<T> {
    pub(crate) fn new(collection: &str, limit: u32) -> Self {
        Self(
            storage::Search {
                collection: collection.into(),
                filters: Vec::new(),
                limit,
                extra: None,
            },
            PhantomData,
        )
    }

    /// Only documents whose `field`, one of the collection's `filters`, is or holds `value`.
    pub fn having(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0.filters.push((field.into(), value.into().to_string()));
        self
    }

    /// Those with any of these words, by BM25.
    pub fn text(&self, text: &str) -> Result<Vec<Hit<T>>> {
        storage::search_text(&self.0, text).map_err(explain)?.into_iter().map(Hit::of).collect()
    }

    /// The nearest, by cosine similarity.
    pub fn vector(&self, vector: &[f32]) -> Result<Vec<Hit<T>>> {
        storage::search_vector(&self.0, vector).map_err(explain)?.into_iter().map(Hit::of).collect()
    }
}

impl<T: DeserializeOwned> Hit<T> {
    fn of(storage::Hit { document, score }: storage::Hit) -> Result<Self> {
        Entry::of(document).map(|Entry { key, value }| Self { key, value, score })
    }
}
