//! Writes the conversation.

use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Message, Part, Role};
use tenon_plugin_provider::json::{Lenient, filled};
use tenon_plugin_provider::{Failure, Media, Result, openai};

use super::as_function;
use crate::rules::Rules;

pub(super) fn write(messages: Vec<Message>, rules: &Rules) -> Result<Vec<Value>> {
    let mut written = Vec::with_capacity(messages.len());
    for Message { role, parts } in messages {
        match role {
            Role::System => prompt("system", parts, rules, &mut written)?,
            Role::User => prompt("user", parts, rules, &mut written)?,
            Role::Assistant => written.extend(assistant(parts, rules)),
        }
    }
    Ok(written)
}

/// Each result is a message of its own that takes only text, so its media follow as the user's.
fn prompt(role: &str, parts: Vec<Part>, rules: &Rules, written: &mut Vec<Value>) -> Result<()> {
    let (mut blocks, mut has_results) = (Vec::new(), false);
    for part in parts {
        let marked = |block| mark(block, part.cache && rules.cache_markers);
        match part.content {
            Content::Text(text) => blocks.push(marked(text_block(text))),
            Content::Media(media) => blocks.push(marked(media_block(&media)?)),
            Content::ImageUrl(url) => blocks.push(marked(image_block(url))),
            Content::ToolResult(result) => {
                let mut message = json!({"role": "tool", "tool_call_id": result.call_id});
                message.set(
                    "content",
                    content(vec![marked(text_block(openai::result_text(&result)))]),
                );
                written.push(message);
                has_results = true;
                for media in &result.media {
                    blocks.push(media_block(media)?);
                }
            }
            Content::Reasoning(_) | Content::Refusal(_) | Content::ToolCall(_) => {}
        }
    }
    if !(has_results && blocks.is_empty()) {
        let mut message = json!({"role": role});
        message.set("content", content(blocks));
        written.push(message);
    }
    Ok(())
}

/// Nothing for a turn with neither text nor calls, which servers refuse.
fn assistant(parts: Vec<Part>, rules: &Rules) -> Option<Value> {
    let (mut text, mut reasoning, mut calls) = (String::new(), String::new(), Vec::new());
    let (mut message, mut came_in) = (json!({"role": "assistant", "content": null}), None);
    let cache = rules.cache_markers && parts.iter().any(|part| part.cache);
    for part in parts {
        let mut kept = part.kept();
        match part.content {
            Content::Text(piece) | Content::Refusal(piece) => text += &piece,
            Content::Reasoning(piece) => {
                reasoning += &piece;
                message.set("reasoning_details", kept["details"].take());
                let known = ["reasoning", "reasoning_content"];
                came_in = came_in.or(known.into_iter().find(|field| kept["field"] == *field));
            }
            Content::ToolCall(call) => {
                let mut written =
                    as_function(json!({"name": call.name, "arguments": call.arguments}));
                written.set("id", call.id);
                written.set("extra_content", kept["extra_content"].take());
                calls.push(written);
            }
            Content::Media(_) | Content::ImageUrl(_) | Content::ToolResult(_) => {}
        }
    }
    if text.is_empty() && calls.is_empty() {
        return None;
    }
    // DeepSeek wants the field beside each call, also where another model made that.
    if let Some(field) = rules.reasoning_field.or(came_in).filter(|field| *field != "none")
        && !(reasoning.is_empty() && calls.is_empty())
    {
        message.set(field, reasoning);
    }
    if !text.is_empty() {
        message.set("content", content(vec![mark(text_block(text), cache)]));
    }
    message.set("tool_calls", filled(calls));
    Some(message)
}

/// A string where that loses nothing, since some servers take no list.
fn content(mut blocks: Vec<Value>) -> Value {
    match &mut blocks[..] {
        [] => "".into(),
        [only] if only["type"] == "text" && only["cache_control"].is_null() => only["text"].take(),
        _ => blocks.into(),
    }
}

fn mark(mut block: Value, cache: bool) -> Value {
    block.set("cache_control", cache.then(|| json!({"type": "ephemeral"})));
    block
}

fn text_block(text: String) -> Value {
    let mut block = json!({"type": "text"});
    block.set("text", text);
    block
}

fn image_block(url: String) -> Value {
    json!({"type": "image_url", "image_url": {"url": url}})
}

fn media_block(media: &Media) -> Result<Value> {
    Ok(match media.extension() {
        _ if media.is_image() => image_block(media.data_url()),
        Some(format @ ("wav" | "mp3")) => {
            json!({"type": "input_audio", "input_audio": {"data": media.base64(), "format": format}})
        }
        Some("pdf") => json!({"type": "file", "file": openai::file(media)}),
        _ => {
            let given = &media.mime_type;
            let message = format!("this API takes images, PDF, WAV and MP3, not {given}");
            return Err(Failure::bad_request(message));
        }
    })
}
