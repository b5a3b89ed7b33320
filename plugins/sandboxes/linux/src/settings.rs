//! The grant's settings and the placeholders of its secrets, which the host gives as variables.

use std::str::FromStr;

use tenon_plugin_sandbox::driver::{Failure, Result};

pub fn get<T: FromStr>(key: &str, form: &str) -> Result<Option<T>> {
    let text = std::env::var(key).unwrap_or_default();
    let invalid = |_| Failure::invalid(format!("the setting `{key}` is {form}, and not `{text}`"));
    (!text.trim().is_empty()).then(|| text.trim().parse().map_err(invalid)).transpose()
}

pub fn require(key: &str) -> Result<String> {
    get(key, "text")?.ok_or_else(|| Failure::invalid(format!("`{key}` has no value")))
}

/// Whether sandboxes may reach the network, all of it.
pub fn has_network() -> Result<bool> {
    Ok(get("network", "true or false")?.unwrap_or(false))
}
