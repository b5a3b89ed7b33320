//! Reads a response, whole or as events.

mod item;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use tenon_plugin_provider::chat::Finish;
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::{Answer, Decoder, Ending, Failure, Flow, Result, openai};

use self::item::{Item, Stream};

/// What is needed of the frequent events, which are read without building a tree.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    output_index: u64,
    summary_index: u64,
    delta: Value,
    arguments: Value,
    item: Value,
    error: Value,
}

#[derive(Default)]
pub(crate) struct Output {
    items: BTreeMap<u64, Item>,
    finish: Option<Finish>,
}

impl Decoder for Output {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
        let event: Event = json::received(document)?;
        let whole = || json::received::<Value>(document);
        let (index, delta) = (event.output_index, event.delta.text());
        match event.kind.strip_prefix("response.").unwrap_or(&event.kind) {
            "output_text.delta" => self.item(index, answer).append(Stream::Text, delta, answer),
            "refusal.delta" => self.item(index, answer).append(Stream::Refusal, delta, answer),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                self.item(index, answer).append(Stream::Reasoning, delta, answer);
            }
            "reasoning_summary_part.added" if event.summary_index > 0 => {
                self.item(index, answer).append(Stream::Reasoning, item::BETWEEN_SUMMARIES, answer);
            }
            "function_call_arguments.delta" => {
                let call = self.item(index, answer).call()?;
                answer.append(call, delta);
            }
            "function_call_arguments.done" => {
                let call = self.item(index, answer).call()?;
                answer.settle(call, event.arguments.text());
            }
            "output_item.added" => self.item(index, answer).begin(&event.item, answer),
            "output_item.done" => self.item(index, answer).end(&event.item, answer),
            "completed" | "incomplete" | "failed" => {
                return self.conclude(&whole()?["response"], answer);
            }
            // A reply that is not streamed.
            "" => return self.conclude(&whole()?, answer),
            // The schema has an error's fields at the top, and real streams nest them.
            "error" if event.error.is_null() => Failure::check(&whole()?)?,
            _ => Failure::check(&event.error)?,
        }
        Ok(Flow::More)
    }

    fn finish(&mut self, _: Ending, _: &mut Answer) -> Option<Finish> {
        self.finish
    }
}

impl Output {
    fn item(&mut self, index: u64, answer: &mut Answer) -> &mut Item {
        self.items.entry(index).or_insert_with(|| {
            answer.hold(size_of::<Item>());
            Item::default()
        })
    }

    fn conclude(&mut self, response: &Value, answer: &mut Answer) -> Result<Flow> {
        openai::report_usage(&response["usage"], answer);
        Failure::check(&response["error"])?;
        let reason = response["incomplete_details"]["reason"].text();
        self.finish = Some(match response["status"].text() {
            "incomplete" if reason == "content_filter" => Finish::Refusal,
            "incomplete" => Finish::Length,
            "completed" | "" if response["output"].is_array() || !self.items.is_empty() => {
                Finish::Stop
            }
            status => return Err(Failure::botched(format!("the response's status is `{status}`"))),
        });
        // The list may be shorter than what was streamed, so an item is known by its id first.
        for (output, index) in response["output"].list().iter().zip(0..) {
            let known = self.items.iter().find(|(_, item)| item.has_id(&output["id"]));
            self.item(known.map_or(index, |(index, _)| *index), answer).end(output, answer);
        }
        Ok(Flow::Last)
    }
}
