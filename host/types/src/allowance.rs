//! A token bucket, kept as the one moment at which it is full again. It is written here because
//! the rate-limiting crates cannot give back what was taken, which a sign-in that succeeds needs.

use std::time::{Duration, Instant};

use crate::{Code, Error, Rate};

/// The default is full.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    full_at: Option<Instant>,
}

impl Allowance {
    /// The error is how long to wait.
    pub fn take(&mut self, rate: Rate, amount: u32, now: Instant) -> Result<(), Duration> {
        let full_at = self.full_at.map_or(now, |at| at.max(now)) + rate.interval() * amount;
        match (full_at - now).saturating_sub(rate.period) {
            Duration::ZERO => self.full_at = Some(full_at),
            wait => return Err(wait),
        }
        Ok(())
    }

    pub fn give_back(&mut self, rate: Rate) {
        self.full_at = self.full_at.and_then(|at| at.checked_sub(rate.interval()));
    }

    pub fn is_full(&self, now: Instant) -> bool {
        self.full_at.is_none_or(|at| at <= now)
    }
}

impl Error {
    pub fn too_often(message: impl Into<String>, wait: Duration) -> Self {
        let retry_after = Some(wait.as_secs_f64().ceil() as u32);
        Self { retry_after, ..Self::new(Code::TooManyCalls, message) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_the_rate_holds() {
        let (rate, start) = (Rate::new(4, Duration::from_secs(60)), Instant::now());
        let mut allowance = Allowance::default();
        let mut take = |seconds| allowance.take(rate, 1, start + Duration::from_secs(seconds));
        assert_eq!([0, 0, 0, 0].map(&mut take), [Ok(()); 4]);
        assert_eq!(take(5), Err(Duration::from_secs(10)));
        assert_eq!([15, 15].map(&mut take), [Ok(()), Err(Duration::from_secs(15))]);
        assert_eq!([900; 5].map(|at| take(at).is_ok()), [true, true, true, true, false]);
    }
}
