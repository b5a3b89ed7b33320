//! What carrying a link takes, on any transport.

use std::time::Duration;

use bytes::Bytes;
use serde_json::{Value, json};
use tenon_types::text::truncate;
use tenon_types::{Allowance, Code, Error, Rate, Result};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep};

use crate::outbox::gone;
use crate::{End, Frame, Head, Incoming, Link, Outbox};

/// For the last frames, and for the other end to close.
pub(crate) const PARTING: Duration = Duration::from_secs(2);
/// Past it, the other end is read more slowly.
const MESSAGES: Rate = Rate::new(20_000, Duration::from_secs(1));
/// Of a goodbye's message and of its hint, so that it fits the smallest frame.
const LONGEST_REASON: usize = 190;

pub struct Carrier {
    pub end: End,
    pub link: Link,
    pub outbox: Outbox,
    /// Reading waits while it is full.
    pub incoming: mpsc::Sender<Incoming>,
    /// How long the other end may be silent, or take no frame.
    pub patience: watch::Receiver<Duration>,
}

/// A goodbye is an error too.
pub(crate) fn receive(link: &Link, frame: Bytes) -> Result<Option<Incoming>> {
    match link.receive(frame)? {
        Some(Incoming::Event(head, body)) if head.line == "goodbye" => {
            let mut said = serde_json::from_slice::<Value>(&body).unwrap_or_default();
            let error = said.get_mut("error").map(Value::take).unwrap_or_default();
            Err(serde_json::from_value(error).unwrap_or_else(|_| gone()))
        }
        news => Ok(news),
    }
}

/// After each message.
pub(crate) async fn slow_down(allowance: &mut Allowance) {
    while let Err(wait) = allowance.take(MESSAGES, 1, Instant::now().into_std()) {
        sleep(wait).await;
    }
}

/// Only the host says why a link has closed.
pub(crate) fn goodbye(end: End, cause: &Error) -> Option<Bytes> {
    let short = |text: &str| truncate(text, LONGEST_REASON).into_owned();
    let error = Error {
        hint: cause.hint.as_deref().map(short),
        ..Error::new(cause.code, short(&cause.message))
    };
    let body = json!({ "error": error }).to_string().into();
    (end == End::Host).then(|| Frame::Event { head: Head::new("goodbye"), body }.encode())
}

pub(crate) fn silent() -> Error {
    Error::new(Code::Unavailable, "the other end has been silent for too long")
}

pub(crate) fn stalled() -> Error {
    Error::new(Code::Unavailable, "the other end takes no frames")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn messages_past_the_rate_are_read_later() {
        let (mut allowance, began) = (Allowance::default(), Instant::now());
        for _ in 0..22_000 {
            slow_down(&mut allowance).await;
        }
        assert!(began.elapsed() >= Duration::from_millis(100));
    }
}
