//! What may be tried again, and when.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tenon_types::Code;

use crate::{Error, Tenon};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// The failures of one request in a row.
#[derive(Default)]
pub(crate) struct Attempts {
    first_failure: Option<Instant>,
    failures: u32,
}

impl Attempts {
    /// Waits until another attempt is due, or gives `error` back.
    pub(crate) async fn after(
        &mut self,
        tenon: &Tenon,
        error: Error,
        is_repeatable: bool,
    ) -> Result<(), Error> {
        let settings = &tenon.0.settings;
        let waited = self.first_failure.get_or_insert_with(Instant::now).elapsed();
        let backoff = (FIRST_PAUSE * 2_u32.pow(self.failures.min(8))).min(LONGEST_PAUSE);
        let pause = asked_pause(&error).max(backoff.mul_f32(0.5 + fastrand::f32() / 2.0));
        let may_pass = match &error {
            Error::Unreachable { .. } => tenon.0.was_reached.load(Relaxed),
            // It comes before any effect, which a 503 need not.
            Error::Host { error, .. } if error.code == Code::TooManyCalls => true,
            Error::Host { error, .. } => is_repeatable && error.code == Code::Unavailable,
            Error::Broken { .. } | Error::Unexpected { status: 502..=504, .. } => is_repeatable,
            _ => false,
        };
        if !may_pass || waited + pause > settings.patience {
            return Err(error);
        }
        settings.on_retry.iter().for_each(|watcher| watcher(&error, waited));
        self.failures += 1;
        tokio::time::sleep(pause).await;
        Ok(())
    }
}

fn asked_pause(error: &Error) -> Duration {
    let Error::Host { error, .. } = error else { return Duration::ZERO };
    Duration::from_secs(error.retry_after.unwrap_or(0).into())
}
