use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Serialize;

/// An instant as it reads in one time zone.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Moment {
    /// RFC 3339, with the zone's offset.
    time: String,
    /// The IANA name, or the offset where there is none.
    zone: String,
    /// Such as `CEST`.
    abbreviation: String,
    daylight_saving: bool,
    weekday: String,
    /// Such as `2025-W10`.
    iso_week: String,
    /// Seconds since 1970.
    unix: i64,
}

impl From<&ZonedDateTime> for Moment {
    fn from(time: &ZonedDateTime) -> Self {
        let format = |pattern| time.strftime(pattern).to_string();
        let rules = time.time_zone().to_offset_info(time.timestamp());
        Self {
            time: format("%Y-%m-%dT%H:%M:%S%.f%:z"),
            zone: format("%:Q"),
            abbreviation: rules.abbreviation().into(),
            daylight_saving: rules.dst().is_dst(),
            weekday: format("%A"),
            iso_week: format("%G-W%V"),
            unix: time.timestamp().as_second(),
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::{parse, zone};

    #[test]
    fn what_is_printed_reads_back_as_the_same_instant() {
        let mut random = fastrand::Rng::with_seed(5);
        let zones = ["Europe/Dublin", "Australia/Lord_Howe", "Asia/Kathmandu", "-03:30", "UTC"];
        for _ in 0..2000 {
            let instant = Timestamp::from_millisecond(random.i64(0..4_000_000_000_000)).unwrap();
            let time =
                instant.to_zoned_datetime(zone::find(random.choice(zones).unwrap()).unwrap());
            let moment = Moment::from(&time);
            assert_eq!(parse::time(&moment.time, &time).unwrap().timestamp(), instant);
            assert_eq!(zone::find(&moment.zone).unwrap().to_offset(instant), time.offset());
        }
    }
}
