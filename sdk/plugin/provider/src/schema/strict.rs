use std::mem;

use serde_json::{Value, json};

use super::{Node, has_type, walk};
use crate::json::Lenient;

/// What no vendor enforces.
const UNENFORCED: [&str; 13] = [
    "not",
    "if",
    "then",
    "else",
    "propertyNames",
    "uniqueItems",
    "contains",
    "minContains",
    "maxContains",
    "minLength",
    "maxLength",
    "minProperties",
    "maxProperties",
];

/// The formats of strings that every vendor knows.
const FORMATS: [&str; 9] =
    ["date", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "time", "uuid"];

/// Whether a `format` is one that every vendor enforces. Any other fails a strict schema.
pub fn is_common_format(format: &Value) -> bool {
    FORMATS.contains(&format.text())
}

/// Whether a `pattern` looks ahead or behind, which no vendor's grammar can.
pub fn looks_around(pattern: &Value) -> bool {
    ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|it| pattern.text().contains(it))
}

/// The subset of JSON Schema that a vendor can enforce.
pub struct Strictness {
    /// Whether it refuses this keyword with this value.
    pub refuses: fn(&str, &Value) -> bool,
    /// It wants every property required, so optional ones become nullable.
    pub requires_all: bool,
}

impl Strictness {
    /// Rewrites a schema into the subset, and says whether that could be done. If not, as with an
    /// object whose keys are free, the schema stays as it was.
    pub fn fit(&self, schema: &mut Value) -> bool {
        let (mut fitted, mut fits) = (schema.clone(), true);
        walk(&mut fitted, &mut |node| {
            fits &= self.can_express(node);
            self.rewrite(node);
        });
        if fits {
            *schema = fitted;
        }
        fits
    }

    fn can_express(&self, node: &Node) -> bool {
        let has = |keyword: &str| node.contains_key(keyword);
        let has_free_keys = match node.get("additionalProperties") {
            Some(others) => *others != false,
            None => has_type(node, "object") && !has("properties"),
        };
        let is_typed = ["type", "$ref", "anyOf", "oneOf", "enum", "const"].into_iter().any(has);
        // Objects that are closed one by one cannot be combined.
        is_typed && !(has_free_keys || has("patternProperties") || has("allOf"))
    }

    fn rewrite(&self, node: &mut Node) {
        if let Some(branches) = node.shift_remove("oneOf") {
            node.insert("anyOf".into(), branches);
        }
        // The model still reads the rules that are no longer enforced.
        let mut notes = Vec::new();
        node.retain(|keyword, value| {
            let goes = UNENFORCED.contains(&keyword.as_str()) || (self.refuses)(keyword, value);
            notes.extend(goes.then(|| format!("{keyword}: {value}")));
            !goes
        });
        if !notes.is_empty() {
            let said = node.get("description").map_or("", Lenient::text);
            let description = format!("{said} ({})", notes.join(", "));
            node.insert("description".into(), description.trim_start().into());
        }
        if has_type(node, "object") {
            node.insert("additionalProperties".into(), false.into());
            if self.requires_all {
                require_all(node);
            }
        }
    }
}

fn require_all(node: &mut Node) {
    let required = node.get("required").cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = node.get_mut("properties") else { return };
    for (name, schema) in properties.iter_mut() {
        if !required.list().iter().any(|it| it == name) {
            *schema = json!({"anyOf": [mem::take(schema), {"type": "null"}]});
        }
    }
    let names = properties.keys().cloned().collect();
    node.insert("required".into(), names);
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: Strictness = Strictness { refuses: |_, _| false, requires_all: true };

    #[test]
    fn objects_are_closed_and_optional_properties_become_nullable() {
        let mut schema =
            json!({"type": "object", "properties": {"not": {"type": "string", "maxLength": 3}}});
        assert!(RULES.fit(&mut schema));
        let text = json!({"type": "string", "description": "(maxLength: 3)"});
        assert_eq!(schema["properties"], json!({"not": {"anyOf": [text, {"type": "null"}]}}));
        assert_eq!(schema["required"], json!(["not"]));
        assert_eq!(schema["additionalProperties"], false);
    }

    #[test]
    fn an_object_with_free_keys_stays_as_it_was() {
        let given = json!({"type": "object", "properties": {"labels": {"type": "object"}}});
        let mut schema = given.clone();
        assert!(!RULES.fit(&mut schema));
        assert_eq!(schema, given);
    }
}
