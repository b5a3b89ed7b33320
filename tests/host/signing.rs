//! Requests that are signed with HMAC.

use std::time::{SystemTime, UNIX_EPOCH};

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;
use reqwest::Method;
use rustix::process::Signal;

use crate::harness::{Host, Reply, wait_for};

const CALL: &str = "/v1/workspaces/default/tools/time_now";

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}

/// The `Authorization` of a POST to [`CALL`].
fn sign(key: &str, body: &str, time: u64, nonce: &str) -> String {
    let [id, body] = [key, body].map(|text| hex::encode(digest(&SHA256, text.as_bytes())));
    let text = format!("Tenon-HMAC\nPOST\n{CALL}\n{body}\n{time}\n{nonce}");
    let signature = hex::encode(hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()),
        text.as_bytes(),
    ));
    format!("Tenon-HMAC key={id},timestamp={time},nonce={nonce},body={body},signature={signature}")
}

fn send(host: &Host, method: Method, path: &str, body: &'static str, authorization: &str) -> Reply {
    Reply::to(host.anonymous(method, path).header("authorization", authorization).body(body))
}

#[test]
fn a_signature_covers_method_path_body_time_and_nonce() {
    let host = Host::start();
    let (key, time) = (host.new_token("--role member --signing"), now());
    let signed = sign(&key, "{}", time, "nonce-0001");
    let forged_body = sign("another key", "{ }", time, "nonce-0001");
    let hash = |header: &str| header.split(',').nth(3).unwrap().to_owned();
    let refusals = [
        send(&host, Method::PUT, CALL, "{}", &signed),
        send(&host, Method::POST, "W/tools/files_list", "{}", &signed),
        send(&host, Method::POST, &format!("{CALL}?logs=true"), "{}", &signed),
        send(&host, Method::POST, CALL, "{ }", &signed),
        send(
            &host,
            Method::POST,
            CALL,
            "{ }",
            &signed.replace(&hash(&signed), &hash(&forged_body)),
        ),
        send(
            &host,
            Method::POST,
            CALL,
            "{}",
            &signed.replace(&time.to_string(), &(time + 1).to_string()),
        ),
        send(&host, Method::POST, CALL, "{}", &signed.replace("nonce-0001", "nonce-0002")),
        send(&host, Method::POST, CALL, "{}", &sign(&key, "{}", time - 400, "nonce-0001")),
        send(&host, Method::POST, CALL, "{}", &sign(&key, "{}", time + 400, "nonce-0001")),
        send(&host, Method::POST, CALL, "{}", "Tenon-HMAC key=1"),
        send(&host, Method::POST, CALL, "{}", &format!("Bearer {key}")),
    ];
    let right = signed.rsplit('=').next().unwrap();
    for refusal in refusals {
        refusal.fails(401, &[]);
        assert!(!refusal.text.contains(right));
    }
    // None of those has spent the nonce.
    send(&host, Method::POST, CALL, "{}", &signed).result();
    send(&host, Method::POST, CALL, "{}", &signed).fails(401, &["nonce has been used"]);
    assert!(!host.has_written(right) && !host.has_written(&key));
}

#[test]
fn a_restart_opens_no_window_for_a_replay_and_revoking_works() {
    let mut host = Host::start();
    let issued = host.run("token create --role member --signing --json").json();
    let (key, time) = (issued["token"].as_str().unwrap(), now());
    let signed = sign(key, "", time, "nonce-0001");
    send(&host, Method::POST, CALL, "", &signed).result();
    wait_for("the next second", || now() > time);
    host.restart(Signal::KILL, |_| {});
    send(&host, Method::POST, CALL, "", &signed).fails(401, &["before the host started"]);
    send(&host, Method::POST, CALL, "", &sign(key, "", now(), "nonce-0002")).result();
    host.run_with("token revoke", &[issued["id"].as_str().unwrap()]).ok();
    send(&host, Method::POST, CALL, "", &sign(key, "", now(), "nonce-0003"))
        .fails(401, &["revoked"]);
}
