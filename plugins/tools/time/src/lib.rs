//! The built-in `time` plugin: the clock, time zones and calendar arithmetic.

mod interval;
mod moment;
mod parse;
mod zone;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use tenon_plugin::{Context, Result, config, invalid, tool};

use crate::interval::Interval;
use crate::moment::Moment;

tenon_plugin::manifest!();

/// Tells the current date, time and weekday.
#[tool(read_only)]
fn now(
    /// An IANA name such as `Europe/Paris`, or an offset such as `+05:30`.
    /// Default: the workspace's zone, which is UTC unless configured.
    zone: Option<String>,
) -> Result<Moment> {
    Ok(Moment::from(&read("now", zone.as_deref())?))
}

/// Gives a time as it reads in another time zone, with daylight saving applied for that date.
#[tool(read_only)]
fn convert(
    /// `2025-03-09T14:30:00-05:00`, `2025-03-09 14:30`, `2025-03-09`, `14:30` or `2:30pm` (today),
    /// an email or HTTP date, Unix time as `@1741548600`, or `now`.
    time: String,
    /// The zone to convert to: an IANA name such as `Asia/Tokyo`, or an offset such as `+05:30`.
    to: String,
    /// The zone that `time` is in, if it has no offset of its own. Default: the workspace's zone.
    from: Option<String>,
) -> Result<Moment> {
    Ok(Moment::from(&read(&time, from.as_deref())?.with_time_zone(zone::find(&to)?)))
}

/// Adds a duration to a time, or subtracts it.
///
/// Days and larger units follow the calendar: `1 day` keeps the time of day across a change of
/// daylight saving, and `1 month` after 31 January is the last day of February.
#[tool(read_only)]
fn add(
    /// Largest unit first, as in `3 days`, `1y 2mo`, `2h 30m` or `P1DT12H`.
    /// To subtract, write `-3 days` or `3 days ago`.
    duration: String,
    /// `2025-03-09T14:30:00-05:00`, `2025-03-09 14:30`, `2025-03-09`, `14:30` (today), or Unix time
    /// as `@1741548600`. Default: now.
    time: Option<String>,
    /// The zone whose calendar applies, such as `America/New_York`.
    /// Default: the offset in `time`, or else the workspace's zone.
    zone: Option<String>,
) -> Result<Moment> {
    let start = read(time.as_deref().unwrap_or("now"), zone.as_deref())?;
    let end = start.checked_add(parse::duration(&duration)?);
    Ok(Moment::from(&end.map_err(|_| invalid!("the result is outside the years -9999 to 9999"))?))
}

/// Measures the time from `start` to `end`, in calendar units and as totals.
///
/// The result is negative when `end` is the earlier one.
#[tool(read_only)]
fn between(
    /// `2025-03-09T14:30:00-05:00`, `2025-03-09 14:30`, `2025-03-09`, `14:30` (today), Unix time as
    /// `@1741548600`, or `now`.
    start: String,
    /// In the same forms as `start`. Default: now.
    end: Option<String>,
    /// The zone whose calendar applies, and that of times without an offset.
    /// Default: the workspace's zone.
    zone: Option<String>,
) -> Result<Interval> {
    let start = read(&start, zone.as_deref())?;
    let end = read(end.as_deref().unwrap_or("now"), zone.as_deref())?;
    Interval::between(&start, &end)
}

/// A zone that the caller names outranks the text's own, which outranks the workspace's.
fn read(time: &str, zone: Option<&str>) -> Result<ZonedDateTime> {
    match zone.map(zone::find).transpose()? {
        Some(zone) => Ok(parse::time(time, &clock(zone.clone())?)?.with_time_zone(zone)),
        None => parse::time(time, &clock(workspace_zone()?)?),
    }
}

fn clock(zone: TimeZone) -> Result<ZonedDateTime> {
    Ok(Timestamp::from_second(Timestamp::now().as_second())?.to_zoned_datetime(zone))
}

fn workspace_zone() -> Result<TimeZone> {
    let name: Option<String> = config::get("zone")?;
    zone::find(name.as_deref().unwrap_or("UTC")).context("the setting `zone` is invalid")
}
