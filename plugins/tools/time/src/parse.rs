//! Reads times and durations. What could mean two things is refused, never guessed.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::rfc2822;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{Span, Timestamp, ZonedDateTime};
use tenon_plugin::{Error, Result, invalid};

/// `now` supplies what the text leaves out: the zone, and the date for a time of day.
pub(crate) fn time(text: &str, now: &ZonedDateTime) -> Result<ZonedDateTime> {
    let (text, zone) = (text.trim(), now.time_zone());
    if text.eq_ignore_ascii_case("now") {
        Ok(now.clone())
    } else if let Some(instant) = unix_time(text) {
        Ok(instant.to_zoned_datetime(zone.clone()))
    } else if let Some(reading) = casual(text, now.date()) {
        on_the_wall(reading, zone)
    } else if let Ok(dated) = rfc2822::parse(text) {
        Ok(dated)
    } else {
        iso_8601(text, zone)
    }
}

pub(crate) fn duration(text: &str) -> Result<Span> {
    text.trim().parse().map_err(|_| {
        invalid!(
            "`{text}` is not a duration; write whole numbers, largest unit first, \
             as in `3 days`, `1y 2mo`, `-2h 30m` or `P1DT12H`"
        )
    })
}

/// Without the `@`, only lengths that no ISO date has count as Unix time.
fn unix_time(text: &str) -> Option<Timestamp> {
    match (text.strip_prefix('@'), text.len()) {
        (Some(seconds), _) => Timestamp::from_second(seconds.parse().ok()?).ok(),
        (None, 9 | 10) => Timestamp::from_second(text.parse().ok()?).ok(),
        (None, 13) => Timestamp::from_millisecond(text.parse().ok()?).ok(),
        _ => None,
    }
}

/// A time of day as people write it, alone or after a date: `9:30`, `2025-03-09 2:30 pm`.
fn casual(text: &str, today: Date) -> Option<DateTime> {
    let dated = text.split_once(' ').and_then(|(date, time)| Some((date.parse().ok()?, time)));
    let (date, time) = dated.unwrap_or((today, text));
    let time = time.replace(' ', "");
    let formats = ["%H:%M:%S", "%H:%M", "%I:%M:%S%p", "%I:%M%p", "%I%p"];
    let time = formats.into_iter().find_map(|format| Time::strptime(format, &time).ok())?;
    Some(date.to_datetime(time))
}

fn iso_8601(text: &str, zone: &TimeZone) -> Result<ZonedDateTime> {
    let malformed = |cause: jiff::Error| not_a_time(text, &cause);
    let pieces = Pieces::parse(text).map_err(malformed)?;
    let own_zone = pieces.to_time_zone().map_err(malformed)?;
    match (pieces.time(), pieces.to_numeric_offset(), own_zone) {
        (_, Some(_), Some(_)) => text.parse().map_err(malformed),
        (_, Some(offset), None) => {
            let instant: Timestamp = text.parse().map_err(malformed)?;
            Ok(instant.to_zoned_datetime(TimeZone::fixed(offset)))
        }
        (Some(time), None, own_zone) => {
            on_the_wall(pieces.date().to_datetime(time), own_zone.as_ref().unwrap_or(zone))
        }
        (None, None, own_zone) => {
            pieces.date().to_zoned_datetime(own_zone.unwrap_or(zone.clone())).map_err(malformed)
        }
    }
}

fn not_a_time(text: &str, cause: &jiff::Error) -> Error {
    invalid!(
        "`{text}` is not a time ({cause}); \
         write it as `2025-03-09`, `2025-03-09 14:30` or `2025-03-09T14:30:00-05:00`"
    )
}

fn on_the_wall(reading: DateTime, zone: &TimeZone) -> Result<ZonedDateTime> {
    let candidates = zone.to_ambiguous_zoned_datetime(reading);
    let name = zone.iana_name().unwrap_or("that zone");
    match candidates.offset() {
        AmbiguousOffset::Unambiguous { .. } => {
            candidates.unambiguous().map_err(|_| invalid!("{reading} is out of range"))
        }
        AmbiguousOffset::Gap { before, after } => Err(invalid!(
            "{reading} does not exist in {name}: the clocks skip it, from UTC{before} to UTC{after}"
        )),
        AmbiguousOffset::Fold { before, after } => Err(invalid!(
            "{reading} happens twice in {name}: write `{reading}{before}` for the first time \
             or `{reading}{after}` for the second"
        )),
    }
}

#[cfg(test)]
mod tests {
    use tenon_plugin::InvalidArguments;

    use super::*;

    fn read(text: &str) -> Result<ZonedDateTime> {
        time(text, &"2025-07-01T09:00-04:00[America/New_York]".parse().unwrap())
    }

    #[test]
    fn every_spelling_of_one_instant_reads_alike() {
        for text in [
            "2025-07-01T18:00:00Z",
            "2025-07-01t20:00+02",
            " 2025-07-01 14:00 ",
            "2025-07-02T03:00[Asia/Tokyo]",
            "2025-07-02T03:00+09:00[Asia/Tokyo]",
            "Tue, 01 Jul 2025 18:00:00 GMT",
            "14:00",
            "2 PM",
            "2025-07-01 2:00pm",
            "@1751392800",
            "1751392800",
            "1751392800000",
        ] {
            assert_eq!(read(text).unwrap().timestamp().as_second(), 1_751_392_800, "{text}");
        }
    }

    #[test]
    fn what_is_ambiguous_or_impossible_is_refused() {
        for (text, cause) in [
            ("01/02/2025", "write it as `2025-03-09`"),
            ("2025-02-30", "is not a time"),
            ("2025-07-01T12:00+01:00[Asia/Tokyo]", "is not a time"),
            ("2025-03-09 02:30", "does not exist in America/New_York"),
            ("2025-11-02 01:30", "`2025-11-02T01:30:00-05` for the second"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn durations_are_read_in_words_and_in_iso() {
        for (text, iso) in [("3 days ago", "-P3D"), ("+2h 30m", "PT2H30M"), ("P1Y2M", "P1Y2M")] {
            assert_eq!(duration(text).unwrap().to_string(), iso);
        }
    }

    #[test]
    fn a_garbled_time_is_read_or_blamed_on_the_caller() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut text: Vec<char> = "9999-12-30T23:59:59-05:00[EST]".chars().collect();
            let position = random.usize(..text.len());
            text[position] = random.choice("0129-+:TZ@ é[".chars().collect::<Vec<_>>()).unwrap();
            text.truncate(random.usize(..40));
            if let Err(error) = read(&String::from_iter(text)) {
                assert!(error.is::<InvalidArguments>(), "{error}");
            }
        }
    }
}
