//! Takes readings in.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Context, Result, ensure, invalid};
use tenon_plugin_service::{Moment, caller, method, new_id, now, transaction};

use crate::clock::{self, Evidence, TOLERANCE};
use crate::device::{DEVICES, Device, Latest};
use crate::reading::{Measure, Reading};
use crate::{alerts, history};

const MOST_READINGS: usize = 1000;
const MOST_METRICS: usize = 64;
/// Each is a row, and a transaction has room for so many beside its events.
const MOST_METRIC_HOURS: usize = 800;
const MOST_CAUSES: usize = 8;

/// For each metric, with the device's times.
type Measures = BTreeMap<String, Vec<(Option<u64>, Measure)>>;

#[derive(Clone, Default, Serialize, JsonSchema)]
struct Receipt {
    /// Values, of which a reading may have many.
    stored: usize,
    dropped: usize,
    /// Why. Sending them again would not help.
    causes: BTreeSet<String>,
    /// The milliseconds that were added to the device's times.
    clock_offset: i64,
}

/// Stores this device's readings. They may be late, out of order, or sent before.
#[method(idempotent)]
fn report(
    readings: Vec<Reading>,
    /// The time now, by the same clock as the readings'. With it, that clock may be wrong or count from the start.
    sent_at: Option<u64>,
) -> Result<Receipt> {
    ensure!(readings.len() <= MOST_READINGS, invalid!("a batch may have {MOST_READINGS} readings"));
    let (who, now, (series, kept)) = (caller(), now(), history::retention()?);
    let (known, rules) = (who.device().context("the caller is no device")?, alerts::rules()?);
    let ((measures, checked), oldest) = (by_metric(readings), now - kept);
    // One wild time must not move those that could be true.
    let is_believed = |at: &u64| sent_at.is_none() && (oldest..=now + TOLERANCE).contains(at);
    let newest = measures
        .values()
        .flatten()
        .filter_map(|(at, _)| *at)
        .max_by_key(|at| (is_believed(at), *at));
    transaction(|tx| {
        let mut device = tx
            .get(DEVICES, &who.id)?
            .unwrap_or_else(|| Device { series_key: new_id(), ..Device::default() });
        (device.name, device.owner, device.reported_at) =
            (known.name.clone(), known.owner.clone(), now);
        if let Some(newest) = newest {
            device.clock_offset =
                clock::offset(device.clock_offset, Evidence { sent_at, newest, now, oldest });
        }
        let (mut receipt, mut rows) =
            (Receipt { clock_offset: device.clock_offset, ..checked.clone() }, 0);
        for (metric, values) in &measures {
            if device.latest.len() >= MOST_METRICS && !device.latest.contains_key(metric) {
                device.latest.retain(|_, it| it.at >= oldest);
            }
            if device.latest.len() >= MOST_METRICS && !device.latest.contains_key(metric) {
                receipt.drop(values.len(), format!("a device may have {MOST_METRICS} metrics"));
                continue;
            }
            let moment =
                |at: &Option<u64>| at.map_or(now, |at| clock::shifted(at, device.clock_offset));
            let mut points = Vec::from_iter(values.iter().map(|(at, value)| (moment(at), value)));
            points.retain(|(at, _)| (oldest..=now + TOLERANCE).contains(at));
            points.sort_by_key(|(at, _)| *at);
            receipt.drop(
                values.len() - points.len(),
                "a reading is from the future, or older than the retention".into(),
            );
            receipt.stored += points.len();
            rows += points.chunk_by(|a, b| a.0 / 3_600_000 == b.0 / 3_600_000).count();
            ensure!(
                rows <= MOST_METRIC_HOURS,
                invalid!("a batch's metrics times its hours may be {MOST_METRIC_HOURS}: split it")
            );

            let numbers =
                Vec::from_iter(points.iter().filter_map(|(at, it)| Some((*at, it.number()?))));
            // What is older than the latest is history, and raises nothing.
            let seen: Option<Moment> = device.latest.get(metric).map(|it| it.at);
            let news = &numbers[numbers.partition_point(|(at, _)| Some(*at) <= seen)..];
            alerts::watch(tx, &rules, (&who.id, &mut device), metric, news)?;
            if let Some((at, value)) = points.last().filter(|(at, _)| Some(*at) >= seen) {
                device.latest.insert(metric.clone(), Latest { at: *at, value: (*value).clone() });
            }
            tx.append(series, &device.key_of(metric), numbers);
        }
        tx.put(DEVICES, &who.id, &device).map(|()| receipt)
    })
}

fn by_metric(readings: Vec<Reading>) -> (Measures, Receipt) {
    let (mut measures, mut receipt) = (Measures::new(), Receipt::default());
    for reading in readings {
        let (at, values) = reading.measures();
        for measure in values {
            match measure {
                Ok((metric, value)) => measures.entry(metric).or_default().push((at, value)),
                Err(cause) => receipt.drop(1, cause),
            }
        }
    }
    (measures, receipt)
}

impl Receipt {
    fn drop(&mut self, count: usize, cause: String) {
        self.dropped += count;
        if count > 0 && self.causes.len() < MOST_CAUSES {
            self.causes.insert(cause);
        }
    }
}
