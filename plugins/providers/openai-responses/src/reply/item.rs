//! One item of the output, and the parts that it becomes.

use serde_json::{Value, json};
use tenon_plugin_provider::chat::Content;
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::{Answer, Failure, Result, Slot};

pub(super) const BETWEEN_SUMMARIES: &str = "\n\n";

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Text,
    Refusal,
    Reasoning,
}

#[derive(Default)]
pub(super) struct Item {
    id: String,
    text: Option<Slot>,
    refusal: Option<Slot>,
    reasoning: Option<Slot>,
    call: Option<Slot>,
    ended: bool,
}

impl Item {
    pub(super) fn has_id(&self, id: &Value) -> bool {
        !self.id.is_empty() && *id == self.id
    }

    pub(super) fn call(&self) -> Result<Slot> {
        self.call.ok_or_else(|| Failure::botched("arguments came for a call that never began"))
    }

    pub(super) fn append(&mut self, stream: Stream, piece: &str, answer: &mut Answer) {
        let slot = self.slot(stream, answer);
        answer.append(slot, piece);
    }

    pub(super) fn begin(&mut self, item: &Value, answer: &mut Answer) {
        self.id = item["id"].text().into();
        answer.hold(self.id.len());
        match item["type"].text() {
            "function_call" if self.call.is_none() => {
                self.call = Some(answer.call(item["call_id"].text(), item["name"].text()));
            }
            // It takes its place now, since it may never have a word to say.
            "reasoning" => self.append(Stream::Reasoning, "", answer),
            _ => {}
        }
    }

    /// Only the item as it ends is whole.
    pub(super) fn end(&mut self, item: &Value, answer: &mut Answer) {
        if std::mem::replace(&mut self.ended, true) {
            return;
        }
        self.begin(item, answer);
        let fields =
            |keys: [&'static str; 2]| json::some_of(keys.map(|key| (key, item[key].clone())));
        match (item["type"].text(), self.call) {
            ("function_call", Some(slot)) if item["status"] == "incomplete" => answer.discard(slot),
            ("function_call", Some(slot)) => {
                settle(slot, item["arguments"].text(), fields(["id", "namespace"]), answer);
            }
            ("message", _) => {
                for (stream, key) in [(Stream::Text, "text"), (Stream::Refusal, "refusal")] {
                    let whole = joined(&item["content"], key, "");
                    if !whole.is_empty() {
                        settle(self.slot(stream, answer), &whole, fields(["id", "phase"]), answer);
                    }
                }
            }
            ("reasoning", _) => {
                let whole = joined(&item["content"], "text", "")
                    + &joined(&item["summary"], "text", BETWEEN_SUMMARIES);
                settle(self.slot(Stream::Reasoning, answer), &whole, replayable(item), answer);
            }
            _ => {}
        }
    }

    fn slot(&mut self, stream: Stream, answer: &mut Answer) -> Slot {
        let (slot, blank) = match stream {
            Stream::Text => (&mut self.text, Content::Text(String::new())),
            Stream::Refusal => (&mut self.refusal, Content::Refusal(String::new())),
            Stream::Reasoning => (&mut self.reasoning, Content::Reasoning(String::new())),
        };
        *slot.get_or_insert_with(|| answer.open(blank))
    }
}

fn settle(slot: Slot, whole: &str, kept: Option<Value>, answer: &mut Answer) {
    answer.settle(slot, whole);
    if let Some(kept) = kept {
        answer.keep(slot, &kept);
    }
}

fn joined(parts: &Value, key: &str, between: &str) -> String {
    parts.list().iter().filter_map(|part| part[key].as_str()).collect::<Vec<_>>().join(between)
}

/// Reasoning as it goes back. With an id alone, the vendor would look for it in its store.
fn replayable(reasoning: &Value) -> Option<Value> {
    let (encrypted, content) =
        (reasoning["encrypted_content"].as_str(), reasoning["content"].list());
    (encrypted.is_some() || !content.is_empty()).then(|| {
        let mut item = json!({"type": "reasoning", "summary": reasoning["summary"].list()});
        item.set("id", reasoning["id"].as_str());
        item.set("encrypted_content", encrypted);
        item.set("content", json::filled(content.to_vec()));
        item
    })
}
