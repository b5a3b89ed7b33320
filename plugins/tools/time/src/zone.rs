//! Finds the time zone that a caller means.

use jiff::tz::{self, Offset, TimeZone};
use tenon_plugin::{Error, Result, invalid};

pub(crate) fn find(name: &str) -> Result<TimeZone> {
    let name = name.trim();
    match offset(name) {
        Some(offset) => Ok(TimeZone::fixed(offset)),
        None => TimeZone::get(&name.replace(' ', "_")).map_err(|_| unknown(name)),
    }
}

/// Reads `Z`, `+05:30`, `-0800` and `UTC+2`. East is positive, as people write it and POSIX does not.
fn offset(text: &str) -> Option<Offset> {
    let text = text.to_ascii_uppercase();
    let (sign, digits) = match text.trim_start_matches("UTC").trim_start_matches("GMT") {
        "Z" => return Some(Offset::UTC),
        signed => signed.split_at_checked(1)?,
    };
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let (hours, minutes): (u8, u8) = (hours.parse().ok()?, minutes.parse().ok()?);
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * 60;
    match sign {
        _ if hours >= 24 || minutes >= 60 => None,
        "+" => Offset::from_seconds(seconds).ok(),
        "-" => Offset::from_seconds(-seconds).ok(),
        _ => None,
    }
}

fn unknown(name: &str) -> Error {
    let city =
        |name: &str| name.rsplit('/').next().unwrap_or(name).to_lowercase().replace(' ', "_");
    match tz::db().available().find(|known| city(known.as_str()) == city(name)) {
        Some(known) => invalid!("`{name}` is not a time zone; did you mean `{known}`?"),
        None => invalid!(
            "`{name}` is not a time zone; give an IANA name such as `America/Los_Angeles`, \
             or an offset such as `-08:00`"
        ),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn names_and_offsets_are_found_however_they_are_typed() {
        for (name, minutes) in [
            ("asia/tokyo", 540),
            (" America/New York ", -300),
            ("utc", 0),
            ("Z", 0),
            ("+05:30", 330),
            ("-0800", -480),
            ("GMT+2", 120),
        ] {
            let offset = find(name).unwrap().to_offset(Timestamp::UNIX_EPOCH);
            assert_eq!(offset.seconds(), minutes * 60, "{name}");
        }
    }

    #[test]
    fn what_is_no_zone_gets_a_suggestion() {
        for (name, advice) in [
            ("Tokyo", "did you mean `Asia/Tokyo`"),
            ("Europe/New_York", "did you mean `America/New_York`"),
            ("PST", "give an IANA name"),
            ("+25:00", "give an IANA name"),
            ("", "give an IANA name"),
        ] {
            let error = find(name).unwrap_err().to_string();
            assert!(error.contains(advice), "{error}");
        }
    }
}
