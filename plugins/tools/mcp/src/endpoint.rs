//! The Streamable HTTP transport, which is the same in both eras: one message in each POST.

use std::io::Read;
use std::time::Duration;
use std::{iter, thread};

use serde_json::{Value, json};
use tenon_plugin::http::{self, Body, Deadline, ErrorCode, Method, Request, Response, header};
use tenon_plugin::{Context, Error, Result, anyhow, log};

use crate::bookmark::Bookmark;
use crate::message::{self, Framing, Raw, Unanswered};
use crate::refusal::Refusal;
use crate::settings::Remote;
use crate::stateless;

pub(crate) const VERSION_HEADER: &str = "mcp-protocol-version";

const LARGEST_REFUSAL: u64 = 64 << 10;
/// The caller's result waits for a cancellation, and for the end of its session.
const LONGEST_COURTESY: Duration = Duration::from_secs(2);

/// The headers of MCP's own, by name.
pub(crate) type Headers = Vec<(String, String)>;

pub(crate) struct Endpoint<'a> {
    remote: &'a Remote,
    deadline: Option<Deadline>,
}

/// A response whose status is a success, and whose body is still to be read.
pub(crate) struct Pending {
    id: String,
    pub(crate) response: Response<Body>,
}

impl<'a> Endpoint<'a> {
    pub(crate) fn new(remote: &'a Remote, deadline: Option<Deadline>) -> Self {
        Self { remote, deadline }
    }

    pub(crate) fn request(&self, method: &str, params: Value, headers: &Headers) -> Result<Raw> {
        let (id, message) = message::request(method, params);
        let response = self.post(&message, headers);
        let outcome = response
            .and_then(|response| self.finish(Pending { id: id.clone(), response }, headers));
        // Only in the stateless revision does closing the connection cancel.
        if outcome.as_ref().is_err_and(may_be_running) && !is_stateless(headers) {
            self.cancel(&id, headers);
        }
        outcome
    }

    fn cancel(&self, id: &str, headers: &Headers) {
        let params = json!({"requestId": id, "reason": "the client has stopped waiting"});
        let notice =
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
        if let Err(error) = self.hurried().post(&notice, headers) {
            log::debug(format_args!("cannot cancel the request: {error:#}"));
        }
    }

    /// For `initialize`, which may not be cancelled.
    pub(crate) fn start(&self, method: &str, params: Value, headers: &Headers) -> Result<Pending> {
        let (id, message) = message::request(method, params);
        Ok(Pending { response: self.post(&message, headers)?, id })
    }

    /// `headers` go with the answers to what the server asks meanwhile, and with each resumption.
    /// A server may close its stream as often as it likes, so only the call's time limits those.
    pub(crate) fn finish(
        &self,
        Pending { id, mut response }: Pending,
        headers: &Headers,
    ) -> Result<Raw> {
        let mut bookmark = Bookmark::default();
        loop {
            let error = match self.read(&id, response, headers, &mut bookmark) {
                Err(error) if !is_stateless(headers) && broke_off(&error) => error,
                outcome => return outcome,
            };
            let Some((last_event, pause)) = bookmark.resumption() else { return Err(error) };
            thread::sleep(pause);
            let mut resuming = headers.clone();
            resuming.push(("last-event-id".into(), last_event));
            // No longer a `Refusal`, whose 404 would have the call sent again.
            response = self
                .send(Method::GET, &resuming, String::new())
                .map_err(|error| anyhow!("it cannot be resumed: {error:#}").context(Unanswered))?;
        }
    }

    fn read(
        &self,
        id: &str,
        response: Response<Body>,
        headers: &Headers,
        bookmark: &mut Bookmark,
    ) -> Result<Raw> {
        let media_type = response.headers().get(header::CONTENT_TYPE);
        let media_type = media_type.map(|it| it.as_bytes().to_ascii_lowercase());
        let is_stream = media_type.is_some_and(|it| it.starts_with(b"text/event-stream"));
        if !is_stream {
            *bookmark = Bookmark::default();
        }
        let framing = if is_stream { Framing::Events(bookmark) } else { Framing::Json };
        let mut body = response.into_body();
        let chunks = iter::from_fn(|| body.chunk().map_err(Error::from).transpose());
        message::result_of(id, framing, chunks, &mut |aside| {
            // The result may come all the same, and the tool is running by now.
            if let Err(error) = aside.heed(|response| self.post(response, headers).map(drop)) {
                log::warn(format_args!("cannot answer the server's request: {error:#}"));
            }
        })
    }

    pub(crate) fn post(&self, message: &Value, headers: &Headers) -> Result<Response<Body>> {
        self.send(Method::POST, headers, message.to_string())
    }

    pub(crate) fn delete(&self, headers: &Headers) -> Result<()> {
        self.hurried().send(Method::DELETE, headers, String::new()).map(drop)
    }

    fn hurried(&self) -> Self {
        Self::new(self.remote, Some(Deadline::after(LONGEST_COURTESY)))
    }

    fn send(&self, method: Method, headers: &Headers, body: String) -> Result<Response<Body>> {
        let mut request = Request::builder()
            .method(method)
            .uri(&self.remote.url)
            .header(header::ACCEPT, "application/json, text/event-stream");
        if !body.is_empty() {
            request = request.header(header::CONTENT_TYPE, "application/json");
        }
        for (name, value) in headers {
            request = request.header(name, value);
        }
        if let Some((name, value)) = &self.remote.credential {
            request = request.header(name, value);
        }
        if let Some(deadline) = self.deadline {
            request = request.extension(deadline);
        }
        let response = http::send(request.body(body).context("cannot write the request")?)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let mut said = Vec::new();
        // The status says enough where the body breaks off.
        let _ = response.into_body().take(LARGEST_REFUSAL).read_to_end(&mut said);
        Err(Refusal::of_status(status, &said).into())
    }
}

fn is_stateless(headers: &Headers) -> bool {
    headers.iter().any(|(name, it)| name == VERSION_HEADER && it == stateless::VERSION)
}

/// Whether the request may have reached the server, and has had no answer.
fn may_be_running(error: &Error) -> bool {
    match error.downcast_ref::<http::Error>() {
        Some(error) => matches!(
            error.code,
            ErrorCode::HttpResponseTimeout
                | ErrorCode::HttpResponseBodySize(_)
                | ErrorCode::HttpResponseIncomplete
                | ErrorCode::HttpProtocolError
        ),
        None => error.is::<Unanswered>(),
    }
}

/// Whether the reply ended early, and not at a limit of this end's.
fn broke_off(error: &Error) -> bool {
    match error.downcast_ref::<http::Error>().map(|error| &error.code) {
        Some(ErrorCode::HttpResponseTimeout | ErrorCode::HttpResponseBodySize(_)) => false,
        Some(_) => true,
        None => error.is::<Unanswered>(),
    }
}

/// How the client names itself.
pub(crate) fn client_info() -> Value {
    json!({"name": "tenon", "version": env!("CARGO_PKG_VERSION")})
}
