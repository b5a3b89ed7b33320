use std::collections::HashSet;
use std::mem::discriminant;

use fastrand::Rng;
use serde_json::{Value, json};
use wasmtime::component::Val;

use super::*;

const INTEGERS: [Integer; 8] = [
    Integer::S8,
    Integer::U8,
    Integer::S16,
    Integer::U16,
    Integer::S32,
    Integer::U32,
    Integer::S64,
    Integer::U64,
];
/// Some collide once their dashes are gone, and some are the mapping's own keys.
const NAMES: [&str; 9] = ["a", "a-b", "ab", "tag", "val", "some", "ok", "HTTP-status", "page-2"];

fn any_names(random: &mut Rng) -> Vec<String> {
    let mut names = NAMES.map(String::from).to_vec();
    random.shuffle(&mut names);
    names.truncate(random.usize(1..5));
    names
}

fn any_shape(random: &mut Rng, depth: u32) -> Shape {
    let inner = |random: &mut Rng| any_shape(random, depth - 1);
    let maybe = |random: &mut Rng| random.bool().then(|| inner(random));
    match random.u8(..if depth == 0 { 10 } else { 22 }) {
        0 => Shape::Bool,
        1 | 2 => Shape::Integer(INTEGERS[random.usize(..8)]),
        3 => Shape::F32,
        4 => Shape::F64,
        5 => Shape::Char,
        6 => Shape::String,
        7 => Shape::Bytes,
        8 => Shape::Enum(any_names(random)),
        9 => Shape::Flags(any_names(random)),
        10 | 11 => Shape::List(Box::new(inner(random))),
        12 | 13 => Shape::Tuple((0..random.u8(1..4)).map(|_| inner(random)).collect()),
        14 | 15 => Shape::Record(
            any_names(random)
                .into_iter()
                .map(|name| Field { name, shape: inner(random) })
                .collect(),
        ),
        16 | 17 => Shape::Variant(
            any_names(random)
                .into_iter()
                .map(|name| Case { name, payload: maybe(random) })
                .collect(),
        ),
        18 => Shape::Result { ok: maybe(random).map(Box::new), err: maybe(random).map(Box::new) },
        _ => Shape::Option(Box::new(inner(random))),
    }
}

fn any_integer(random: &mut Rng, kind: Integer) -> Val {
    let (least, most) = kind.range().into_inner();
    let edge = LARGEST_EXACT_INTEGER + random.i128(-1..=1);
    let value = [least, most, 0, edge, -edge, random.i128(least..=most)][random.usize(..6)]
        .clamp(least, most);
    match kind {
        Integer::S8 => Val::S8(value as _),
        Integer::U8 => Val::U8(value as _),
        Integer::S16 => Val::S16(value as _),
        Integer::U16 => Val::U16(value as _),
        Integer::S32 => Val::S32(value as _),
        Integer::U32 => Val::U32(value as _),
        Integer::S64 => Val::S64(value as _),
        Integer::U64 => Val::U64(value as _),
    }
}

fn any_value(random: &mut Rng, shape: &Shape) -> Val {
    let boxed = |random: &mut Rng, shape: Option<&Shape>| {
        shape.map(|shape| Box::new(any_value(random, shape)))
    };
    let special = random
        .choice([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.1])
        .filter(|_| random.u8(..4) == 0);
    match shape {
        Shape::Bool => Val::Bool(random.bool()),
        Shape::Integer(kind) => any_integer(random, *kind),
        Shape::F32 => {
            Val::Float32(special.map_or(f32::from_bits(random.u32(..)), |value| value as f32))
        }
        Shape::F64 => Val::Float64(special.unwrap_or(f64::from_bits(random.u64(..)))),
        Shape::Char => Val::Char(random.char(..)),
        Shape::String => Val::String(
            (0..random.u8(..6))
                .map(|_| if random.bool() { random.char(..) } else { random.char(..'0') })
                .collect(),
        ),
        Shape::Bytes => Val::List((0..random.u8(..9)).map(|_| Val::U8(random.u8(..))).collect()),
        Shape::List(item) => {
            Val::List((0..random.u8(..4)).map(|_| any_value(random, item)).collect())
        }
        Shape::Tuple(items) => {
            Val::Tuple(items.iter().map(|item| any_value(random, item)).collect())
        }
        Shape::Record(fields) => Val::Record(
            fields.iter().map(|f| (f.name.clone(), any_value(random, &f.shape))).collect(),
        ),
        Shape::Enum(names) => Val::Enum(random.choice(names).unwrap().clone()),
        Shape::Flags(names) => {
            Val::Flags(names.iter().filter(|_| random.bool()).cloned().collect())
        }
        Shape::Variant(cases) => {
            let case = random.choice(cases).unwrap();
            Val::Variant(case.name.clone(), boxed(random, case.payload.as_ref()))
        }
        Shape::Option(_) if random.u8(..3) == 0 => Val::Option(None),
        Shape::Option(some) => Val::Option(boxed(random, Some(some))),
        Shape::Result { ok, .. } if random.bool() => Val::Result(Ok(boxed(random, ok.as_deref()))),
        Shape::Result { err, .. } => Val::Result(Err(boxed(random, err.as_deref()))),
    }
}

fn decode(shape: &Shape, json: Value) -> Result<Val, String> {
    let parameters = [Field { name: "x".into(), shape: shape.clone() }];
    decode_arguments(&parameters, json!({"x": json}))
        .map(|mut values| values.remove(0))
        .map_err(|error| error.message)
}

#[test]
fn every_value_survives_json_and_satisfies_its_schema() {
    let mut kinds = HashSet::new();
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let shape = any_shape(random, 3);
        kinds.insert(discriminant(&shape));
        let [input, output] = [Direction::In, Direction::Out].map(|direction| {
            jsonschema::draft202012::new(&shape.schema(direction).into()).unwrap()
        });
        for _ in 0..8 {
            let value = any_value(random, &shape);
            let text = encode(&shape, value.clone()).unwrap().to_string();
            let json: Value = serde_json::from_str(&text).unwrap();
            let is_finite = !text.contains("NaN") && !text.contains("Infinity");
            assert!(
                output.is_valid(&json),
                "seed {seed}: {text} breaks the output schema of {shape:?}"
            );
            assert!(
                !is_finite || input.is_valid(&json),
                "seed {seed}: {text} breaks the input schema of {shape:?}"
            );
            // Unlike `==`, the debug form tells -0.0 from 0.0 and finds NaN equal to itself.
            assert_eq!(
                format!("{:?}", decode(&shape, json).unwrap()),
                format!("{value:?}"),
                "seed {seed}: {text}"
            );
        }
    }
    assert_eq!(kinds.len(), 15, "a kind of type was never drawn");
}

#[test]
fn json_of_another_type_is_decoded_whenever_the_schema_allows_it() {
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let shape = any_shape(random, 2);
        let schema = jsonschema::draft202012::new(&shape.schema(Direction::In).into()).unwrap();
        for _ in 0..8 {
            let other = any_shape(random, 2);
            let json = encode(&other, any_value(random, &other)).unwrap();
            if let Err(fault) = decode(&shape, json.clone()) {
                // Three things that a schema does not check.
                let is_beyond_schema =
                    ["base64", "32 bits", "775807"].iter().any(|word| fault.contains(word));
                assert!(
                    is_beyond_schema || !schema.is_valid(&json),
                    "seed {seed}: {json} as {shape:?}: {fault}"
                );
            }
        }
    }
}

#[test]
fn other_spellings_mean_the_same() {
    let record = Shape::Record(vec![
        Field { name: "page-size".into(), shape: Shape::Integer(Integer::U8) },
        Field { name: "body".into(), shape: Shape::Option(Box::new(Shape::Bytes)) },
    ]);
    let clean = decode(&record, json!({"page-size": 5, "body": "+/8="})).unwrap();
    for other in [
        json!({"page_size": "5", "body": "-_8"}),
        json!({"pageSize": 5.0, "body": [251, 255]}),
        json!({"PageSize": "5.0", "body": "+/\r\n8="}),
    ] {
        assert_eq!(decode(&record, other).unwrap(), clean);
    }
}

#[test]
fn a_fault_names_its_place_and_what_belongs_there() {
    let row =
        Shape::Record(vec![Field { name: "row-id".into(), shape: Shape::Integer(Integer::U8) }]);
    let rows = Shape::List(Box::new(row));
    for (json, message) in [
        (json!([{"row-id": 256}]), "`x[0].row-id`: expected an integer from 0 to 255, got 256"),
        (json!([{"row-id": 1.5}]), "`x[0].row-id`: expected an integer from 0 to 255, got 1.5"),
        (json!([{"row-id": 1}, {}]), "`x[1]`: the required key `row-id` is missing"),
        (json!([{"id": 1}]), "`x[0]`: unknown key `id`: the keys are `row-id`"),
        (json!([{"row-id": 1, "rowId": 2}]), "`x[0]`: `row-id` is given twice, in two spellings"),
        (json!("rows"), "`x`: expected an array, got the string \"rows\""),
    ] {
        assert_eq!(decode(&rows, json).unwrap_err(), message);
    }
}
