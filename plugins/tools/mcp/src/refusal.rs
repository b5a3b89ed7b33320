//! A server's no: a JSON-RPC error, a status other than 2xx, or both.

use std::fmt;

use serde_json::Value;
use tenon_plugin::http::StatusCode;
use tenon_plugin::{Error, invalid};

const INVALID_PARAMS: i64 = -32602;
const LONGEST_MESSAGE: usize = 2048;

const HOW_TO_AUTHORISE: &str = "it needs a secret, or another one: store it with \
    `tenon secret set SECRET --host HOST`, and give it with `--secret SECRET` to \
    `tenon mcp-server add`, or `--secret TOKEN=SECRET` to `tenon enable`";

#[derive(Debug)]
pub(crate) struct Refusal {
    /// `None` under a 2xx.
    pub(crate) status: Option<StatusCode>,
    pub(crate) code: Option<i64>,
    message: String,
    pub(crate) data: Value,
}

impl Refusal {
    pub(crate) fn of_error(error: &Value) -> Self {
        let message = error["message"].as_str().or(error.as_str()).unwrap_or_default().trim();
        Self {
            status: None,
            code: error["code"].as_i64(),
            message: message[..message.floor_char_boundary(LONGEST_MESSAGE)].into(),
            data: error["data"].clone(),
        }
    }

    pub(crate) fn of_status(status: StatusCode, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let text = String::from_utf8_lossy(body).into();
        Self { status: Some(status), ..Self::of_error(json.get("error").unwrap_or(&text)) }
    }

    pub(crate) fn is_unauthorised(&self) -> bool {
        matches!(self.status, Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN))
    }

    pub(crate) fn blames_params(&self) -> bool {
        self.code == Some(INVALID_PARAMS) || self.status == Some(StatusCode::BAD_REQUEST)
    }

    /// The server does not know the session, so the request did not run.
    pub(crate) fn is_lost_session(&self, named_one: bool) -> bool {
        // Any other code comes from the method, which may have done some of its work.
        let is_from_transport = matches!(self.code, None | Some(-32000 | -32001 | -32600));
        let blames_session = self.message.to_ascii_lowercase().contains("session");
        match self.status {
            Some(StatusCode::NOT_FOUND) => named_one && (is_from_transport || blames_session),
            // What the reference server answers, though the specification says 404.
            Some(StatusCode::BAD_REQUEST) => is_from_transport && blames_session,
            _ => false,
        }
    }
}

/// Makes a server's complaint about the parameters of a call the caller's mistake.
pub(crate) fn blame_arguments(error: Error) -> Error {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) if refusal.code == Some(INVALID_PARAMS) && !refusal.is_unauthorised() => {
            invalid!("{refusal}")
        }
        _ => error,
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.status, self.code) {
            (Some(status), Some(code)) => write!(f, "the server answered {status}, error {code}"),
            (Some(status), None) => write!(f, "the server answered {status}"),
            (None, Some(code)) => write!(f, "the server gave error {code}"),
            (None, None) => write!(f, "the server gave an error"),
        }?;
        if !self.message.is_empty() {
            write!(f, ": {}", self.message)?;
        }
        if self.is_unauthorised() {
            write!(f, "; {HOW_TO_AUTHORISE}")?;
        } else if self.status.is_some_and(|status| status.is_redirection()) {
            write!(f, "; redirects are not followed, so give the URL that it leads to")?;
        }
        Ok(())
    }
}

impl std::error::Error for Refusal {}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenon_plugin::InvalidArguments;

    use super::*;

    fn refusal(status: u16, code: i64, message: &str) -> Refusal {
        let body = json!({"error": {"code": code, "message": message}}).to_string();
        Refusal::of_status(status.try_into().unwrap(), body.as_bytes())
    }

    #[test]
    fn only_a_request_that_did_not_run_has_lost_its_session() {
        assert!(Refusal::of_status(StatusCode::NOT_FOUND, b"").is_lost_session(true));
        assert!(refusal(400, -32000, "No valid session ID provided").is_lost_session(true));
        assert!(!Refusal::of_status(StatusCode::NOT_FOUND, b"").is_lost_session(false));
        assert!(!refusal(404, -32603, "no such page").is_lost_session(true));
        assert!(!refusal(400, -32602, "`session` is too long").is_lost_session(true));
        assert!(!refusal(400, -32000, "bad version").is_lost_session(true));
        assert!(!refusal(500, -32000, "the session broke").is_lost_session(true));
    }

    #[test]
    fn a_refusal_says_whose_move_it_is() {
        assert!(refusal(403, 1, "no").to_string().contains("--secret TOKEN="));
        assert!(blame_arguments(refusal(400, -32602, "no").into()).is::<InvalidArguments>());
        assert!(!blame_arguments(refusal(400, -32603, "no").into()).is::<InvalidArguments>());
    }
}
