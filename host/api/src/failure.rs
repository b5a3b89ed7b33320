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
    pub(crate) logs: Option<Vec<LogLine>>,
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
    match code {
        Code::InvalidArguments | Code::InvalidComponent => StatusCode::BAD_REQUEST,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::Forbidden | Code::ApprovalRequired => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        Code::Conflict => StatusCode::CONFLICT,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::RangeNotSatisfiable => StatusCode::RANGE_NOT_SATISFIABLE,
        Code::ToolFailed => StatusCode::UNPROCESSABLE_ENTITY,
        Code::TooManyCalls => StatusCode::TOO_MANY_REQUESTS,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
