//! What a device has measured at one moment.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const LONGEST_NAME: usize = 32;
const LONGEST_TEXT: usize = 128;
/// A broken sensor must not raise an alert, or draw a device into the sea.
const RANGES: [(&str, RangeInclusive<f64>); 3] = [
    ("battery.percent", 0.0..=100.0),
    ("position.latitude", -90.0..=90.0),
    ("position.longitude", -180.0..=180.0),
];

/// Each value is a number, `true`, `false` or a text.
type Group = BTreeMap<String, Value>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Reading {
    /// In milliseconds, by any clock of the device's. Absent, now.
    pub(crate) at: Option<u64>,
    battery: Group,
    position: Group,
    network: Group,
    system: Group,
    custom: Group,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Measure {
    Number(f64),
    Flag(bool),
    Text(String),
}

impl Reading {
    /// By their metrics, as in `battery.percent`. An error says why one is of no use.
    pub(crate) fn measures(self) -> impl Iterator<Item = Result<(String, Measure), String>> {
        let Self { battery, position, network, system, custom, .. } = self;
        let groups = [
            ("battery", battery),
            ("position", position),
            ("network", network),
            ("system", system),
            ("custom", custom),
        ];
        groups.into_iter().flat_map(|(group, values)| {
            let known = values.into_iter().filter(|(_, value)| !value.is_null());
            known.map(move |(name, value)| measure(group, &name, value))
        })
    }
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

fn measure(group: &str, name: &str, value: Value) -> Result<(String, Measure), String> {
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
