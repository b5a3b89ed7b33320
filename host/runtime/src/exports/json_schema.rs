//! Checks values against a schema that a plugin wrote.

use std::sync::{Arc, OnceLock};

use jsonschema::error::{TypeKind, ValidationErrorKind};
use jsonschema::{Draft, PatternOptions, ValidationError, Validator};
use serde_json::{Map, Number, Value};
use tenon_types::limits::KIB;
use tenon_types::text::{excerpt, quoted, size, truncate};

use crate::shape::LARGEST_EXACT_INTEGER;

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";
const LARGEST: u64 = 256 * KIB;
const FAULTS_SHOWN: usize = 5;
const MOST_COERCIONS: usize = 10_000;

pub struct Schema {
    pub(super) json: Arc<Map<String, Value>>,
    validator: OnceLock<Result<Validator, String>>,
}

impl Schema {
    /// The error completes the sentence "its schema …".
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() as u64 > LARGEST {
            return Err(format!("is larger than {}", size(LARGEST)));
        }
        let mut json: Map<String, Value> =
            serde_json::from_str(text).map_err(|fault| format!("is not a JSON object: {fault}"))?;
        // Strict MCP clients refuse any other dialect, and it is read as this one anyway.
        json.retain(|key, value| key != "$schema" || value == DIALECT);
        let schema = Self::of_sound(Arc::new(json));
        schema.validator()?;
        Ok(schema)
    }

    /// For one that has been parsed before. It is compiled when it is first used.
    pub(super) fn of_sound(json: Arc<Map<String, Value>>) -> Self {
        Self { json, validator: OnceLock::new() }
    }

    fn validator(&self) -> Result<&Validator, String> {
        let compile = || {
            jsonschema::options()
                .with_draft(Draft::Draft202012)
                .offline()
                // Runs in linear time, so a plugin's pattern cannot stall the host.
                .with_pattern_options(PatternOptions::regex())
                .build(&Value::Object(Map::clone(&self.json)))
                .map_err(|fault| {
                    format!("is not JSON Schema 2020-12: {}", truncate(&fault.to_string(), 300))
                })
        };
        self.validator.get_or_init(compile).as_ref().map_err(String::clone)
    }

    pub(super) fn check(&self, value: &Value) -> Result<(), String> {
        if self.validator()?.is_valid(value) {
            return Ok(());
        }
        let schema = Value::Object(Map::clone(&self.json));
        let faults = self.validator()?.iter_errors(value).take(FAULTS_SHOWN);
        let faults: Vec<String> = faults.map(|fault| describe(&schema, &fault)).collect();
        Err(faults.join("; "))
    }

    /// Checks `value` after mending what models often send for a number: `5.0` and `"5"`.
    pub fn conform(&self, value: &mut Value) -> Result<(), String> {
        drop_zero_fractions(value);
        if self.validator()?.is_valid(value) {
            return Ok(());
        }
        let mut mistyped = Vec::new();
        self.validator()?
            .iter_errors(value)
            .take(MOST_COERCIONS)
            .for_each(|fault| find_mistyped(&fault, &mut mistyped));
        for pointer in mistyped {
            if let Some(slot) = value.pointer_mut(&pointer)
                && let Some(number) =
                    slot.as_str().and_then(|text| text.trim().parse::<Number>().ok())
            {
                *slot = number.into();
                drop_zero_fractions(slot);
            }
        }
        self.check(value)
    }
}

fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = number
                .as_f64()
                .filter(|n| n.fract() == 0.0 && n.abs() <= LARGEST_EXACT_INTEGER as f64);
            if let Some(whole) = whole {
                *number = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_zero_fractions),
        _ => {}
    }
}

fn find_mistyped(fault: &ValidationError<'_>, pointers: &mut Vec<String>) {
    match fault.kind() {
        ValidationErrorKind::Type { .. } => pointers.push(fault.instance_path().to_string()),
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            context.iter().flatten().for_each(|fault| find_mistyped(fault, pointers));
        }
        _ => {}
    }
}

fn describe(schema: &Value, fault: &ValidationError<'_>) -> String {
    let found = tenon_types::json::describe(fault.instance());
    let what = match fault.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            let object = fault.schema_path().as_str().trim_end_matches("/additionalProperties");
            let known = schema.pointer(&format!("{object}/properties")).and_then(Value::as_object);
            let known = known
                .map(|keys| format!("; the keys are {}", quoted(keys.keys())))
                .unwrap_or_default();
            format!(
                "unknown key {}{known}",
                quoted(unexpected.iter().take(FAULTS_SHOWN).map(|key| excerpt(key)))
            )
        }
        ValidationErrorKind::Required { property } => {
            format!("`{}` is missing", property.as_str().unwrap_or_default())
        }
        ValidationErrorKind::Type { kind: TypeKind::Single(wanted) } => {
            format!("expected {wanted}, got {found}")
        }
        ValidationErrorKind::Type { kind: TypeKind::Multiple(wanted) } => {
            let wanted: Vec<String> = wanted.iter().map(|kind| kind.to_string()).collect();
            format!("expected {}, got {found}", wanted.join(" or "))
        }
        _ => fault.masked_with(found).to_string(),
    };
    let what = truncate(&what, 500);
    match fault.instance_path().as_str().strip_prefix('/') {
        Some(path) => format!("`{}`: {what}", excerpt(&path.replace('/', "."))),
        None => what.into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn conform(properties: Value, mut arguments: Value) -> Result<Value, String> {
        let schema =
            Schema::parse(&json!({"type": "object", "properties": properties}).to_string())?;
        schema.conform(&mut arguments).map(|()| arguments)
    }

    #[test]
    fn numbers_are_mended_only_where_the_schema_wants_one() {
        let properties = json!({
            "count": {"type": "integer"},
            "maybe": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "whole": {"type": "integer"},
            "zip": {"type": "string"},
        });
        let mended =
            conform(properties, json!({"count": "5", "maybe": "6.0", "whole": 7.0, "zip": "8"}));
        assert_eq!(mended.unwrap().to_string(), r#"{"count":5,"maybe":6,"whole":7,"zip":"8"}"#);
    }

    #[test]
    fn only_the_dialect_in_use_stays_named() {
        let kept =
            |dialect| Schema::parse(&json!({"$schema": dialect}).to_string()).unwrap().json.len();
        assert_eq!((kept(DIALECT), kept("http://json-schema.org/draft-07/schema#")), (1, 0));
    }

    #[test]
    fn a_fault_names_its_path() {
        let fault =
            conform(json!({"rows": {"items": {"type": "integer"}}}), json!({"rows": [1, "two"]}));
        assert_eq!(fault.unwrap_err(), r#"`rows.1`: expected integer, got the string "two""#);
    }

    #[test]
    fn an_unknown_key_is_shown_beside_the_known_ones() {
        let properties =
            json!({"at": {"properties": {"zone": {}, "date": {}}, "additionalProperties": false}});
        let fault = conform(properties, json!({"at": {"zon": "UTC"}}));
        assert_eq!(fault.unwrap_err(), "`at`: unknown key `zon`; the keys are `zone`, `date`");
    }

    #[test]
    fn a_schema_cannot_refer_to_a_file() {
        let fault = conform(json!({"a": {"$ref": "file:///no/such/schema.json"}}), json!({}));
        assert!(fault.unwrap_err().starts_with("is not JSON Schema"));
    }
}
