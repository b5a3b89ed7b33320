//! Fits JSON Schemas to what vendors take. One schema that they refuse fails the whole request.

mod root;
mod strict;

use serde_json::{Map, Value, json};

pub use self::strict::{Strictness, is_common_format, looks_around};
use crate::{Result, json};

type Node = Map<String, Value>;

/// Reads the schema of an answer. It loses `$schema`, and each array gets `items`.
pub fn output(text: &str) -> Result<Value> {
    let mut schema = json::given("a schema", text)?;
    walk(&mut schema, &mut |node| {
        node.shift_remove("$schema");
        if has_type(node, "array") {
            node.entry("items").or_insert_with(|| json!({}));
        }
    });
    Ok(schema)
}

/// Reads the schema of a tool. Its root also becomes one plain object.
pub fn parameters(text: &str) -> Result<Value> {
    output(text).map(root::flatten)
}

/// Visits a schema and then those within it, but no example, default or name of a property.
/// The parser's limit of 128 levels bounds the recursion.
pub fn walk(schema: &mut Value, visit: &mut dyn FnMut(&mut Node)) {
    let Value::Object(node) = schema else { return };
    visit(node);
    for (keyword, value) in node {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "$defs" | "definitions",
                Value::Object(named),
            ) => {
                named.values_mut().for_each(|schema| walk(schema, visit));
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(listed)) => {
                listed.iter_mut().for_each(|schema| walk(schema, visit));
            }
            ("items" | "additionalProperties" | "not" | "if" | "then" | "else", schema) => {
                walk(schema, visit);
            }
            _ => {}
        }
    }
}

fn has_type(node: &Node, name: &str) -> bool {
    match node.get("type") {
        Some(Value::Array(names)) => names.iter().any(|it| it == name),
        only => only.is_some_and(|it| it == name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_get_items_and_names_of_properties_are_left_alone() {
        let given = json!({"$schema": "x", "properties": {"$schema": {"type": ["array", "null"]}}});
        assert_eq!(
            parameters(&given.to_string()).unwrap(),
            json!({"type": "object", "properties": {"$schema": {"type": ["array", "null"], "items": {}}}})
        );
    }
}
