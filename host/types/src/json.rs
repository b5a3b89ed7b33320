//! Reads the JSON that people and programs send as arguments.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::limits::JSON_DEPTH;
use crate::{Error, Result};

/// Parses a tool's arguments. Nothing at all means no arguments, and a byte-order mark is skipped.
pub fn parse_arguments(bytes: &[u8]) -> Result<Value> {
    let bytes = without_bom(bytes);
    if bytes.trim_ascii().is_empty() {
        return Ok(Value::Object(Map::new()));
    }
    serde_json::from_slice(bytes).map_err(|error| {
        if error.to_string().starts_with("recursion limit") {
            return Error::invalid(format!(
                "the arguments are nested {JSON_DEPTH} or more levels deep"
            ))
            .hint("send a flatter value");
        }
        Error::invalid(format!("the arguments are not valid JSON: {error}"))
            .hint(r#"send one object with double quotes, such as {"name": "value"}"#)
    })
}

/// The error gives the path of the fault within `what`.
pub fn typed<T: DeserializeOwned>(value: Value, what: &str) -> Result<T> {
    serde_path_to_error::deserialize(value)
        .map_err(|fault| Error::invalid(format!("{what} is wrong: {fault}")))
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The name that a variant with no fields has in JSON.
pub fn variant_name(variant: impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().into()
}

/// A value as a message may quote it: `the string "five"`, `an array`.
pub fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => format!("the string {:?}", crate::text::excerpt(text)),
        Value::Array(items) => format!("an array of {}", items.len()),
        Value::Object(_) => "an object".into(),
        scalar => scalar.to_string(),
    }
}

/// Close to the length of `value` as JSON text, without writing it.
pub fn approximate_size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(items) => items.iter().map(approximate_size).sum::<usize>() + items.len(),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| key.len() + 4 + approximate_size(value)).sum()
        }
        _ => 1,
    }
}
