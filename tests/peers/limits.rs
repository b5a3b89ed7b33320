//! A peer that misbehaves costs only itself.

use std::io::Read;

use serde_json::json;
use tenon_link::{Frame, Head};
use tokio_tungstenite::tungstenite::Message;

use super::peer::{Key, Peer};
use crate::harness::{Host, wait_for};

const SLEEP: &str = r#"{"ms": 600000}"#;

fn is_online(host: &Host, name: &str) -> bool {
    host.get(&format!("W/devices/{name}")).body["connection"].is_object()
}

#[test]
fn a_frame_that_breaks_the_protocol_ends_that_connection_alone() {
    let host = Host::with_probe("");
    let mut neighbour = Peer::page(&host, &host.token, json!({}));
    let binary = |frame: Frame| Message::Binary(frame.encode());
    let sleep = |id, is_last| {
        binary(Frame::Call {
            id,
            head: Head::new("POST tools/probe_sleep"),
            body: SLEEP.into(),
            is_last,
        })
    };
    let data = |id| binary(Frame::Data { id, body: vec![b' '; 16_000].into(), is_last: false });
    for (messages, saying) in [
        (vec![Message::text("{}")], "binary"),
        (vec![Message::binary(vec![1, 0])], "a frame has 6 to"),
        (vec![Message::binary(vec![1, 1, 0, 0, 0, 1, 0, 9, b'a'])], "within its head"),
        (vec![Message::binary(vec![8; 16_385])], "may have 16384 bytes"),
        (vec![sleep(2, true)], "odd ids"),
        (vec![sleep(1, true), sleep(1, true)], "open already"),
        (vec![sleep(1, true), data(1)], "out of its call's order"),
    ] {
        let mut peer = Peer::page(&host, &host.token, json!({}));
        messages.into_iter().for_each(|message| peer.socket.send(message).unwrap());
        peer.is_dismissed("error", saying);
    }
    host.wait_for_running_calls(0);
    neighbour.send(&Frame::Other { kind: 200 });
    neighbour.socket.send(data(99)).unwrap();
    neighbour.tell("unknown", json!({}));
    neighbour.ok("ping", json!({}));
}

#[test]
fn a_body_with_no_credit_is_refused() {
    let host = Host::start();
    host.add("ledger", "");
    let mut peer = Peer::page(&host, &host.token, json!({}));
    // This route never reads its body, and so never gives credit.
    let id = peer.begin(Head::new("GET services/ledger/events"), "", false);
    (0..5)
        .for_each(|_| peer.send(&Frame::Data { id, body: vec![0; 16_000].into(), is_last: false }));
    peer.is_dismissed("invalid_arguments", "no credit");
}

#[test]
fn a_call_too_many_is_refused_and_the_others_go_on() {
    let host = Host::with_probe("");
    let mut peer = Peer::page(&host, &host.token, json!({}));
    let ids = Vec::from_iter(
        (0..64).map(|_| peer.begin(Head::new("POST tools/probe_sleep"), SLEEP, true)),
    );
    peer.fails("ping", json!({}), 429, "64 calls");
    host.wait_for_running_calls(64);
    peer.send(&Frame::Cancel { id: ids[0] });
    wait_for("room", || peer.call("ping", json!({})).0 == 200);
}

#[test]
fn a_peer_that_floods_and_never_reads_is_dropped() {
    let host = Host::start();
    let (mut flooder, mut neighbour) =
        (Peer::device(&host, 1, "--name flooder"), Peer::page(&host, &host.token, json!({})));
    std::thread::scope(|scope| {
        let flood = scope.spawn(move || {
            let call = |n: u32| Frame::Call {
                id: 2 * n + 1,
                head: Head::new("ping"),
                body: "".into(),
                is_last: true,
            };
            (0..2_000_000)
                .position(|n| flooder.socket.send(Message::Binary(call(n).encode())).is_err())
        });
        while !flood.is_finished() {
            neighbour.ok("ping", json!({}));
        }
        assert!(flood.join().unwrap().is_some());
    });
    wait_for("it to be gone", || !is_online(&host, "flooder"));
}

#[test]
fn a_peer_that_vanishes_is_dropped_with_its_calls_and_one_that_answers_pings_stays() {
    let host = Host::with_probe("");
    let [mut silent, mut quiet] = [(1, "silent"), (2, "quiet")].map(|(seed, name)| {
        host.run(&format!("device add {} --name {name} --tool probe_*", Key::new(seed).public()))
            .ok();
        let mut peer = Peer::greeting(&host, &Key::new(seed), json!({"patience": 3 * seed}));
        peer.event("welcome");
        peer
    });
    silent.begin(Head::new("POST tools/probe_sleep"), SLEEP, true);
    // Reading sends the answer to each.
    (0..4).for_each(|_| assert!(quiet.socket.read().unwrap().is_ping()));
    quiet.ok("ping", json!({}));
    assert!(!is_online(&host, "silent"));
    host.wait_for_running_calls(0);
    // Not as frames, since answering its pings would fail.
    let mut rest = Vec::new();
    silent.socket.get_mut().read_to_end(&mut rest).unwrap();
    assert!(String::from_utf8_lossy(&rest).contains("silent for too long"));
}
