//! OpenRouter's `reasoning_details`. They stream in pieces, and a signature covers a whole one.

use serde_json::Value;
use tenon_plugin_provider::json::Lenient;

pub(super) fn add(details: &mut Vec<Value>, piece: Value) {
    match (details.last_mut().filter(|last| continues(last, &piece)), piece) {
        (Some(last), Value::Object(fields)) => {
            for (key, value) in fields {
                match last.get_mut(&key) {
                    Some(Value::String(text)) if key == "text" || key == "summary" => {
                        text.push_str(value.text());
                    }
                    _ => last.set(&key, value),
                }
            }
        }
        (_, piece) => details.push(piece),
    }
}

fn continues(last: &Value, piece: &Value) -> bool {
    matches!(piece["type"].text(), "reasoning.text" | "reasoning.summary")
        && last["type"] == piece["type"]
        && last["index"] == piece["index"]
        && (last["signature"].text().is_empty() || piece["text"].text().is_empty())
}
