//! Time series. A row costs as much as hundreds of points, so one holds all that a transaction adds
//! to one key in one hour. Nothing is read to write it, and a read lets the later of two points win.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_types::service::{Point, Span, Window};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result, Timestamp};

use super::batch::Batch;
use super::read::{LARGEST_PAGE, Scan, own};
use super::table::KEY;
use super::{Depot, keys, within};

/// Its keys are in the order of reading, and its index in that of expiry.
pub(super) const TABLE: (&str, &str, &[&str]) = ("_points", "age", &["series", "hour"]);

const HOUR: u64 = 3_600_000;
const POINTS_PER_ROW: usize = 4096;
const POINTS_PER_HOUR: usize = 1_000_000;
const MOST_RESULTS: u32 = 100_000;

/// This is a stored format.
#[derive(Serialize, Deserialize)]
struct Row {
    series: String,
    hour: u64,
    /// Each moment is counted from the start of the hour.
    points: Vec<Point>,
}

impl Depot {
    pub async fn points(&self, span: &Span, limit: u32) -> Result<Vec<Point>> {
        let (limit, mut points) = (within(limit, MOST_RESULTS)?, Vec::new());
        let take = |point| {
            points.push(point);
            points.len() < limit
        };
        self.each_point(span, take).await?;
        Ok(points)
    }

    pub async fn aggregate(&self, span: &Span, width: u64) -> Result<Vec<Window>> {
        if width == 0 {
            return Err(Error::invalid("a window is at least 1 ms wide"));
        }
        let mut windows: Vec<Window> = Vec::new();
        let take = |(at, value): Point| {
            let start = at - at % width;
            match windows.last_mut().filter(|window| window.start == start) {
                Some(it) => {
                    (it.count, it.sum, it.last) = (it.count + 1, it.sum + value, value);
                    (it.min, it.max) = (it.min.min(value), it.max.max(value));
                }
                None => {
                    let [sum, min, max, first, last] = [value; 5];
                    windows.push(Window { start, count: 1, sum, min, max, first, last });
                }
            }
            windows.len() <= MOST_RESULTS as usize
        };
        self.each_point(span, take).await?;
        match windows.len() <= MOST_RESULTS as usize {
            true => Ok(windows),
            false => Err(Error::invalid(format!("the span has more than {MOST_RESULTS} windows"))
                .hint("make them wider, or the span shorter")),
        }
    }

    pub(super) fn append(
        &self,
        batch: &mut Batch,
        series: &str,
        key: &str,
        points: Vec<Point>,
    ) -> Result<()> {
        KEY.check(key.len() as u64)?;
        let (oldest, mut hours) = (self.oldest_in(series)?, BTreeMap::<u64, Vec<Point>>::new());
        for (at, value) in points {
            if !value.is_finite() || Timestamp::from_millis(at).millis() != at {
                return Err(Error::invalid(
                    "a point has a finite value, and a moment before the year 10000",
                ));
            }
            if at >= oldest {
                hours.entry(at / HOUR).or_default().push((at % HOUR, value));
            }
        }
        for (hour, points) in hours {
            for points in points.chunks(POINTS_PER_ROW) {
                let key = keys::of(&[
                    json!(series),
                    json!(key),
                    json!(hour),
                    json!(next_stamp()),
                    json!(batch.version),
                ]);
                let row = Row { series: series.into(), hour, points: points.into() };
                batch.put(&self.tables[TABLE.0], &key, &row)?;
            }
        }
        Ok(())
    }

    pub(super) async fn drop_old_points(self: &Arc<Self>) -> Result<()> {
        let table = &self.tables[TABLE.0];
        for series in self.record.layout.series.keys() {
            let bounds = [None, Some(json!(self.oldest_in(series)? / HOUR))];
            self.clear(table, Scan::between(table, Some(TABLE.1), &[json!(series)], bounds)?)
                .await?;
        }
        Ok(())
    }

    /// The earliest moment that its retention keeps.
    fn oldest_in(&self, series: &str) -> Result<u64> {
        let declared = self.record.layout.series.get(series).ok_or_else(|| {
            Error::not_found(format!("the service has no series `{}`", excerpt(series)))
                .hint("declare it in plugin.toml, as [service.series.NAME]")
        })?;
        Ok(declared.retention().map_or(0, |kept| (Timestamp::now() - kept).millis()))
    }

    /// In order, for as long as `take` gives `true`.
    async fn each_point(&self, span: &Span, mut take: impl FnMut(Point) -> bool) -> Result<()> {
        KEY.check(span.key.len() as u64)?;
        let (table, moments) =
            (&self.tables[TABLE.0], span.from.max(self.oldest_in(&span.series)?)..span.below);
        let bound =
            |hour: u64| Some(keys::of(&[json!(span.series), json!(span.key), json!(hour)]).into());
        let bounds = [moments.start / HOUR, moments.end.div_ceil(HOUR)].map(bound);
        let (scan, mut after) = (Scan::between(table, None, &[], bounds)?, None);
        let (mut this_hour, mut merged) = (None, BTreeMap::new());
        loop {
            let page = self
                .page(table, scan.clone().after(after.as_deref())?, LARGEST_PAGE as usize)
                .await?;
            for stored in &page.items {
                let Row { hour, points, .. } = own(stored)?;
                if this_hour.replace(hour) != Some(hour)
                    && !std::mem::take(&mut merged).into_iter().all(&mut take)
                {
                    return Ok(());
                }
                let points =
                    points.into_iter().map(|(within, value)| (hour * HOUR + within, value));
                merged.extend(points.filter(|(at, _)| moments.contains(at)));
                if merged.len() > POINTS_PER_HOUR {
                    let message =
                        format!("an hour of the span has more than {POINTS_PER_HOUR} points");
                    return Err(Error::invalid(message).hint("ask for a part of it"));
                }
            }
            after = page.next;
            if after.is_none() {
                merged.into_iter().all(take);
                return Ok(());
            }
        }
    }
}

/// Microseconds, and more than the last time.
fn next_stamp() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
    LAST.fetch_max(now, Relaxed);
    LAST.fetch_add(1, Relaxed)
}
