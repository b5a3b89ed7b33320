//! Reads a completion, whole or in chunks.

mod details;
#[cfg(test)]
mod tests;
mod wire;

use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Finish};
use tenon_plugin_provider::json::{self, Lenient, filled};
use tenon_plugin_provider::{Answer, Decoder, Ending, Failure, Flow, Result, Slot, openai};

use self::wire::{CallDelta, Chunk, Delta};

#[derive(Default)]
pub(crate) struct Completion {
    calls: Vec<Call>,
    /// The first part of reasoning, which keeps `field` and `details`.
    reasoning: Option<Slot>,
    /// The name that reasoning came by.
    field: Option<&'static str>,
    details: Vec<Value>,
    finish: Option<Finish>,
}

struct Call {
    index: Option<u64>,
    id: String,
    slot: Slot,
}

impl Decoder for Completion {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
        let chunk: Chunk = json::received(document)?;
        openai::report_usage(&chunk.usage, answer);
        Failure::check(&chunk.error)?;
        let Some(choice) = chunk.choices.into_iter().flatten().next() else {
            return Ok(Flow::More);
        };
        Failure::check(&choice.error)?;
        if let Some(delta) = choice.delta.or(choice.message) {
            self.read_delta(delta, answer);
        }
        self.finish = match choice.finish_reason.as_deref() {
            None | Some("") => self.finish,
            Some("length" | "model_length") => Some(Finish::Length),
            Some("content_filter") => Some(Finish::Refusal),
            Some(reason @ ("error" | "abort" | "insufficient_system_resource")) => {
                return Err(Failure::botched(format!("the server stopped the model: {reason}")));
            }
            Some(_) => self.finish.or(Some(Finish::Stop)),
        };
        // Usage, and even an error, can follow the finish reason.
        Ok(Flow::More)
    }

    fn finish(&mut self, ending: Ending, answer: &mut Answer) -> Option<Finish> {
        if let Some(slot) = self.reasoning {
            let mut kept = json!({});
            kept.set("field", self.field);
            kept.set("details", filled(std::mem::take(&mut self.details)));
            answer.keep(slot, &kept);
        }
        self.finish.or((ending == Ending::Announced).then_some(Finish::Stop))
    }
}

impl Completion {
    fn read_delta(&mut self, delta: Delta, answer: &mut Answer) {
        // Some servers send the same text under both names.
        let names =
            [("reasoning_content", &delta.reasoning_content), ("reasoning", &delta.reasoning)];
        if let Some((field, piece)) = names.into_iter().find(|(_, it)| !it.text().is_empty()) {
            self.reasoning = self.reasoning.or(answer.reasoning(piece.text()));
            self.field = Some(field);
        }
        for detail in delta.reasoning_details.into_iter().flatten() {
            self.reasoning.get_or_insert_with(|| answer.open(Content::Reasoning(String::new())));
            answer.hold(detail.to_string().len());
            details::add(&mut self.details, detail);
        }
        answer.text(delta.content.text());
        // Mistral's form.
        for part in delta.content.list() {
            for thought in part["thinking"].list() {
                answer.reasoning(thought["text"].text());
            }
            answer.text(part["text"].text());
        }
        answer.refusal(delta.refusal.text());
        for call in delta.tool_calls.into_iter().flatten() {
            self.read_call(call, answer);
        }
    }

    fn read_call(&mut self, delta: CallDelta, answer: &mut Answer) {
        let (id, function) = (delta.id.unwrap_or_default(), delta.function.unwrap_or_default());
        let name = function.name.unwrap_or_default();
        let slot = self.continued(delta.index, &id, &name).unwrap_or_else(|| {
            let slot = answer.call(&id, &name);
            self.calls.push(Call { index: delta.index, id, slot });
            slot
        });
        match function.arguments {
            Value::Null => {}
            Value::String(piece) => answer.append(slot, &piece),
            whole => answer.append(slot, &whole.to_string()),
        }
        if !delta.extra_content.is_null() {
            answer.keep(slot, &json!({"extra_content": delta.extra_content}));
        }
    }

    /// The call that a piece belongs to. Servers leave indexes out or repeat them, so a name with
    /// a new id, or with nothing to go by, begins a call.
    fn continued(&self, index: Option<u64>, id: &str, name: &str) -> Option<Slot> {
        let candidates =
            || self.calls.iter().rev().filter(|it| index.is_none() || it.index == index);
        let by_id = candidates().find(|call| !id.is_empty() && call.id == id);
        let begins = !name.is_empty() && (!id.is_empty() || index.is_none());
        by_id.or_else(|| candidates().next().filter(|_| !begins)).map(|call| call.slot)
    }
}
