//! What is said to tools and models, and by them. Spans have it only where the operator asks.
//!
//! The SDK has no structured attributes, so each is JSON in a string.

use opentelemetry::trace::{Status, TraceContextExt};
use serde_json::{Value, json};
use tenon_types::limits::KIB;
use tenon_types::model::{self, Chat, ChatReply, Finish, Message, Part, Speaker};
use tenon_types::text::truncate;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::{Operation, switches};

const LONGEST_ATTRIBUTE: usize = 32 * KIB as usize;
const LONGEST_FAILURE: usize = KIB as usize;

pub enum Content<'a> {
    Arguments(&'a Value),
    Result(&'a Value),
    Chat(&'a Chat),
    Reply(&'a ChatReply),
    /// An error's message, which may quote any of those.
    Failure(&'a str),
}

impl Operation {
    pub fn wants_content(&self) -> bool {
        self.is_traced() && switches().has_content && self.span.context().span().is_recording()
    }

    /// For a span that [wants it](Self::wants_content). `scrub` takes secrets out of every text in
    /// a value, before anything is cut: half of a secret would not be found.
    pub fn keep(&self, content: Content<'_>, scrub: &dyn Fn(&mut Value)) {
        let as_text = |mut value: Value| {
            scrub(&mut value);
            // Again, for a secret that was given as a number.
            let mut text = Value::String(value.to_string());
            scrub(&mut text);
            text.as_str().unwrap_or_default().to_owned()
        };
        let set = |name, text: String| {
            self.set(name, truncate(&text, LONGEST_ATTRIBUTE).into_owned());
        };
        match content {
            Content::Arguments(value) => set("gen_ai.tool.call.arguments", as_text(value.clone())),
            Content::Result(value) => set("gen_ai.tool.call.result", as_text(value.clone())),
            Content::Chat(Chat { messages, tools, .. }) => {
                let is_system = |it: &&Message| it.speaker == Speaker::System;
                let instructions = messages.iter().filter(is_system).flat_map(|it| &it.parts);
                let instructions: Vec<Value> = instructions.map(part).collect();
                if !instructions.is_empty() {
                    set("gen_ai.system_instructions", as_text(instructions.into()));
                }
                if !tools.is_empty() {
                    let tools = tools.iter().map(|it| json!({"type": "function", "name": it.name}));
                    set("gen_ai.tool.definitions", as_text(tools.collect()));
                }
                let newest_first = messages.iter().rev().filter(|it| !is_system(it));
                set("gen_ai.input.messages", latest(newest_first.map(|it| as_text(message(it)))));
            }
            Content::Reply(reply) => set("gen_ai.output.messages", as_text(output(reply))),
            Content::Failure(message) => {
                let mut message = Value::from(message);
                scrub(&mut message);
                let message = truncate(message.as_str().unwrap_or_default(), LONGEST_FAILURE);
                self.span.set_status(Status::error(message.into_owned()));
            }
        }
    }
}

/// An array of as many as fit, and at least of the newest.
fn latest(newest_first: impl Iterator<Item = String>) -> String {
    let (mut kept, mut bytes) = (Vec::new(), 1);
    for message in newest_first {
        bytes += message.len() + 1;
        if bytes > LONGEST_ATTRIBUTE && !kept.is_empty() {
            break;
        }
        kept.push(message);
    }
    kept.reverse();
    format!("[{}]", kept.join(","))
}

fn message(Message { speaker, parts }: &Message) -> Value {
    let is_result = |it: &Part| matches!(it.content, model::Content::ToolResult(_));
    let role = match speaker {
        Speaker::System => "system",
        Speaker::Assistant => "assistant",
        Speaker::User if parts.iter().all(is_result) => "tool",
        Speaker::User => "user",
    };
    json!({"role": role, "parts": Value::from_iter(parts.iter().map(part))})
}

fn output(ChatReply { parts, finish }: &ChatReply) -> Value {
    let reason = match finish {
        Finish::Stop => "stop",
        Finish::ToolCalls => "tool_call",
        Finish::Length => "length",
        Finish::Refusal => "content_filter",
    };
    let parts = Value::from_iter(parts.iter().map(part));
    json!([{"role": "assistant", "parts": parts, "finish_reason": reason}])
}

/// Without a file's bytes, or a URL, which may be signed.
fn part(part: &Part) -> Value {
    use model::Content::{ImageUrl, Media, Reasoning, Refusal, Text, ToolCall, ToolResult};
    match &part.content {
        Text(text) | Refusal(text) => json!({"type": "text", "content": text}),
        Reasoning(text) => json!({"type": "reasoning", "content": text}),
        Media(file) => json!({"type": "media", "mime_type": file.mime_type}),
        ImageUrl(_) => json!({"type": "media"}),
        ToolCall(call) => {
            let arguments: Value = serde_json::from_str(&call.arguments)
                .unwrap_or_else(|_| call.arguments.as_str().into());
            json!({"type": "tool_call", "id": call.id, "name": call.name, "arguments": arguments})
        }
        ToolResult(result) => {
            json!({"type": "tool_call_response", "id": result.call_id, "response": result.text})
        }
    }
}

#[test]
fn a_long_conversation_loses_its_oldest_messages() {
    let long = |letter: &str| json!(letter.repeat(LONGEST_ATTRIBUTE / 3)).to_string();
    let kept = latest(["c", "b", "a"].into_iter().map(long));
    assert_eq!(kept, format!("[{},{}]", long("b"), long("c")));
}
