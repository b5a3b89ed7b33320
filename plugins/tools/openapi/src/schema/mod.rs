//! Rewrites OpenAPI's schemas as JSON Schema 2020-12 that stands on its own.
//!
//! The API checks every request itself. So where something cannot be carried over, the schema gets
//! looser and never stricter: it must not refuse what the API would take.

mod keywords;

use std::collections::{BTreeMap, VecDeque};

use serde_json::{Map, Value, json};
use tenon_plugin::{Names, Result, ensure};

use crate::document::{Document, elements, fields};

/// Of a schema as it is written out. What lies deeper may be anything.
const DEEPEST: usize = 24;
/// Definitions are added until they would take a tool's schema past this.
const ROOMY_KIB: usize = 64;
/// The host's limit, which only the operation's own schemas can reach.
const LARGEST_KIB: usize = 256;

/// Writes the schemas of one tool. What they refer to goes into `$defs` once, so cycles end and
/// nothing multiplies.
pub(crate) struct Schemas<'a> {
    document: &'a Document,
    names: Names,
    by_reference: BTreeMap<&'a str, String>,
    /// Nearest first, so that it is the remote definitions which find no room.
    unwritten: VecDeque<(String, &'a Value)>,
}

impl<'a> Schemas<'a> {
    pub(crate) fn new(document: &'a Document) -> Self {
        let (names, by_reference, unwritten) = Default::default();
        Self { document, names, by_reference, unwritten }
    }

    /// The schema of a whole argument. A mere reference is written out, for clients that show no more.
    pub(crate) fn argument(&mut self, schema: &'a Value) -> Result<Map<String, Value>> {
        let target = schema["$ref"].as_str().filter(|_| fields(schema).count() == 1);
        let target = target.map(|reference| self.document.target(reference)).transpose()?;
        self.convert(target.unwrap_or(schema), 0)
    }

    /// Adds to `root` all that the arguments refer to, and gives it with its size.
    pub(crate) fn finish(mut self, mut root: Value) -> Result<(Value, usize)> {
        let (mut size, mut definitions) = (root.to_string().len(), Map::new());
        while let Some((name, schema)) = self.unwritten.pop_front() {
            let mut written = json!({});
            if size < ROOMY_KIB << 10 {
                let whole = Value::from(self.convert(schema, 0)?);
                let length = whole.to_string().len();
                if size + length <= ROOMY_KIB << 10 {
                    (written, size) = (whole, size + length);
                }
            }
            definitions.insert(name, written);
        }
        if !definitions.is_empty() {
            root["$defs"] = definitions.into();
        }
        let size = root.to_string().len();
        ensure!(size <= LARGEST_KIB << 10, "its schema is larger than {LARGEST_KIB} KiB");
        Ok((root, size))
    }

    fn convert(&mut self, schema: &'a Value, depth: usize) -> Result<Map<String, Value>> {
        if depth > DEEPEST {
            return Ok(Map::new());
        }
        let mut out = keywords::plain(schema);
        if let Some(reference) = schema["$ref"].as_str() {
            out.insert("$ref".into(), format!("#/$defs/{}", self.define(reference)?).into());
        }
        self.add_properties(schema, depth, &mut out)?;

        for key in ["items", "additionalProperties"] {
            let inner = match &schema[key] {
                Value::Bool(false) => false.into(),
                inner @ Value::Object(_) => self.convert(inner, depth + 1)?.into(),
                _ => continue,
            };
            out.insert(key.into(), inner);
        }
        // The patterns are dropped, and it would then cover the keys that they allow.
        if schema.get("patternProperties").is_some() {
            out.shift_remove("additionalProperties");
        }
        for key in ["prefixItems", "allOf", "anyOf", "oneOf"] {
            let branches = elements(&schema[key]).map(|branch| self.convert(branch, depth + 1));
            let branches = branches.collect::<Result<Vec<_>>>()?;
            if !branches.is_empty() {
                // Branches that were loosened, or that only a discriminator tells apart, overlap.
                let key = if key == "oneOf" { "anyOf" } else { key };
                out.insert(key.into(), branches.into());
            }
        }
        Ok(if schema["nullable"] == true { keywords::or_null(out) } else { out })
    }

    /// Leaves out those that are `readOnly`, which a request must not have.
    fn add_properties(
        &mut self,
        schema: &'a Value,
        depth: usize,
        out: &mut Map<String, Value>,
    ) -> Result<()> {
        let document = self.document;
        let is_sent = |name: &str| {
            let property = &schema["properties"][name];
            let target = document.resolve(property).unwrap_or(property);
            property["readOnly"] != true && target["readOnly"] != true
        };
        let mut properties = Map::new();
        for (name, property) in fields(&schema["properties"]).filter(|(name, _)| is_sent(name)) {
            properties.insert(name.clone(), self.convert(property, depth + 1)?.into());
        }
        if !properties.is_empty() {
            out.insert("properties".into(), properties.into());
        }
        let required = elements(&schema["required"]).filter_map(Value::as_str);
        let required = keywords::distinct(required.filter(|name| is_sent(name)));
        if !required.is_empty() {
            out.insert("required".into(), required.into());
        }
        Ok(())
    }

    /// Gives the name under `$defs`.
    fn define(&mut self, reference: &'a str) -> Result<String> {
        if let Some(name) = self.by_reference.get(reference) {
            return Ok(name.clone());
        }
        let target = self.document.target(reference)?;
        // Refuses references that lead only to each other.
        self.document.resolve(target)?;
        let name = self.names.claim(&[reference.rsplit('/').next().unwrap_or_default()]);
        self.by_reference.insert(reference, name.clone());
        self.unwritten.push_back((name.clone(), target));
        Ok(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(schema: Value, others: Value) -> Result<Value> {
        let document = Document { root: json!({"s": others}), url: None };
        let mut schemas = Schemas::new(&document);
        let root = schemas.argument(&schema)?;
        Ok(schemas.finish(root.into())?.0)
    }

    #[test]
    fn the_dialect_of_openapi_becomes_json_schema() {
        for (from, to) in [
            (
                json!({"type": "string", "enum": ["a"], "nullable": true, "example": "a", "xml": {}}),
                json!({"type": ["string", "null"], "enum": ["a", null], "examples": ["a"]}),
            ),
            (
                json!({"minimum": 0, "exclusiveMinimum": true, "maximum": 9, "exclusiveMaximum": false}),
                json!({"exclusiveMinimum": 0, "maximum": 9}),
            ),
            (
                json!({"oneOf": [{"type": "integer"}], "nullable": true}),
                json!({"anyOf": [{"anyOf": [{"type": "integer"}]}, {"type": "null"}]}),
            ),
            (
                json!({"properties": {"id": {"readOnly": true}, "nullable": {}}, "required": ["id", "nullable"]}),
                json!({"properties": {"nullable": {}}, "required": ["nullable"]}),
            ),
            (
                json!({"description": "A code.", "pattern": "^(?!x)"}),
                json!({"description": "A code.\n\nMust match the pattern ^(?!x)"}),
            ),
            (json!({"patternProperties": {"^x": {}}, "additionalProperties": false}), json!({})),
            (json!({"type": "file", "required": true, "minLength": "1", "allOf": []}), json!({})),
        ] {
            assert_eq!(written(from, json!({})).unwrap(), to);
        }
    }

    #[test]
    fn a_cycle_is_written_once() {
        let tree = json!({"items": {"$ref": "#/s/Tree"}});
        let expected = json!({"$ref": "#/$defs/Tree"});
        assert_eq!(
            written(json!({"$ref": "#/s/Tree"}), json!({"Tree": tree})).unwrap(),
            json!({"items": expected, "$defs": {"Tree": {"items": expected}}})
        );
        assert!(written(tree, json!({"Tree": {"$ref": "#/s/Tree"}})).is_err());
    }

    #[test]
    fn any_web_of_references_gives_a_bounded_schema_that_stands_alone() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20 {
            let count = random.usize(1..300);
            let node = |n| {
                let links: Vec<_> = (0..8)
                    .map(|_| json!({"$ref": format!("#/s/n{}", random.usize(..count))}))
                    .collect();
                (format!("n{n}"), json!({"prefixItems": links, "description": "x".repeat(500)}))
            };
            let nodes: Map<_, _> = (0..count).map(node).collect();
            let schema = written(json!({"$ref": "#/s/n0"}), nodes.into()).unwrap();
            let text = schema.to_string();
            assert!(text.len() < (ROOMY_KIB + 8) << 10);
            for reference in text.split('"').filter_map(|word| word.strip_prefix('#')) {
                assert!(schema.pointer(reference).is_some(), "{reference}");
            }
        }
    }
}
