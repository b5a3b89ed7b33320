use jiff::fmt::friendly::{Designator, Direction, Spacing, SpanPrinter};
use jiff::{Unit, ZonedDateTime};
use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::Result;

const WORDS: SpanPrinter = SpanPrinter::new()
    .designator(Designator::Verbose)
    .spacing(Spacing::BetweenUnitsAndDesignators)
    .direction(Direction::Sign);

/// The time from one instant to another.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Interval {
    /// Such as `1 year 2 months 3 hours`.
    duration: String,
    /// The same in ISO 8601, such as `P1Y2MT3H`.
    iso: String,
    /// In calendar days, which have 23 or 25 hours when the clocks change.
    total_days: f64,
    total_hours: f64,
    total_seconds: f64,
}

impl Interval {
    /// Counts by the calendar of `start`'s zone.
    pub(crate) fn between(start: &ZonedDateTime, end: &ZonedDateTime) -> Result<Self> {
        let end = end.with_time_zone(start.time_zone().clone());
        let span = start.until((Unit::Year, &end))?;
        let total_seconds = start.duration_until(&end).as_secs_f64();
        Ok(Self {
            duration: WORDS.span_to_string(&span),
            iso: span.to_string(),
            total_days: span.total((Unit::Day, start))?,
            total_hours: total_seconds / 3600.0,
            total_seconds,
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::parse;

    #[test]
    fn the_day_on_which_the_clocks_go_forward_is_short() {
        let noon = |day| format!("2025-03-{day}T12:00[America/New_York]").parse().unwrap();
        let interval = Interval::between(&noon("08"), &noon("09")).unwrap();
        assert_eq!(
            (&*interval.duration, interval.total_days, interval.total_hours),
            ("1 day", 1.0, 23.0)
        );
    }

    #[test]
    fn adding_the_interval_to_its_start_gives_its_end() {
        let mut random = fastrand::Rng::with_seed(9);
        let mut any_time = || {
            let instant = Timestamp::from_second(random.i64(0..4_000_000_000)).unwrap();
            instant.in_tz("Europe/Berlin").unwrap()
        };
        for _ in 0..1000 {
            let (start, end) = (any_time(), any_time());
            let Interval { duration, iso, .. } = Interval::between(&start, &end).unwrap();
            for text in [duration, iso] {
                assert_eq!(
                    start.checked_add(parse::duration(&text).unwrap()).unwrap(),
                    end,
                    "{text}"
                );
            }
        }
    }
}
