//! Tools and output formats. Chat Completions nests each under its type's name, and Responses does not.

use serde::Deserialize;
use serde_json::{Value, json};
use tenon_types::model::{Format, Tool, ToolChoice};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result};

#[derive(Deserialize)]
struct Definition {
    name: Option<String>,
    description: Option<String>,
    #[serde(alias = "schema")]
    parameters: Option<Value>,
    strict: Option<bool>,
}

/// Its type, and what it defines.
fn open(mut value: Value) -> Result<(String, Definition)> {
    let kind = value["type"].as_str().unwrap_or_default().to_owned();
    let inner = value.get_mut(&kind).map(Value::take).unwrap_or(value);
    let definition = serde_json::from_value(inner);
    Ok((kind, definition.map_err(|fault| Error::invalid(fault.to_string()))?))
}

pub(super) fn tools(given: Option<Vec<Value>>) -> Result<Vec<Tool>> {
    let tool = |value| match open(value)? {
        (kind, Definition { name: Some(name), description, parameters, strict })
            if kind == "function" =>
        {
            let schema =
                parameters.unwrap_or_else(|| json!({ "type": "object", "properties": {} }));
            Ok(Tool {
                name,
                description: description.unwrap_or_default(),
                schema: schema.to_string(),
                strict: strict.unwrap_or(false),
            })
        }
        (kind, _) if kind == "function" => Err(Error::invalid("a function needs a name")),
        (kind, _) => Err(Error::invalid(format!(
            "only functions are supported, and not `{}`",
            excerpt(&kind)
        ))),
    };
    given.into_iter().flatten().map(tool).collect::<Result<_>>().map_err(|it| it.context("tools"))
}

pub(super) fn choice(given: Value) -> Result<ToolChoice> {
    let name = given.pointer("/function/name").or(given.get("name")).and_then(Value::as_str);
    match (given.as_str(), name) {
        _ if given.is_null() => Ok(ToolChoice::Auto),
        (Some("auto"), _) => Ok(ToolChoice::Auto),
        (Some("none"), _) => Ok(ToolChoice::None),
        (Some("required"), _) => Ok(ToolChoice::Required),
        (_, Some(name)) => Ok(ToolChoice::Named(name.into())),
        _ => Err(Error::invalid("tool_choice is `auto`, `none`, `required`, or names a function")),
    }
}

pub(super) fn format(given: Value) -> Result<Format> {
    if given.is_null() {
        return Ok(Format::Text);
    }
    let (kind, Definition { name, parameters, strict, .. }) =
        open(given).map_err(|it| it.context("the format"))?;
    match (kind.as_str(), parameters) {
        ("text", _) => Ok(Format::Text),
        ("json_object", _) => Ok(Format::JsonObject),
        ("json_schema", Some(schema)) => Ok(Format::JsonSchema {
            name: name.unwrap_or_else(|| "answer".into()),
            schema: schema.to_string(),
            strict: strict.unwrap_or(false),
        }),
        _ => Err(Error::invalid(
            "a format is `text`, `json_object`, or `json_schema` with its schema",
        )),
    }
}

/// Vendors refuse a call whose arguments are no object, and some models give none at all.
pub(super) fn arguments(text: String) -> String {
    match serde_json::from_str::<serde_json::Map<String, Value>>(&text) {
        Ok(_) => text,
        Err(_) if matches!(text.trim(), "" | "null") => "{}".into(),
        Err(_) => json!({ "invalid_arguments": text }).to_string(),
    }
}
