use serde_json::Value;
use tenon_types::text::truncate;
use tenon_types::{Output, Result};

pub(crate) enum Expectation {
    Success,
    Result(Value),
    /// Some of an object's keys, some of a list's items, or a part of a text.
    Contains(Value),
    /// Words of the error.
    Error(String),
}

impl Expectation {
    /// `None` where it is met.
    pub(crate) fn fault_in(&self, result: &Result<Output>) -> Option<String> {
        match (self, result) {
            (Self::Error(words), Err(error)) if error.with_hint().contains(words) => None,
            (Self::Error(words), Err(error)) => {
                Some(format!("expected an error with {words:?}, and got: {error}"))
            }
            (Self::Error(_), Ok(output)) => {
                Some(format!("expected an error, and got {}", shown(&output.value)))
            }
            (_, Err(error)) => Some(error.with_hint()),
            (Self::Success, Ok(_)) => None,
            (Self::Result(expected), Ok(output)) => {
                difference(expected, &output.value, true, "result")
            }
            (Self::Contains(expected), Ok(output)) => {
                difference(expected, &output.value, false, "result")
            }
        }
    }
}

/// The first one, with its path. TOML has no null, so a key that is null may be left out.
fn difference(expected: &Value, got: &Value, is_whole: bool, path: &str) -> Option<String> {
    let differs = || Some(format!("{path}: expected {}, and got {}", shown(expected), shown(got)));
    match (expected, got) {
        (Value::Object(expected), Value::Object(fields)) => {
            let within = |(key, value): (&String, _)| {
                difference(value, &got[key], is_whole, &format!("{path}.{key}"))
            };
            let extra = fields
                .iter()
                .find(|(key, value)| is_whole && !value.is_null() && !expected.contains_key(*key));
            let extra = extra.map(|(key, value)| {
                format!("{path}.{key}: expected nothing, and got {}", shown(value))
            });
            expected.iter().find_map(within).or(extra)
        }
        (Value::Array(expected), Value::Array(items)) if !is_whole => {
            let is_absent = |wanted: &&Value| {
                items.iter().all(|item| difference(wanted, item, false, path).is_some())
            };
            let absent = expected.iter().find(is_absent)?;
            Some(format!("{path}: nothing like {} is in {}", shown(absent), shown(got)))
        }
        (Value::Array(expected), Value::Array(items)) if expected.len() == items.len() => {
            let mut pairs = expected.iter().zip(items).enumerate();
            pairs.find_map(|(index, (wanted, item))| {
                difference(wanted, item, true, &format!("{path}[{index}]"))
            })
        }
        (Value::String(part), Value::String(text)) if !is_whole && text.contains(part) => None,
        (Value::Number(a), Value::Number(b))
            if a.is_f64() != b.is_f64() && a.as_f64() == b.as_f64() =>
        {
            None
        }
        _ if expected == got => None,
        _ => differs(),
    }
}

fn shown(value: &Value) -> String {
    truncate(&value.to_string(), 400).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_difference_is_named_by_its_path() {
        let got = json!({"days": [{"high": 7.0, "sky": "light rain"}, {"high": 9}], "alert": null, "city": "Oslo"});
        let fault = |expected, is_whole| difference(&expected, &got, is_whole, "result");
        assert_eq!(fault(json!({"days": [{"high": 9}, {"sky": "rain"}]}), false), None);
        let days = json!([{"high": 7, "sky": "light rain"}, {"high": 9}]);
        assert_eq!(fault(json!({"days": days, "city": "Oslo"}), true), None);
        assert_eq!(
            fault(json!({"days": days}), true).unwrap(),
            r#"result.city: expected nothing, and got "Oslo""#
        );
        assert_eq!(
            fault(json!({"days": [{"high": 8}, {}]}), true).unwrap(),
            "result.days[0].high: expected 8, and got 7.0"
        );
        assert!(fault(json!({"days": [{"high": 8}]}), false).unwrap().contains("nothing like"));
    }
}
