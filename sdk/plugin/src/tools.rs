//! Calls other tools of the workspace, as far as the grant lists them.

use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::tenon::host::tools;

/// Calls `tool` by its full name, such as `time_now`, within what is left of this call's time.
///
/// When the host refuses or the tool fails, the error is a [`CallError`].
pub fn call<T: DeserializeOwned>(tool: &str, arguments: &impl Serialize) -> Result<T> {
    let result = tools::call(tool, &serde_json::to_string(arguments)?)
        .map_err(|tools::Error { code, message }| CallError { tool: tool.into(), code, message })?;
    serde_json::from_str(&result)
        .with_context(|| format!("the result of {tool} is not what was expected"))
}

#[derive(Debug)]
pub struct CallError {
    pub tool: String,
    /// As in the HTTP API: `forbidden`, `invalid_arguments`, `tool_failed` and so on.
    pub code: String,
    pub message: String,
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed ({}): {}", self.tool, self.code, self.message)
    }
}

impl std::error::Error for CallError {}
