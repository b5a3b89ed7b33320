//! The codec between JSON and WIT.
//!
//! An input's first line is a type: `b`, `1` to `8`, `f`, `d`, `c` and `s` are the scalars, `y` is
//! bytes, `e` an enum and `F` flags. `l` makes a list of the next type, `?` an option, and `r` a
//! result of the next two. `(…)` is a tuple, `{…}` a record and `<…>` a variant. `-` is no payload.

#[allow(unused)]
#[path = "../../../host/runtime/src/shape/mod.rs"]
mod subject;

use serde_json::{Value, json};
use tenon_types::json::parse_arguments;
use wasmtime::component::Val;

use self::subject::{Case, Direction, Field, Integer, Shape, decode_arguments, encode};

/// Some collide once their dashes are gone, and some are the mapping's own keys.
const NAMES: [&str; 7] = ["a", "a-b", "ab", "tag", "val", "some", "HTTP-status"];
/// Keeps a value well within the depth that JSON may have.
const LONGEST_TYPE: usize = 16;
/// In the refusals of what a schema does not check: base64, and the ranges of f32, s64 and u64.
const BEYOND_SCHEMA: [&str; 4] = ["base64", "32 bits", "775807", "551615"];

/// What the schema allows is decoded. What is decoded is encoded within the schema, and reads back.
pub(crate) fn codec(input: &[u8]) {
    let Some(end) = input.iter().take(LONGEST_TYPE).position(|byte| *byte == b'\n') else { return };
    let Some(shape) = read_type(&mut &input[..end]) else { return };
    let Ok(json) = parse_arguments(&input[end..]) else { return };
    let value = match decode(&shape, &json) {
        Ok(value) => value,
        Err(fault) => {
            let is_excused = BEYOND_SCHEMA.iter().any(|words| fault.contains(words));
            assert!(is_excused || !allows(&shape, Direction::In, &json), "{shape:?}: {fault}");
            return;
        }
    };
    let text = encode(&shape, value.clone()).expect("it is within the limit").to_string();
    let encoded: Value = serde_json::from_str(&text).expect("it is JSON");
    assert!(allows(&shape, Direction::Out, &encoded), "{text} breaks the schema of {shape:?}");
    // Unlike `==`, the debug form tells -0.0 from 0.0 and finds NaN equal to itself.
    let again = decode(&shape, &encoded).expect("it decodes again");
    assert_eq!(format!("{again:?}"), format!("{value:?}"), "{text}");
}

fn decode(shape: &Shape, json: &Value) -> Result<Val, String> {
    let parameters = [Field { name: "x".into(), shape: shape.clone() }];
    let decoded = decode_arguments(&parameters, json!({ "x": json }));
    decoded.map(|mut values| values.remove(0)).map_err(|error| error.message)
}

fn allows(shape: &Shape, direction: Direction, json: &Value) -> bool {
    let schema = Value::Object(shape.schema(direction));
    jsonschema::draft202012::new(&schema).expect("the schema is valid").is_valid(json)
}

/// `None` at any other letter, which is how a bracket closes.
fn read_type(letters: &mut &[u8]) -> Option<Shape> {
    let names = || NAMES.map(String::from);
    Some(match *letters.split_off_first()? {
        b'b' => Shape::Bool,
        b'1' => Shape::Integer(Integer::S8),
        b'2' => Shape::Integer(Integer::U8),
        b'3' => Shape::Integer(Integer::S16),
        b'4' => Shape::Integer(Integer::U16),
        b'5' => Shape::Integer(Integer::S32),
        b'6' => Shape::Integer(Integer::U32),
        b'7' => Shape::Integer(Integer::S64),
        b'8' => Shape::Integer(Integer::U64),
        b'f' => Shape::F32,
        b'd' => Shape::F64,
        b'c' => Shape::Char,
        b's' => Shape::String,
        b'y' => Shape::Bytes,
        b'e' => Shape::Enum(names().into()),
        b'F' => Shape::Flags(names().into()),
        b'l' => Shape::List(Box::new(read_type(letters)?)),
        b'?' => Shape::Option(Box::new(read_type(letters)?)),
        b'r' => Shape::Result {
            ok: read_payload(letters)?.map(Box::new),
            err: read_payload(letters)?.map(Box::new),
        },
        b'(' => Shape::Tuple(at_least_one(std::iter::from_fn(|| read_type(letters)))?),
        b'{' => {
            let field = |name| Some(Field { name, shape: read_type(letters)? });
            Shape::Record(at_least_one(names().into_iter().map_while(field))?)
        }
        b'<' => {
            let case = |name| Some(Case { name, payload: read_payload(letters)? });
            Shape::Variant(at_least_one(names().into_iter().map_while(case))?)
        }
        _ => return None,
    })
}

fn read_payload(letters: &mut &[u8]) -> Option<Option<Shape>> {
    if letters.starts_with(b"-") {
        return letters.split_off_first().map(|_| None);
    }
    read_type(letters).map(Some)
}

/// WIT has no empty tuple, record or variant.
fn at_least_one<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}
