//! A metric over time. A series' retention is fixed by the manifest, so there is one for each that the
//! operator can choose, and a query reads them all.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::{Duration, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Context, Result, config, ensure, invalid, not_found};
use tenon_plugin_service::{Moment, Series, Window, method, now, words};

use crate::clock::TOLERANCE;
use crate::device;

const DAY: u64 = 86_400_000;
const TIERS: [(u64, Series); 4] = [
    (7, Series::new("week")),
    (30, Series::new("month")),
    (90, Series::new("quarter")),
    (365, Series::new("year")),
];
/// In seconds. With no step given, it is the first that makes so few windows.
const STEPS: [u64; 10] = [1, 10, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400];
const USUAL_WINDOWS: u64 = 200;
const MOST_WINDOWS: usize = 5000;

#[derive(Serialize, JsonSchema)]
struct History {
    /// In milliseconds.
    step: u64,
    /// Only those that have a reading.
    windows: Vec<Summary>,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    /// Its start.
    at: String,
    count: u64,
    mean: f64,
    min: f64,
    max: f64,
    sum: f64,
    last: f64,
}

/// Where new readings go, and for how many milliseconds.
pub(crate) fn retention() -> Result<(Series, u64)> {
    let wanted = config::require::<String>("retention")?.trim().to_lowercase();
    let tier = TIERS.into_iter().find(|(days, _)| format!("{days}d") == wanted);
    tier.map(|(days, series)| (series, days * DAY)).context("`retention` is 7d, 30d, 90d or 365d")
}

/// Gives a metric of a device over time, summed up in windows.
#[method(read_only)]
fn query(
    /// Its name or id. Absent, the device that asks.
    device: Option<String>,
    /// As in `battery.percent`.
    metric: String,
    /// A time in UTC, as in `2027-01-31T09:00:00Z`, or how long ago, as in `6h`. Absent, `24h`.
    from: Option<String>,
    /// The same, and not included. Absent, now.
    to: Option<String>,
    /// The width of a window, as in `15m`. `1ms` gives each reading. Absent, one that gives up to 200.
    step: Option<String>,
) -> Result<History> {
    let (device, metric) =
        (device::find(device.as_deref())?.value, metric.trim().to_ascii_lowercase());
    let known = || Vec::from_iter(device.latest.keys().cloned()).join(", ");
    ensure!(
        device.latest.contains_key(&metric),
        not_found!("it has not sent that metric, but: {}", known())
    );
    let (from, to) =
        (moment(from.as_deref().unwrap_or("24h"))?, to.as_deref().map(moment).transpose()?);
    let to = to.unwrap_or(now() + TOLERANCE);
    ensure!(from < to, invalid!("`from` has to be before `to`"));
    let fitting =
        STEPS.map(|it| it * 1000).into_iter().find(|step| (to - from) / step <= USUAL_WINDOWS);
    let step = step.as_deref().map(millis).transpose()?.or(fitting).unwrap_or(30 * DAY);
    ensure!(step > 0, invalid!("`step` is at least 1ms"));

    let mut windows = BTreeMap::new();
    for (_, series) in TIERS {
        for window in
            series.windows(&device.key_of(&metric), from..to, Duration::from_millis(step))?
        {
            match windows.entry(window.start) {
                Entry::Vacant(place) => drop(place.insert(window)),
                Entry::Occupied(mut known) => merge(known.get_mut(), window),
            }
        }
    }
    ensure!(
        windows.len() <= MOST_WINDOWS,
        invalid!("that is over {MOST_WINDOWS} windows: make the step wider")
    );
    Ok(History { step, windows: windows.into_values().map(summary).collect() })
}

/// Only for the window in which the retention was changed.
fn merge(known: &mut Window, other: Window) {
    (known.count, known.sum, known.last) =
        (known.count + other.count, known.sum + other.sum, other.last);
    (known.min, known.max) = (known.min.min(other.min), known.max.max(other.max));
}

fn summary(it: Window) -> Summary {
    let at =
        humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(it.start)).to_string();
    Summary {
        at,
        count: it.count,
        mean: it.mean(),
        min: it.min,
        max: it.max,
        sum: it.sum,
        last: it.last,
    }
}

fn moment(text: &str) -> Result<Moment> {
    let (given, text) = (text, text.trim().to_ascii_uppercase());
    if text == "NOW" {
        return Ok(now());
    }
    let whole =
        if text.len() == "2027-01-31".len() { format!("{text}T00:00:00") } else { text.clone() };
    match humantime::parse_rfc3339_weak(&whole) {
        Ok(time) => Ok(time.duration_since(UNIX_EPOCH)?.as_millis() as u64),
        Err(_) => millis(given).map(|ago| now().saturating_sub(ago)).map_err(|_| {
            invalid!("`{text:.40}` is neither a time in UTC, as in 2027-01-31T09:00:00Z, nor how long ago, as in 6h")
        }),
    }
}

fn millis(text: &str) -> Result<u64> {
    let length = words::length_of_time(text).and_then(|it| u64::try_from(it.as_millis()).ok());
    length.ok_or_else(|| invalid!("`{text:.40}` is not a length of time, as in 15m"))
}
