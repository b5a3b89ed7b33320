//! The call that several benchmarks make: the plugin `words` counts those of a sentence.

use serde_json::{Value, json};

use super::wrk::Post;
use crate::host::Host;

pub(super) const PLUGIN: &str = "words";
pub(super) const TOOL: &str = "words_count";
const TEXT: &str = "the quick brown fox jumps over the lazy dog";

pub(super) fn arguments() -> Value {
    json!({"text": TEXT})
}

pub(super) fn answer() -> Value {
    json!({"result": TEXT.split_whitespace().count()})
}

/// Over REST, as a member of the workspace `default`.
pub(super) fn post(host: &Host) -> Post {
    Post {
        path: format!("/v1/workspaces/default/tools/{TOOL}"),
        headers: vec![format!("Authorization: Bearer {}", host.token)],
        body: arguments(),
        expected: answer().to_string(),
    }
}
