//! The keys of a depot's indexes.

#[allow(unused)]
#[path = "../../../host/store/src/depot/keys.rs"]
mod subject;

use std::cmp::Ordering;

use serde_json::{Number, Value};

/// Keys sort as their values do, and a prefix's range holds just the keys that go on from it.
pub(crate) fn order(input: &[u8]) {
    let Ok([one, other]) = serde_json::from_slice::<[Vec<Value>; 2]>(input) else { return };
    let difference = one.iter().zip(&other).map(|(a, b)| compare(a, b)).find(|it| it.is_ne());
    let (first, second) = (subject::of(&one), subject::of(&other));
    assert_eq!(first.cmp(&second), difference.unwrap_or(one.len().cmp(&other.len())));

    let is_within = first <= second && second < subject::beyond(&first);
    assert_eq!(is_within, difference.is_none() && one.len() <= other.len());
}

fn compare(one: &Value, other: &Value) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Null | Value::Array(_) | Value::Object(_) => 0,
        Value::Bool(flag) => 1 + u8::from(*flag),
        Value::Number(_) => 3,
        Value::String(_) => 4,
    };
    match (one, other) {
        (Value::String(one), Value::String(other)) => one.cmp(other),
        (Value::Number(one), Value::Number(other)) => {
            exact(one).partial_cmp(&exact(other)).expect("JSON has no NaN")
        }
        _ => rank(one).cmp(&rank(other)),
    }
}

/// The whole part, which a vast float saturates, and then the float, which tells the rest.
fn exact(number: &Number) -> (i128, f64) {
    let float = number.as_f64().unwrap_or_default();
    (number.as_i128().unwrap_or(float as i128), float)
}
