//! The `--config` values of the grant, over the defaults of the manifest.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};

use crate::bindings::wasi::config::store;

/// The setting `key`, parsed, if it has a value.
pub fn get<T: FromStr<Err: Display>>(key: &str) -> Result<Option<T>> {
    let value = store::get(key).map_err(explain)?;
    let parsed = value.map(|value| value.parse()).transpose();
    parsed.map_err(|cause| anyhow!("the setting `{key}` is invalid: {cause}"))
}

/// Like [`get`], and fails with the flag that sets it.
pub fn require<T: FromStr<Err: Display>>(key: &str) -> Result<T> {
    get(key)?.with_context(|| {
        let flags = format!("`--config {key}=VALUE`, or `--secret {key}` if it is a key");
        format!("the setting `{key}` has no value; enable the plugin with {flags}")
    })
}

pub fn all() -> Result<BTreeMap<String, String>> {
    Ok(store::get_all().map_err(explain)?.into_iter().collect())
}

fn explain(error: store::Error) -> anyhow::Error {
    let (store::Error::Upstream(cause) | store::Error::Io(cause)) = error;
    anyhow!("cannot read the settings: {cause}")
}
