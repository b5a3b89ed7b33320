//! Writes a list of values as one text that sorts as the list does.
//!
//! So an index of any fields is an index of one column, each query is one range of it, and a cursor
//! is the last entry that was read. This is a stored format.

use std::fmt::Write;

use serde_json::{Number, Value};

/// Ends a string, and sorts before anything within one.
const END: char = '\u{1}';
const ESCAPE: char = '\u{2}';
/// Sorts after the start of any value.
const BEYOND: char = '~';

/// A list or an object counts as null.
pub(super) fn push(key: &mut String, value: &Value) {
    match value {
        Value::Null | Value::Array(_) | Value::Object(_) => key.push('0'),
        Value::Bool(false) => key.push('1'),
        Value::Bool(true) => key.push('2'),
        Value::Number(number) => push_number(key, number),
        Value::String(text) => push_text(key, text),
    }
}

pub(super) fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    let mut key = String::new();
    values.into_iter().for_each(|value| push(&mut key, value));
    key
}

/// Sorts after every key that goes on from `prefix`.
pub(super) fn beyond(prefix: &str) -> String {
    format!("{prefix}{BEYOND}")
}

pub(super) fn push_text(key: &mut String, text: &str) {
    key.push('4');
    for letter in text.chars() {
        match letter {
            '\0'..=ESCAPE => key.extend([ESCAPE, char::from(b'0' + letter as u8)]),
            _ => key.push(letter),
        }
    }
    key.push(END);
}

/// The nearest float, and then how far an integer beyond 2^53 lies from that.
fn push_number(key: &mut String, number: &Number) {
    // Adding zero makes -0 into 0.
    let nearest = number.as_f64().unwrap_or_default() + 0.0;
    let rest = number.as_i128().map_or(0, |exact| exact - nearest as i128);
    let bits = nearest.to_bits();
    let ordered = if nearest < 0.0 { !bits } else { bits | 1 << 63 };
    let _ = write!(key, "3{ordered:016x}{:03x}", rest + 0x800);
}

#[cfg(test)]
mod tests {
    use std::cmp::Ordering;

    use serde_json::json;

    use super::*;

    fn any(random: &mut fastrand::Rng) -> Value {
        let letters = ['\0', '\u{1}', '\u{2}', '\u{3}', '0', 'a', '~', 'é', char::MAX];
        match random.u8(..8) {
            0 => Value::Null,
            1 => json!(random.bool()),
            2 => json!(random.i64(-3..3)),
            3 => json!(f64::from(random.i8(-6..6)) / 2.0),
            4 => json!(u64::MAX - random.u64(..5000)),
            5 => json!(i64::MIN + random.i64(0..5000)),
            _ => {
                json!(String::from_iter((0..random.u8(..4)).filter_map(|_| random.choice(letters))))
            }
        }
    }

    fn compare(a: &Value, b: &Value) -> Ordering {
        let rank = |value: &Value| match value {
            Value::Bool(it) => (1, i128::from(*it), String::new()),
            Value::Number(it) => {
                let doubled =
                    it.as_i128().map_or((it.as_f64().unwrap() * 2.0) as i128, |it| it * 2);
                (2, doubled, String::new())
            }
            Value::String(it) => (3, 0, it.clone()),
            _ => (0, 0, String::new()),
        };
        rank(a).cmp(&rank(b))
    }

    #[test]
    fn keys_sort_as_their_values_do() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..20_000 {
            let [a, b, c, d] = [(); 4].map(|()| any(&mut random));
            let expected = compare(&a, &c).then(compare(&b, &d));
            assert_eq!(of([&a, &b]).cmp(&of([&c, &d])), expected, "{a} {b} against {c} {d}");
            let is_within = (of([&a])..beyond(&of([&a]))).contains(&of([&c, &d]));
            assert_eq!(is_within, compare(&a, &c).is_eq(), "{a} against {c} {d}");
        }
        assert_eq!(of([&json!(-0.0)]), of([&json!(0)]));
    }
}
