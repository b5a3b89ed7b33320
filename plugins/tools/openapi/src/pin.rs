//! Keeps a document as it was when first read, so that only the operator can change the tools.
//!
//! Each pair of `spec` and `revision` has a bucket of its own. A listing may be a dry run, or part
//! of a change that then fails, so it never touches another pair's. Only a call proves which pair
//! is in use, and so it is a call that deletes the earlier ones.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use tenon_plugin::kv::Bucket;
use tenon_plugin::{Context, Result};
use url::Url;

use crate::operation::Operation;
use crate::settings::Settings;
use crate::source::Source;

/// The host's limits on a value and on a batch.
const LARGEST_VALUE: usize = 1 << 20;
const LARGEST_BATCH: usize = 256;

const LOST: &str = "the pinned document is gone; enable the plugin with a new `revision`";

pub(crate) struct Pin {
    id: String,
    /// An [`Entry`] for each pin, by its id.
    index: Bucket,
    content: Bucket,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Greater for a later pin.
    order: u64,
    pieces: usize,
    url: Option<String>,
}

impl Pin {
    pub(crate) fn open(Settings { spec, revision, .. }: &Settings) -> Result<Self> {
        let id = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{spec}\0{revision}")));
        Ok(Self { index: Bucket::open("pins")?, content: Bucket::open(&id)?, id })
    }

    pub(crate) fn source(&self) -> Result<Option<Source>> {
        let Some(Entry { pieces, url, .. }) = self.index.get_json(&self.id)? else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        for number in 0..pieces {
            bytes.extend(self.content.get(&piece_key(number))?.context(LOST)?);
        }
        Ok(Some(Source { bytes, url: url.as_deref().map(Url::parse).transpose()? }))
    }

    pub(crate) fn keep_source(&self, source: &Source) -> Result<()> {
        let pieces = source.bytes.chunks(LARGEST_VALUE);
        for (number, piece) in pieces.clone().enumerate() {
            self.content.set(&piece_key(number), piece)?;
        }
        let entry = Entry {
            order: Bucket::open("counters")?.increment("pins", 1)?,
            pieces: pieces.len(),
            url: source.url.as_ref().map(Url::to_string),
        };
        // Last, so that a document counts as pinned only once all of it is stored.
        self.index.set_json(&self.id, &entry)
    }

    /// Writes only what differs, so that a host starts also where the storage is full.
    pub(crate) fn keep_operations<'a>(
        &self,
        operations: impl Iterator<Item = (&'a str, &'a Operation)>,
    ) -> Result<()> {
        let entry = |(name, operation)| Ok((operation_key(name), serde_json::to_vec(operation)?));
        for batch in operations.map(entry).collect::<Result<Vec<_>>>()?.chunks(LARGEST_BATCH) {
            let keys: Vec<String> = batch.iter().map(|(key, _)| key.clone()).collect();
            if self.content.get_many(&keys)? != batch {
                self.content.set_many(batch)?;
            }
        }
        Ok(())
    }

    pub(crate) fn operation(&self, name: &str) -> Result<Operation> {
        self.content.get_json(&operation_key(name))?.context(LOST)
    }

    pub(crate) fn delete_older(&self) -> Result<()> {
        for id in self.index.keys()? {
            if id != self.id && self.order_of(&id)? < self.order_of(&self.id)? {
                self.index.delete(&id)?;
                let content = Bucket::open(&id)?;
                let keys = content.keys()?;
                keys.chunks(LARGEST_BATCH).try_for_each(|keys| content.delete_many(keys))?;
            }
        }
        Ok(())
    }

    fn order_of(&self, id: &str) -> Result<Option<u64>> {
        Ok(self.index.get_json::<Entry>(id)?.map(|entry| entry.order))
    }
}

fn piece_key(number: usize) -> String {
    format!("document/{number}")
}

fn operation_key(name: &str) -> String {
    format!("operation/{name}")
}
