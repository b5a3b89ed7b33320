use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::limits::{FILE_OVERHEAD, ROOT_CALLS, WORKSPACE_STORAGE};
use crate::{Error, Result, text};

/// What one workspace may use. What is absent has the host's default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Quota {
    /// Files and key-value storage together.
    pub storage_bytes: Option<u64>,
    /// Calls at once.
    pub calls: Option<usize>,
    pub rate: Option<Rate>,
}

/// So many a second, minute, hour or day, written `100/s` or `5000/h`. All may come at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub count: NonZeroU32,
    pub period: Duration,
}

crate::as_text!(Rate);

const PERIODS: [(u64, [&str; 3]); 4] = [
    (1, ["s", "sec", "second"]),
    (60, ["min", "m", "minute"]),
    (60 * 60, ["h", "hr", "hour"]),
    (24 * 60 * 60, ["day", "d", "24h"]),
];

impl Rate {
    /// For constants: it panics at a count of 0.
    pub const fn new(count: u32, period: Duration) -> Self {
        Self { count: NonZeroU32::new(count).expect("a rate's count is not 0"), period }
    }

    pub(crate) fn interval(self) -> Duration {
        self.period / self.count.get()
    }
}

impl Quota {
    pub fn storage(&self) -> u64 {
        self.storage_bytes.unwrap_or(WORKSPACE_STORAGE)
    }

    pub fn validate(&self) -> Result<()> {
        if self.calls.is_some_and(|calls| !(1..=ROOT_CALLS as usize).contains(&calls)) {
            let message = format!("calls at once must be between 1 and {ROOT_CALLS}");
            return Err(Error::invalid(message).at(&["calls"]));
        }
        if self.storage() != 0 && !(FILE_OVERHEAD..=1 << 50).contains(&self.storage()) {
            return Err(Error::invalid(
                "storage is 0, or from 4KiB to 1PiB: give a unit, as in 2GiB",
            )
            .at(&["storage"]));
        }
        Ok(())
    }
}

impl fmt::Display for Quota {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.storage_bytes.map(|bytes| format!("--storage {}", text::exact_size(bytes))),
            self.calls.map(|calls| format!("--calls {calls}")),
            self.rate.map(|rate| format!("--rate {rate}")),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        f.write_str(&if parts.is_empty() { "the defaults".into() } else { parts.join(" ") })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match PERIODS.iter().find(|(seconds, _)| *seconds == self.period.as_secs()) {
            Some((_, [unit, ..])) => write!(f, "{}/{unit}", self.count),
            None => write!(f, "{} in {} minutes", self.count, self.period.as_secs() / 60),
        }
    }
}

impl FromStr for Rate {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let read = || {
            let (count, unit) = given.split_once('/')?;
            let is_meant = |name: &&str| name.eq_ignore_ascii_case(unit.trim());
            let (seconds, _) = PERIODS.iter().find(|(_, names)| names.iter().any(is_meant))?;
            Some(Self { count: count.trim().parse().ok()?, period: Duration::from_secs(*seconds) })
        };
        read().ok_or_else(|| {
            Error::invalid(format!(
                "`{}` is not a rate: write one such as 100/s, 600/min, 5000/h or 20000/day",
                text::excerpt(given)
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_reads_in_any_spelling_and_prints_in_one() {
        let read = |text: &str| text.parse::<Rate>().map(|rate| rate.to_string()).ok();
        for text in ["60/min", " 60 / M ", "60/Minute"] {
            assert_eq!(read(text).as_deref(), Some("60/min"));
        }
        for text in ["60", "0/s", "-1/s", "1.5/s", "60/week", "/s", "99999999999/s"] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
