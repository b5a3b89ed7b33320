use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::{Error, Result, text};

/// The last millisecond of the year 9999, where RFC 3339 ends.
const LATEST: u64 = 253_402_300_799_999;

/// A moment to the millisecond, written in RFC 3339 and UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(u64);

crate::as_text!(Timestamp);

impl Timestamp {
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    pub fn from_millis(millis: u64) -> Self {
        Self(millis.min(LATEST))
    }

    pub fn millis(self) -> u64 {
        self.0
    }

    pub fn has_passed(self) -> bool {
        self <= Self::now()
    }

    /// Without the fraction, for a table.
    pub fn to_the_second(self) -> String {
        humantime::format_rfc3339_seconds(self.system_time()).to_string()
    }

    fn system_time(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_millis(self.0)
    }
}

fn millis(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self::from_millis(millis(time.duration_since(UNIX_EPOCH).unwrap_or_default()))
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self::from_millis(self.0.saturating_add(millis(time)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, time: Duration) -> Self {
        Self(self.0.saturating_sub(millis(time)))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_millis(self.system_time()).fmt(f)
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    /// Also takes a date alone, and a time with no seconds.
    fn from_str(given: &str) -> Result<Self> {
        let written = given.trim().to_ascii_uppercase();
        let written = written.trim_end_matches('Z');
        let read = |rest| humantime::parse_rfc3339_weak(&format!("{written}{rest}")).ok();
        ["", ":00", "T00:00:00"].into_iter().find_map(read).map(Self::from).ok_or_else(|| {
            Error::invalid(format!(
                "`{}` is not a time in UTC, such as 2026-01-31 or 2026-01-31T09:30:00Z",
                text::excerpt(given)
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_moment_reads_back() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let moment = Timestamp::from_millis(random.u64(..2 * LATEST));
            assert_eq!(moment.to_string().parse::<Timestamp>().unwrap(), moment);
        }
    }

    #[test]
    fn people_may_leave_parts_out() {
        let read = |text: &str| text.parse::<Timestamp>().map(Timestamp::to_the_second).ok();
        assert_eq!(read("2026-01-31").as_deref(), Some("2026-01-31T00:00:00Z"));
        assert_eq!(read("2026-01-31 09:30").as_deref(), Some("2026-01-31T09:30:00Z"));
        assert_eq!(read("2026-01-31t09:30:05z").as_deref(), Some("2026-01-31T09:30:05Z"));
        assert_eq!(read("2026-01-31T09:30:05+02:00"), None);
    }
}
