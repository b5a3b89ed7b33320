use std::fmt;
use std::ops::{Add, AddAssign, SubAssign};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Tokens;
use crate::text::excerpt;
use crate::{Error, Result};

const BILLION: f64 = 1e9;

/// In whatever currency the prices are. It counts billionths, so that sums do not drift.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(try_from = "f64", into = "f64")]
#[schema(value_type = f64)]
pub struct Money(u64);

/// For a million tokens. One for the cache that is absent is that of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Prices {
    pub input: Money,
    pub output: Money,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<Money>,
    /// For a minute of audio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minute: Option<Money>,
}

impl Prices {
    pub fn of(&self, tokens: &Tokens) -> Money {
        let cached = tokens.cache_read.saturating_add(tokens.cache_write);
        let charges = [
            (self.input, tokens.input.saturating_sub(cached) as f64 / 1e6),
            (self.cache_read.unwrap_or(self.input), tokens.cache_read as f64 / 1e6),
            (self.cache_write.unwrap_or(self.input), tokens.cache_write as f64 / 1e6),
            (self.output, tokens.output as f64 / 1e6),
            (self.minute.unwrap_or_default(), tokens.seconds / 60.0),
        ];
        Money(
            charges.iter().map(|(price, units)| price.0 as f64 * units).sum::<f64>().round() as u64
        )
    }
}

impl Money {
    pub const ZERO: Self = Self(0);

    /// Never below zero.
    #[must_use]
    pub fn less(self, spent: Self) -> Self {
        Self(self.0.saturating_sub(spent.0))
    }

    #[must_use]
    pub fn share(self, shares: u32) -> Self {
        Self(self.0 / u64::from(shares.max(1)))
    }
}

impl TryFrom<f64> for Money {
    type Error = Error;

    fn try_from(amount: f64) -> Result<Self> {
        match amount >= 0.0 && amount.is_finite() {
            true => Ok(Self((amount * BILLION).round() as u64)),
            false => Err(Error::invalid(format!("{amount} is not an amount of money"))),
        }
    }
}

impl From<Money> for f64 {
    fn from(money: Money) -> Self {
        money.0 as f64 / BILLION
    }
}

impl FromStr for Money {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let amount = text.trim().trim_matches(['$', '€', '£']).trim().parse::<f64>();
        let wrong =
            |_| Error::invalid(format!("`{}` is not an amount such as 2.50", excerpt(text)));
        amount.map_err(wrong)?.try_into()
    }
}

impl fmt::Display for Money {
    /// With two decimals, and up to six where they say something.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{:.6}", f64::from(*self));
        f.write_str(&text[..text.trim_end_matches('0').len().max(text.len() - 4)])
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Money {
    fn sub_assign(&mut self, other: Self) {
        self.0 = self.0.saturating_sub(other.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_survives_json_and_is_shown_without_noise() {
        let mut random = fastrand::Rng::with_seed(1);
        for money in (0..5000).map(|_| Money(random.u64(..10_u64.pow(15)))) {
            assert_eq!(
                serde_json::from_str::<Money>(&serde_json::json!(money).to_string()).unwrap(),
                money
            );
        }
        let shown =
            ["$10", "0.5", " 0.000125 €"].map(|it| it.parse::<Money>().unwrap().to_string());
        assert_eq!(shown, ["10.00", "0.50", "0.000125"]);
        assert!(["-1", "NaN", "inf", "1,50", ""].iter().all(|it| it.parse::<Money>().is_err()));
    }
}
