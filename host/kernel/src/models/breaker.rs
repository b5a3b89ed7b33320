//! Spares a server that keeps failing, and its callers their wait.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub(super) const FAILURES_TO_OPEN: u32 = 5;
const REST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Breaker(Mutex<State>);

#[derive(Default)]
struct State {
    failures_in_a_row: u32,
    /// Who met them all, if one caller did. Their requests may be the cause, so only they wait.
    sole_caller: Option<Arc<str>>,
    rests_until: Option<Instant>,
}

impl Breaker {
    /// Fails with the wait that is left. After it, one attempt passes and the next wait begins.
    pub(super) fn admit(&self, who: &Arc<str>, now: Instant) -> Result<(), Duration> {
        let State { sole_caller, rests_until, .. } = &mut *self.0.lock();
        match rests_until {
            Some(_) if sole_caller.as_ref().is_some_and(|sole| sole != who) => {}
            Some(end) if *end > now => return Err(*end - now),
            Some(end) => *end = now + REST,
            None => {}
        }
        Ok(())
    }

    pub(super) fn note(&self, who: &Arc<str>, has_failed: bool, now: Instant) {
        let state = &mut *self.0.lock();
        if !has_failed {
            return *state = State::default();
        }
        let is_sole = state.failures_in_a_row == 0 || state.sole_caller.as_ref() == Some(who);
        state.sole_caller = is_sole.then(|| who.clone());
        state.failures_in_a_row = state.failures_in_a_row.saturating_add(1);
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
    fn it_takes_two_callers_to_stop_all_and_after_the_rest_one_attempt_decides() {
        let (breaker, now, [ada, bob]) =
            (Breaker::default(), Instant::now(), ["ada", "bob"].map(Arc::from));
        (0..FAILURES_TO_OPEN).for_each(|_| breaker.note(&ada, true, now));
        assert_eq!([&ada, &bob].map(|who| breaker.admit(who, now)), [Err(REST), Ok(())]);
        breaker.note(&bob, true, now);
        assert_eq!(breaker.admit(&bob, now), Err(REST));
        assert_eq!([&ada, &bob].map(|who| breaker.admit(who, now + REST)), [Ok(()), Err(REST)]);
        breaker.note(&ada, false, now + REST);
        assert_eq!(breaker.admit(&bob, now + REST), Ok(()));
    }
}
