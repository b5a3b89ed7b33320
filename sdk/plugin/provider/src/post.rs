//! The one exchange with the vendor.

use std::iter;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bindings::client::{self, Incoming};
use crate::chat::Reply;
use crate::http::{HeaderName, HeaderValue};
use crate::{Answer, Decoder, Endpoint, Failure, FailureKind, Result, Sink, decode, framing, json};

const LARGEST_ERROR: usize = 64 << 10;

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
        let own = self.headers.iter().map(|(name, value)| (*name, value.as_str()));
        let headers = iter::once(("content-type", content_type)).chain(own);
        let headers = headers.map(|(name, value)| (name.into(), value.into())).collect();
        let request =
            client::Request { method: "POST".into(), url: self.url.clone(), headers, body };
        let client::Response { status, content_type, rest } =
            client::send(&request).map_err(|failure| broken(FailureKind::Unreachable, failure))?;
        let response = Response { content_type, rest };
        if (200..300).contains(&status) { Ok(response) } else { Err(response.refusal(status)) }
    }
}

fn broken(kind: FailureKind, client::Failure { message, may_pass }: client::Failure) -> Failure {
    let failure = Failure::new(kind, message);
    if may_pass { failure } else { failure.lasting() }
}

/// A successful response, whose body is yet to arrive.
pub struct Response {
    pub content_type: String,
    rest: Incoming,
}

impl Response {
    /// The body, one network read at a time.
    pub fn reads(&mut self) -> impl Iterator<Item = Result<Vec<u8>>> {
        iter::from_fn(move || match self.rest.read() {
            Ok(bytes) => (!bytes.is_empty()).then_some(Ok(bytes)),
            Err(failure) => Some(Err(broken(FailureKind::CutOff, failure))),
        })
    }

    /// Assembles the reply, and pushes its events as they arrive.
    pub fn decode(
        mut self,
        decoder: &mut dyn Decoder,
        streamed: bool,
        sink: &Sink,
    ) -> Result<Reply> {
        let answer = Answer::new(streamed);
        decode(&mut self.reads(), decoder, answer, &mut |events| sink.push(events))
    }

    /// Reads a body that is one document.
    pub fn json<T: DeserializeOwned>(mut self) -> Result<T> {
        let mut whole = Vec::new();
        for read in self.reads() {
            framing::extend(&mut whole, &read?)?;
        }
        json::received(&String::from_utf8_lossy(&whole))
    }

    fn refusal(mut self, status: u16) -> Failure {
        let mut explanation = Vec::new();
        // The status says enough where the explanation breaks off.
        for read in self.reads().map_while(Result::ok) {
            explanation.extend(read);
            if explanation.len() >= LARGEST_ERROR {
                break;
            }
        }
        let parse = |(name, value): (String, Vec<u8>)| {
            HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok())
        };
        let headers = self.rest.headers().into_iter().filter_map(parse).collect();
        Failure::from_http(status, &headers, &explanation)
    }
}
