//! JSON Schemas in the plain form that every model API and MCP client accepts.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas, transform_subschemas};
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub fn input_schema<T: JsonSchema>() -> Schema {
    let mut schema = settings().for_deserialize().into_generator().into_root_schema_for::<T>();
    // The tool has its own description.
    schema.remove("description");
    refuse_unknown_keys(&mut schema);
    let root = schema.ensure_object();
    root.entry("type").or_insert(json!("object"));
    // Some model APIs insist on this key, even for a tool without arguments.
    root.entry("properties").or_insert(json!({}));
    schema
}

pub(crate) fn output_schema<T: JsonSchema>() -> Schema {
    settings().for_serialize().into_generator().into_root_schema_for::<T>()
}

fn settings() -> SchemaSettings {
    let mut objects_only = ReplaceBoolSchemas::default();
    objects_only.skip_additional_properties = true;
    let mut settings = SchemaSettings::draft2020_12();
    settings.meta_schema = None;
    settings.inline_subschemas = true;
    settings.with_transform(objects_only).with_transform(RecursiveTransform(remove_rust_names))
}

/// Titles are the names of types, and strict validators reject formats such as `uint32`.
fn remove_rust_names(schema: &mut Schema) {
    schema.remove("title");
    let format = schema.get("format").and_then(Value::as_str).unwrap_or_default();
    if ["int", "uint", "float", "double"].iter().any(|number| format.starts_with(number)) {
        schema.remove("format");
    }
}

fn refuse_unknown_keys(schema: &mut Schema) {
    let has = |keyword| schema.get(keyword).is_some();
    // A flattened enum spreads one object's keys over several schemas, so none may be closed.
    if has("allOf") || has("properties") && (has("oneOf") || has("anyOf") || has("$ref")) {
        return;
    }
    if has("properties") {
        schema.ensure_object().entry("additionalProperties").or_insert(json!(false));
    }
    transform_subschemas(&mut refuse_unknown_keys, schema);
}

#[cfg(test)]
#[expect(dead_code, reason = "only the schemas of these types are used")]
mod tests {
    use super::*;

    #[test]
    fn a_field_may_be_called_title_or_hold_anything() {
        #[derive(JsonSchema)]
        struct Note {
            title: Value,
        }
        assert_eq!(input_schema::<Note>().get("properties"), Some(&json!({"title": {}})));
    }

    #[test]
    fn a_flattened_enum_keeps_its_keys() {
        #[derive(JsonSchema)]
        enum Shape {
            Circle(f64),
            Square(f64),
        }
        #[derive(JsonSchema)]
        struct Drawing {
            colour: String,
            #[serde(flatten)]
            shape: Shape,
        }
        let schema = input_schema::<Drawing>().as_value().to_string();
        assert!(schema.contains("Circle") && !schema.contains("additionalProperties"), "{schema}");
    }
}
