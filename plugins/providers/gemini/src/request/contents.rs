//! Writes the conversation.

use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Message, Part, Role, ToolResult};
use tenon_plugin_provider::json::{Lenient, filled};
use tenon_plugin_provider::{Failure, Media, Result};

/// What Gemini takes in place of a signature, for a call that another model made.
const UNSIGNED: &str = "skip_thought_signature_validator";

/// What a result must repeat of its call.
struct Call {
    id: String,
    name: String,
    /// Gemini's own id, if it gave one.
    echo: Value,
}

/// A body with `contents` and `systemInstruction`.
pub(super) fn write(messages: Vec<Message>) -> Result<Value> {
    let (mut system, mut turns) = (Vec::new(), Vec::<Message>::new());
    for Message { role, parts } in messages {
        match turns.last_mut() {
            _ if role == Role::System => system.extend(parts),
            Some(last) if last.role == role => last.parts.extend(parts),
            _ => turns.push(Message { role, parts }),
        }
    }
    let (mut contents, mut calls) = (Vec::with_capacity(turns.len()), Vec::new());
    for Message { role, parts } in turns {
        let (role, parts) = match role {
            Role::Assistant => ("model", model_turn(parts, &mut calls)?),
            Role::User | Role::System => ("user", user_turn(parts, &calls)?),
        };
        contents.extend(filled(parts).map(|parts| {
            let mut content = json!({"role": role});
            content.set("parts", parts);
            content
        }));
    }
    let mut body = json!({});
    body.set("systemInstruction", filled(user_turn(system, &[])?).map(|it| json!({"parts": it})));
    body.set("contents", contents);
    Ok(body)
}

/// Replaces `calls` with those of this turn.
fn model_turn(parts: Vec<Part>, calls: &mut Vec<Call>) -> Result<Vec<Value>> {
    calls.clear();
    let mut written = Vec::with_capacity(parts.len());
    for part in parts {
        let mut kept = part.kept();
        let mut signature = kept["signature"].take();
        let is_signed = !signature.is_null();
        let mut piece = match part.content {
            Content::Text(text) | Content::Refusal(text) if is_signed || !text.is_empty() => {
                json!({"text": text})
            }
            Content::Reasoning(text) if is_signed => json!({"text": text, "thought": true}),
            Content::Media(media) => inline(&media),
            Content::ToolCall(call) => {
                // Of parallel calls, only the first is signed.
                if !is_signed && calls.is_empty() {
                    signature = UNSIGNED.into();
                }
                let mut function = json!({"name": call.name, "args": call.parsed_arguments()?});
                function.set("id", kept["id"].clone());
                calls.push(Call { id: call.id, name: call.name, echo: kept["id"].take() });
                json!({"functionCall": function})
            }
            _ => continue,
        };
        piece.set("thoughtSignature", signature);
        written.push(piece);
    }
    Ok(written)
}

/// Results come first and in the order of their calls, which is all that pairs those with no id.
fn user_turn(parts: Vec<Part>, calls: &[Call]) -> Result<Vec<Value>> {
    let (mut results, mut others) = (Vec::new(), Vec::new());
    for part in parts {
        match part.content {
            Content::Text(text) if !text.is_empty() => others.push(json!({"text": text})),
            Content::Media(media) => others.push(inline(&media)),
            Content::ImageUrl(url) => {
                others.push(json!({"fileData": {"mimeType": image_type(&url), "fileUri": url}}));
            }
            Content::ToolResult(result) => {
                let place = calls.iter().position(|call| call.id == result.call_id);
                let place = place.ok_or_else(|| {
                    Failure::bad_request(format!("no call has the id `{}`", result.call_id))
                })?;
                others.extend(result.media.iter().map(inline));
                results.push((place, response(result, &calls[place])));
            }
            _ => {}
        }
    }
    results.sort_by_key(|(place, _)| *place);
    Ok(results.into_iter().map(|(_, result)| result).chain(others).collect())
}

fn response(result: ToolResult, call: &Call) -> Value {
    let key = if result.is_error { "error" } else { "output" };
    let mut part = json!({"functionResponse": {"name": call.name, "response": {key: result.text}}});
    part["functionResponse"].set("id", call.echo.clone());
    part
}

fn inline(media: &Media) -> Value {
    let mut part = json!({"inlineData": {"mimeType": media.mime_type}});
    part["inlineData"].set("data", media.base64());
    part
}

/// The API wants a type, and a URL gives only a hint.
fn image_type(url: &str) -> &'static str {
    let path = url.split(['?', '#']).next().unwrap_or(url);
    match path.rsplit('.').next().unwrap_or(path).to_ascii_lowercase().as_str() {
        "png" => "image/png",
        "webp" => "image/webp",
        "gif" => "image/gif",
        _ => "image/jpeg",
    }
}
