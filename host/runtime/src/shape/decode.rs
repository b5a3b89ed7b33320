//! JSON to WIT values. It takes the spellings that models are known to send, and an error names the
//! place and what belongs there.

use std::fmt::Display;
use std::str::FromStr;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine as _, alphabet};
use serde_json::{Map, Value};
use tenon_types::json::describe;
use tenon_types::limits::LIST_ELEMENTS;
use tenon_types::text::{excerpt, quoted};
use tenon_types::{Code, Error};
use wasmtime::component::Val;

use super::{Case, Field, Integer, LARGEST_EXACT_INTEGER, Shape};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(crate) fn decode_arguments(parameters: &[Field], arguments: Value) -> Result<Vec<Val>, Error> {
    Decoder { elements_left: LIST_ELEMENTS }.fields(parameters, arguments).map_err(|fault| {
        match fault {
            Fault::Wrong { path, cause } if path.is_empty() => Error::invalid(cause),
            Fault::Wrong { path, cause } => {
                Error::invalid(format!("`{}`: {cause}", path.trim_start_matches('.')))
            }
            Fault::TooManyElements => Error::new(
                Code::TooLarge,
                format!("the arguments have more than {LIST_ELEMENTS} list elements or bytes"),
            )
            .hint("send less, or have the plugin export `tenon:tool`, which has no such limit"),
        }
    })
}

enum Fault {
    Wrong { path: String, cause: String },
    TooManyElements,
}

type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    fn new(cause: String) -> Self {
        Self::Wrong { path: String::new(), cause }
    }

    fn expected(what: impl Display, got: &Value) -> Self {
        Self::new(format!("expected {what}, got {}", describe(got)))
    }

    /// The path is built on the way out, so that good input pays nothing for it.
    fn within(mut self, step: impl Display) -> Self {
        if let Self::Wrong { path, .. } = &mut self {
            *path = format!("{step}{path}");
        }
        self
    }
}

struct Decoder {
    elements_left: usize,
}

impl Decoder {
    fn decode(&mut self, shape: &Shape, json: Value) -> Result<Val> {
        Ok(match (shape, json) {
            (Shape::Bool, Value::Bool(value)) => Val::Bool(value),
            (Shape::Bool, json) => return Err(Fault::expected("true or false", &json)),
            (Shape::Integer(kind), json) => integer(*kind, &json)?,
            (Shape::F32, json) => Val::Float32(float(&json, "a number that fits in 32 bits")?),
            (Shape::F64, json) => Val::Float64(float(&json, "a number")?),
            (Shape::Char, json) => {
                let only = json.as_str().and_then(|text| text.parse().ok());
                Val::Char(only.ok_or_else(|| Fault::expected("a string of one character", &json))?)
            }
            (Shape::String, Value::String(text)) => Val::String(text),
            (Shape::String, json) => return Err(Fault::expected("a string", &json)),
            (Shape::Bytes, Value::Array(items)) => {
                self.list(&Shape::Integer(Integer::U8), items)?
            }
            (Shape::Bytes, json) => {
                let bytes = json
                    .as_str()
                    .and_then(base64)
                    .ok_or_else(|| Fault::expected("base64 text", &json))?;
                self.spend(bytes.len())?;
                Val::List(bytes.into_iter().map(Val::U8).collect())
            }
            (Shape::List(shape), Value::Array(items)) => self.list(shape, items)?,
            (Shape::List(_), json) => return Err(Fault::expected("an array", &json)),
            (Shape::Tuple(shapes), Value::Array(items)) if items.len() == shapes.len() => {
                Val::Tuple(self.items(shapes.iter().zip(items))?)
            }
            (Shape::Tuple(shapes), json) => {
                return Err(Fault::expected(format_args!("an array of {}", shapes.len()), &json));
            }
            (Shape::Record(fields), json) => Val::Record(
                fields
                    .iter()
                    .map(|field| field.name.clone())
                    .zip(self.fields(fields, json)?)
                    .collect(),
            ),
            (Shape::Enum(names), json) => Val::Enum(one_of(names, String::as_str, &json)?.clone()),
            (Shape::Flags(names), json) => flags(names, &json)?,
            (Shape::Variant(cases), json) => self.variant(cases, json)?,
            (Shape::Option(_), Value::Null) => Val::Option(None),
            (Shape::Option(shape), json) if shape.is_option() => {
                let (_, inner) = only_key(json, &["some"], r#"null or {"some": …}"#)?;
                Val::Option(self.payload(Some(shape), inner, "some")?)
            }
            (Shape::Option(shape), json) => Val::Option(Some(Box::new(self.decode(shape, json)?))),
            (Shape::Result { ok, err }, json) => {
                Val::Result(match only_key(json, &["ok", "err"], r#"{"ok": …} or {"err": …}"#)?
                {
                    ("ok", value) => Ok(self.payload(ok.as_deref(), value, "ok")?),
                    (_, value) => Err(self.payload(err.as_deref(), value, "err")?),
                })
            }
        })
    }

    fn fields(&mut self, fields: &[Field], json: Value) -> Result<Vec<Val>> {
        let known = || match fields {
            [] => "there are none".into(),
            _ => format!("the keys are {}", quoted(fields.iter().map(|field| &field.name))),
        };
        let Value::Object(object) = json else { return Err(Fault::expected("an object", &json)) };
        let mut given = vec![None; fields.len()];
        for (key, value) in object {
            let index = position(fields, |field| &field.name, &key).ok_or_else(|| {
                Fault::new(format!("unknown key `{}`: {}", excerpt(&key), known()))
            })?;
            if given[index].replace(value).is_some() {
                return Err(Fault::new(format!(
                    "`{}` is given twice, in two spellings",
                    fields[index].name
                )));
            }
        }
        let decoded = fields.iter().zip(given).map(|(Field { name, shape }, value)| match value {
            Some(value) => {
                self.decode(shape, value).map_err(|fault| fault.within(format_args!(".{name}")))
            }
            None if shape.is_option() => Ok(Val::Option(None)),
            None => Err(Fault::new(format!("the required key `{name}` is missing"))),
        });
        decoded.collect()
    }

    fn list(&mut self, shape: &Shape, items: Vec<Value>) -> Result<Val> {
        self.spend(items.len())?;
        self.items(std::iter::repeat(shape).zip(items)).map(Val::List)
    }

    fn items<'a>(&mut self, items: impl Iterator<Item = (&'a Shape, Value)>) -> Result<Vec<Val>> {
        let decode = |(index, (shape, item))| {
            self.decode(shape, item).map_err(|fault| fault.within(format_args!("[{index}]")))
        };
        items.enumerate().map(decode).collect()
    }

    fn variant(&mut self, cases: &[Case], json: Value) -> Result<Val> {
        let mut object = match json {
            Value::Object(object) => object,
            Value::String(_) => Map::from_iter([("tag".into(), json)]),
            _ => return Err(Fault::expected(r#"{"tag": …, "val": …}"#, &json)),
        };
        let [tag, value] = ["tag", "val"].map(|key| object.remove(key).unwrap_or_default());
        if let Some(key) = object.keys().next() {
            return Err(Fault::new(format!(
                "unknown key `{}`: the keys are `tag`, `val`",
                excerpt(key)
            )));
        }
        let case = one_of(cases, |case| &case.name, &tag).map_err(|fault| fault.within(".tag"))?;
        Ok(Val::Variant(case.name.clone(), self.payload(case.payload.as_ref(), value, "val")?))
    }

    fn payload(
        &mut self,
        shape: Option<&Shape>,
        json: Value,
        key: &str,
    ) -> Result<Option<Box<Val>>> {
        let decoded = match shape {
            Some(shape) => self.decode(shape, json).map(|value| Some(Box::new(value))),
            None if json.is_null() => Ok(None),
            None => Err(Fault::expected("null", &json)),
        };
        decoded.map_err(|fault| fault.within(format_args!(".{key}")))
    }

    fn spend(&mut self, elements: usize) -> Result<()> {
        self.elements_left =
            self.elements_left.checked_sub(elements).ok_or(Fault::TooManyElements)?;
        Ok(())
    }
}

fn integer(kind: Integer, json: &Value) -> Result<Val> {
    // A larger float has already lost digits.
    let whole = |float: f64| {
        (float.fract() == 0.0 && float.abs() <= LARGEST_EXACT_INTEGER as f64)
            .then_some(float as i128)
    };
    let value = match json {
        Value::Number(number) => number.as_i128().or_else(|| whole(number.as_f64()?)),
        Value::String(text) => {
            text.trim().parse().ok().or_else(|| whole(text.trim().parse().ok()?))
        }
        _ => None,
    };
    let range = kind.range();
    let value = value.filter(|value| range.contains(value)).ok_or_else(|| {
        Fault::expected(format_args!("an integer from {} to {}", range.start(), range.end()), json)
    })?;
    Ok(match kind {
        Integer::S8 => Val::S8(value as i8),
        Integer::U8 => Val::U8(value as u8),
        Integer::S16 => Val::S16(value as i16),
        Integer::U16 => Val::U16(value as u16),
        Integer::S32 => Val::S32(value as i32),
        Integer::U32 => Val::U32(value as u32),
        Integer::S64 => Val::S64(value as i64),
        Integer::U64 => Val::U64(value as u64),
    })
}

/// Parses the digits, since rounding to 64 bits and then to 32 can miss the nearest value.
fn float<F: FromStr + Copy + Into<f64>>(json: &Value, what: &str) -> Result<F> {
    let digits = json
        .as_str()
        .map_or_else(|| json.as_number().map(ToString::to_string), |text| Some(text.trim().into()));
    let parse = |digits: String| {
        let is_named = matches!(&*digits, "NaN" | "Infinity" | "-Infinity");
        digits.parse().ok().filter(|value: &F| is_named || (*value).into().is_finite())
    };
    digits.and_then(parse).ok_or_else(|| Fault::expected(what, json))
}

/// Either alphabet, padded or not, and wrapped or not.
fn base64(text: &str) -> Option<Vec<u8>> {
    let standard = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    });
    BASE64.decode(standard.collect::<Vec<u8>>()).ok()
}

fn flags(names: &[String], json: &Value) -> Result<Val> {
    let items = json
        .as_array()
        .ok_or_else(|| Fault::expected(format_args!("an array of {}", quoted(names)), json))?;
    let mut set = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let name = one_of(names, String::as_str, item)
            .map_err(|fault| fault.within(format_args!("[{index}]")))?;
        if !set.contains(name) {
            set.push(name.clone());
        }
    }
    Ok(Val::Flags(set))
}

fn only_key(json: Value, keys: &[&'static str], what: &str) -> Result<(&'static str, Value)> {
    let is_single = json.as_object().is_some_and(|object| object.len() == 1);
    match (keys.iter().find(|key| is_single && json.get(key).is_some()), json) {
        (Some(key), mut json) => Ok((key, json[key].take())),
        (None, json) => Err(Fault::expected(what, &json)),
    }
}

fn one_of<'a, T>(
    choices: &'a [T],
    name: impl Fn(&T) -> &str + Copy,
    json: &Value,
) -> Result<&'a T> {
    let index = json.as_str().and_then(|given| position(choices, name, given));
    let index = index.ok_or_else(|| {
        Fault::expected(format_args!("one of {}", quoted(choices.iter().map(name))), json)
    })?;
    Ok(&choices[index])
}

/// Finds a WIT name as it is written, in snake_case or in camelCase.
fn position<T>(choices: &[T], name: impl Fn(&T) -> &str, given: &str) -> Option<usize> {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    let find = |wanted: &str| choices.iter().position(|choice| name(choice) == wanted);
    find(given).or_else(|| find(&given.replace('_', "-"))).or_else(|| {
        let mut alike =
            (0..choices.len()).filter(|index| letters(name(&choices[*index])).eq(letters(given)));
        alike.next().filter(|_| alike.next().is_none())
    })
}
