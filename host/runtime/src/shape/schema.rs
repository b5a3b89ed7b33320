use serde_json::{Map, Value, json};

use super::{Field, Integer, LARGEST_EXACT_INTEGER, Shape};

/// The two differ in one thing: a result may be a float that is not finite, and a model is better
/// off not being told that it could send one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    In,
    Out,
}

impl Shape {
    pub(crate) fn schema(&self, direction: Direction) -> Map<String, Value> {
        let of = |shape: &Self| Value::Object(shape.schema(direction));
        let or_null = |shape: &Option<Box<Self>>| {
            shape.as_deref().map_or_else(|| json!({"type": "null"}), of)
        };
        let wrapped = |key: &str, schema: Value| closed_object([(key, schema, true)]);
        into_map(match self {
            Self::Bool => json!({"type": "boolean"}),
            Self::Integer(integer) => integer_schema(*integer),
            Self::F32 | Self::F64 if direction == Direction::In => json!({"type": "number"}),
            Self::F32 | Self::F64 => {
                json!({"anyOf": [{"type": "number"}, {"type": "string", "enum": ["NaN", "Infinity", "-Infinity"]}]})
            }
            Self::Char => json!({"type": "string", "minLength": 1, "maxLength": 1}),
            Self::String => json!({"type": "string"}),
            Self::Bytes => json!({"type": "string", "contentEncoding": "base64"}),
            Self::List(item) => json!({"type": "array", "items": of(item)}),
            Self::Tuple(items) => {
                let schemas: Vec<Value> = items.iter().map(of).collect();
                json!({"type": "array", "prefixItems": schemas, "minItems": items.len(), "maxItems": items.len()})
            }
            Self::Record(fields) => object_schema(fields, direction).into(),
            Self::Enum(names) => json!({"type": "string", "enum": names}),
            Self::Flags(names) => {
                json!({"type": "array", "items": {"type": "string", "enum": names}, "uniqueItems": true})
            }
            Self::Variant(cases) => {
                let cases = cases.iter().map(|case| {
                    let tag = ("tag", json!({"type": "string", "enum": [case.name]}), true);
                    let payload =
                        case.payload.as_ref().map(|shape| ("val", of(shape), !shape.is_option()));
                    closed_object([tag].into_iter().chain(payload))
                });
                json!({"anyOf": cases.collect::<Vec<_>>()})
            }
            Self::Option(some) if some.is_option() => {
                json!({"anyOf": [wrapped("some", of(some)), {"type": "null"}]})
            }
            Self::Option(some) => json!({"anyOf": [of(some), {"type": "null"}]}),
            Self::Result { ok, err } => {
                json!({"anyOf": [wrapped("ok", or_null(ok)), wrapped("err", or_null(err))]})
            }
        })
    }
}

pub(crate) fn object_schema(fields: &[Field], direction: Direction) -> Map<String, Value> {
    let properties = fields
        .iter()
        .map(|Field { name, shape }| (&**name, shape.schema(direction).into(), !shape.is_option()));
    into_map(closed_object(properties))
}

/// Each property is a name, a schema and whether it is required.
fn closed_object<'a>(properties: impl IntoIterator<Item = (&'a str, Value, bool)>) -> Value {
    let (mut schemas, mut required) = (Map::new(), Vec::new());
    for (name, schema, is_required) in properties {
        schemas.insert(name.into(), schema);
        required.extend(is_required.then_some(name));
    }
    json!({"type": "object", "properties": schemas, "required": required, "additionalProperties": false})
}

fn integer_schema(integer: Integer) -> Value {
    let (least, most) = integer.range().into_inner();
    let exact = |bound: i128| bound.clamp(-LARGEST_EXACT_INTEGER, LARGEST_EXACT_INTEGER) as i64;
    let number = json!({"type": "integer", "minimum": exact(least), "maximum": exact(most)});
    match integer {
        Integer::S64 => {
            json!({"anyOf": [number, {"type": "string", "pattern": "^-?[0-9]{1,19}$"}]})
        }
        Integer::U64 => json!({"anyOf": [number, {"type": "string", "pattern": "^[0-9]{1,20}$"}]}),
        _ => number,
    }
}

fn into_map(schema: Value) -> Map<String, Value> {
    match schema {
        Value::Object(map) => map,
        _ => unreachable!("every schema above is an object"),
    }
}
