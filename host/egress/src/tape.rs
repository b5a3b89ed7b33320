//! Records a guest's HTTP, and plays it back with no network. It sees a request before a secret is
//! put in and a response after one is taken out, so a recording holds none.

use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http::{Response, header};
use http_body_util::{BodyExt, Full};
use serde::{Deserialize, Serialize};
use tenon_types::PLACEHOLDER;
use tenon_types::limits::MIB;
use tenon_types::text::truncate;

use crate::{Body, Checked, Error};

const LARGEST_BODY: u64 = 16 * MIB;
const MOST_EXCHANGES: usize = 1000;

#[derive(Default)]
pub struct Tape(Mutex<Reel>);

#[derive(Default)]
struct Reel {
    /// What has yet to be played. `None` while recording.
    unplayed: Option<Vec<Exchange>>,
    passed: Vec<Exchange>,
    unknown: Option<String>,
    /// Requests that were sent and not answered in full.
    unanswered: usize,
}

/// This is the format of a recording.
#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    request: Question,
    response: Answer,
}

/// What must be the same for a recording to answer. Headers are left out, and so are their keys.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    method: String,
    url: String,
    body: Content,
}

#[derive(Clone, Serialize, Deserialize)]
struct Answer {
    status: u16,
    /// Each as `name: value`.
    headers: Vec<String>,
    body: Content,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Binary { base64: String },
}

impl Tape {
    /// Plays `recording`, or with `None` makes one.
    pub fn begin(&self, recording: Option<Vec<Exchange>>) {
        *self.reel() = Reel { unplayed: recording, ..Reel::default() };
    }

    /// Whether every request that was sent is in the recording.
    pub fn is_whole(&self) -> bool {
        self.reel().unanswered == 0
    }

    /// What was recorded or played, and the first request that the recording lacked.
    pub fn end(&self) -> (Vec<Exchange>, Option<String>) {
        let Reel { passed, unknown, .. } = std::mem::take(&mut *self.reel());
        (passed, unknown)
    }

    /// Reads the request's body, and leaves it to be sent.
    pub async fn hear(request: &mut Checked) -> Result<Question, Error> {
        let (head, body) = request.parts_mut();
        let bytes =
            std::mem::replace(body, Body::empty()).limit(LARGEST_BODY).collect().await?.to_bytes();
        *body = Body::new(Full::new(bytes.clone()));
        let body = match Content::of(&bytes) {
            Content::Text(text) => Content::Text(without_placeholders(&text)),
            binary => binary,
        };
        Ok(Question {
            method: head.method.to_string(),
            url: without_placeholders(&head.uri.to_string()),
            body,
        })
    }

    /// `None` while recording. Each exchange answers once, in the order of the recording.
    pub fn play(&self, question: &Question) -> Result<Option<Response<Body>>, Error> {
        let Reel { unplayed, passed, unknown, unanswered } = &mut *self.reel();
        let Some(unplayed) = unplayed else {
            *unanswered += 1;
            return Ok(None);
        };
        let Some(index) = unplayed.iter().position(|exchange| exchange.request == *question) else {
            let Question { method, url, .. } = question;
            let is_near =
                unplayed.iter().any(|it| (&it.request.method, &it.request.url) == (method, url));
            let request = format!(
                "{method} {}{}",
                truncate(url, 500),
                if is_near { " with this body" } else { "" }
            );
            unknown.get_or_insert(request);
            return Err(Error::Connect("the request has no recording".into()));
        };
        passed.push_mut(unplayed.remove(index)).response.to_response().map(Some)
    }

    /// The guest gets what a replay would give it, so that the two cannot differ.
    pub async fn record(
        &self,
        request: Question,
        response: Response<Body>,
    ) -> Result<Response<Body>, Error> {
        let (head, body) = response.into_parts();
        let bytes = body.limit(LARGEST_BODY).collect().await?.to_bytes();
        // A cookie is a credential, and the other two would go wrong in a recording that is edited.
        let left_out = [header::SET_COOKIE, header::CONTENT_LENGTH, header::TRANSFER_ENCODING];
        let kept = head.headers.iter().filter(|(name, _)| !left_out.contains(name));
        let headers = kept
            .map(|(name, value)| format!("{name}: {}", String::from_utf8_lossy(value.as_bytes())));
        let response = Answer {
            status: head.status.into(),
            headers: headers.collect(),
            body: Content::of(&bytes),
        };
        let Reel { passed, unanswered, .. } = &mut *self.reel();
        if passed.len() >= MOST_EXCHANGES {
            return Err(Error::BadRequest(format!(
                "a recording may have {MOST_EXCHANGES} requests"
            )));
        }
        *unanswered = unanswered.saturating_sub(1);
        passed.push_mut(Exchange { request, response }).response.to_response()
    }

    fn reel(&self) -> MutexGuard<'_, Reel> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Answer {
    fn to_response(&self) -> Result<Response<Body>, Error> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::Protocol(format!("the recording is damaged: {cause}"))
        };
        let bytes: Bytes = match &self.body {
            Content::Text(text) => text.clone().into(),
            Content::Binary { base64 } => {
                BASE64_STANDARD.decode(base64).map_err(|it| damaged(&it))?.into()
            }
        };
        let headers = self.headers.iter().map(|line| line.split_once(':').unwrap_or((line, "")));
        let head = headers
            .fold(Response::builder(), |head, (name, value)| head.header(name, value.trim()));
        head.status(self.status).body(Body::new(Full::new(bytes))).map_err(|cause| damaged(&cause))
    }
}

impl Content {
    fn of(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) => Self::Text(text.into()),
            Err(_) => Self::Binary { base64: BASE64_STANDARD.encode(bytes) },
        }
    }
}

/// Each run has placeholders of its own.
fn without_placeholders(text: &str) -> String {
    let mut parts = text.split(PLACEHOLDER);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + "[secret]" + part.get(32..).unwrap_or(part))
}
