//! From a conversation to a request.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use tenon_kernel::{Playbook, Principal};
use tenon_types::agent::{Author, BUILDER, CallStatus, Piece, workflow};
use tenon_types::model::{
    Chat, Content, Media, Message, Part, Speaker, Tool, ToolCall, ToolChoice, ToolResult,
};
use tenon_types::text::size;
use tenon_types::{Result, json};

use super::{Conversation, Window, long_text};
use crate::builder;
use crate::head::Head;
use crate::log::Entry;
use crate::slot::Slot;

const MEDIA: [&str; 7] = [
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "application/pdf",
    "audio/wav",
    "audio/mpeg",
];
/// Of a request's files together. Older ones are then only named.
const MEDIA_BYTES: u64 = 16 * 1024 * 1024;

pub(crate) struct Prompt<'a> {
    pub(crate) slot: &'a Slot,
    pub(crate) head: &'a Head,
    pub(crate) playbook: &'a Playbook,
    pub(crate) principal: &'a Principal,
    pub(crate) request: &'a workflow::Request,
    pub(crate) window: Window,
    pub(crate) with_media: bool,
}

pub(super) fn is_media(mime_type: &str) -> bool {
    MEDIA.contains(&mime_type)
}

/// In UTF-8 or, with its mark, UTF-16.
pub(super) fn as_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let plain = || str::from_utf8(json::without_bom(bytes)).ok().map(Cow::from);
    let text = tenon_types::text::from_utf16(bytes).map(Cow::from).or_else(plain)?;
    let text = if text.contains("\r\n") { text.replace("\r\n", "\n").into() } else { text };
    Some(text).filter(|text| !text.contains('\0'))
}

impl Prompt<'_> {
    pub(crate) async fn write(&self, conversation: &Conversation) -> Result<Chat> {
        let (agent, mut messages, mut room) = (&self.playbook.definition, Vec::new(), MEDIA_BYTES);
        for entry in conversation.messages.iter().rev() {
            messages.extend(self.message(entry, &mut room).await?);
        }
        if let Some(last) = messages.first_mut().and_then(|it| it.parts.last_mut()) {
            last.cache = true;
        }
        let text = |speaker, text, cache| Message {
            speaker,
            parts: vec![Part { cache, ..Content::Text(text).into() }],
        };
        let summary = conversation
            .summary()
            .map(|it| format!("A summary of our conversation so far:\n\n{it}"));
        messages.extend(summary.map(|summary| text(Speaker::User, summary, false)));
        let told = [
            Some(&agent.instructions),
            self.request.instructions.as_ref(),
            self.head.origin.instructions.as_ref(),
            self.head.work.as_ref().and_then(|work| work.briefing.as_ref()),
        ];
        let told: Vec<&str> =
            told.into_iter().flatten().map(|it| it.trim()).filter(|it| !it.is_empty()).collect();
        messages.extend((!told.is_empty()).then(|| text(Speaker::System, told.join("\n\n"), true)));
        messages.reverse();

        let mut chat = Chat { messages, tools: self.tools()?, ..Chat::default() };
        let is_first = self.head.origin.parent.is_none()
            && self.head.run.as_ref().is_some_and(|run| run.steps == 0);
        let is_forced = |tool: &Tool| is_first && agent.first_tool.as_ref() == Some(&tool.name);
        if chat.tools.iter().any(is_forced) {
            // Local servers pass over a choice by name.
            chat.tools.retain(is_forced);
            chat.tool_choice = ToolChoice::Required;
        }
        Ok(chat)
    }

    fn tools(&self) -> Result<Vec<Tool>> {
        let tool = |name, description, schema| Tool { name, description, schema, strict: false };
        let declared = self.request.tools.iter().cloned();
        let mut tools: Vec<Tool> =
            declared.map(|it| tool(it.name, it.description, it.schema)).collect();
        if self.request.agent_tools {
            for spec in self.slot.place.tools(self.principal, self.playbook)? {
                let schema = serde_json::to_string(&spec.input_schema).unwrap_or_default();
                tools.push(tool(spec.name, spec.description, schema));
            }
            tools.extend(
                (*self.head.origin.agent == *BUILDER).then(builder::tools).into_iter().flatten(),
            );
        }
        tools.extend(self.head.has_long_text.then(long_text::tool));
        Ok(tools)
    }

    /// `None` for one that says nothing.
    async fn message(&self, entry: &Entry, room: &mut u64) -> Result<Option<Message>> {
        let Some(message) = entry.message() else { return Ok(None) };
        let mut parts: Vec<Part> = Vec::new();
        for (place, piece) in message.parts.iter().enumerate() {
            let content = self.content(message.id, place, piece, room).await?;
            match (parts.first_mut().map(|it| &mut it.content), content) {
                (Some(Content::ToolResult(result)), Content::Media(media)) => {
                    result.media.push(media)
                }
                (Some(Content::ToolResult(result)), Content::Text(text)) => {
                    result.text += &format!("\n{text}")
                }
                (_, content) => {
                    let opaque = entry.opaque.iter().find(|(of, _)| *of == place);
                    parts.push(Part { opaque: opaque.map(|(_, it)| it.clone()), ..content.into() });
                }
            }
        }
        let speaker =
            if message.role == Author::Assistant { Speaker::Assistant } else { Speaker::User };
        Ok((!parts.is_empty()).then_some(Message { speaker, parts }))
    }

    async fn content(
        &self,
        message: u64,
        place: usize,
        piece: &Piece,
        room: &mut u64,
    ) -> Result<Content> {
        Ok(match piece.clone() {
            Piece::Text { text } => Content::Text(text),
            Piece::Reasoning { text } => Content::Reasoning(text),
            Piece::Refusal { text } => Content::Refusal(text),
            Piece::ToolCall { id, name, arguments } => {
                // No vendor takes back what is not an object.
                let is_object = arguments.trim_start().starts_with('{')
                    && serde_json::from_str::<IgnoredAny>(&arguments).is_ok();
                Content::ToolCall(ToolCall {
                    id,
                    name,
                    arguments: if is_object { arguments } else { "{}".into() },
                })
            }
            Piece::ToolResult { call_id, status, mut text, blob, .. } => {
                text +=
                    &blob.map(|_| long_text::note(message, place, text.len())).unwrap_or_default();
                Content::ToolResult(ToolResult {
                    call_id,
                    text,
                    media: Vec::new(),
                    is_error: status != CallStatus::Ok,
                })
            }
            Piece::File { blob, name, mime_type, size: bytes } => {
                let label = format!(
                    "The file {:?} ({mime_type}, {})",
                    name.as_deref().unwrap_or_default(),
                    size(bytes)
                );
                let unseen = Content::Text(format!("[{label} cannot be shown to you.]"));
                if bytes > *room || is_media(&mime_type) && !self.with_media {
                    return Ok(unseen);
                }
                *room -= bytes;
                let Ok(data) =
                    self.slot.place.blobs(&self.head.project, &self.slot.id).get(blob).await
                else {
                    return Ok(unseen);
                };
                match as_text(&data).filter(|_| !is_media(&mime_type)) {
                    Some(text) => {
                        let start = long_text::page(&text, self.window, [message, place as u64, 0]);
                        Content::Text(format!("{label}:\n{start}"))
                    }
                    None if is_media(&mime_type) => {
                        Content::Media(Media { mime_type, data: data.into(), name })
                    }
                    None => unseen,
                }
            }
        })
    }
}
