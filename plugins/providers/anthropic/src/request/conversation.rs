//! Writes the conversation as blocks.

use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Message, Part, Role, ToolResult};
use tenon_plugin_provider::json::{Lenient, filled};
use tenon_plugin_provider::{Failure, Media, Result};

const MOST_CACHE_MARKERS: usize = 4;

pub(super) struct Conversation {
    pub(super) system: Vec<Value>,
    pub(super) messages: Vec<Value>,
    /// Whether any block asks to be cached.
    pub(super) is_marked: bool,
}

impl Conversation {
    pub(super) fn of(given: Vec<Message>) -> Result<Self> {
        let (mut system, mut turns) = (Vec::new(), Vec::<(Role, Vec<Value>)>::new());
        for Message { role, parts } in given {
            let blocks = blocks(parts)?;
            match turns.last_mut() {
                _ if role == Role::System => system.extend(blocks),
                Some((last, earlier)) if *last == role => earlier.extend(blocks),
                _ => turns.extend(filled(blocks).map(|blocks| (role, blocks))),
            }
        }
        for (_, blocks) in &mut turns {
            blocks.sort_by_key(|block| block["type"] != "tool_result");
        }

        // A later marker covers all that an earlier one does.
        let all = system.iter_mut().chain(turns.iter_mut().flat_map(|(_, blocks)| blocks));
        let marked =
            all.filter_map(Value::as_object_mut).filter(|it| it.contains_key("cache_control"));
        let mut marked = marked.rev().peekable();
        let is_marked = marked.peek().is_some();
        for block in marked.skip(MOST_CACHE_MARKERS) {
            block.shift_remove("cache_control");
        }

        let messages = turns.into_iter().map(|(role, blocks)| {
            let mut message =
                json!({"role": if role == Role::User { "user" } else { "assistant" }});
            message.set("content", blocks);
            message
        });
        Ok(Self { system, messages: messages.collect(), is_marked })
    }
}

pub(crate) fn is_thinking(block: &Value) -> bool {
    matches!(block["type"].text(), "thinking" | "redacted_thinking")
}

pub(super) fn marker() -> Value {
    json!({"type": "ephemeral"})
}

fn blocks(parts: Vec<Part>) -> Result<Vec<Value>> {
    let mut blocks = Vec::with_capacity(parts.len());
    for part in parts {
        let cache = part.cache;
        blocks.extend(block(part)?);
        // Thinking takes no marker.
        if cache && let Some(block) = blocks.iter_mut().rfind(|block| !is_thinking(block)) {
            block.set("cache_control", marker());
        }
    }
    Ok(blocks)
}

fn block(part: Part) -> Result<Option<Value>> {
    let kept = part.kept();
    Ok(match part.content {
        Content::Text(text) | Content::Refusal(text) => text_block(text),
        Content::Reasoning(text) => match (kept.get("signature"), kept.get("redacted")) {
            (Some(signature), _) => {
                Some(json!({"type": "thinking", "thinking": text, "signature": signature}))
            }
            (None, Some(data)) => Some(json!({"type": "redacted_thinking", "data": data})),
            (None, None) => None,
        },
        Content::Media(media) => Some(media_block(&media)?),
        Content::ImageUrl(url) => {
            Some(json!({"type": "image", "source": {"type": "url", "url": url}}))
        }
        Content::ToolCall(call) => {
            let input = call.parsed_arguments()?;
            Some(json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input}))
        }
        Content::ToolResult(result) => Some(result_block(result)?),
    })
}

/// Nothing for blank text, which is refused.
fn text_block(text: String) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

fn result_block(result: ToolResult) -> Result<Value> {
    let mut block = json!({"type": "tool_result", "tool_use_id": result.call_id});
    block.set("is_error", result.is_error.then_some(true));
    if result.media.is_empty() {
        block.set("content", result.text);
    } else {
        let content =
            text_block(result.text).map(Ok).into_iter().chain(result.media.iter().map(media_block));
        block.set("content", content.collect::<Result<Value>>()?);
    }
    Ok(block)
}

fn media_block(media: &Media) -> Result<Value> {
    let (kind, form, mime_type, data) = match media.mime_type.as_str() {
        image if media.is_image() => ("image", "base64", image, media.base64()),
        pdf @ "application/pdf" => ("document", "base64", pdf, media.base64()),
        text if text.starts_with("text/") => {
            ("document", "text", "text/plain", String::from_utf8_lossy(&media.data).into())
        }
        other => {
            return Err(Failure::bad_request(format!(
                "this API takes images, PDF and text, not {other}"
            )));
        }
    };
    let mut block = json!({"type": kind, "source": {"type": form, "media_type": mime_type}});
    block["source"].set("data", data);
    Ok(block)
}
