//! What a device has measured at one moment.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) const GROUPS: [&str; 5] = ["battery", "position", "network", "system", "custom"];
const LONGEST_NAME: usize = 32;
const LONGEST_TEXT: usize = 128;
/// A broken sensor must not raise an alert, or draw a device into the sea.
const RANGES: [(&str, RangeInclusive<f64>); 3] = [
    ("battery.percent", 0.0..=100.0),
    ("position.latitude", -90.0..=90.0),
    ("position.longitude", -180.0..=180.0),
];

/// `at` is in milliseconds, by any clock of the device's, and absent is now. `battery`, `position`,
/// `network`, `system` and `custom` are objects of numbers, flags and texts.
// It takes any object, so that one fault does not cost the whole batch.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Reading(BTreeMap<String, Value>);

/// A metric, as in `battery.percent`, and its value. Or why it is of no use.
pub(crate) type Checked = Result<(String, Measure), String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Measure {
    Number(f64),
    Flag(bool),
    Text(String),
}

impl Reading {
    /// With its time.
    pub(crate) fn measures(mut self) -> (Option<u64>, Vec<Checked>) {
        let at = self.0.remove("at").filter(|at| !at.is_null());
        let at = at.map(|at| at.as_f64().filter(|it| *it >= 0.0).map(|it| it as u64).ok_or(()));
        let Ok(at) = at.transpose() else {
            return (None, vec![Err("`at` is a number of milliseconds".into())]);
        };
        (
            at,
            self.0
                .into_iter()
                .flat_map(|(group, values)| of_group(&group.to_ascii_lowercase(), values))
                .collect(),
        )
    }
}

fn of_group(group: &str, values: Value) -> Vec<Checked> {
    let values = match values {
        Value::Null => return Vec::new(),
        Value::Object(values) if GROUPS.contains(&group) => values,
        _ => {
            return vec![Err(format!(
                "beside `at`, a reading has only these objects: {}",
                GROUPS.join(", ")
            ))];
        }
    };
    let known = values.into_iter().filter(|(_, value)| !value.is_null());
    let mut measures = Vec::from_iter(known.map(|(name, value)| measure(group, &name, value)));
    // Half of a position is none.
    if let Some(Err(fault)) = measures.iter().find(|it| group == "position" && it.is_err()).cloned()
    {
        measures.fill(Err(fault));
    }
    measures
}

impl Measure {
    pub(crate) fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Flag(flag) => Some(f64::from(*flag)),
            Self::Text(_) => None,
        }
    }
}

fn measure(group: &str, name: &str, value: Value) -> Checked {
    let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
    if !is_plain || !(1..=LONGEST_NAME).contains(&name.len()) {
        return Err(format!(
            "a name in `{group}` has up to {LONGEST_NAME} letters, digits, `_` and `-`"
        ));
    }
    let mut metric = [group, name].join(".");
    metric.make_ascii_lowercase();
    let measure = match value {
        Value::Bool(flag) => Measure::Flag(flag),
        Value::String(text) if text.len() <= LONGEST_TEXT => Measure::Text(text),
        // Larger ones could not be summed.
        Value::Number(number)
            if let Some(number) = number.as_f64().filter(|it| it.abs() < 1e100) =>
        {
            Measure::Number(number)
        }
        _ => {
            return Err(format!(
                "`{metric}` is no number, no flag, and no text of up to {LONGEST_TEXT} bytes"
            ));
        }
    };
    match RANGES.iter().find(|(known, _)| *known == metric) {
        Some((_, range)) if !measure.number().is_some_and(|it| range.contains(&it)) => {
            Err(format!("`{metric}` is a number from {} to {}", range.start(), range.end()))
        }
        _ => Ok((metric, measure)),
    }
}
