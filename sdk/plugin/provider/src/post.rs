//! The one exchange with the vendor.

use std::io::Read;
use std::iter;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::chat::Reply;
use crate::http::{self, Body, Deadline, ErrorCode};
use crate::{Answer, Decoder, Endpoint, Failure, FailureKind, Result, Sink, decode, framing, json};

const LARGEST_ERROR: u64 = 64 << 10;
/// A connection is reused only if its body was read to the end, which follows the last event.
const WAIT_FOR_END: Duration = Duration::from_millis(100);

/// A request without its body.
#[derive(Debug)]
pub struct Post {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
}

impl Post {
    /// `path` starts with a slash, and follows the base URL.
    pub fn to(endpoint: &Endpoint, path: &str) -> Self {
        Self { url: format!("{}{path}", endpoint.base_url), headers: Vec::new() }
    }

    /// Adds a header, if it has a value.
    pub fn header(mut self, name: &'static str, value: Option<&str>) -> Self {
        self.headers.extend(value.map(|value| (name, value.into())));
        self
    }

    pub fn bearer(self, key: Option<&str>) -> Self {
        self.header("authorization", key.map(|key| format!("Bearer {key}")).as_deref())
    }

    pub fn json(&self, body: &Value) -> Result<Response> {
        let body = serde_json::to_vec(body).map_err(|it| Failure::bad_request(it.to_string()))?;
        self.send("application/json", body)
    }

    /// Any status but a success is a failure.
    pub fn send(&self, content_type: &str, body: Vec<u8>) -> Result<Response> {
        let start = http::Request::post(&self.url).header("content-type", content_type);
        let request = self.headers.iter().fold(start, |it, (name, value)| it.header(*name, value));
        let request = request.body(body).map_err(|error| {
            Failure::bad_request(format!("the model's address or options are not valid: {error}"))
        })?;
        let response = http::send(request).map_err(|error| {
            let failure = Failure::new(FailureKind::Unreachable, format!("{error:#}"));
            if error.downcast_ref().is_some_and(may_pass) { failure } else { failure.lasting() }
        })?;
        let (head, body) = response.into_parts();
        if head.status.is_success() {
            let content_type = head.headers.get("content-type").and_then(|it| it.to_str().ok());
            return Ok(Response { content_type: content_type.unwrap_or_default().into(), body });
        }
        let mut explanation = Vec::new();
        // The status says enough where the explanation breaks off.
        let _ = body.take(LARGEST_ERROR).read_to_end(&mut explanation);
        Err(Failure::from_http(head.status.as_u16(), &head.headers, &explanation))
    }
}

fn may_pass(error: &http::Error) -> bool {
    !matches!(
        error.code,
        ErrorCode::HttpRequestDenied
            | ErrorCode::DestinationIpProhibited
            | ErrorCode::HttpRequestBodySize(_)
            | ErrorCode::TlsCertificateError
    )
}

/// A successful response, whose body is yet to arrive.
pub struct Response {
    pub content_type: String,
    body: Body,
}

impl Response {
    /// The body, one network read at a time.
    pub fn reads(&mut self) -> impl Iterator<Item = Result<Vec<u8>>> {
        let cut_off = |error: http::Error| Failure::new(FailureKind::CutOff, error.to_string());
        iter::from_fn(move || self.body.chunk().map_err(cut_off).transpose())
    }

    /// Assembles the reply, and pushes its events as they arrive.
    pub fn decode(
        mut self,
        decoder: &mut dyn Decoder,
        streamed: bool,
        sink: &Sink,
    ) -> Result<Reply> {
        let answer = Answer::new(streamed);
        let reply = decode(&mut self.reads(), decoder, answer, &mut |events| sink.push(events))?;
        self.body.set_deadline(Deadline::after(WAIT_FOR_END));
        while let Ok(Some(_)) = self.body.chunk() {}
        Ok(reply)
    }

    /// Reads a body that is one document.
    pub fn json<T: DeserializeOwned>(mut self) -> Result<T> {
        let mut whole = Vec::new();
        for read in self.reads() {
            framing::extend(&mut whole, &read?)?;
        }
        json::received(&String::from_utf8_lossy(&whole))
    }
}
