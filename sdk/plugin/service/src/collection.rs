use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tenon_plugin::Result;

use crate::bindings::{explain, parse, storage};
use crate::{Query, Search, transaction};

/// Documents of one type, under a name that the manifest declares.
pub struct Collection<T> {
    pub(crate) name: &'static str,
    of: PhantomData<fn(T) -> T>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Entry<T> {
    pub key: String,
    pub value: T,
}

impl<T> Clone for Collection<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Collection<T> {}

impl<T: Serialize + DeserializeOwned> Collection<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, of: PhantomData }
    }

    /// To decide a write by what it gives, read it in a [`transaction`] instead.
    pub fn get(self, key: &str) -> Result<Option<T>> {
        Ok(self.get_many(&[key.into()])?.pop().flatten())
    }

    /// Up to 256, all from one moment.
    pub fn get_many(self, keys: &[String]) -> Result<Vec<Option<T>>> {
        let documents = storage::get(self.name, keys).map_err(explain)?;
        documents.into_iter().map(|it| it.map(|it| parse(&it.value, &it.key)).transpose()).collect()
    }

    pub fn put(self, key: &str, value: &T) -> Result<()> {
        transaction(|tx| tx.put(self, key, value))
    }

    pub fn delete(self, key: &str) -> Result<()> {
        transaction(|tx| {
            tx.delete(self, key);
            Ok(())
        })
    }

    /// Its documents in the order of their keys.
    pub fn by_key(self) -> Query<T> {
        Query::new(self.name, None)
    }

    /// Its documents in the order of an index that the manifest declares.
    pub fn by(self, index: &str) -> Query<T> {
        Query::new(self.name, Some(index))
    }

    /// For the best `limit` of its documents, up to 256.
    pub fn search(self, limit: u32) -> Search<T> {
        Search::new(self.name, limit)
    }
}

impl<T: DeserializeOwned> Entry<T> {
    pub(crate) fn of(document: storage::Document) -> Result<Self> {
        Ok(Self { value: parse(&document.value, &document.key)?, key: document.key })
    }
}
