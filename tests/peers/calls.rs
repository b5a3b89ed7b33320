use bytes::Bytes;
use serde_json::json;
use tenon_link::{Frame, Head};

use super::peer::Peer;
use crate::agents::script::Stage;
use crate::harness::{Host, assert_mentions, wait_for};

#[test]
fn a_call_gets_what_the_same_request_would() {
    let host = Host::with_probe("");
    let token = host.new_token("--role member");
    let mut page = Peer::page(&host, &token, json!({}));
    for (tool, arguments) in
        [("probe_echo", json!({"value": [1]})), ("probe_fail", json!({})), ("absent", json!({}))]
    {
        let (status, reply) = page.call(&format!("POST tools/{tool}?logs=true"), arguments.clone());
        let expected = host.call_as(&token, tool, arguments);
        assert_eq!((status, reply), (expected.status, expected.body));
    }
    assert_eq!(page.ok("GET /v1/me", json!({})), host.get_as(&token, "/v1/me").body);
    page.fails("GET audit", json!({}), 403, "a member may not");
    page.fails("POST /v1/login", json!({}), 404, "only on HTTP");
    page.fails("reboot", json!({}), 404, "no method `reboot`");
    page.fails("GET files/a b", json!({}), 400, "escaped");
    let id = page.begin(
        Head::new("GET audit").with("authorization", format!("Bearer {}", host.token)),
        "",
        true,
    );
    assert_eq!(page.reply(id).0.line, "403");

    host.run(&format!("token revoke {token}")).ok();
    page.is_dismissed("unauthorized", "token");
    let brief = host.new_token("--role member --expires 3s");
    Peer::page(&host, &brief, json!({})).is_dismissed("unauthorized", "expired");
}

#[test]
fn a_file_goes_both_ways_in_small_frames_and_only_as_fast_as_credit_comes() {
    let host = Host::start();
    let mut page = Peer::page(&host, &host.token, json!({"frame": 512, "window": 1000}));
    let mut random = fastrand::Rng::with_seed(1);
    let file = Bytes::from_iter((0..300_000).map(|_| random.u8(..)));
    let (id, mut credit) = (page.begin(Head::new("PUT files/a.bin"), "", false), 64 * 1024);
    for piece in file.chunks(10_000) {
        while credit < piece.len() {
            credit += page.next(|it| {
                if let Frame::Credit { bytes, .. } = it { Some(*bytes as usize) } else { None }
            });
        }
        credit -= piece.len();
        page.send(&Frame::Data { id, body: Bytes::copy_from_slice(piece), is_last: false });
    }
    page.send(&Frame::Data { id, body: Bytes::new(), is_last: true });
    assert!(page.reply(id).0.line.starts_with('2'));

    let (id, mut sizes) = (page.begin(Head::new("GET files/a.bin"), "", true), Vec::new());
    while sizes.iter().sum::<usize>() < 1000 {
        sizes.push(page.piece(id).1.len());
    }
    page.passed.clear();
    page.ok("ping", json!({}));
    assert!(
        sizes.iter().sum::<usize>() == 1000
            && sizes.iter().all(|size| *size <= 506)
            && page.passed.is_empty()
    );
    page.send(&Frame::Cancel { id });

    let id = page.begin(Head::new("GET files/a.bin").with("range", "bytes=1000-"), "", true);
    let (head, rest) = page.reply(id);
    assert!(
        head.line == "206"
            && head.field("content-length") == Some("299000")
            && rest == file[1000..]
    );
}

#[test]
fn cancelling_a_call_or_leaving_stops_its_tool() {
    let host = Host::with_probe("");
    let mut page = Peer::page(&host, &host.token, json!({}));
    let [first, _] = [(); 2]
        .map(|()| page.begin(Head::new("POST tools/probe_sleep"), r#"{"ms": 600000}"#, true));
    host.wait_for_running_calls(2);
    page.send(&Frame::Cancel { id: first });
    host.wait_for_running_calls(1);
    drop(page);
    host.wait_for_running_calls(0);
}

#[test]
fn a_stream_goes_on_where_it_was_on_a_new_connection() {
    let stage = Stage::new(json!({}));
    let mut device = Peer::device(&stage, 1, "--agent a");
    let thread = device.begin_thread(json!(["Hello"]));
    let until = |peer: &mut Peer, head: Head, words: &str| {
        let (id, mut text) = (peer.begin(head, "", true), String::new());
        while !text.contains(words) {
            text += &String::from_utf8_lossy(&peer.piece(id).1);
        }
        text
    };
    let follow = Head::new(format!("GET {thread}/events"));
    assert_mentions(&until(&mut device, follow.clone(), "run_ended"), &["id: 1\n", "Hello"]);
    let resumed = until(&mut Peer::again(&stage, 1), follow.with("last-event-id", 2), "run_ended");
    assert!(resumed.starts_with("id: 3\n"), "{resumed}");
}

#[test]
fn a_note_reaches_its_route_and_gets_no_reply() {
    let host = Host::with_probe("");
    let mut device = Peer::device(&host, 1, "--tool probe_echo");
    for method in ["POST tools/probe_fail", "nothing", "POST tools/probe_echo"] {
        device.send(&Frame::Note { head: Head::new(method), body: r#"{"value": 1}"#.into() });
    }
    wait_for("their records", || host.entries("logs").len() == 2);
    assert_mentions(host.run("logs").ok(), &["device:", "forbidden", "probe_echo"]);
    device.ok("ping", json!({}));
    assert!(device.passed.is_empty());
}

#[test]
fn a_peer_and_its_calls_are_counted() {
    let (host, peers) = (Host::start(), r#"peers{transport="websocket"}"#);
    let mut page = Peer::page(&host, &host.token, json!({}));
    page.ok("GET /v1/me", json!({}));
    assert_eq!(host.metric(r#"requests_total{method="GET",route="/v1/me",status="200"}"#), 1);
    assert_eq!(host.metric(peers), 1);
    drop(page);
    wait_for("the peer to be gone", || host.metric(peers) == 0);
    assert_eq!(host.metric(r#"peer_connections_total{transport="websocket"}"#), 1);
}
