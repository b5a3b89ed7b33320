//! The MCP client, against stand-ins for what the specification lets a server do.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};

use crate::harness::{Host, Received, Upstream, response};

const STATELESS: &str = "2026-07-28";
const EVENTS: &[(&str, &str)] = &[("content-type", "text/event-stream")];

fn message(request: &Received) -> Value {
    serde_json::from_slice(&request.body).unwrap_or_default()
}

fn answer(request: &Received, result: Value) -> String {
    json!({"jsonrpc": "2.0", "id": message(request)["id"], "result": result}).to_string()
}

fn error(status: u16, code: i64) -> Vec<u8> {
    response(status, &[], json!({"error": {"code": code, "message": "no"}}).to_string())
}

/// Adds a server as `far`. `serve` gets its calls, cancellations and each GET, and so does the receiver.
fn with_server(
    revision: &'static str,
    serve: impl Fn(&Received) -> Vec<u8> + Send + Sync + 'static,
) -> (Host, mpsc::Receiver<Received>) {
    let (sessions, (keep, kept)) = (AtomicUsize::new(0), mpsc::channel());
    let server = Upstream::start(move |request| {
        let sent = message(&request);
        let result = match sent["method"].as_str().unwrap_or(&request.method) {
            "server/discover" => json!({"supportedVersions": [revision]}),
            "initialize" => {
                let id = sessions.fetch_add(1, SeqCst).to_string();
                let body = answer(&request, json!({"protocolVersion": revision}));
                return response(200, &[("mcp-session-id", id.as_str())], body);
            }
            "tools/list" if sent["params"]["cursor"].is_null() => {
                json!({"tools": [{"name": "work"}], "nextCursor": ""})
            }
            "tools/list" => {
                json!({"tools": [{"name": "find", "outputSchema": {"type": ["integer", "null"]}}]})
            }
            "tools/call" | "notifications/cancelled" | "GET" => {
                let reply = serve(&request);
                let _ = keep.send(request);
                return reply;
            }
            _ => return response(202, &[], ""),
        };
        response(200, &[], answer(&request, result))
    });
    let host = Host::start();
    host.run(&format!("mcp-server add far --url {}", server.url("/mcp"))).ok();
    (host, kept)
}

fn done() -> Value {
    json!({"content": [{"type": "text", "text": "done"}]})
}

#[test]
fn a_stream_that_the_server_closes_is_resumed_after_its_last_whole_event() {
    let result = Mutex::new(String::new());
    let (host, requests) = with_server("2025-11-25", move |request| {
        let mut result = result.lock().unwrap();
        match request.header("last-event-id") {
            "" => {
                *result = answer(request, done());
                response(200, EVENTS, "id: 1\nretry: 10\ndata:\n\n")
            }
            "1" => response(200, EVENTS, "id: 2\ndata:\n\nid: 3\ndata: {\"jsonr"),
            _ => response(200, EVENTS, format!("id: 3\ndata: {result}\n\n")),
        }
    });
    assert_eq!(host.call("far_work", json!({})).result(), "done");
    let seen = Vec::from_iter(requests.try_iter().map(|it| {
        format!("{} {} {}", it.method, it.header("mcp-session-id"), it.header("last-event-id"))
    }));
    assert_eq!(seen, ["POST 1 ", "GET 1 1", "GET 1 2"]);
}

#[test]
fn a_call_whose_stream_cannot_be_resumed_is_not_repeated() {
    for (revision, expected) in [("2025-11-25", "POST GET POST"), (STATELESS, "POST")] {
        let (host, requests) = with_server(revision, |request| match request.method.as_str() {
            "POST" => response(200, EVENTS, "id: 1\nretry: 10\ndata:\n\n"),
            _ => response(404, &[], "no such session"),
        });
        host.call("far_work", json!({})).fails(422, &["may have run"]);
        assert_eq!(Vec::from_iter(requests.try_iter().map(|it| it.method)).join(" "), expected);
    }
}

#[test]
fn a_call_that_is_given_up_is_cancelled_in_its_session() {
    let (host, requests) =
        with_server("2025-11-25", |request| match message(request)["method"] == "tools/call" {
            true => response(200, EVENTS, ": working\n\n"),
            false => response(202, &[], ""),
        });
    host.call("far_work", json!({})).fails(422, &["may have run"]);
    let [call, notice] = [(); 2].map(|()| requests.try_recv().unwrap());
    assert_eq!(message(&notice)["method"], "notifications/cancelled");
    assert_eq!(message(&notice)["params"]["requestId"], message(&call)["id"]);
    assert_eq!(notice.header("mcp-session-id"), call.header("mcp-session-id"));
}

#[test]
fn any_404_ends_the_session_for_the_next_call() {
    let (host, requests) =
        with_server("2025-06-18", |request| match request.header("mcp-session-id") {
            "1" => error(404, -32603),
            _ => response(200, &[], answer(request, done())),
        });
    host.call("far_work", json!({})).fails(422, &["404"]);
    assert_eq!(host.call("far_work", json!({})).result(), "done");
    assert_eq!(requests.try_iter().count(), 2);
}

#[test]
fn a_call_that_is_put_off_is_sent_again_with_its_state_unless_it_needs_input() {
    let (host, requests) = with_server(STATELESS, |request| {
        let params = message(request)["params"].take();
        let mut result = json!({"resultType": "input_required", "requestState": "half é"});
        if params["requestState"] == "half é" {
            result = done();
        } else if params["arguments"]["ask"] == true {
            result["inputRequests"] = json!({"a": {"method": "roots/list"}});
        }
        response(200, &[], answer(request, result))
    });
    assert_eq!(host.call("far_work", json!({"n": 1})).result(), "done");
    let [first, second] = [(); 2].map(|()| message(&requests.recv().unwrap()));
    assert_ne!(first["id"], second["id"]);
    assert_eq!(second["params"]["arguments"], json!({"n": 1}));
    host.call("far_work", json!({"ask": true})).fails(422, &["needs more input"]);
}

#[test]
fn a_tool_after_an_empty_cursor_is_listed_and_may_give_null() {
    let (host, _) = with_server(STATELESS, |request| {
        let text = json!({"type": "text", "text": "null"});
        response(200, &[], answer(request, json!({"content": [text], "structuredContent": null})))
    });
    assert_eq!(host.call("far_find", json!({})).result(), Value::Null);
}

#[test]
fn a_server_that_has_outgrown_its_pin_is_to_be_accepted() {
    let (host, _) = with_server(STATELESS, |_| error(400, -32020));
    host.call("far_work", json!({})).fails(422, &["-32020", "tenon mcp-server accept"]);
}

#[test]
fn a_server_of_the_first_revision_is_called() {
    let (host, _) = with_server("2024-11-05", |it| response(200, &[], answer(it, done())));
    assert_eq!(host.call("far_work", json!({})).result(), "done");
}
