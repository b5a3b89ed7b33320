//! Errors as HTTP replies.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use serde::Serialize;
use tenon_types::{Code, Error, LogLine};
use utoipa::ToSchema;

pub(crate) type Reply<T> = Result<T, Failure>;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Failure {
    pub(crate) error: Error,
    /// What the guest printed, in answer to a call that asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<LogLine>>)]
    pub(crate) logs: Option<Box<[LogLine]>>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, logs: None }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Error { code, retry_after, .. } = self.error;
        if code == Code::Internal {
            tracing::error!("{}", self.error);
        }
        let mut response = (status(code), Json(self)).into_response();
        let advice = match code {
            Code::Unauthorized => {
                Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            Code::TooManyCalls | Code::Unavailable => {
                Some((header::RETRY_AFTER, retry_after.unwrap_or(1).into()))
            }
            _ => None,
        };
        response.headers_mut().extend(advice);
        response
    }
}

pub(crate) fn status(code: Code) -> StatusCode {
    StatusCode::from_u16(code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}
