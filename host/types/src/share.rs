use std::fmt;
use std::str::FromStr;

use crate::text::excerpt;
use crate::{Error, Result};

/// The part of the calls that a canary takes, such as `10%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CanaryShare(u8);

crate::as_text!(CanaryShare);

/// The rest are what it is judged against.
const LARGEST: u8 = 50;

impl CanaryShare {
    /// Whether the call of this number is among them. They are spread evenly.
    pub fn takes(self, call: u64) -> bool {
        call % 100 * u64::from(self.0) % 100 < u64::from(self.0)
    }
}

impl FromStr for CanaryShare {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let percent = text.trim().trim_end_matches('%').trim_end().parse().ok();
        percent.filter(|percent| (1..=LARGEST).contains(percent)).map(Self).ok_or_else(|| {
            Error::invalid(format!(
                "`{}` is not a whole share from 1% to {LARGEST}%",
                excerpt(text)
            ))
        })
    }
}

impl fmt::Display for CanaryShare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_hundred_calls_hold_exactly_the_share() {
        for percent in 1..=LARGEST {
            let share: CanaryShare = format!(" {percent} %").parse().unwrap();
            assert_eq!((37..137).filter(|call| share.takes(*call)).count(), usize::from(percent));
        }
        assert!(["0", "51%", "0.1", ""].iter().all(|text| text.parse::<CanaryShare>().is_err()));
    }
}
