//! Finds the result of one request among the JSON-RPC messages of a response.

use std::fmt;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tenon_plugin::sse::{self, Sse};
use tenon_plugin::{Context, Error, Result, bail, progress};
use wasip2::random::random::get_random_u64;

use crate::bookmark::Bookmark;
use crate::refusal::Refusal;
use crate::rounds::Unfinished;

const METHOD_NOT_FOUND: i64 = -32601;

/// A result as the server wrote it, so that a part which cannot be parsed spoils only itself.
pub(crate) type Raw = Box<RawValue>;

#[derive(Debug)]
pub(crate) struct Unanswered;

impl fmt::Display for Unanswered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the reply ended without a result; the request may have run")
    }
}

impl std::error::Error for Unanswered {}

/// What a server may send ahead of the result.
#[derive(Debug, PartialEq)]
pub(crate) enum Aside {
    Progress {
        done: f64,
        total: Option<f64>,
        message: Option<String>,
    },
    /// The server made a request, and waits for this response.
    Owed(Value),
}

impl Aside {
    pub(crate) fn heed(self, send: impl FnOnce(&Value) -> Result<()>) -> Result<()> {
        match self {
            Self::Progress { done, total, message } => {
                progress::report_fractional(done, total, message.as_deref());
                Ok(())
            }
            Self::Owed(response) => send(&response),
        }
    }
}

pub(crate) enum Framing<'a> {
    Json,
    /// The bookmark follows them.
    Events(&'a mut Bookmark),
    /// A stream that other calls share, with a message on each line.
    Lines,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: Value,
    method: Option<String>,
    params: Value,
    result: Option<Raw>,
    error: Option<Value>,
}

/// A request, after its id.
pub(crate) fn request(method: &str, mut params: Value) -> (String, Value) {
    // Calls that share a session run in separate instances, so they cannot share a counter.
    let id = format!("{:016x}", get_random_u64());
    if method == "tools/call" {
        params["_meta"]["progressToken"] = id.as_str().into();
    }
    let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    (id, request)
}

/// Stops at the result of the request `id`, since a server may leave its stream open.
pub(crate) fn result_of(
    id: &str,
    framing: Framing,
    chunks: impl Iterator<Item = Result<Vec<u8>>>,
    aside: &mut dyn FnMut(Aside),
) -> Result<Raw> {
    let is_alone = !matches!(framing, Framing::Lines);
    let mut reader = Reader { id, is_alone, aside, outcome: None };
    match framing {
        Framing::Json => {
            let mut body = Vec::new();
            for chunk in chunks {
                sse::extend::<Error>(&mut body, &chunk?)?;
            }
            if !body.is_empty() {
                reader.read(&body).context("the reply is not JSON-RPC; check the server's URL")?;
            }
        }
        Framing::Events(bookmark) => {
            let mut events = Sse::<Error>::default();
            for chunk in chunks {
                events.feed(&chunk?, &mut |data| {
                    // Some events only prime the stream or keep it alive, and hold no message.
                    let _ = reader.read(data);
                    Ok(())
                })?;
                bookmark.follow(&events);
                if let Some(outcome) = reader.outcome {
                    return outcome;
                }
            }
            // The last event may lack only its blank line, or have been cut anywhere.
            let _ = reader.read(&events.rest()?.unwrap_or_default());
        }
        Framing::Lines => {
            let mut line = Vec::new();
            for chunk in chunks {
                for piece in chunk?.split_inclusive(|byte| *byte == b'\n') {
                    sse::extend::<Error>(&mut line, piece)?;
                    if piece.ends_with(b"\n") {
                        // Servers print banners, and a call may join in the middle of a line.
                        let _ = reader.read(line.strip_prefix(sse::BOM).unwrap_or(&line));
                        line.clear();
                    }
                    if let Some(outcome) = reader.outcome {
                        return outcome;
                    }
                }
            }
        }
    }
    reader.outcome.ok_or(Unanswered)?
}

struct Reader<'a> {
    id: &'a str,
    /// No other request is answered here.
    is_alone: bool,
    aside: &'a mut dyn FnMut(Aside),
    outcome: Option<Result<Raw>>,
}

impl Reader<'_> {
    fn read(&mut self, document: &[u8]) -> serde_json::Result<()> {
        // The revision 2025-03-26 allows batches.
        let messages = match document.trim_ascii_start() {
            [b'[', ..] => serde_json::from_slice(document)?,
            _ => vec![serde_json::from_slice(document)?],
        };
        for message in messages {
            if self.outcome.is_none() {
                self.take(message);
            }
        }
        Ok(())
    }

    fn take(&mut self, Message { id, method, params, result, error }: Message) {
        match (method.as_deref(), error) {
            (Some(method), _) if !id.is_null() => (self.aside)(Aside::Owed(response(method, &id))),
            (Some("notifications/progress"), _) if params["progressToken"] == self.id => {
                if let Some(done) = params["progress"].as_f64() {
                    let message = params["message"].as_str().map(Into::into);
                    let total = params["total"].as_f64();
                    (self.aside)(Aside::Progress { done, total, message });
                }
            }
            // A server that could not read the request does not know its id.
            (None, Some(error)) if id == self.id || id.is_null() && self.is_alone => {
                self.outcome = Some(Err(Refusal::of_error(&error).into()));
            }
            (None, None) if id == self.id => self.outcome = result.map(complete),
            _ => {}
        }
    }
}

/// The client declares no capability, so a ping is all that a server may ask of it.
fn response(method: &str, id: &Value) -> Value {
    if method == "ping" {
        return json!({"jsonrpc": "2.0", "id": id, "result": {}});
    }
    let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

fn complete(result: Raw) -> Result<Raw> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Kind {
        result_type: Option<String>,
        input_requests: Option<Value>,
        request_state: Option<Value>,
    }
    let kind: Kind = serde_json::from_str(result.get()).context("the result is not MCP's")?;
    let requests = kind.input_requests.as_ref().and_then(Value::as_object);
    let asks_nothing = requests.is_none_or(|requests| requests.is_empty());
    match (kind.result_type.as_deref(), kind.request_state) {
        (None | Some("complete"), _) => Ok(result),
        (Some("input_required"), Some(Value::String(state))) if asks_nothing => {
            Err(Unfinished(state).into())
        }
        (Some("input_required"), _) => bail!(
            "the server needs more input, such as a person's answer or a model's, \
             which Tenon cannot give during a call (`input_required`)"
        ),
        (Some(other), _) => bail!("the server gave a result of the unknown type `{other:.64}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESULT: &str = r#"{"jsonrpc":"2.0","id":"a","result":{"é":1}}"#;

    fn read<'a>(
        framing: Framing,
        chunks: impl IntoIterator<Item = &'a [u8]>,
    ) -> (Result<String>, Vec<Aside>) {
        let (chunks, mut asides) = (chunks.into_iter().map(|it| Ok(it.to_vec())), Vec::new());
        let result = result_of("a", framing, chunks, &mut |aside| asides.push(aside));
        (result.map(|raw| raw.get().into()), asides)
    }

    #[test]
    fn a_result_comes_alone_in_a_batch_or_in_an_unfinished_event() {
        for (framing, body) in [
            (Framing::Json, RESULT.to_owned()),
            (Framing::Json, format!(r#" [{{"id":"b","result":{{}}}},{RESULT}]"#)),
            (Framing::Events(&mut Bookmark::default()), format!("data: {RESULT}")),
            (Framing::Lines, format!("ready\n{{\"error\":\"a log\"}}\n{RESULT}\r\n")),
        ] {
            assert_eq!(read(framing, [body.as_bytes()]).0.unwrap(), r#"{"é":1}"#);
        }
    }

    #[test]
    fn what_is_not_a_complete_result_is_explained() {
        for (body, expected) in [
            ("<html>", "check the server's URL"),
            ("", "may have run"),
            (r#"{"id":"b","result":{}}"#, "may have run"),
            (r#"{"id":null,"error":{"code":-32700,"message":"unreadable"}}"#, "unreadable"),
            (r#"{"id":"a","result":{"resultType":"input_required"}}"#, "needs more input"),
            (r#"{"id":"a","result":{"resultType":"task"}}"#, "`task`"),
        ] {
            let error = read(Framing::Json, [body.as_bytes()]).0.unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn any_split_of_a_stream_gives_its_asides_and_then_its_result() {
        let progress = |token| {
            let params = json!({"progressToken": token, "progress": 0.5, "total": 1});
            json!({"method": "notifications/progress", "params": params}).to_string()
        };
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut body, mut expected) = (String::new(), Vec::new());
            for _ in 0..random.usize(..8) {
                let data = match random.usize(..5) {
                    0 => {
                        expected.push(Aside::Progress {
                            done: 0.5,
                            total: Some(1.0),
                            message: None,
                        });
                        progress("a")
                    }
                    1 => {
                        let pong = json!({"jsonrpc": "2.0", "id": "a", "result": {}});
                        expected.push(Aside::Owed(pong));
                        r#"{"id":"a","method":"ping"}"#.into()
                    }
                    2 => {
                        let error = json!({"code": -32601, "message": "Method not found"});
                        expected
                            .push(Aside::Owed(json!({"jsonrpc": "2.0", "id": 0, "error": error})));
                        r#"{"id":0,"method":"roots/list"}"#.into()
                    }
                    3 => progress("b"),
                    _ => random.choice(["", "alive", r#"{"id":"b","error":{}}"#]).unwrap().into(),
                };
                body += &format!("data: {data}\n\n");
            }
            body += &format!("data: {RESULT}\n\ndata: {}\n\n", progress("a"));
            let (result, asides) = read(
                Framing::Events(&mut Bookmark::default()),
                body.as_bytes().chunks(random.usize(1..200)),
            );
            assert_eq!((&*result.unwrap(), asides), (r#"{"é":1}"#, expected), "seed {seed}");
        }
    }
}
