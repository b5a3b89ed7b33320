//! A guest's requests, by whichever interface: checked, given their secrets, and sent by egress.

use std::sync::Arc;

use http::{Request, Response, StatusCode};
use tenon_egress::{Body, Checked, Error as EgressError, Tape, Timeouts};
use tenon_types::{Grant, LogLevel};

use crate::ledger::Ledger;

/// The secrets of one call. The runtime never sees their values.
#[async_trait::async_trait]
pub trait Secrets: Send + Sync {
    /// Swaps placeholders for values, and says of each that it had to leave why it did.
    async fn fill(&self, request: &mut Checked) -> tenon_types::Result<Vec<tenon_types::Error>>;

    /// The server at `destination` has answered 401.
    fn were_refused(&self, destination: &str);
}

#[derive(Clone)]
pub(crate) struct Outbound {
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) secrets: Option<Arc<dyn Secrets>>,
}

/// A failure that the call's ledger has noted.
pub(super) enum Failed {
    Egress(EgressError),
    /// A secret could not be had, for this reason.
    Secret(String),
}

impl Outbound {
    pub(super) async fn send(
        &self,
        request: Request<Body>,
        timeouts: Timeouts,
    ) -> Result<Response<Body>, Failed> {
        let (bounds, failed) = (&self.ledger.bounds, |error| self.failed(error));
        let mut request = bounds.egress.check(request).map_err(failed)?;
        let Some(tape) = &bounds.tenant.tape else {
            return self.exchange(request, timeouts).await;
        };
        // Boxed, so that other requests do not carry the room for a tape.
        let taped = Box::pin(async {
            let question = Tape::hear(&mut request).await.map_err(failed)?;
            if let Some(played) = tape.play(&question).map_err(failed)? {
                return Ok(played);
            }
            tape.record(question, self.exchange(request, timeouts).await?).await.map_err(failed)
        });
        taped.await
    }

    async fn exchange(
        &self,
        mut request: Checked,
        timeouts: Timeouts,
    ) -> Result<Response<Body>, Failed> {
        let Self { ledger, secrets } = self;
        if let Some(secrets) = secrets {
            let note = |error: &tenon_types::Error| {
                ledger.deny_with(&error.message, error.hint.as_deref());
            };
            let withheld = secrets.fill(&mut request).await.inspect_err(note);
            withheld.map_err(|error| Failed::Secret(error.message))?.iter().for_each(note);
        }
        let destination = request.destination();
        // Noted first, since the call may be cut off while it waits.
        let is_new = ledger.footprint.reached(&destination);
        let response = ledger.bounds.egress.send(request, timeouts).await.map_err(|error| {
            if is_new && error.needs().is_some() {
                ledger.footprint.did_not_reach(&destination);
            }
            self.failed(error)
        })?;
        if let Some(secrets) = secrets
            && response.status() == StatusCode::UNAUTHORIZED
        {
            secrets.were_refused(&destination);
        }
        Ok(response)
    }

    pub(super) fn failed(&self, error: EgressError) -> Failed {
        let ledger = &self.ledger;
        match error.needs() {
            Some(host) => {
                let needs = Grant { hosts: vec![host.clone()], ..Grant::default() };
                ledger.deny(&error.to_string(), &needs);
            }
            None if matches!(error, EgressError::BadRequest(_) | EgressError::Unscannable(_)) => {
                ledger.deny_with(&error.to_string(), None);
            }
            // wasmtime does not pass on the code of a body's error, so the guest cannot name this.
            None if matches!(error, EgressError::TooLarge { .. }) => {
                ledger.deny_with(&error.to_string(), None);
            }
            None => ledger.log(LogLevel::Warn, &format!("an HTTP request failed: {error}")),
        }
        Failed::Egress(error)
    }
}
