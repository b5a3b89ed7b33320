use std::time::Duration;

use wasip2::clocks::monotonic_clock;
use wasip2::io::poll::{Pollable, poll};

use super::ErrorCode;

/// A request extension that ends the exchange, bodies included, with a timeout error.
///
/// The host's time limit stops a call where it stands. An earlier deadline lets a tool clean up.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(monotonic_clock::Instant);

impl Deadline {
    pub fn after(duration: Duration) -> Self {
        let nanoseconds = u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX);
        Self(monotonic_clock::now().saturating_add(nanoseconds))
    }
}

pub(super) fn wait(event: &Pollable, deadline: Option<Deadline>) -> Result<(), ErrorCode> {
    let Some(Deadline(instant)) = deadline else {
        event.block();
        return Ok(());
    };
    // The clock is asked first, since a fast stream is ready every time.
    let in_time = monotonic_clock::now() < instant
        && poll(&[event, &monotonic_clock::subscribe_instant(instant)]).contains(&0);
    if in_time { Ok(()) } else { Err(ErrorCode::HttpResponseTimeout) }
}
