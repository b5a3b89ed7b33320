//! Classifies failures. Gateways pass on each other's errors, so one reader knows them all.

use std::time::SystemTime;

use serde_json::Value;

use crate::FailureKind::{Auth, BadRequest, ContextOverflow, Overload, Quota, RateLimit, Refusal};
use crate::http::HeaderMap;
use crate::json::Lenient;
use crate::{Failure, FailureKind, Result, retry};

const LONGEST_MESSAGE: usize = 2000;

const OVERFLOW_PHRASES: [&str; 5] = [
    "maximum context length",
    "prompt is too long",
    "exceeds the context window",
    "exceed context limit",
    "exceeds the maximum number of tokens allowed",
];
/// Not "quota" or "billing": Gemini says both of a limit that clears within a minute.
const QUOTA_PHRASES: [&str; 4] = ["credit balance", "spend limit", "spend cap", "api usage limits"];

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        let mut message = message.into();
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        Self { kind, message, status: None, retry_after_ms: None, should_retry: None, extra: None }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(BadRequest, message)
    }

    /// A reply that the server or the model got wrong.
    pub fn botched(message: impl Into<String>) -> Self {
        Self::new(Overload, message)
    }

    /// Says that no retry will help.
    pub fn lasting(self) -> Self {
        Self { should_retry: Some(false), ..self }
    }

    /// This end has stopped reading. It is no overload, which clients would wait out.
    pub(crate) fn over_limit(message: String) -> Self {
        Self::new(FailureKind::CutOff, message).lasting()
    }

    pub(crate) fn too_large(what: &str, limit: usize) -> Self {
        Self::over_limit(format!("{what} is larger than {} MiB", limit >> 20))
    }

    /// Fails if the `error` of a document that came under a 200 is there. As in OpenAI's own
    /// clients, one that is empty or `false` is none.
    pub fn check(error: &Value) -> Result<()> {
        match error {
            Value::Null | Value::Bool(false) => Ok(()),
            Value::String(text) if text.is_empty() => Ok(()),
            Value::Object(fields) if fields.is_empty() => Ok(()),
            _ => Err(Self::reported(error, None)),
        }
    }

    /// Reads a response whose status is not a success.
    pub fn from_http(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let text = String::from_utf8_lossy(body);
        let body = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.trim()));
        let body = body.get(0).unwrap_or(&body);
        let mut failure = Self::reported(body.get("error").unwrap_or(body), Some(status));
        if failure.message.is_empty() {
            failure.message = format!("the server answered with status {status}");
        }
        failure.status = Some(status);
        failure.retry_after_ms =
            retry::delay(headers, SystemTime::now()).or(failure.retry_after_ms);
        failure.should_retry = retry::is_advised(headers).or(failure.should_retry);
        failure
    }

    fn reported(error: &Value, status: Option<u16>) -> Self {
        let message = message_of(error);
        let words = message.to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        // LiteLLM writes the number as text.
        let code = error["code"].as_u64().or_else(|| error["code"].text().parse().ok());
        let inner_status = code.filter(|code| (400..600).contains(code));
        let vague = status.map(u64::from).or(inner_status).map(by_status);
        let kind = by_code(error).unwrap_or_else(|| match vague.or_else(|| by_class(error)) {
            Some(BadRequest | Overload) | None if says(&OVERFLOW_PHRASES) => ContextOverflow,
            Some(BadRequest | RateLimit) if says(&QUOTA_PHRASES) => Quota,
            // llama.cpp answers 500 to tools until it is restarted with this flag.
            Some(Overload) if says(&["--jinja"]) => BadRequest,
            kind => kind.unwrap_or(Overload),
        });
        Self { retry_after_ms: retry::delay_in(error), ..Self::new(kind, message) }
    }
}

fn message_of(error: &Value) -> String {
    let said = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
    match (said, error["metadata"]["raw"].as_str()) {
        // OpenRouter's own message says only that its provider failed.
        (Some(said), Some(cause)) => format!("{said}: {cause}"),
        (Some(said), None) => said.into(),
        (None, _) => error.to_string(),
    }
}

/// The codes that say more than a status does.
fn by_code(error: &Value) -> Option<FailureKind> {
    let details = error["details"].list();
    let mut violations = details.iter().flat_map(|detail| detail["violations"].list());
    if violations.any(|violation| violation["quotaId"].text().contains("PerDay")) {
        return Some(Quota);
    }
    let reasons = details.iter().map(|detail| &detail["reason"]);
    [&error["code"], &error["type"]].into_iter().chain(reasons).find_map(|code| {
        Some(match code.text() {
            "context_length_exceeded" | "exceed_context_size_error" => ContextOverflow,
            "insufficient_quota" | "credit_balance_exhausted" | "billing_error" => Quota,
            "invalid_api_key" | "API_KEY_INVALID" => Auth,
            "rate_limit_exceeded" | "slow_down" => RateLimit,
            "content_filter" | "bio_policy" => Refusal,
            code if code.ends_with("_policy_violation") => Refusal,
            "overloaded_error" | "server_is_overloaded" => Overload,
            _ => return None,
        })
    })
}

/// The names that stand in for a status under a 200.
fn by_class(error: &Value) -> Option<FailureKind> {
    [&error["code"], &error["type"], &error["status"]].into_iter().find_map(|name| {
        Some(match name.text() {
            "authentication_error" | "permission_error" => Auth,
            "rate_limit_error" | "RESOURCE_EXHAUSTED" => RateLimit,
            "not_found_error" | "request_too_large" | "INVALID_ARGUMENT" => BadRequest,
            "data_residency_mismatch" => BadRequest,
            // Responses has a dozen codes for an image that it cannot use.
            name if name.starts_with("invalid_") || name.contains("image") => BadRequest,
            _ => return None,
        })
    })
}

fn by_status(status: u64) -> FailureKind {
    match status {
        401 | 403 => Auth,
        402 => Quota,
        429 => RateLimit,
        408 | 409 | 500.. => Overload,
        _ => BadRequest,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn http(status: u16, error: Value) -> Failure {
        let body = json!({ "error": error }).to_string();
        Failure::from_http(status, &HeaderMap::new(), body.as_bytes())
    }

    #[test]
    fn a_code_says_more_than_the_status() {
        assert_eq!(http(429, json!({"code": "insufficient_quota"})).kind, Quota);
        assert_eq!(http(400, json!({"code": "content_filter"})).kind, Refusal);
        assert_eq!(http(400, json!({"details": [{"reason": "API_KEY_INVALID"}]})).kind, Auth);
        assert_eq!(http(401, json!({"type": "invalid_request_error"})).kind, Auth);
    }

    #[test]
    fn a_fault_of_the_request_under_200_is_not_the_servers() {
        let kind = |code| Failure::check(&json!({ "code": code })).unwrap_err().kind;
        for code in
            ["image_too_large", "failed_to_download_image", "data_residency_mismatch", "400"]
        {
            assert_eq!(kind(code), BadRequest, "{code}");
        }
        for code in
            ["bio_policy", "image_content_policy_violation", "misalignment_policy_violation"]
        {
            assert_eq!(kind(code), Refusal, "{code}");
        }
        assert_eq!(kind("server_error"), Overload);
    }

    #[test]
    fn an_empty_error_is_none() {
        for error in [json!(null), json!(false), json!(""), json!({})] {
            assert!(Failure::check(&error).is_ok(), "{error}");
        }
    }

    #[test]
    fn overflow_is_matched_narrowly() {
        let kind = |status, message| http(status, json!({ "message": message })).kind;
        assert_eq!(kind(400, "prompt is too long: 9 tokens > 8"), ContextOverflow);
        assert_eq!(kind(400, "The maximum context length is 8"), ContextOverflow);
        assert_eq!(kind(400, "Invalid 'id': string too long. Maximum length 40"), BadRequest);
        assert_eq!(kind(429, "Too many tokens a minute at maximum context length"), RateLimit);
    }

    #[test]
    fn a_limit_for_the_minute_passes_and_one_for_the_day_or_the_money_does_not() {
        let limit = |id| {
            let details = json!([{"violations": [{"quotaId": id}]}, {"retryDelay": "38.6s"}]);
            http(429, json!({"message": "Over quota, see billing", "details": details}))
        };
        let minute = limit("RequestsPerMinute");
        assert_eq!((minute.kind, minute.retry_after_ms), (RateLimit, Some(38_600)));
        assert_eq!(limit("RequestsPerDayPerProject").kind, Quota);
        assert_eq!(http(429, json!({"message": "Monthly spend cap reached"})).kind, Quota);
    }

    #[test]
    fn a_server_that_cannot_take_tools_is_not_retried() {
        assert_eq!(http(500, json!({"message": "tools need --jinja"})).kind, BadRequest);
    }

    #[test]
    fn any_body_gives_a_message_of_bounded_length() {
        let message =
            |body: &str| Failure::from_http(502, &HeaderMap::new(), body.as_bytes()).message;
        assert_eq!(message(r#"[{"error": {"message": "wrapped"}}]"#), "wrapped");
        assert_eq!(message(r#"{"error": "plain"}"#), "plain");
        assert_eq!(message(""), "the server answered with status 502");
        assert_eq!(message(&"→".repeat(5000)).len(), 1998);
    }
}
