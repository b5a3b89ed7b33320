//! Durable key-value storage, private to this plugin in this workspace.

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::wasi::keyvalue::{atomics, batch, store};

/// A named set of keys. A change is durable when its method returns.
#[derive(Debug)]
pub struct Bucket(store::Bucket);

impl Bucket {
    /// Any name opens a bucket, which is empty at first.
    pub fn open(name: &str) -> Result<Self> {
        store::open(name).map(Self).map_err(explain)
    }

    pub fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.0.get(key).map_err(explain)
    }

    pub fn set(&self, key: &str, value: impl AsRef<[u8]>) -> Result<()> {
        self.0.set(key, value.as_ref()).map_err(explain)
    }

    pub fn get_json<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let parsed = self.get(key)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        parsed.with_context(|| format!("the value stored at `{key}` is not what was expected"))
    }

    pub fn set_json(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.set(key, serde_json::to_vec(value)?)
    }

    /// Succeeds also when the key is absent.
    pub fn delete(&self, key: &str) -> Result<()> {
        self.0.delete(key).map_err(explain)
    }

    pub fn exists(&self, key: &str) -> Result<bool> {
        self.0.exists(key).map_err(explain)
    }

    /// Every key, in ascending order.
    pub fn keys(&self) -> Result<Vec<String>> {
        let (mut keys, mut cursor) = (Vec::new(), None);
        loop {
            let page = self.0.list_keys(cursor).map_err(explain)?;
            keys.extend(page.keys);
            cursor = page.cursor;
            if cursor.is_none() {
                return Ok(keys);
            }
        }
    }

    /// Adds to a counter atomically and returns its new value. A missing key counts as zero.
    pub fn increment(&self, key: &str, delta: u64) -> Result<u64> {
        atomics::increment(&self.0, key, delta).map_err(explain)
    }

    /// The entries of those `keys` that exist.
    pub fn get_many(&self, keys: &[String]) -> Result<Vec<(String, Vec<u8>)>> {
        Ok(batch::get_many(&self.0, keys).map_err(explain)?.into_iter().flatten().collect())
    }

    /// One transaction: all or nothing.
    pub fn set_many(&self, entries: &[(String, Vec<u8>)]) -> Result<()> {
        batch::set_many(&self.0, entries).map_err(explain)
    }

    pub fn delete_many(&self, keys: &[String]) -> Result<()> {
        batch::delete_many(&self.0, keys).map_err(explain)
    }
}

fn explain(error: store::Error) -> anyhow::Error {
    match error {
        store::Error::NoSuchStore => anyhow!("the host has no such key-value bucket"),
        store::Error::AccessDenied => anyhow!("access to key-value storage is denied"),
        store::Error::Other(cause) => anyhow!("key-value storage failed: {cause}"),
    }
}
