//! What differs between models.

use tenon_plugin_provider::{Endpoint, Result};

const OPTIONS: [&str; 6] = ["api_version", "beta", "cache", "forced_tools", "sampling", "thinking"];
const USUAL_VERSION: &str = "2023-06-01";
const FIRST_VERSION_WITHOUT_SAMPLING: &str = "2026-10-21";

pub(crate) struct Rules<'a> {
    pub(crate) version: &'a str,
    pub(crate) beta: Option<&'a str>,
    /// Caches the whole prompt where the caller marked nothing.
    pub(crate) always_caches: bool,
    pub(crate) forced_tools: bool,
    pub(crate) sampling: bool,
    /// Takes a number of tokens for thinking in place of an effort.
    pub(crate) budgets: bool,
}

impl<'a> Rules<'a> {
    pub(crate) fn of(endpoint: &'a Endpoint) -> Result<Self> {
        let options = endpoint.options(&OPTIONS)?;
        let version = options.text("api_version").unwrap_or(USUAL_VERSION);
        Ok(Self {
            version,
            beta: options.text("beta"),
            always_caches: options.choice("cache", &["marked", "always"])? == Some("always"),
            forced_tools: options.flag("forced_tools")?.unwrap_or(true),
            sampling: options.flag("sampling")?.unwrap_or(version < FIRST_VERSION_WITHOUT_SAMPLING),
            budgets: options.choice("thinking", &["adaptive", "budget"])? == Some("budget"),
        })
    }
}
