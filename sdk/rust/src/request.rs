use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, RETRY_AFTER};
use reqwest::{Body, Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_types::Code;
use url::Url;

use crate::retry::Attempts;
use crate::{Error, Result, Tenon, Token};

const IDEMPOTENCY_KEY: &str = "idempotency-key";

/// A request that has not been sent yet.
#[must_use]
pub struct Request {
    tenon: Tenon,
    path: Vec<String>,
    builder: RequestBuilder,
    has_token: bool,
}

/// A request's attempts.
struct Sending {
    tenon: Tenon,
    path: Vec<String>,
    /// Absent once a body that is a stream has been spent.
    request: Option<reqwest::Request>,
    has_token: bool,
}

#[derive(Deserialize)]
pub(crate) struct Failure {
    pub(crate) error: Box<tenon_types::Error>,
}

impl Request {
    pub(crate) fn new(tenon: Tenon, method: Method, path: &[&str]) -> Self {
        let builder = tenon.0.http.request(method, tenon.url().clone());
        Self {
            tenon,
            path: path.iter().map(ToString::to_string).collect(),
            builder,
            has_token: true,
        }
    }

    /// Leaves out what is `None`.
    pub fn query(self, query: &(impl Serialize + ?Sized)) -> Self {
        Self { builder: self.builder.query(query), ..self }
    }

    pub fn header(self, name: impl AsRef<str>, value: impl Display) -> Self {
        Self { builder: self.builder.header(name.as_ref(), value.to_string()), ..self }
    }

    pub fn json(self, body: &(impl Serialize + ?Sized)) -> Self {
        Self { builder: self.builder.json(body), ..self }
    }

    /// A request whose body is a stream is never repeated.
    pub fn body(self, body: impl Into<Body>) -> Self {
        Self { builder: self.builder.body(body), ..self }
    }

    /// For the routes that act once on each key, which makes them safe to repeat.
    pub(crate) fn keyed(self) -> Self {
        self.header(IDEMPOTENCY_KEY, format_args!("{:032x}", fastrand::u128(..)))
    }

    pub(crate) fn with_token(self, has_token: bool) -> Self {
        Self { has_token, ..self }
    }

    /// Gives the first reply, whatever its status.
    pub async fn exchange(self) -> Result<Response> {
        self.prepare()?.attempt().await
    }

    /// Gives a successful reply, whose body is still to be read.
    pub async fn send(self) -> Result<Response> {
        self.prepare()?.until_done(async |response| Ok(response)).await
    }

    pub async fn bytes(self) -> Result<Bytes> {
        self.prepare()?.until_done(whole).await
    }

    /// Reads a successful reply as JSON.
    pub async fn read<T: DeserializeOwned>(self) -> Result<T> {
        let url = self.tenon.url().clone();
        let body = self.bytes().await?;
        serde_json::from_slice(&body).map_err(|cause| Error::unexpected(&url, 200, cause))
    }

    /// Like [`read`](Self::read), for one field of the reply.
    pub async fn read_field<T: DeserializeOwned>(self, name: &str) -> Result<T> {
        let url = self.tenon.url().clone();
        let reply: Value = self.read().await?;
        T::deserialize(&reply[name]).map_err(|cause| Error::unexpected(&url, 200, cause))
    }

    fn prepare(self) -> Result<Sending> {
        let Self { tenon, path, builder, has_token } = self;
        // A URL would drop these, and so name another route.
        if path.iter().any(String::is_empty) {
            return Err(Error::Invalid("a name or an id is empty".into()));
        }
        if let Some(part) = path.iter().find(|part| matches!(part.as_str(), "." | "..")) {
            return Err(Error::Invalid(format!("a name or a path may hold no `{part}`")));
        }
        let request = builder.build().map_err(|error| Error::of_transport(tenon.url(), &error))?;
        Ok(Sending { tenon, path, request: Some(request), has_token })
    }
}

impl Sending {
    async fn until_done<T, F>(mut self, finish: impl Fn(Response) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let is_repeatable = self.request.as_ref().is_some_and(|request| {
            request.method().is_safe() || request.headers().contains_key(IDEMPOTENCY_KEY)
        });
        let mut attempts = Attempts::default();
        loop {
            let outcome = match self.attempt().await {
                Ok(response) if is_good(&response) => finish(response).await,
                Ok(response) => Err(refusal(response).await),
                Err(error) => Err(error),
            };
            match outcome {
                Err(error) if self.request.is_some() => {
                    attempts.after(&self.tenon, error, is_repeatable).await?
                }
                outcome => return outcome,
            }
        }
    }

    /// A token that is refused is replaced, once.
    async fn attempt(&mut self) -> Result<Response> {
        let tenon = self.tenon.clone();
        if let Some(line) = &tenon.1 {
            return line.exchange(self.next_request()?).await;
        }
        let (none, mut is_renewed) = (Token::default(), false);
        let token = if self.has_token { &tenon.0.settings.token } else { &none };
        loop {
            let (mut request, credentials) = (self.next_request()?, token.header().await?);
            request.headers_mut().extend(credentials.clone().map(|value| (AUTHORIZATION, value)));
            let url = request.url().clone();
            let response = tenon.0.http.execute(request).await;
            let response = response.map_err(|error| Error::of_transport(&url, &error))?;
            tenon.0.was_reached.store(true, Relaxed);
            let may_renew = response.status() == 401 && token.discard(credentials.as_ref()).await;
            if !may_renew || is_renewed || self.request.is_none() {
                return Ok(response);
            }
            is_renewed = true;
        }
    }

    fn next_request(&mut self) -> Result<reqwest::Request> {
        let mut url = self.site()?;
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("v1").extend(&self.path);
        }
        let copy = self.request.as_ref().and_then(reqwest::Request::try_clone);
        let request = copy.or_else(|| self.request.take());
        let mut request = request.ok_or_else(|| Error::Invalid("the body is spent".into()))?;
        url.set_query(request.url().query());
        *request.url_mut() = url;
        Ok(request)
    }

    fn site(&self) -> Result<Url> {
        let usual = self.tenon.url();
        let Some(locator) = &self.tenon.0.settings.locator else { return Ok(usual.clone()) };
        locator().ok_or_else(|| Error::Unreachable {
            origin: usual.origin().ascii_serialization(),
            cause: "it has stopped".into(),
        })
    }
}

fn is_good(response: &Response) -> bool {
    response.status().is_success() || response.status().is_informational()
}

async fn whole(response: Response) -> Result<Bytes> {
    let url = response.url().clone();
    response.bytes().await.map_err(|error| Error::of_transport(&url, &error))
}

async fn refusal(response: Response) -> Error {
    let (url, status) = (response.url().clone(), response.status());
    let seconds = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    let failure = match whole(response).await {
        Ok(body) => serde_json::from_slice(&body).ok(),
        Err(error) => return error,
    };
    let mut error = match failure {
        Some(Failure { error }) => error,
        // A proxy's own.
        None if status == 429 => {
            tenon_types::Error::new(Code::TooManyCalls, status.to_string()).into()
        }
        None => return Error::unexpected(&url, status.as_u16(), status),
    };
    error.retry_after = error.retry_after.or(seconds);
    Error::Host { status: status.as_u16(), error }
}
