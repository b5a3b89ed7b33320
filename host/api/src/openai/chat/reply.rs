use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};
use tenon_kernel::Answered;
use tenon_types::model::{Answer, ChatReply, Content, Event, Finish, Part, Tokens};

use crate::openai::error::{Refusal, Reply};
use crate::openai::exchange::{Encoder, write_event};
use crate::openai::{carried, new_id, now};

#[derive(Serialize)]
struct Completion<'a> {
    id: String,
    object: &'static str,
    created: u64,
    model: &'a str,
    choices: [Choice; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<Usage>,
}

#[derive(Serialize)]
struct Choice {
    index: u32,
    logprobs: (),
    finish_reason: &'static str,
    message: Message,
}

#[derive(Serialize)]
struct Message {
    role: &'static str,
    content: Option<String>,
    refusal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider_data: Option<String>,
}

#[derive(Serialize)]
struct Usage {
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
    prompt_tokens_details: PromptDetails,
    completion_tokens_details: CompletionDetails,
}

#[derive(Serialize)]
struct PromptDetails {
    cached_tokens: u64,
    cache_write_tokens: u64,
}

#[derive(Serialize)]
struct CompletionDetails {
    reasoning_tokens: u64,
}

pub(super) fn completion(Answered { answer, tokens, model, .. }: Answered) -> Reply<Response> {
    let reply = answer.into_chat()?;
    let joined = |pick: fn(&Content) -> Option<&String>| {
        let text: String =
            reply.parts.iter().filter_map(|part| Some(pick(&part.content)?.as_str())).collect();
        Some(text).filter(|text| !text.is_empty())
    };
    let refusal = joined(|it| if let Content::Refusal(text) = it { Some(text) } else { None });
    let reasoning = joined(|it| if let Content::Reasoning(text) = it { Some(text) } else { None });
    let calls: Vec<Value> = (reply.parts.iter().filter_map(Part::call))
        .map(|it| json!({ "id": it.id, "type": "function", "function": { "name": it.name, "arguments": it.arguments } }))
        .collect();
    let text =
        Some(reply.text()).filter(|text| !text.is_empty() || calls.is_empty() && refusal.is_none());
    let message = Message {
        role: "assistant",
        content: text,
        refusal,
        reasoning_content: reasoning,
        tool_calls: calls,
        provider_data: carried::pack(&reply.parts),
    };
    let completion = Completion {
        id: new_id("chatcmpl-"),
        object: "chat.completion",
        created: now(),
        model: &model,
        choices: [Choice { index: 0, logprobs: (), finish_reason: finish_reason(&reply), message }],
        usage: tokens.map(usage),
    };
    Ok(Json(completion).into_response())
}

pub(super) struct Chunks {
    /// Its `choices` are replaced for each chunk.
    chunk: Value,
    has_begun: bool,
    wants_usage: bool,
}

impl Chunks {
    pub(super) fn new(model: &str, wants_usage: bool) -> Self {
        let (id, object) = (new_id("chatcmpl-"), "chat.completion.chunk");
        let chunk = json!({ "id": id, "object": object, "created": now(), "model": model });
        Self { chunk, has_begun: false, wants_usage }
    }

    fn write(&mut self, mut delta: Value, finish_reason: Option<&str>, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.has_begun, true) {
            delta["role"] = "assistant".into();
        }
        self.chunk["choices"] =
            json!([{ "index": 0, "delta": delta, "finish_reason": finish_reason }]);
        write_event(out, None, &self.chunk);
    }
}

impl Encoder for Chunks {
    fn event(&mut self, event: Event, out: &mut Vec<u8>) {
        let delta = match event {
            Event::Text(text) => json!({ "content": text }),
            Event::Reasoning(text) => json!({ "reasoning_content": text }),
            Event::Refusal(text) => json!({ "refusal": text }),
            Event::CallStart { index, id, name } => {
                let function = json!({ "name": name, "arguments": "" });
                json!({ "tool_calls": [{ "index": index, "id": id, "type": "function", "function": function }] })
            }
            Event::CallArguments { index, piece } => {
                json!({ "tool_calls": [{ "index": index, "function": { "arguments": piece } }] })
            }
            Event::Audio(_) | Event::Usage(_) => return,
        };
        self.write(delta, None, out);
    }

    fn end(mut self, Answered { answer, tokens, model, .. }: Answered, out: &mut Vec<u8>) {
        self.chunk["model"] = json!(model);
        if let Answer::Chat(reply) = answer {
            let carried = carried::pack(&reply.parts);
            let delta = carried.map_or_else(|| json!({}), |it| json!({ "provider_data": it }));
            self.write(delta, Some(finish_reason(&reply)), out);
        }
        if let Some(tokens) = tokens.filter(|_| self.wants_usage) {
            (self.chunk["choices"], self.chunk["usage"]) = (json!([]), json!(usage(tokens)));
            write_event(out, None, &self.chunk);
        }
        out.extend_from_slice(b"data: [DONE]\n\n");
    }

    fn fail(self, refusal: Refusal, out: &mut Vec<u8>) -> bool {
        write_event(out, None, &json!({ "error": refusal.object() }));
        true
    }
}

fn finish_reason(reply: &ChatReply) -> &'static str {
    match reply.finish {
        Finish::Stop => "stop",
        Finish::ToolCalls => "tool_calls",
        Finish::Length => "length",
        // OpenAI's clients raise an error at `content_filter`, and would never show the words.
        Finish::Refusal
            if reply.parts.iter().any(|it| matches!(it.content, Content::Refusal(_))) =>
        {
            "stop"
        }
        Finish::Refusal => "content_filter",
    }
}

fn usage(tokens: Tokens) -> Usage {
    Usage {
        prompt_tokens: tokens.input,
        completion_tokens: tokens.output,
        total_tokens: tokens.input.saturating_add(tokens.output),
        prompt_tokens_details: PromptDetails {
            cached_tokens: tokens.cache_read,
            cache_write_tokens: tokens.cache_write,
        },
        completion_tokens_details: CompletionDetails { reasoning_tokens: tokens.reasoning },
    }
}
