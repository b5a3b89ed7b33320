//! Between the host's types and the contract's, which is frozen while the host's may grow.

use std::time::Duration;

use serde_json::Value;
use tenon_types::model::{self, Answer, Content, Event, FaultKind, Finish, Speaker, Tokens};
use tenon_types::text::truncate;

use super::{chat, speak, transcribe, types};
use crate::failure::LONGEST_MESSAGE;

pub(super) fn chat(request: model::Chat, streamed: bool) -> chat::Request {
    let tool = |model::Tool { name, description, schema, strict }| chat::Tool {
        name,
        description,
        schema,
        strict,
        extra: None,
    };
    chat::Request {
        messages: request.messages.into_iter().map(Into::into).collect(),
        tools: request.tools.into_iter().map(tool).collect(),
        tool_choice: match request.tool_choice {
            model::ToolChoice::Auto => chat::ToolChoice::Auto,
            model::ToolChoice::None => chat::ToolChoice::None,
            model::ToolChoice::Required => chat::ToolChoice::Required,
            model::ToolChoice::Named(name) => chat::ToolChoice::Named(name),
        },
        parallel_tool_calls: request.parallel_tool_calls,
        format: match request.format {
            model::Format::Text => chat::Format::Text,
            model::Format::JsonObject => chat::Format::JsonObject,
            model::Format::JsonSchema { name, schema, strict } => {
                chat::Format::JsonSchema(chat::OutputSchema { name, schema, strict })
            }
        },
        max_output_tokens: request.max_output_tokens,
        temperature: request.temperature,
        top_p: request.top_p,
        stop: request.stop,
        reasoning_effort: request.reasoning_effort,
        streamed,
        extra: (!request.extra.is_empty()).then(|| Value::Object(request.extra).to_string()),
    }
}

impl From<model::Message> for chat::Message {
    fn from(message: model::Message) -> Self {
        let role = match message.speaker {
            Speaker::System => chat::Role::System,
            Speaker::User => chat::Role::User,
            Speaker::Assistant => chat::Role::Assistant,
        };
        let part = |model::Part { content, opaque, cache }| chat::Part {
            content: content.into(),
            opaque: opaque.map(|opaque| opaque.data),
            cache,
            extra: None,
        };
        Self { role, parts: message.parts.into_iter().map(part).collect() }
    }
}

impl From<Content> for chat::Content {
    fn from(content: Content) -> Self {
        match content {
            Content::Text(text) => Self::Text(text),
            Content::Reasoning(text) => Self::Reasoning(text),
            Content::Refusal(text) => Self::Refusal(text),
            Content::Media(media) => Self::Media(media.into()),
            Content::ImageUrl(url) => Self::ImageUrl(url),
            Content::ToolCall(model::ToolCall { id, name, arguments }) => {
                Self::ToolCall(chat::ToolCall { id, name, arguments })
            }
            Content::ToolResult(model::ToolResult { call_id, text, media, is_error }) => {
                let media = media.into_iter().map(Into::into).collect();
                Self::ToolResult(chat::ToolResult { call_id, text, media, is_error })
            }
        }
    }
}

impl From<model::Media> for types::Media {
    fn from(model::Media { mime_type, data, name }: model::Media) -> Self {
        Self { mime_type, data, name }
    }
}

pub(super) fn chat_reply(parts: Vec<chat::Part>, finish: chat::Finish, giver: &str) -> Answer {
    let part = |part: chat::Part| {
        let content = match part.content {
            chat::Content::Text(text) => Content::Text(text),
            chat::Content::Reasoning(text) => Content::Reasoning(text),
            chat::Content::Refusal(text) => Content::Refusal(text),
            chat::Content::Media(types::Media { mime_type, data, name }) => {
                Content::Media(model::Media { mime_type, data, name })
            }
            chat::Content::ImageUrl(url) => Content::ImageUrl(url),
            chat::Content::ToolCall(chat::ToolCall { id, name, arguments }) => {
                Content::ToolCall(model::ToolCall { id, name, arguments })
            }
            // A model does not get to say what a tool gave.
            chat::Content::ToolResult(_) => return None,
        };
        let opaque = part.opaque.map(|data| model::Opaque { giver: giver.into(), data });
        Some(model::Part { content, opaque, cache: false })
    };
    let finish = match finish {
        chat::Finish::Stop => Finish::Stop,
        chat::Finish::ToolCalls => Finish::ToolCalls,
        chat::Finish::Length => Finish::Length,
        chat::Finish::Refusal => Finish::Refusal,
    };
    Answer::Chat(model::ChatReply { parts: parts.into_iter().filter_map(part).collect(), finish })
}

pub(super) fn transcribe(request: model::Transcribe, streamed: bool) -> transcribe::Request {
    let model::Transcribe { audio, language, prompt, timed } = request;
    transcribe::Request { audio: audio.into(), language, prompt, timed, streamed, extra: None }
}

impl From<transcribe::Reply> for Answer {
    fn from(transcribe::Reply { text, language, segments, .. }: transcribe::Reply) -> Self {
        let segment =
            |transcribe::Segment { start, end, text }| model::Segment { start, end, text };
        let segments = segments.into_iter().map(segment).collect();
        Self::Transcript(model::Transcript { text, language, segments })
    }
}

impl From<model::Speak> for speak::Request {
    fn from(model::Speak { text, voice, format, speed, instructions }: model::Speak) -> Self {
        Self { text, voice, format, speed, instructions, extra: None }
    }
}

impl From<types::Event> for Event {
    fn from(event: types::Event) -> Self {
        match event {
            types::Event::Text(text) => Self::Text(text),
            types::Event::Reasoning(text) => Self::Reasoning(text),
            types::Event::Refusal(text) => Self::Refusal(text),
            types::Event::CallStart(types::CallStart { index, id, name }) => {
                Self::CallStart { index, id, name }
            }
            types::Event::CallArguments(types::CallPiece { index, arguments }) => {
                Self::CallArguments { index, piece: arguments }
            }
            types::Event::Audio(sound) => Self::Audio(sound),
            types::Event::Usage(usage) => Self::Usage(usage.into()),
        }
    }
}

impl From<types::Usage> for Tokens {
    fn from(usage: types::Usage) -> Self {
        let sane = |tokens: u64| tokens.min(u32::MAX.into());
        Self {
            input: sane(usage.input_tokens),
            cache_read: sane(usage.cache_read_tokens),
            cache_write: sane(usage.cache_write_tokens),
            output: sane(usage.output_tokens),
            reasoning: sane(usage.reasoning_tokens),
            seconds: Some(usage.seconds).filter(|it| (0.0..1e9).contains(it)).unwrap_or_default(),
        }
    }
}

fn malformed_call(extra: &str) -> Option<Box<model::ToolCall>> {
    let mut extra: serde_json::Value = extra.parse().ok()?;
    serde_json::from_value(extra.get_mut("call")?.take()).ok()
}

impl From<types::Failure> for model::Fault {
    fn from(failure: types::Failure) -> Self {
        Self {
            kind: match failure.kind {
                types::FailureKind::Auth => FaultKind::Auth,
                types::FailureKind::RateLimit => FaultKind::RateLimit,
                types::FailureKind::Quota => FaultKind::Quota,
                types::FailureKind::Overload => FaultKind::Overload,
                types::FailureKind::ContextOverflow => FaultKind::ContextOverflow,
                types::FailureKind::Refusal => FaultKind::Refusal,
                types::FailureKind::BadRequest => FaultKind::BadRequest,
                types::FailureKind::CutOff => FaultKind::CutOff,
                types::FailureKind::Unreachable => FaultKind::Unreachable,
            },
            message: truncate(&failure.message, LONGEST_MESSAGE).into(),
            status: failure.status,
            retry_after: failure.retry_after_ms.map(Duration::from_millis),
            should_retry: failure.should_retry,
            is_put_off: false,
            malformed: failure.extra.as_deref().and_then(malformed_call),
            cost: model::Money::ZERO,
        }
    }
}
