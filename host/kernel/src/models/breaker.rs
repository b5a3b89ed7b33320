//! Spares a server that keeps failing, and its callers their wait.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub(super) const FAILURES_TO_OPEN: u32 = 5;
const REST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Breaker(Mutex<State>);

#[derive(Default)]
struct State {
    failures_in_a_row: u32,
    rests_until: Option<Instant>,
}

impl Breaker {
    /// Fails with the wait that is left. After it, one attempt passes and the next wait begins.
    pub(super) fn admit(&self, now: Instant) -> Result<(), Duration> {
        match &mut self.0.lock().rests_until {
            Some(end) if *end > now => return Err(*end - now),
            Some(end) => *end = now + REST,
            None => {}
        }
        Ok(())
    }

    pub(super) fn note(&self, has_failed: bool, now: Instant) {
        let mut state = self.0.lock();
        state.failures_in_a_row =
            if has_failed { state.failures_in_a_row.saturating_add(1) } else { 0 };
        state.rests_until = (state.failures_in_a_row >= FAILURES_TO_OPEN).then(|| now + REST);
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.lock().rests_until.is_some_and(|end| end > Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_its_rest_one_attempt_decides() {
        let (breaker, now) = (Breaker::default(), Instant::now());
        (0..FAILURES_TO_OPEN).for_each(|_| breaker.note(true, now));
        assert_eq!(breaker.admit(now), Err(REST));
        assert_eq!([(); 2].map(|()| breaker.admit(now + REST)), [Ok(()), Err(REST)]);
        breaker.note(false, now + REST);
        assert_eq!(breaker.admit(now + REST), Ok(()));
    }
}
