//! Reads a message, whole or as events.

#[cfg(test)]
mod tests;
mod usage;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Finish};
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::{Answer, Decoder, Ending, Failure, Flow, Result, Slot};

use self::usage::Counts;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    index: u64,
    delta: Delta,
    content_block: Value,
    message: Value,
    usage: Value,
    error: Value,
    // These are in a message that is not streamed.
    content: Vec<Value>,
    stop_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    #[serde(alias = "thinking", alias = "partial_json")]
    text: String,
    signature: String,
    stop_reason: Option<String>,
}

#[derive(Default)]
pub(crate) struct Blocks {
    blocks: BTreeMap<u64, Block>,
    counts: Counts,
    finish: Option<Finish>,
}

struct Block {
    slot: Slot,
    is_call: bool,
    signature: String,
}

impl Decoder for Blocks {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
        let event: Event = json::received(document)?;
        Failure::check(&event.error)?;
        match event.kind.as_str() {
            "message_start" => self.counts.update(&event.message["usage"], answer),
            "content_block_start" => self.begin(event.index, &event.content_block, answer),
            "content_block_delta" => {
                if let Some(block) = self.blocks.get_mut(&event.index) {
                    answer.append(block.slot, &event.delta.text);
                    answer.hold(event.delta.signature.len());
                    block.signature += &event.delta.signature;
                }
            }
            "message_delta" => {
                self.counts.update(&event.usage, answer);
                self.stop(event.delta.stop_reason.as_deref(), answer)?;
            }
            "message_stop" => return Ok(Flow::Last),
            "message" => {
                for (block, index) in event.content.iter().zip(0..) {
                    self.begin(index, block, answer);
                }
                self.counts.update(&event.usage, answer);
                self.stop(event.stop_reason.as_deref(), answer)?;
                return Ok(Flow::Last);
            }
            _ => {}
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, ending: Ending, answer: &mut Answer) -> Option<Finish> {
        for block in self.blocks.values().filter(|block| !block.signature.is_empty()) {
            answer.keep(block.slot, &json!({"signature": block.signature}));
        }
        (ending == Ending::Announced).then(|| self.finish.unwrap_or(Finish::Stop))
    }
}

impl Blocks {
    fn begin(&mut self, index: u64, block: &Value, answer: &mut Answer) {
        let kind = block["type"].text();
        let slot = match kind {
            "text" => answer.open(Content::Text(String::new())),
            "thinking" | "redacted_thinking" => answer.open(Content::Reasoning(String::new())),
            "tool_use" => answer.call(block["id"].text(), block["name"].text()),
            _ => return,
        };
        match kind {
            "redacted_thinking" => answer.keep(slot, &json!({"redacted": block["data"]})),
            // In a stream, an empty `input` holds the place of the pieces to come.
            "tool_use" if block["input"].as_object().is_some_and(|input| !input.is_empty()) => {
                answer.append(slot, &block["input"].to_string());
            }
            _ => answer.append(slot, block[kind].text()),
        }
        let signature = block["signature"].text().to_owned();
        answer.hold(signature.len());
        self.blocks.insert(index, Block { slot, is_call: kind == "tool_use", signature });
    }

    fn stop(&mut self, reason: Option<&str>, answer: &mut Answer) -> Result<()> {
        let Some(reason) = reason else { return Ok(()) };
        let finish = match reason {
            "max_tokens" | "model_context_window_exceeded" | "pause_turn" => Finish::Length,
            "refusal" => Finish::Refusal,
            "schema_enforcement_failed" => {
                return Err(Failure::botched("the model's answer did not follow its schema"));
            }
            _ => Finish::Stop,
        };
        // A call that was stopped can be valid JSON and still lack arguments.
        if let Some(last) = self.blocks.values().next_back()
            && last.is_call
            && finish != Finish::Stop
        {
            answer.discard(last.slot);
        }
        self.finish = Some(finish);
        Ok(())
    }
}
