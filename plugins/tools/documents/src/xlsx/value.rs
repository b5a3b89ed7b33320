//! A cell's value as text, in no country's notation: ISO dates, and numbers with a point.

use std::borrow::Cow;

use calamine::{DataRef, ExcelDateTime};

const SECONDS_A_DAY: f64 = 86_400.0;
/// The day after 9999-12-31, where Excel's calendar ends.
const END_OF_DAYS: f64 = 2_958_466.0;

/// `format` is the cell's number format, such as `0.0%`.
pub(super) fn text<'a>(value: &'a DataRef<'_>, format: &str) -> Cow<'a, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.into()
        }
        DataRef::Bool(true) => "TRUE".into(),
        DataRef::Bool(false) => "FALSE".into(),
        DataRef::Int(value) => formatted(*value as f64, format).into(),
        DataRef::Float(value) => formatted(*value, format).into(),
        DataRef::DateTime(value) if value.is_duration() => duration(value.as_f64()).into(),
        DataRef::DateTime(value) => moment(value).into(),
        DataRef::Error(error) => error.to_string().into(),
    }
}

/// Obeys a format where it changes the meaning: percentages, and codes with leading zeros.
fn formatted(value: f64, format: &str) -> String {
    let mut unquoted = format.split('"').step_by(2);
    if unquoted.any(|codes| codes.contains('%') && !codes.contains("\\%")) {
        number(value * 100.0) + "%"
    } else if format.bytes().all(|code| code == b'0') && value.fract() == 0.0 && value >= 0.0 {
        format!("{:0>1$}", number(value), format.len().min(u8::MAX.into()))
    } else {
        number(value)
    }
}

/// To 15 digits as in Excel, which hides the noise of binary fractions.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-9..1e21).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

fn moment(value: &ExcelDateTime) -> String {
    let days = value.as_f64();
    if !(0.0..END_OF_DAYS).contains(&days) {
        return number(days);
    }
    let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
    let time = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
    match (days < 1.0, days.fract() == 0.0) {
        (true, _) => time,
        (false, true) => date,
        (false, false) => format!("{date} {time}"),
    }
}

fn duration(days: f64) -> String {
    let seconds = (days.abs() * SECONDS_A_DAY).round() as u64;
    let sign = if days < 0.0 { "-" } else { "" };
    format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

#[cfg(test)]
mod tests {
    use calamine::ExcelDateTimeType::{DateTime, TimeDelta};

    use super::*;

    #[test]
    fn numbers_keep_their_meaning() {
        for (value, format, expected) in [
            (0.1 + 0.2, "General", "0.3"),
            (1234.5678, "#,##0.00", "1234.5678"),
            (0.07, "0.0%", "7%"),
            (7.0, "0\" %\"", "7"),
            (501.0, "00000", "00501"),
            (1e300, "", "1e300"),
        ] {
            assert_eq!(text(&DataRef::Float(value), format), expected);
        }
    }

    #[test]
    fn times_show_the_parts_that_they_have() {
        for (days, kind, is_1904, expected) in [
            (45351.75, DateTime, false, "2024-02-29 18:00:00"),
            (43889.0, DateTime, true, "2024-02-29"),
            (0.5, DateTime, false, "12:00:00"),
            (1.5, TimeDelta, false, "36:00:00"),
            (-1.0, DateTime, false, "-1"),
        ] {
            assert_eq!(
                text(&DataRef::DateTime(ExcelDateTime::new(days, kind, is_1904)), ""),
                expected
            );
        }
    }
}
