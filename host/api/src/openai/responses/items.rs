//! The items of a response's `output`. Each holds one text that grows.

use serde_json::{Value, json};

use crate::openai::new_id;

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Reasoning,
    Text,
    Refusal,
    Call { index: u32, id: String, name: String },
}

pub(super) struct Item {
    pub(super) id: String,
    pub(super) kind: Kind,
    pub(super) text: String,
    pub(super) packed: Option<String>,
    pub(super) is_whole: bool,
}

/// How the events of one kind of item are spelled.
pub(super) struct Spelling {
    /// Before `.delta` and `.done`.
    pub(super) text_events: &'static str,
    /// Holds the whole text in the `.done` event.
    pub(super) text_key: &'static str,
    /// What comes before `.added` and `.done`, and the key of the part's number.
    pub(super) part: Option<(&'static str, &'static str)>,
}

impl Item {
    pub(super) fn new(kind: Kind) -> Self {
        let id = new_id(match kind {
            Kind::Reasoning => "rs_",
            Kind::Text | Kind::Refusal => "msg_",
            Kind::Call { .. } => "fc_",
        });
        Self { id, kind, text: String::new(), packed: None, is_whole: true }
    }

    pub(super) fn spelling(&self) -> Spelling {
        let content = Some(("content_part", "content_index"));
        let (text_events, text_key, part) = match self.kind {
            Kind::Reasoning => (
                "reasoning_summary_text",
                "text",
                Some(("reasoning_summary_part", "summary_index")),
            ),
            Kind::Text => ("output_text", "text", content),
            Kind::Refusal => ("refusal", "refusal", content),
            Kind::Call { .. } => ("function_call_arguments", "arguments", None),
        };
        Spelling { text_events, text_key, part }
    }

    pub(super) fn part(&self) -> Value {
        match self.kind {
            Kind::Reasoning => json!({ "type": "summary_text", "text": self.text }),
            Kind::Refusal => json!({ "type": "refusal", "refusal": self.text }),
            Kind::Text | Kind::Call { .. } => {
                json!({ "type": "output_text", "text": self.text, "annotations": [], "logprobs": [] })
            }
        }
    }

    pub(super) fn to_json(&self, has_ended: bool) -> Value {
        let status = match (has_ended, self.is_whole) {
            (false, _) => "in_progress",
            (_, true) => "completed",
            (_, false) => "incomplete",
        };
        let (id, parts) = (&self.id, Vec::from_iter((!self.text.is_empty()).then(|| self.part())));
        match &self.kind {
            Kind::Reasoning => {
                json!({ "id": id, "type": "reasoning", "summary": parts, "encrypted_content": self.packed })
            }
            Kind::Text | Kind::Refusal => {
                json!({ "id": id, "type": "message", "role": "assistant", "status": status, "content": parts })
            }
            Kind::Call { id: call_id, name, .. } => {
                json!({ "id": id, "type": "function_call", "status": status, "call_id": call_id, "name": name, "arguments": self.text })
            }
        }
    }
}
