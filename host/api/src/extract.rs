//! The parts of a request. Unlike axum's own extractors, these refuse in Tenon's error format.

use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request};
use bytes::{Bytes, BytesMut};
use http::request::Parts;
use http_body::Body as _;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tenon_kernel::Principal;
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::{Error, Result, json};
use tokio::time::timeout;

use crate::failure::{Failure, Reply};
use crate::intake;

const JSON_LIMIT: SizeLimit = SizeLimit { what: "this request's body", bytes: 2 * MIB, flag: None };
/// Between two pieces of a body.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const LINGER: Duration = Duration::from_secs(5);

/// The principal that the guard found.
pub(crate) struct Who(pub(crate) Principal);
pub(crate) struct Path<T>(pub(crate) T);
pub(crate) struct Query<T>(pub(crate) T);
/// Whatever its `Content-Type`, since `curl -d` sends the wrong one. An empty body is `{}`.
pub(crate) struct JsonBody<T>(pub(crate) T);

/// A request's body, read under a limit.
pub(crate) struct Upload {
    body: Body,
    received: u64,
    ended: bool,
}

impl<S: Sync> FromRequestParts<S> for Who {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
        let principal = parts.extensions.get().cloned();
        Ok(Self(principal.ok_or_else(|| Error::unauthorized("this route needs a token"))?))
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Reply<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|refusal| Error::invalid(refusal.body_text()))?.0))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        Ok(Self(query.map_err(|refusal| Error::invalid(refusal.body_text()))?.0))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Reply<Self> {
        Ok(Self(Upload::new(request.into_body()).json(JSON_LIMIT).await?))
    }
}

impl<S: Sync> FromRequest<S> for Upload {
    type Rejection = Failure;

    async fn from_request(request: Request, _: &S) -> Reply<Self> {
        Ok(Self::new(request.into_body()))
    }
}

impl Upload {
    pub(crate) fn new(body: Body) -> Self {
        Self { body, received: 0, ended: false }
    }

    /// Refuses as soon as `Content-Length`, or what has arrived, is past `limit`.
    pub(crate) async fn piece(&mut self, limit: SizeLimit) -> Result<Option<Bytes>> {
        loop {
            limit.check(self.received.saturating_add(self.body.size_hint().lower()))?;
            let frame = timeout(LONGEST_SILENCE, self.body.frame()).await;
            let frame = frame.map_err(|_| Error::invalid("the request's body stopped arriving"))?;
            let Some(frame) = frame else {
                self.ended = true;
                return Ok(None);
            };
            let frame = frame.map_err(|cause| {
                Error::invalid(format!("the request's body broke off: {cause}"))
            })?;
            if let Ok(piece) = frame.into_data() {
                self.received += piece.len() as u64;
                limit.check(self.received)?;
                return Ok(Some(piece));
            }
        }
    }

    pub(crate) async fn json<T: DeserializeOwned>(self, limit: SizeLimit) -> Result<T> {
        let body = self.json_text(limit).await?;
        if let Ok(read) = serde_json::from_slice(&body) {
            return Ok(read);
        }
        // The slower way is more lenient, and says where the fault is.
        json::typed(json::parse_arguments(&body)?, "the request's body")
    }

    /// For a caller that parses it.
    pub(crate) async fn json_text(self, limit: SizeLimit) -> Result<Bytes> {
        let body = self.whole(limit).await?;
        intake::charge_for_parsing(&body)?;
        Ok(body)
    }

    pub(crate) async fn whole(mut self, limit: SizeLimit) -> Result<Bytes> {
        let first = self.piece(limit).await?.unwrap_or_default();
        intake::charge(first.len() as u64)?;
        if self.ended || self.body.is_end_stream() {
            return Ok(first);
        }
        let mut whole = BytesMut::from(first);
        while let Some(piece) = self.piece(limit).await? {
            intake::charge(piece.len() as u64)?;
            whole.extend_from_slice(&piece);
        }
        Ok(whole.freeze())
    }
}

impl Drop for Upload {
    /// A client that is still sending would see a reset and not the refusal, so listen a while longer.
    fn drop(&mut self) {
        if !self.ended && !self.body.is_end_stream() {
            let mut body = std::mem::take(&mut self.body);
            tokio::spawn(timeout(
                LINGER,
                async move { while let Some(Ok(_)) = body.frame().await {} },
            ));
        }
    }
}
