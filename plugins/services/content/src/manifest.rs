//! What a device has to fetch and to drop.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tenon_plugin::{Result, ensure, invalid};
use tenon_plugin_service::method;

use crate::entitlements::Rights;
use crate::item::{ITEMS, Kind, locale_of};

const USUAL_LIMIT: usize = 100;
const MOST_LOCALES: usize = 8;
const SHORTEST_DIGEST: usize = 8;

#[derive(Default, Serialize, JsonSchema)]
struct Manifest {
    /// Stands for all that the caller should have.
    revision: String,
    fetch: Vec<Wanted>,
    /// Ids.
    remove: Vec<String>,
    /// `fetch` has been cut at the limit: ask again once you have those.
    more: bool,
}

#[derive(Serialize, JsonSchema)]
struct Wanted {
    id: String,
    kind: Kind,
    title: String,
    locale: String,
    version: u32,
    size: u64,
    sha256: String,
    mime_type: String,
    /// Within the service's HTTP.
    path: String,
}

/// Gives the difference between what you have and what you should have.
#[method(read_only)]
fn manifest(
    /// The most wanted first, as in `["fr-CA", "en"]`.
    #[serde(default)]
    locales: Vec<String>,
    /// The SHA-256 of each item that you have, by its id. Its first 8 digits will do.
    #[serde(default)]
    have: BTreeMap<String, String>,
    /// That of a manifest which you have synced whole. While it holds, there is no difference.
    revision: Option<String>,
    /// Of `fetch`. Absent, 100.
    limit: Option<usize>,
) -> Result<Manifest> {
    ensure!(locales.len() <= MOST_LOCALES, invalid!("name up to {MOST_LOCALES} locales"));
    let locales = locales.iter().map(|it| locale_of(it)).collect::<Result<Vec<_>>>()?;
    let (rights, mut have, mut digest, mut fetch) =
        (Rights::of_caller()?, have, Sha256::new(), Vec::new());
    for entry in ITEMS.by_key().all() {
        let item = entry?.value;
        let Some((locale, file)) = item.best_for(&locales).filter(|_| rights.cover(&item)) else {
            continue;
        };
        digest.update(format!("{} {}\n", item.id, file.sha256));
        let is_current = |it: String| {
            it.len() >= SHORTEST_DIGEST && file.sha256.starts_with(&it.to_ascii_lowercase())
        };
        if !have.remove(&item.id).is_some_and(is_current) {
            fetch.push(Wanted {
                id: item.id.clone(),
                kind: item.kind,
                title: item.title.clone(),
                locale: locale.clone(),
                version: file.version,
                size: file.size,
                sha256: file.sha256.clone(),
                mime_type: file.mime_type.clone(),
                path: format!("items/{}", item.name_of(locale, file.version)),
            });
        }
    }
    let (now, limit) = (hex::encode(&digest.finalize()[..8]), limit.unwrap_or(USUAL_LIMIT));
    if revision.is_some_and(|known| known == now) {
        return Ok(Manifest { revision: now, ..Manifest::default() });
    }
    let more = fetch.len() > limit;
    fetch.truncate(limit);
    Ok(Manifest { revision: now, fetch, remove: have.into_keys().collect(), more })
}
