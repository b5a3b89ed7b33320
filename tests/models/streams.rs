use std::io::{Read, Write};
use std::net::TcpStream;

use reqwest::Method;
use serde_json::{Value, json};

use super::vendor::*;
use crate::harness::{Host, wait_for};

/// Sends a request, and reads nothing yet.
pub(super) fn begin(host: &Host, more: Value) -> TcpStream {
    let (address, body) = (host.url.trim_start_matches("http://"), greeting(more).to_string());
    let mut client = TcpStream::connect(address).unwrap();
    let head = format!(
        "host: {address}\r\nauthorization: Bearer {}\r\ncontent-length: {}",
        host.token,
        body.len()
    );
    write!(
        client,
        "POST /v1/workspaces/default/openai/chat/completions HTTP/1.1\r\n{head}\r\n\r\n{body}"
    )
    .unwrap();
    client
}

fn read_until(client: &mut impl Read, words: &str) {
    let mut seen = Vec::new();
    while !seen.ends_with(words.as_bytes()) {
        let mut byte = [0];
        client.read_exact(&mut byte).expect(words);
        seen.extend(byte);
    }
}

#[test]
fn a_client_that_leaves_cancels_the_request_and_is_still_charged() {
    let (server, connections) = manual();
    let host = host_of("openai", &server, "--price input=1 --price output=1");
    for (is_streamed, has_begun) in [(false, false), (true, false), (true, true)] {
        let mut client = begin(&host, json!({"stream": is_streamed}));
        let mut vendor = connections.recv().unwrap();
        if has_begun {
            begin_stream(&mut vendor, &[delta(json!({"content": "12345678"}), None)]);
            read_until(&mut client, "12345678");
        }
        drop(client);
        let _ = vendor.read_to_end(&mut Vec::new());
    }
    let total = || host.get("W/usage").body["rows"][0].take();
    wait_for("the three to be charged", || total()["requests"] == 3);
    assert_eq!(
        ["estimated", "input_tokens", "output_tokens"].map(|key| total()[key].take()),
        [3, 3, 2]
    );
    assert!(host.entries("logs").iter().all(|entry| entry["outcome"] == "cancelled"));
}

#[test]
fn a_stream_outlasts_a_swap_of_its_provider_and_ends_with_its_model() {
    let (server, connections) = manual();
    let host = host_of("openai", &server, "");
    let open = || {
        let mut client = begin(&host, json!({"stream": true}));
        let mut vendor = connections.recv().unwrap();
        begin_stream(&mut vendor, &[delta(json!({"content": "Before"}), None)]);
        read_until(&mut client, "Before");
        (client, vendor)
    };
    let (mut client, mut vendor) = open();
    let component =
        host.request(Method::GET, "/v1/plugins/openai/component").send().unwrap().bytes().unwrap();
    host.write("next.wasm", [&component[..], &[0, 2, 1, b'x']].concat());
    host.run("plugin install next.wasm --name openai").ok();
    write!(
        vendor,
        "{}data: [DONE]\n\n",
        event_text(&[delta(json!({"content": "After"}), Some("stop"))])
    )
    .unwrap();
    read_until(&mut client, "After");
    read_until(&mut client, "[DONE]");

    let (mut client, _vendor) = open();
    host.run("model remove m").ok();
    read_until(&mut client, "has no model `m`");
}

#[test]
fn a_key_that_comes_in_two_events_is_not_in_the_whole_reply() {
    let pieces = [
        delta(json!({"content": "sk-first-"}), None),
        delta(json!({"content": "second"}), Some("stop")),
    ];
    let (vendor, host) = (Vendor::answering([events(&pieces)]), Host::start());
    host.pipe(&format!("secret set KEY --host {}", vendor.server.address), b"sk-first-second").ok();
    add(&host, "m", "openai", &vendor.server, "--secret KEY");
    assert_eq!(text(&chat(&host, json!({}))), "[redacted]");
}
