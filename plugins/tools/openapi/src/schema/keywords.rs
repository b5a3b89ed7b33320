//! The keywords of a schema that hold no further schema.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::document::{elements, fields};

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

/// Keeps only what is well formed, since the host leaves out a tool whose schema is not.
pub(super) fn plain(schema: &Value) -> Map<String, Value> {
    let kept = fields(schema).filter(|(key, value)| is_well_formed(key, value));
    let mut out: Map<_, _> = kept.map(|(key, value)| (key.clone(), value.clone())).collect();

    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if schema[flag] == true
            && let Some(limit) = out.shift_remove(bound)
        {
            out.insert(flag.into(), limit);
        }
    }
    // In YAML, `[string, null]` holds a null and not the name of its type.
    let types = elements(&schema["type"]).map(|name| name.as_str().unwrap_or("null"));
    let types = distinct(types);
    if !types.is_empty() && types.iter().all(|name| TYPES.contains(name)) {
        out.insert("type".into(), types.into());
    }
    // Likewise `enum: [1, 2]` holds numbers, which no string would match.
    if schema["type"] == "string"
        && let Some(Value::Array(choices)) = out.get_mut("enum")
    {
        let unquoted = choices.iter_mut().filter(|it| it.is_number() || it.is_boolean());
        unquoted.for_each(|choice| *choice = choice.to_string().into());
    }
    if let Some(example) = schema.get("example") {
        out.entry("examples").or_insert_with(|| json!([example]));
    }
    // Documents use the regular expressions of many languages, and the host knows only its own.
    if let Some(pattern) = schema["pattern"].as_str() {
        let own = schema["description"].as_str().unwrap_or_default();
        let description = format!("{own}\n\nMust match the pattern {pattern}");
        out.insert("description".into(), description.trim_start().into());
    }
    out
}

fn is_well_formed(key: &str, value: &Value) -> bool {
    match key {
        "type" => value.as_str().is_some_and(|name| TYPES.contains(&name)),
        "title" | "description" | "format" | "contentMediaType" => value.is_string(),
        "const" | "default" => true,
        "enum" | "examples" => elements(value).next().is_some(),
        "deprecated" | "uniqueItems" => value.is_boolean(),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
        "multipleOf" => value.as_f64().is_some_and(|step| step > 0.0),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            value.is_u64()
        }
        _ => false,
    }
}

/// What `nullable: true` means.
pub(super) fn or_null(mut schema: Map<String, Value>) -> Map<String, Value> {
    if ["$ref", "allOf", "anyOf", "const"].iter().any(|key| schema.contains_key(*key)) {
        return Map::from_iter([("anyOf".into(), json!([schema, {"type": "null"}]))]);
    }
    if let Some(name) = schema.get_mut("type").filter(|name| name.is_string()) {
        *name = json!([name]);
    }
    for (key, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(Value::Array(choices)) = schema.get_mut(key)
            && !choices.contains(&null)
        {
            choices.push(null);
        }
    }
    schema
}

/// In their order, and each once.
pub(super) fn distinct<'a>(words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    words.filter(|word| seen.insert(*word)).collect()
}
