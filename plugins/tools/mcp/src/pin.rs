//! Keeps a server's tools as they were when first listed, so that only the operator changes them.
//!
//! Each pair of a server and a `revision` has its own bucket. A listing may be a dry run, or part
//! of a change that then fails, so it never touches another pair's. Only a call proves which pair
//! is in use, and so it is a call that deletes the earlier ones.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use tenon_plugin::kv::Bucket;
use tenon_plugin::{Context, Result};

use crate::catalog::Catalog;
use crate::era::Era;
use crate::settings::{Settings, Transport};
use crate::tool::Tool;

/// The host's limit.
const LARGEST_BATCH: usize = 256;

const ERA: &str = "era";
const CONTENTS: &str = "contents";

const LOST: &str = "the pinned tools are gone; accept the server again, with a new `revision`";

pub(crate) struct Pin {
    id: String,
    /// For each pin's id, a number that is greater for a later pin.
    order: Bucket,
    bucket: Bucket,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    names: Vec<String>,
    warnings: Vec<String>,
}

impl Pin {
    pub(crate) fn open(Settings { transport, revision }: &Settings) -> Result<Self> {
        let id = digest(&match transport {
            Transport::Http(remote) => format!("{}\0{revision}", remote.url),
            Transport::Stdio(program) => format!("\0{}\0{revision}", program.script),
        });
        Ok(Self { order: Bucket::open("pins")?, bucket: Bucket::open(&id)?, id })
    }

    /// For what must end with this pin, and never reach another URL.
    pub(crate) fn bucket(&self) -> &Bucket {
        &self.bucket
    }

    pub(crate) fn catalog(&self) -> Result<Option<Catalog>> {
        let Some(Contents { names, warnings }) = self.bucket.get_json(CONTENTS)? else {
            return Ok(None);
        };
        let tools = names.into_iter().map(|name| self.tool(&name).map(|tool| (name, tool)));
        Ok(Some(Catalog { tools: tools.collect::<Result<_>>()?, warnings }))
    }

    pub(crate) fn keep(&self, era: Era, Catalog { tools, warnings }: &Catalog) -> Result<()> {
        // First, so that what a failure below leaves behind is deleted like any earlier pin.
        self.order.set_json(&self.id, &Bucket::open("counters")?.increment("pins", 1)?)?;
        for batch in tools.chunks(LARGEST_BATCH) {
            let entries =
                batch.iter().map(|(name, it)| Ok((tool_key(name), serde_json::to_vec(it)?)));
            self.bucket.set_many(&entries.collect::<Result<Vec<_>>>()?)?;
        }
        self.bucket.set_json(ERA, &era)?;
        let names = tools.iter().map(|(name, _)| name.clone()).collect();
        // Last, so that a listing counts as pinned only once all of it is stored.
        self.bucket.set_json(CONTENTS, &Contents { names, warnings: warnings.clone() })
    }

    pub(crate) fn era(&self) -> Result<Era> {
        self.bucket.get_json(ERA)?.context(LOST)
    }

    pub(crate) fn tool(&self, name: &str) -> Result<Tool> {
        self.bucket.get_json(&tool_key(name))?.context(LOST)
    }

    pub(crate) fn delete_older(&self) -> Result<()> {
        let order_of = |id: &str| self.order.get_json::<u64>(id);
        for id in self.order.keys()? {
            if id != self.id && order_of(&id)? < order_of(&self.id)? {
                let bucket = Bucket::open(&id)?;
                // First, so that a pin which is half deleted does not count as one.
                bucket.delete(CONTENTS)?;
                bucket
                    .keys()?
                    .chunks(LARGEST_BATCH)
                    .try_for_each(|keys| bucket.delete_many(keys))?;
                self.order.delete(&id)?;
            }
        }
        Ok(())
    }
}

/// Fits any text into a key.
pub(crate) fn digest(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}

fn tool_key(name: &str) -> String {
    format!("tool/{name}")
}
