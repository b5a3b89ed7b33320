use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{Digest, PluginName, Result};

/// The longest name that every model API accepts.
const LONGEST_NAME: usize = 64;

/// The name under which a workspace offers `function`.
pub fn tool_name(plugin: &PluginName, function: &str) -> String {
    let name = format!("{plugin}_{function}");
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let hash = &Digest::of(&name).hex()[..8];
    format!("{}_{hash}", &name[..name.floor_char_boundary(LONGEST_NAME - hash.len() - 1)])
}

/// What a caller needs to know to call a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// JSON Schema 2020-12 of the arguments.
    #[schema(value_type = Object)]
    pub input_schema: Arc<Map<String, Value>>,
    /// JSON Schema of `result`, where the tool has one.
    #[schema(value_type = Option<Object>)]
    pub output_schema: Option<Arc<Map<String, Value>>>,
    /// The plugin's own word that the tool changes nothing.
    pub read_only: bool,
    /// The plugin's own word that a repeated call has no further effect.
    pub idempotent: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    pub value: Value,
    pub parts: Vec<Part>,
}

/// How a call ended, and what the guest printed on the way.
#[derive(Debug)]
pub struct Outcome<T = Output> {
    pub result: Result<T>,
    pub logs: Vec<LogLine>,
}

/// Text or a file that a tool returns beside its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
    },
    Media {
        mime_type: String,
        /// Base64.
        data: String,
        name: Option<String>,
    },
}

impl Part {
    pub fn media(mime_type: String, bytes: &[u8], name: Option<String>) -> Self {
        Self::Media { mime_type, data: BASE64_STANDARD.encode(bytes), name }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

/// One line that a guest printed or logged during a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct LogLine {
    pub level: LogLevel,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    Stdout,
    Stderr,
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    Critical,
    /// Where the guest was when it trapped.
    Backtrace,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_are_shortened_and_stay_apart() {
        let plugin = "plugin".parse().unwrap();
        let [first, second] = ["a", "b"].map(|end| tool_name(&plugin, &("x".repeat(70) + end)));
        assert_eq!((first.len(), second.len()), (64, 64));
        assert_ne!(first, second);
        assert!(first.starts_with("plugin_xxx"));
    }
}
