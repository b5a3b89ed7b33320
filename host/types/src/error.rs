use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure as its user sees it: the cause, and the next step if there is one.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize, ToSchema)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    /// Why a tool failed. Present with the code `tool_failed`, and where the tool chose the code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The `err` value of a function that returns a WIT `result`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Value>)]
    pub value: Option<Box<Value>>,
    /// The id of the approval that the call waits for. Present with the code `approval_required`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub approval: Option<Box<str>>,
    /// The keys that lead to the part of a plan that is at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>)]
    pub path: Option<Box<[String]>>,
    /// Seconds until a rate limit lets the request through.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidArguments,
    InvalidComponent,
    Unauthorized,
    Forbidden,
    ApprovalRequired,
    NotFound,
    MethodNotAllowed,
    Conflict,
    TooLarge,
    RangeNotSatisfiable,
    ToolFailed,
    TooManyCalls,
    Unavailable,
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The tool reported an error of its own.
    Error,
    Trap,
    Timeout,
    Memory,
    ResultTooLarge,
    /// The result is not JSON, or breaks the tool's output schema.
    InvalidResult,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: None,
            reason: None,
            value: None,
            approval: None,
            path: None,
            retry_after: None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArguments, message)
    }

    pub fn unauthorized(message: impl Into<String>) -> Self {
        Self::new(Code::Unauthorized, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(Code::Forbidden, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(Code::NotFound, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(Code::Conflict, message)
    }

    pub fn tool_failed(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason: Some(reason), ..Self::new(Code::ToolFailed, message) }
    }

    /// A fault of the host or the machine, met while trying to do `action`.
    pub fn internal(action: impl Display, cause: impl Display) -> Self {
        Self::new(Code::Internal, format!("cannot {action}: {cause:#}"))
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Says where in a plan this happened, beneath the keys that it names already.
    #[must_use]
    pub fn at(mut self, keys: &[&str]) -> Self {
        let outer = keys.iter().map(ToString::to_string);
        self.path = Some(outer.chain(self.path.take().unwrap_or_default()).collect());
        self
    }

    /// Says what was being done when this happened.
    #[must_use]
    pub fn context(mut self, context: impl Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    /// As a call's record names it.
    pub fn outcome(&self) -> String {
        self.reason.map_or_else(|| self.code.name(), crate::json::variant_name)
    }

    /// The message with its hint on a second line, for places that hold a single text.
    pub fn with_hint(&self) -> String {
        match &self.hint {
            Some(hint) => format!("{}\nhint: {hint}", self.message),
            None => self.message.clone(),
        }
    }
}

impl Code {
    pub fn name(self) -> String {
        crate::json::variant_name(self)
    }

    /// That of HTTP.
    pub fn status(self) -> u16 {
        match self {
            Self::InvalidArguments | Self::InvalidComponent => 400,
            Self::Unauthorized => 401,
            Self::Forbidden | Self::ApprovalRequired => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::Conflict => 409,
            Self::TooLarge => 413,
            Self::RangeNotSatisfiable => 416,
            Self::ToolFailed => 422,
            Self::TooManyCalls => 429,
            Self::Internal => 500,
            Self::Unavailable => 503,
        }
    }
}
