//! Offers, and the port that all WebRTC peers share.

use std::io::{Read, Write};
use std::net::{TcpStream, UdpSocket};

use reqwest::Method;
use serde_json::{Value, json};
use tenon_client::peer::Transport;
use tenon_link::webrtc::Connection;
use tokio::runtime::Runtime;

use super::transports::workspace;
use crate::harness::{Host, Reply, assert_mentions, wait_for};

fn new_offer() -> String {
    Connection::offer(true).unwrap().1
}

fn post(host: &Host, offer: impl Into<String>) -> Reply {
    Reply::to(host.anonymous(Method::POST, "W/peers/webrtc").body(offer.into()))
}

#[test]
fn an_offer_is_answered_once_and_a_malformed_one_is_refused_with_the_cause() {
    let (host, offer) = (Host::start(), new_offer());
    for (text, status, saying) in [
        (json!({"type": "offer", "sdp": offer}).to_string(), 400, "not SDP"),
        ("v=0\r\nm=application 9".into(), 400, "not valid SDP"),
        (offer.replace("m=application", "m=video"), 400, "data channels"),
        (offer.replace("m=application 9", "m=application 0"), 400, "turned off"),
        (offer.replace("opus/48000", "PCMU/8000"), 400, "no Opus"),
        (offer.replace("a=fingerprint", "a=other"), 400, "fingerprint"),
        (offer.clone() + &"a=pad\r\n".repeat(9000), 413, "an offer"),
    ] {
        post(&host, text).fails(status, &[saying]);
    }
    let with_token = host.anonymous(Method::POST, "W/peers/webrtc").bearer_auth("tenon_wrong");
    assert_eq!(Reply::to(with_token.body(offer.clone())).status, 401);

    let (answer, port) = (post(&host, &offer), host.url.rsplit(':').next().unwrap());
    assert_eq!(
        (answer.status, answer.headers["content-type"].to_str().unwrap()),
        (201, "application/sdp")
    );
    assert_mentions(
        &answer.text,
        &["a=ice-lite", &format!("127.0.0.1 {port} typ host\r"), "tcptype passive"],
    );
    post(&host, &offer).fails(409, &["has been answered"]);
    let hang_up = || {
        Reply::to(host.anonymous(Method::DELETE, answer.headers["location"].to_str().unwrap()))
            .status
    };
    assert_eq!([hang_up(), hang_up()], [200, 404]);
    wait_for("it to be forgotten", || post(&host, &offer).status == 201);
}

#[test]
fn the_endpoint_and_a_connection_answer_the_probes_of_whip() {
    let host = Host::start();
    let ask = |method, path: &str| Reply::to(host.anonymous(method, path));
    let options = ask(Method::OPTIONS, "W/peers/webrtc");
    assert_eq!(options.status, 200);
    assert_eq!(options.headers["accept-post"], "application/sdp");

    let answer = post(&host, new_offer());
    let location = answer.headers["location"].to_str().unwrap();
    let methods = [Method::GET, Method::PATCH, Method::DELETE, Method::GET];
    assert_eq!(methods.map(|method| ask(method, location).status), [204, 405, 200, 404]);
}

#[test]
fn offers_that_nobody_follows_up_are_limited_and_forgotten() {
    let host = Host::start();
    assert!(
        (0..250).any(|_| post(&host, new_offer()).text.contains("connecting from this address"))
    );
    assert!(host.metric("connections") > 30);
    wait_for("them to be forgotten", || host.metric("connections") <= 2);
}

#[test]
fn noise_at_the_port_disturbs_no_peer() {
    let (host, runtime) = (Host::start(), Runtime::new().unwrap());
    let (address, mut random) =
        (host.url.trim_start_matches("http://"), fastrand::Rng::with_seed(5));
    let connect = workspace(&host.url, &host.token).peer().transport(Transport::WebRtc).connect();
    let ((peer, _), socket) =
        (runtime.block_on(connect).unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    for round in 0..3000 {
        let mut noise = Vec::from_iter((0..random.usize(8..200)).map(|_| random.u8(..)));
        if random.bool() {
            noise[..8].copy_from_slice(&[0, 1, 0, random.u8(..40), 0x21, 0x12, 0xa4, 0x42]);
        }
        socket.send_to(&noise, address).unwrap();
        if round % 100 == 0 {
            assert_eq!(
                runtime.block_on(peer.call::<Value>("ping", &json!({}))).unwrap(),
                json!({})
            );
        }
    }
    socket.set_nonblocking(true).unwrap();
    assert!(socket.recv(&mut [0; 100]).is_err());

    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(&[0, 2, 9, 9, 0xff, 0xff]).unwrap();
    assert_eq!(stream.read(&mut [0; 100]).unwrap_or(0), 0);
}

#[test]
fn peers_are_told_the_public_address_and_the_ice_servers() {
    let flags = "--webrtc-listen 127.0.0.1:0 --public-address 192.0.2.7:443,2001:db8::7 --ice-server stun:s.test,TURN:t.test:3478";
    let host =
        Host::with(|serve| _ = serve.args(flags.split(' ')).env("TENON_TURN_SECRET", "shared"));
    let servers =
        Reply::to(host.anonymous(Method::GET, "W/peers/webrtc")).body["ice_servers"].take();
    assert_eq!(
        (&servers[0], &servers[1]["urls"]),
        (&json!({"urls": "stun:s.test"}), &json!("turn:t.test:3478"))
    );
    assert!(
        servers[1]["username"].as_str().unwrap().ends_with(":tenon")
            && !servers.to_string().contains("shared")
    );
    let answer = post(&host, new_offer());
    assert_mentions(&answer.text, &["192.0.2.7 443 typ host", "2001:db8::7 "]);
    assert!(!answer.text.contains("127.0.0.1"));
    assert_eq!(answer.headers["link"], r#"<stun:s.test>; rel="ice-server""#);

    host.run("serve --data other --ice-server turn:t.test").fails(&["TENON_TURN_SECRET"]);
    host.run("serve --ice-server https://t.test").fails(&["stun:HOST:PORT"]);
    host.run("serve --public-address example.test").fails(&["IP address"]);
}
