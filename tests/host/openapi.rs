//! Replies against the OpenAPI document. `cargo xtask interop schema` tries every route.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Host, Reply};

fn fits(document: &Value, schema: &Value, value: &Value) -> bool {
    jsonschema::is_valid(&json!({"allOf": [schema], "components": document["components"]}), value)
}

fn operation<'a>(document: &'a Value, method: &Method, route: &str) -> &'a Value {
    let path = route.replace("W/", "/v1/workspaces/{workspace}/");
    &document["paths"][path][method.as_str().to_lowercase()]
}

#[test]
fn a_refusal_in_another_shape_than_the_hosts_own_is_documented() {
    let host = Host::start();
    let document = host.get("/openapi.json").body;
    for (method, route, accept, expected) in [
        (Method::GET, "/invite/{code}", "*/*", "text/html"),
        (Method::GET, "/shared/{code}", "*/*", "text/html"),
        (Method::GET, "/oauth/callback", "*/*", "text/html"),
        (Method::POST, "W/openai/embeddings", "*/*", "application/json"),
        (Method::POST, "W/mcp", "text/html", "text/plain"),
        (Method::POST, "W/mcp", "application/json, text/event-stream", "application/json"),
    ] {
        let request = host.request(method.clone(), &route.replace(['{', '}'], ""));
        let reply = Reply::to(request.header("accept", accept).json(&json!({})));
        assert!((400..500).contains(&reply.status), "{route}: {}", reply.text);
        assert!(reply.headers["content-type"].to_str().unwrap().starts_with(expected), "{route}");

        let content = &operation(&document, &method, route)["responses"]["default"]["content"];
        let schema = &content[expected]["schema"];
        let body = if reply.body.is_null() { json!(reply.text) } else { reply.body };
        assert!(schema.is_object() && fits(&document, schema, &body), "{route}: {body}");
    }

    let stranger = Reply::to(host.anonymous(Method::GET, "W/openai/models"));
    let failure = &operation(&document, &Method::GET, "W/openai/models")["responses"]["default"];
    assert_eq!(stranger.body["error"]["code"], "invalid_api_key");
    assert!(fits(&document, &failure["content"]["application/json"]["schema"], &stranger.body));
}

#[test]
fn a_new_agent_can_fit_its_schema() {
    let document = Host::start().get("/openapi.json").body;
    let content = &operation(&document, &Method::POST, "W/agents")["requestBody"]["content"];
    let schema = &content["application/json"]["schema"];
    assert!(fits(&document, schema, &json!({"name": "a", "model": "b"})));
    assert!(!fits(&document, schema, &json!({"model": "b"})));
}

#[test]
fn the_events_of_a_stream_and_the_error_that_ends_it_fit_its_schema() {
    let host = Host::start();
    let (document, error) = (host.get("/openapi.json").body, host.get("/nothing").body);
    let at = "2025-03-09T12:00:00Z";
    for (route, event) in [
        ("W/threads/{id}/events", json!({"id": 1, "at": at, "type": "title", "title": "A"})),
        ("W/services/{service}/events", json!({"id": 1, "at": at, "topic": "a", "data": 1})),
    ] {
        let content = &operation(&document, &Method::GET, route)["responses"]["200"]["content"];
        for data in [&event, &error] {
            assert!(fits(&document, &content["text/event-stream"]["schema"], data), "{data}");
        }
    }
}

#[test]
fn a_connection_outlasts_a_refusal_that_came_before_the_body() {
    let host = Host::start();
    for (target, status) in [("/v1/plan?unknown=1", "400"), ("/nothing", "404")] {
        let connection = TcpStream::connect(&host.url["http://".len()..]).unwrap();
        let send = |text: &str| (&connection).write_all(text.as_bytes()).unwrap();
        let mut lines = BufReader::new(&connection).lines().map_while(Result::ok);
        let fields = format!("Host: localhost\r\nAuthorization: Bearer {}", host.token);

        send(&format!("POST {target} HTTP/1.1\r\n{fields}\r\nContent-Length: 2\r\n\r\n"));
        assert!(lines.next().unwrap().contains(status));
        send(&format!("{{}}GET /healthz HTTP/1.1\r\n{fields}\r\nConnection: close\r\n\r\n"));
        assert!(lines.any(|line| line.ends_with("HTTP/1.1 200 OK")), "{target}");
    }
}
