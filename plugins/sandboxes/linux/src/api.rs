//! Calls a service's JSON API, and tells whose fault a refusal is.

use std::io::Read;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_plugin_base::http::{self, Body, Request};
use tenon_plugin_sandbox::driver::{Failure, Result};

const LONGEST_COMPLAINT: u64 = 2048;

pub struct Api {
    /// For messages.
    pub service: &'static str,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
}

pub struct Reply<B = Body> {
    pub service: &'static str,
    pub status: u16,
    pub body: B,
}

/// For a part of a path, or a value in a query.
pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Api {
    pub fn ask(&self, method: &str, path: &str) -> Result<Reply> {
        self.send(method, path, None, &[])
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Reply> {
        self.send("POST", path, Some("application/json"), body.to_string().as_bytes())
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        media: Option<&str>,
        body: &[u8],
    ) -> Result<Reply> {
        let url = format!("{}{path}", self.url.trim_end_matches('/'));
        let headers = self.headers.iter().map(|(name, value)| (*name, &**value));
        let request = (headers.chain(media.map(|media| ("content-type", media))))
            .fold(Request::builder().method(method).uri(url), |it, (name, value)| {
                it.header(name, value)
            });
        let response = http::send(request.body(body).map_err(Failure::invalid)?);
        let (head, body) = response.map_err(Failure::unavailable)?.into_parts();
        Ok(Reply { service: self.service, status: head.status.as_u16(), body })
    }
}

impl<B: Read> Reply<B> {
    pub fn success(self) -> Result<B> {
        let Self { service, status, body } = self;
        if matches!(status, 101 | 200..300) {
            return Ok(body);
        }
        let mut said = Vec::new();
        // The status tells enough if the body breaks off.
        let _ = body.take(LONGEST_COMPLAINT).read_to_end(&mut said);
        let json: Value = serde_json::from_slice(&said).unwrap_or_default();
        let said =
            json["message"].as_str().map_or_else(|| String::from_utf8_lossy(&said), Into::into);
        let message = format!("{service} answered {status}: {}", said.trim());
        Err(match status {
            429 => Failure::full(message),
            _ => Failure::unavailable(message),
        })
    }

    /// For a request that the operator's settings make up, so that a refusal is theirs to mend.
    pub fn accepted(self) -> Result<B> {
        let is_invalid = matches!(self.status, 400 | 401 | 403 | 404 | 422);
        self.success().map_err(|it| if is_invalid { Failure::invalid(it.message) } else { it })
    }

    /// `harmless` is the status which says that it had been done already.
    pub fn done_or(self, harmless: u16) -> Result<()> {
        if self.status == harmless { Ok(()) } else { self.success().map(drop) }
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        json(self.success()?)
    }
}

pub fn json<T: DeserializeOwned>(mut body: impl Read) -> Result<T> {
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes)?;
    serde_json::from_slice(&bytes).map_err(garbled)
}

pub fn garbled(cause: impl std::fmt::Display) -> Failure {
    Failure::unavailable(format!("the service's answer is not as its API describes: {cause}"))
}
