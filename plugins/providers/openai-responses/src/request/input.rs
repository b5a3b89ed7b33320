//! Writes the conversation as items.

use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Message, Part, Role, ToolResult};
use tenon_plugin_provider::json::Lenient;
use tenon_plugin_provider::{Failure, Media, Result, openai};

pub(super) fn write(messages: Vec<Message>) -> Result<Vec<Value>> {
    let mut items = Vec::with_capacity(messages.len());
    for Message { role, parts } in messages {
        match role {
            Role::System => prompt("system", parts, &mut items)?,
            Role::User => prompt("user", parts, &mut items)?,
            Role::Assistant => assistant(parts, &mut items),
        }
    }
    Ok(items)
}

fn prompt(role: &str, parts: Vec<Part>, items: &mut Vec<Value>) -> Result<()> {
    let mut content = Vec::new();
    for part in parts {
        match part.content {
            Content::Text(text) => content.push(text_input(text)),
            Content::Media(media) => content.push(media_input(&media)?),
            Content::ImageUrl(url) => content.push(image_input(url)),
            Content::ToolResult(result) => items.push(call_output(&result)?),
            Content::Reasoning(_) | Content::Refusal(_) | Content::ToolCall(_) => {}
        }
    }
    if !content.is_empty() {
        let mut message = json!({"type": "message", "role": role});
        message.set("content", content);
        items.push(message);
    }
    Ok(())
}

/// Reasoning must be followed by the item that it produced, and an item that has its id must
/// follow its reasoning.
fn assistant(parts: Vec<Part>, items: &mut Vec<Value>) {
    let (mut waiting, mut has_reasoning) = (Vec::new(), false);
    for part in parts {
        let mut kept = part.kept();
        let id = Some(kept["id"].clone()).filter(|id| has_reasoning && id.is_string());
        let mut item = match part.content {
            Content::Reasoning(_) if kept["type"] == "reasoning" => {
                has_reasoning = true;
                waiting.push(kept);
                continue;
            }
            Content::Text(text) | Content::Refusal(text) if !text.is_empty() => {
                let mut message = json!({"type": "message", "role": "assistant"});
                if id.is_some() {
                    message.set("status", "completed");
                    message.set(
                        "content",
                        json!([{"type": "output_text", "text": text, "annotations": []}]),
                    );
                } else {
                    message.set("content", text);
                }
                message.set("phase", kept["phase"].take());
                message
            }
            Content::ToolCall(call) => {
                let mut item =
                    json!({"type": "function_call", "call_id": call.id, "name": call.name});
                item.set("arguments", call.arguments);
                item.set("namespace", kept["namespace"].take());
                item
            }
            _ => continue,
        };
        item.set("id", id);
        items.append(&mut waiting);
        items.push(item);
    }
}

fn call_output(result: &ToolResult) -> Result<Value> {
    let mut item = json!({"type": "function_call_output", "call_id": result.call_id});
    let text = openai::result_text(result);
    if result.media.is_empty() {
        item.set("output", text);
    } else {
        let inputs = [Ok(text_input(text))].into_iter().chain(result.media.iter().map(media_input));
        item.set("output", inputs.collect::<Result<Value>>()?);
    }
    Ok(item)
}

fn text_input(text: String) -> Value {
    json!({"type": "input_text", "text": text})
}

fn image_input(url: String) -> Value {
    json!({"type": "input_image", "image_url": url, "detail": "auto"})
}

fn media_input(media: &Media) -> Result<Value> {
    if media.is_image() {
        return Ok(image_input(media.data_url()));
    }
    if media.mime_type.starts_with("audio/") {
        return Err(Failure::bad_request("this API takes no audio"));
    }
    let mut file = openai::file(media);
    file.set("type", "input_file");
    Ok(file)
}
