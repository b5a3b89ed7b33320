//! Errors in OpenAI's shape.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use serde_json::{Value, json};
use tenon_types::model::{FaultKind, ModelError};
use tenon_types::{Code, Error};
use utoipa::ToSchema;

use crate::failure::status;

pub(super) type Reply<T> = Result<T, Refusal>;

pub(crate) struct Refusal(pub(super) ModelError);

/// An error as OpenAI's clients read it.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the reply")]
pub(crate) struct OpenAiFailure {
    error: OpenAiError,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the reply")]
struct OpenAiError {
    message: String,
    /// OpenAI's own where it has one, and otherwise the host's.
    code: String,
    r#type: Option<String>,
    param: Option<String>,
    /// What the provider answered.
    upstream_status: Option<u16>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error.into())
    }
}

impl From<ModelError> for Refusal {
    fn from(error: ModelError) -> Self {
        Self(error)
    }
}

impl Refusal {
    /// With OpenAI's own code, where clients are known to look for it.
    fn class(&self) -> (StatusCode, Option<&'static str>) {
        let quota = (StatusCode::TOO_MANY_REQUESTS, Some("insufficient_quota"));
        match &self.0 {
            ModelError::OverBudget(_) => quota,
            ModelError::Host(error) => match error.code {
                Code::Unauthorized => (StatusCode::UNAUTHORIZED, Some("invalid_api_key")),
                Code::ToolFailed => (StatusCode::BAD_GATEWAY, Some("provider_failed")),
                // OpenAI's clients would try a 409 again.
                Code::Conflict => (StatusCode::FAILED_DEPENDENCY, None),
                code => (status(code), None),
            },
            ModelError::Provider(fault) => match fault.kind {
                // A 401 would tell the client that its own token is wrong.
                FaultKind::Auth => (StatusCode::BAD_GATEWAY, Some("upstream_auth")),
                FaultKind::RateLimit => {
                    (StatusCode::TOO_MANY_REQUESTS, Some("rate_limit_exceeded"))
                }
                FaultKind::Quota => quota,
                FaultKind::Overload => {
                    (StatusCode::SERVICE_UNAVAILABLE, Some("server_is_overloaded"))
                }
                FaultKind::ContextOverflow => {
                    (StatusCode::BAD_REQUEST, Some("context_length_exceeded"))
                }
                FaultKind::Refusal => (StatusCode::BAD_REQUEST, Some("content_filter")),
                FaultKind::BadRequest => (StatusCode::BAD_REQUEST, None),
                FaultKind::CutOff | FaultKind::Unreachable => (StatusCode::BAD_GATEWAY, None),
            },
        }
    }

    /// The value of `error`.
    pub(super) fn object(&self) -> Value {
        let (status, code) = self.class();
        let kind = match (status.as_u16(), code) {
            (_, Some(quota @ "insufficient_quota")) => quota,
            (401, _) => "authentication_error",
            (403, _) => "permission_error",
            (429, _) => "rate_limit_error",
            (500.., _) => "server_error",
            _ => "invalid_request_error",
        };
        let code = code.map_or_else(|| self.0.code(), Into::into);
        let mut object =
            json!({ "message": self.0.message(), "type": kind, "param": null, "code": code });
        if let ModelError::Provider(fault) = &self.0 {
            object["upstream_status"] = fault.status.into();
        }
        object
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response =
            (self.class().0, Json(json!({ "error": self.object() }))).into_response();
        let (is_final, wait) = match &self.0 {
            // The host has made the retries that the model is set up for.
            ModelError::Provider(fault) => {
                (true, fault.retry_after.map(|it| it.as_secs_f64().ceil() as u64))
            }
            ModelError::OverBudget(_) => (true, None),
            ModelError::Host(error) => {
                let is_busy = matches!(error.code, Code::TooManyCalls | Code::Unavailable);
                let wait = error.retry_after.or(is_busy.then_some(1));
                (error.code == Code::ToolFailed, wait.map(Into::into))
            }
        };
        let is_anonymous = response.status() == StatusCode::UNAUTHORIZED;
        let headers = response.headers_mut();
        headers.extend(wait.map(|wait| (header::RETRY_AFTER, wait.into())));
        headers.extend(
            is_anonymous.then(|| (header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        );
        if is_final {
            headers.insert("x-should-retry", HeaderValue::from_static("false"));
        }
        response
    }
}
