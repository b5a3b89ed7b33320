use std::time::Duration;

use serde::Serialize;

use super::{Chat, ChatReply, Content, Media, Money, Part, ToolCall};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub enum Question {
    Chat(Chat),
    Embed { texts: Vec<String>, dimensions: Option<u32> },
    Transcribe(Transcribe),
    Speak(Speak),
}

#[derive(Clone, Debug)]
pub struct Transcribe {
    pub audio: Media,
    pub language: Option<String>,
    pub prompt: Option<String>,
    pub timed: bool,
}

#[derive(Clone, Debug)]
pub struct Speak {
    pub text: String,
    pub voice: Option<String>,
    pub format: String,
    pub speed: Option<f64>,
    pub instructions: Option<String>,
}

/// Of the same kind as its question.
#[derive(Clone, Debug)]
pub enum Answer {
    Chat(ChatReply),
    Vectors(Vec<Vec<f32>>),
    Transcript(Transcript),
    /// The sound has gone out as events.
    Spoken,
}

#[derive(Clone, Debug)]
pub struct Transcript {
    pub text: String,
    pub language: Option<String>,
    pub segments: Vec<Segment>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Segment {
    pub start: f64,
    pub end: f64,
    pub text: String,
}

#[derive(Clone, Debug)]
pub enum Event {
    Text(String),
    Reasoning(String),
    Refusal(String),
    CallStart { index: u32, id: String, name: String },
    CallArguments { index: u32, piece: String },
    Audio(Vec<u8>),
    Usage(Tokens),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tokens {
    /// With the cached ones.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// With the reasoning.
    pub output: u64,
    pub reasoning: u64,
    pub seconds: f64,
}

/// What a provider reports.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    pub should_retry: Option<bool>,
    /// It is the host that will not try again now, and a later request may succeed.
    pub is_put_off: bool,
    /// The call that the reply was refused for, whose arguments are no JSON object.
    pub malformed: Option<Box<ToolCall>>,
    /// Of the attempt that failed.
    pub cost: Money,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    Auth,
    RateLimit,
    Quota,
    Overload,
    ContextOverflow,
    Refusal,
    BadRequest,
    CutOff,
    Unreachable,
}

#[derive(Clone, Debug)]
pub enum ModelError {
    Host(Box<Error>),
    Provider(Fault),
    OverBudget(String),
}

impl From<Error> for ModelError {
    fn from(error: Error) -> Self {
        Self::Host(error.into())
    }
}

impl ModelError {
    /// As `forbidden` or `rate_limit`.
    pub fn code(&self) -> String {
        match self {
            Self::Host(error) => error.code.name(),
            Self::Provider(fault) => crate::json::variant_name(fault.kind),
            Self::OverBudget(_) => "over_budget".into(),
        }
    }

    pub fn message(&self) -> String {
        match self {
            Self::Host(error) => error.with_hint(),
            Self::Provider(Fault { message, .. }) | Self::OverBudget(message) => message.clone(),
        }
    }
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            status: None,
            retry_after: None,
            should_retry: None,
            is_put_off: false,
            malformed: None,
            cost: Money::ZERO,
        }
    }

    /// Whether the same request could succeed, now or later.
    pub fn may_pass(&self) -> bool {
        use FaultKind::{CutOff, Overload, RateLimit, Unreachable};
        let usually = matches!(self.kind, RateLimit | Overload | CutOff | Unreachable);
        self.is_put_off || self.should_retry.unwrap_or(usually)
    }
}

impl Event {
    /// Of its output.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::Reasoning(text) | Self::Refusal(text) => text.len(),
            Self::CallStart { id, name, .. } => id.len() + name.len(),
            Self::CallArguments { piece, .. } => piece.len(),
            Self::Audio(sound) => sound.len(),
            Self::Usage(_) => 0,
        }
    }
}

impl Answer {
    pub fn into_chat(self) -> Result<ChatReply> {
        if let Self::Chat(reply) = self { Ok(reply) } else { Err(of_another_kind()) }
    }

    pub fn into_vectors(self) -> Result<Vec<Vec<f32>>> {
        if let Self::Vectors(vectors) = self { Ok(vectors) } else { Err(of_another_kind()) }
    }

    pub fn into_transcript(self) -> Result<Transcript> {
        if let Self::Transcript(transcript) = self {
            Ok(transcript)
        } else {
            Err(of_another_kind())
        }
    }

    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Chat(reply) => {
                let texts = reply.parts.iter_mut().filter_map(|part| match &mut part.content {
                    Content::Text(text) | Content::Reasoning(text) | Content::Refusal(text) => {
                        Some(text)
                    }
                    Content::ToolCall(call) => Some(&mut call.arguments),
                    Content::Media(_) | Content::ImageUrl(_) | Content::ToolResult(_) => None,
                });
                texts.collect()
            }
            Self::Transcript(Transcript { text, segments, .. }) => {
                segments.iter_mut().map(|segment| &mut segment.text).chain([text]).collect()
            }
            Self::Vectors(_) | Self::Spoken => Vec::new(),
        }
    }

    /// Of what [`events`](Self::events) would give.
    pub fn size(&self) -> usize {
        let of_part = |part: &Part| match &part.content {
            Content::Text(text) | Content::Reasoning(text) | Content::Refusal(text) => text.len(),
            Content::ToolCall(call) => call.id.len() + call.name.len() + call.arguments.len(),
            Content::Media(_) | Content::ImageUrl(_) | Content::ToolResult(_) => 0,
        };
        match self {
            Self::Chat(reply) => reply.parts.iter().map(of_part).sum(),
            Self::Transcript(transcript) => transcript.text.len(),
            Self::Vectors(_) | Self::Spoken => 0,
        }
    }

    /// What a stream of it would have been.
    pub fn events(&self) -> Vec<Event> {
        let (mut events, mut index) = (Vec::new(), 0);
        let parts = match self {
            Self::Chat(reply) => &reply.parts[..],
            Self::Transcript(Transcript { text, .. }) => return vec![Event::Text(text.clone())],
            Self::Vectors(_) | Self::Spoken => &[],
        };
        for part in parts {
            match part.content.clone() {
                Content::Text(text) => events.push(Event::Text(text)),
                Content::Reasoning(text) => events.push(Event::Reasoning(text)),
                Content::Refusal(text) => events.push(Event::Refusal(text)),
                Content::ToolCall(call) => {
                    events.push(Event::CallStart { index, id: call.id, name: call.name });
                    events.push(Event::CallArguments { index, piece: call.arguments });
                    index += 1;
                }
                Content::Media(_) | Content::ImageUrl(_) | Content::ToolResult(_) => {}
            }
        }
        events.retain(|event| event.size() > 0);
        events
    }
}

fn of_another_kind() -> Error {
    Error::internal("read the model's answer", "it is not of the question's kind")
}
