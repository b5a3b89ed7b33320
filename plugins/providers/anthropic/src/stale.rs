//! A signature of the newer models covers the system text, the tools and all earlier messages.
//! Only the vendor can tell whether one still holds, so thinking is dropped once it has said no.

use serde_json::Value;
use tenon_plugin_provider::{FailureKind, Result};

use crate::request::is_thinking;

const STALE: [&str; 2] = ["bound to a different conversation", "Invalid `signature`"];
/// A model with a budget cannot think in a turn that began without thinking, as another model's did.
const MISSING: [&str; 1] = ["Expected `thinking` or `redacted_thinking`"];

pub(crate) fn send<T>(mut body: Value, mut post: impl FnMut(&Value) -> Result<T>) -> Result<T> {
    let mut outcome = post(&body);
    if complains(&outcome, &STALE) && drop_thinking(&mut body) {
        outcome = post(&body);
    }
    if complains(&outcome, &MISSING)
        && body.as_object_mut().and_then(|fields| fields.shift_remove("thinking")).is_some()
    {
        drop_thinking(&mut body);
        outcome = post(&body);
    }
    outcome
}

fn complains<T>(outcome: &Result<T>, phrases: &[&str]) -> bool {
    outcome.as_ref().is_err_and(|failure| {
        failure.kind == FailureKind::BadRequest
            && phrases.iter().any(|phrase| failure.message.contains(phrase))
    })
}

/// Says whether there was any.
fn drop_thinking(body: &mut Value) -> bool {
    let Value::Array(messages) = &mut body["messages"] else { return false };
    let mut dropped = false;
    messages.retain_mut(|message| {
        let Value::Array(blocks) = &mut message["content"] else { return true };
        dropped |= blocks.iter().any(is_thinking);
        blocks.retain(|block| !is_thinking(block));
        !blocks.is_empty()
    });
    dropped
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenon_plugin_provider::Failure;

    use super::*;

    /// The messages of each attempt, against a server that always says this.
    fn attempts(complaint: &str) -> Vec<Value> {
        let mixed = json!({"content": [{"type": "thinking"}, {"type": "text"}]});
        let body = json!({"messages": [mixed, {"content": [{"type": "redacted_thinking"}]}]});
        let mut sent = Vec::new();
        let outcome: Result<()> = send(body, |body| {
            sent.push(body["messages"].clone());
            Err(Failure::bad_request(complaint))
        });
        assert_eq!(outcome.unwrap_err().message, complaint);
        sent
    }

    #[test]
    fn thinking_whose_prefix_changed_is_dropped_for_one_more_attempt() {
        let sent = attempts("The block is bound to a different conversation.");
        assert_eq!(sent[1..], [json!([{"content": [{"type": "text"}]}])]);
        assert_eq!(attempts("No such model.").len(), 1);
    }
}
