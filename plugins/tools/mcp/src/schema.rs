//! Rewrites what servers commonly put in a schema and the host would refuse.

use serde_json::{Map, Value};

type Keywords = Map<String, Value>;

/// Makes a schema of the drafts 4 to 7 one of 2020-12. The server checks what is dropped.
pub(crate) fn modernise(schema: &mut Value) {
    walk(schema, &mut |keywords, _| {
        keywords.shift_remove("$schema");
        if let Some(Value::Array(_)) = keywords.get("items") {
            rename(keywords, "items", "prefixItems");
            rename(keywords, "additionalItems", "items");
        }
        if let Some(Value::String(target)) = keywords.get_mut("$ref") {
            *target = through_tuples(target);
        }
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if let Some(is_exclusive) = keywords.get(flag).and_then(Value::as_bool) {
                keywords.shift_remove(flag);
                if is_exclusive {
                    rename(keywords, bound, flag);
                }
            }
        }
        if keywords.get("pattern").and_then(Value::as_str).is_some_and(needs_backtracking) {
            keywords.shift_remove("pattern");
        }
    });
}

/// Visits each schema, with the names that lead to it if `properties` alone do.
pub(crate) fn walk(schema: &mut Value, visit: &mut impl FnMut(&mut Keywords, Option<&[String]>)) {
    descend(schema, Some(&[]), visit);
}

/// The JSON parser's limit on depth bounds the recursion.
fn descend(
    schema: &mut Value,
    path: Option<&[String]>,
    visit: &mut impl FnMut(&mut Keywords, Option<&[String]>),
) {
    let Value::Object(keywords) = schema else { return };
    visit(keywords, path);
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("const" | "default" | "dependentRequired" | "enum" | "examples", _) => {}
            ("properties", Value::Object(properties)) => {
                for (name, property) in properties {
                    let path = path.map(|path| [path, std::slice::from_ref(name)].concat());
                    descend(property, path.as_deref(), visit);
                }
            }
            (
                "$defs" | "definitions" | "dependencies" | "dependentSchemas" | "patternProperties",
                Value::Object(named),
            ) => named.values_mut().for_each(|schema| descend(schema, None, visit)),
            (_, Value::Array(list)) => list.iter_mut().for_each(|it| descend(it, None, visit)),
            (_, schema) => descend(schema, None, visit),
        }
    }
}

fn rename(keywords: &mut Keywords, old: &str, new: &str) {
    if let Some(value) = keywords.shift_remove(old) {
        keywords.insert(new.into(), value);
    }
}

/// Keeps a reference to an element of a tuple true.
fn through_tuples(target: &str) -> String {
    let mut steps: Vec<&str> = target.split('/').collect();
    for at in 1..steps.len() {
        if steps[at - 1] == "items" && steps[at].parse::<usize>().is_ok() {
            steps[at - 1] = "prefixItems";
        }
    }
    steps.join("/")
}

/// The host runs only patterns that take linear time. Zod's for an email address does not.
fn needs_backtracking(pattern: &str) -> bool {
    let refers_back = |pair: &[u8]| matches!(pair, [b'\\', b'1'..=b'9' | b'k']);
    ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|look| pattern.contains(look))
        || pattern.as_bytes().windows(2).any(refers_back)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_older_draft_keeps_its_meaning() {
        let mut schema = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "properties": {
                "pair": {"items": [{"minimum": 0, "exclusiveMinimum": true}], "additionalItems": false},
                "first": {"$ref": "#/properties/pair/items/0"},
                "pattern": {"anyOf": [{"pattern": "^(?!\\.)"}, {"pattern": "^a$"}]},
                "$schema": {"default": {"items": []}},
            },
        });
        modernise(&mut schema);
        let properties = json!({
            "pair": {"prefixItems": [{"exclusiveMinimum": 0}], "items": false},
            "first": {"$ref": "#/properties/pair/prefixItems/0"},
            "pattern": {"anyOf": [{}, {"pattern": "^a$"}]},
            "$schema": {"default": {"items": []}},
        });
        assert_eq!(schema, json!({"properties": properties}));
    }
}
