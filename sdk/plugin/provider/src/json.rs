//! Reads vendors' JSON leniently, and writes only what is present.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Failure, Result};

/// Parses what a vendor sent.
pub fn received<'a, T: Deserialize<'a>>(document: &'a str) -> Result<T> {
    serde_json::from_str(document)
        .map_err(|error| Failure::botched(format!("cannot read the reply: {error}")))
}

/// Parses what the caller gave.
pub fn given(what: &str, text: &str) -> Result<Value> {
    serde_json::from_str(text)
        .map_err(|error| Failure::bad_request(format!("cannot read {what}: {error}")))
}

/// The fields of an `extra` or an `opaque`. What is no object has none.
pub fn object(text: Option<&str>) -> Map<String, Value> {
    match text.map(serde_json::from_str) {
        Some(Ok(Value::Object(fields))) => fields,
        _ => Map::new(),
    }
}

/// Readers that take what is absent, null or of another type for nothing.
pub trait Lenient {
    fn text(&self) -> &str;
    fn count(&self) -> u64;
    fn list(&self) -> &[Value];
    /// Sets a field of an object, unless the value is `None` or null.
    fn set(&mut self, key: &str, value: impl Into<Value>);
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if let (Value::Object(fields), false) = (self, value.is_null()) {
            fields.insert(key.into(), value);
        }
    }
}

/// Nothing in place of an empty list, which some vendors refuse.
pub fn filled<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}

/// An object of the fields that are not null, if any is.
pub fn some_of<const N: usize>(fields: [(&str, Value); N]) -> Option<Value> {
    let mut present = fields.into_iter().filter(|(_, value)| !value.is_null()).peekable();
    present.peek().is_some().then(|| present.collect())
}
