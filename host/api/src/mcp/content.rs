//! Tools, results and logs in MCP's terms.

use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, ContentBlock, JsonObject, ResourceContents, Tool, ToolAnnotations,
};
use serde_json::{Value, json};
use tenon_types::{Code, Error, Output, Part, Result, ToolSpec};

/// Revisions before 2026-07-28 allow only an object as a structured result, so others go under this key.
const WRAPPER: &str = "result";

pub(super) fn tool(spec: ToolSpec) -> Tool {
    let mut tool = Tool::new(spec.name, spec.description, spec.input_schema);
    tool.output_schema =
        spec.output_schema.map(|schema| if is_object(&schema) { schema } else { wrapped(&schema) });
    tool.with_annotations(
        ToolAnnotations::new().read_only(spec.read_only).idempotent(spec.idempotent),
    )
}

fn is_object(schema: &JsonObject) -> bool {
    schema.get("type").is_some_and(|kind| kind == "object")
}

fn wrapped(schema: &JsonObject) -> Arc<JsonObject> {
    let mut inner = Value::Object(schema.clone());
    rebase_references(&mut inner);
    let fields = [
        ("type", json!("object")),
        ("properties", json!({ WRAPPER: inner })),
        ("required", json!([WRAPPER])),
    ];
    Arc::new(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// A reference counts from the root, which the schema no longer is.
fn rebase_references(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(rebase_references),
        Value::Object(fields) => {
            for (key, value) in fields {
                match value {
                    Value::String(target)
                        if key == "$ref" && (target == "#" || target.starts_with("#/")) =>
                    {
                        *target = format!("#/properties/{WRAPPER}{}", &target[1..]);
                    }
                    other => rebase_references(other),
                }
            }
        }
        _ => {}
    }
}

/// What a model can act on is a result with `isError`. The rest are errors of the protocol.
pub(super) fn result(
    result: Result<Output>,
    schema: Option<&JsonObject>,
) -> Result<CallToolResult, ErrorData> {
    let Output { value, parts } = match result {
        Ok(output) => output,
        Err(error @ Error { code: Code::NotFound | Code::Unauthorized, reason: None, .. }) => {
            return Err(protocol_error(error));
        }
        Err(error) => {
            return Ok(CallToolResult::error(vec![ContentBlock::text(error.with_hint())]));
        }
    };
    let has_own_text = parts.iter().any(|part| matches!(part, Part::Text { .. }));
    let text = match &value {
        _ if has_own_text => None,
        Value::Null if !parts.is_empty() => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    let content =
        text.map(ContentBlock::text).into_iter().chain(parts.into_iter().map(block)).collect();
    let mut result = CallToolResult::success(content);
    result.structured_content = match schema {
        None if value.is_null() => None,
        _ if schema.map_or(value.is_object(), is_object) => Some(value),
        _ => Some(Value::Object(JsonObject::from_iter([(WRAPPER.into(), value)]))),
    };
    Ok(result)
}

pub(super) fn protocol_error(error: Error) -> ErrorData {
    let (message, data) = (error.with_hint(), Some(json!(error)));
    match error.code {
        Code::NotFound => ErrorData::invalid_params(message, data),
        Code::Unauthorized | Code::Forbidden => ErrorData::invalid_request(message, data),
        _ => ErrorData::internal_error(message, data),
    }
}

fn block(part: Part) -> ContentBlock {
    match part {
        Part::Text { text } => ContentBlock::text(text),
        Part::Media { mime_type, data, .. } if mime_type.starts_with("image/") => {
            ContentBlock::image(data, mime_type)
        }
        Part::Media { mime_type, data, .. } if mime_type.starts_with("audio/") => {
            ContentBlock::audio(data, mime_type)
        }
        Part::Media { mime_type, data, name } => {
            let is_text = mime_type.starts_with("text/")
                || mime_type.ends_with("json")
                || mime_type.ends_with("xml");
            let text = is_text
                .then(|| String::from_utf8(BASE64_STANDARD.decode(&data).ok()?).ok())
                .flatten();
            let uri = uri(name.as_deref().unwrap_or("attachment"));
            let contents = match text {
                Some(text) => ResourceContents::text(text, uri),
                None => ResourceContents::blob(data, uri),
            };
            ContentBlock::resource(contents.with_mime_type(mime_type))
        }
    }
}

fn uri(name: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'/');
    match name.parse::<http::Uri>() {
        Ok(uri) if uri.scheme().is_some() => name.into(),
        _ => {
            format!("attachment:///{}", utf8_percent_encode(name.trim_start_matches('/'), ESCAPED))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_schema_keeps_its_references() {
        let schema =
            json!({"type": "array", "items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"$ref": "#"}}});
        let wrapped = Value::Object(JsonObject::clone(&wrapped(schema.as_object().unwrap())));
        let target = wrapped["properties"]["result"]["items"]["$ref"].as_str().unwrap();
        assert_eq!(wrapped.pointer(&target[1..]), Some(&json!({"$ref": "#/properties/result"})));
    }

    #[test]
    fn a_file_name_becomes_a_uri() {
        assert_eq!(uri("test://thing"), "test://thing");
        assert_eq!(uri("out/a b#1.pdf"), "attachment:///out/a%20b%231.pdf");
    }
}
