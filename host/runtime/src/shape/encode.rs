use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};
use tenon_types::limits::LIST_ELEMENTS;
use wasmtime::component::Val;

use super::{LARGEST_EXACT_INTEGER, Shape};

#[derive(Debug)]
pub(crate) struct TooManyElements;

/// `value` must have this shape, as wasmtime guarantees of whatever it lifts.
pub(crate) fn encode(shape: &Shape, value: Val) -> Result<Value, TooManyElements> {
    Encoder { elements_left: LIST_ELEMENTS }.encode(shape, value)
}

struct Encoder {
    elements_left: usize,
}

impl Encoder {
    fn encode(&mut self, shape: &Shape, value: Val) -> Result<Value, TooManyElements> {
        if let Val::List(items) = &value {
            self.elements_left =
                self.elements_left.checked_sub(items.len()).ok_or(TooManyElements)?;
        }
        Ok(match (shape, value) {
            (_, Val::Bool(value)) => value.into(),
            (_, Val::S8(value)) => value.into(),
            (_, Val::U8(value)) => value.into(),
            (_, Val::S16(value)) => value.into(),
            (_, Val::U16(value)) => value.into(),
            (_, Val::S32(value)) => value.into(),
            (_, Val::U32(value)) => value.into(),
            (_, Val::S64(value)) => wide_integer(value.into()),
            (_, Val::U64(value)) => wide_integer(value.into()),
            // Through its digits, so that 0.1 does not come out as 0.10000000149011612.
            (_, Val::Float32(value)) => float(value.to_string().parse().unwrap_or(f64::NAN)),
            (_, Val::Float64(value)) => float(value),
            (_, Val::Char(value)) => value.to_string().into(),
            (_, Val::String(text) | Val::Enum(text)) => text.into(),
            (_, Val::Flags(names)) => names.into(),
            (Shape::Bytes, Val::List(items)) => {
                let bytes = items
                    .iter()
                    .filter_map(|item| if let Val::U8(byte) = item { Some(*byte) } else { None });
                BASE64_STANDARD.encode(bytes.collect::<Vec<u8>>()).into()
            }
            (Shape::List(shape), Val::List(items)) => {
                items.into_iter().map(|item| self.encode(shape, item)).collect::<Result<_, _>>()?
            }
            (Shape::Tuple(shapes), Val::Tuple(items)) => shapes
                .iter()
                .zip(items)
                .map(|(shape, item)| self.encode(shape, item))
                .collect::<Result<_, _>>()?,
            (Shape::Record(fields), Val::Record(values)) => {
                let entries = fields.iter().zip(values);
                let entries = entries
                    .map(|(field, (name, value))| Ok((name, self.encode(&field.shape, value)?)));
                entries.collect::<Result<Map<_, _>, _>>()?.into()
            }
            (_, Val::Variant(tag, None)) => json!({"tag": tag}),
            (Shape::Variant(cases), Val::Variant(tag, payload)) => {
                let shape = cases
                    .iter()
                    .find(|case| case.name == tag)
                    .and_then(|case| case.payload.as_ref());
                let payload = self.optional(shape, payload)?;
                Value::from_iter([("tag", tag.into()), ("val", payload)])
            }
            (Shape::Option(shape), Val::Option(Some(value))) if shape.is_option() => {
                Value::from_iter([("some", self.encode(shape, *value)?)])
            }
            (Shape::Option(shape), Val::Option(value)) => self.optional(Some(shape), value)?,
            (Shape::Result { ok, err }, Val::Result(result)) => Value::from_iter([match result {
                Ok(value) => ("ok", self.optional(ok.as_deref(), value)?),
                Err(value) => ("err", self.optional(err.as_deref(), value)?),
            }]),
            (shape, value) => unreachable!("{value:?} was lifted as {shape:?}"),
        })
    }

    fn optional(
        &mut self,
        shape: Option<&Shape>,
        value: Option<Box<Val>>,
    ) -> Result<Value, TooManyElements> {
        shape.zip(value).map_or(Ok(Value::Null), |(shape, value)| self.encode(shape, *value))
    }
}

fn wide_integer(value: i128) -> Value {
    if value.abs() <= LARGEST_EXACT_INTEGER {
        (value as i64).into()
    } else {
        value.to_string().into()
    }
}

fn float(value: f64) -> Value {
    match value {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if value.is_nan() => "NaN".into(),
        _ => value.into(),
    }
}
