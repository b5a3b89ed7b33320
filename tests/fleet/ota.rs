use reqwest::Method;
use serde_json::{Value, json};

use super::Peer;
use crate::harness::{Host, Reply, assert_mentions};

fn host_with_releases() -> Host {
    let host = Host::start();
    host.run(&format!("enable ota --config keys={}", host.run("ota new-key").ok().trim())).ok();
    for version in ["1.0.0", "v1.10.0"] {
        host.write("image", format!("image {version}"));
        host.run(&format!("ota publish Lamp {version} image --channel stable --percent 100%")).ok();
    }
    host
}

fn check(device: &mut Peer, version: &str) -> Value {
    device.ask("ota.check", json!({"model": "lamp", "version": version}))
}

#[test]
fn firmware_needs_a_trusted_signature_over_its_very_bytes() {
    let (host, vectors) =
        (Host::start(), include_str!("../../docs/peer-vectors.json").parse::<Value>().unwrap());
    let [key, seed] = ["key", "seed"].map(|name| vectors["signature"][name].as_str().unwrap());
    let [sha256, signature] =
        ["sha256", "signature"].map(|name| vectors["firmware"][name].as_str().unwrap());
    host.run(&format!("enable ota --config keys={}", "0".repeat(64)))
        .fails(&["public key of Ed25519"]);
    host.run(&format!("enable ota --config keys={key}")).ok();
    let put = |version: &str, body: &'static str| {
        let path = format!(
            "W/services/ota/http/firmware/lamp/{version}?size=8&sha256={sha256}&signature={signature}"
        );
        Reply::to(host.request(Method::PUT, &path).body(body))
    };
    put("1.4.1", "firmware").fails(403, &["signature"]);
    put("1.4.0", "firmwarE").fails(400, &["SHA-256"]);
    put("1.4.0", "firmware!").fails(400, &["8 bytes"]);
    assert_eq!(host.run("ota list --json").json(), json!([]));
    assert_eq!(put("1.4.0", "firmware").result()["channel"], "develop");

    host.write("firmware.key", format!("\u{feff}{}\r\n", seed.to_uppercase()));
    host.write("other", "other");
    host.run("ota publish lamp 1.4.0 other").fails(&["other bytes"]);
    host.run("ota publish lamp 1.5.0 other").ok();
    assert_eq!(
        host.run("ota rollback lamp 1.5.0 --to 1.4.0 --json").json()["rollback"]["signature"],
        vectors["firmware"]["rollback"]
    );
    host.run("ota rollback lamp 1.4.0 --to 1.5.0").fails(&["earlier version"]);
    host.run("ota remove lamp 1.4.0").fails(&["1.5.0 is rolled back to it"]);
    host.run("ota remove lamp 1.5.0").ok();
    host.run("ota publish lamp 1.5.0 firmware.key").fails(&["other bytes"]);
}

#[test]
fn a_device_downloads_only_what_it_was_offered_and_can_resume() {
    let host = host_with_releases();
    let [mut lamp, mut other] = [1, 2].map(|seed| Peer::device(&host, seed, ""));
    let update = check(&mut lamp, "1.9.0");
    assert_eq!(
        lamp.download("ota", &update["path"], Some("bytes=6-")),
        ("206".into(), "v1.10.0".into())
    );
    assert_eq!(lamp.download("ota", &update["path"], Some("bytes=99-")).0, "416");
    assert!(check(&mut other, "2.0.0").is_null());
    assert_eq!(other.download("ota", &update["path"], None).0, "403");
    other.is_refused(
        "ota.report",
        json!({"version": "1.10.0", "installed": false}),
        409,
        "not been offered",
    );

    let path = format!("W/services/ota/http/{}", update["path"].as_str().unwrap());
    let fetched = Reply::to(host.anonymous(Method::GET, &path));
    assert_eq!(
        (&*fetched.text, fetched.headers["content-disposition"].to_str().unwrap()),
        ("image v1.10.0", "attachment")
    );
    Reply::to(host.anonymous(Method::GET, &format!("{path}0"))).fails(403, &["ticket"]);
    Reply::to(host.anonymous(Method::PUT, &path)).fails(403, &["admin"]);
    host.get_as(&host.new_token("--role member"), &path).fails(403, &["not for this caller"]);
}

#[test]
fn a_rollout_halts_by_itself_and_only_a_rollback_brings_an_older_version() {
    let host = host_with_releases();
    let mut lamps =
        [1, 2, 3, 4, 5].map(|seed| Peer::device(&host, seed, &format!("--name lamp{seed}")));
    let paths = lamps.each_mut().map(|lamp| check(lamp, "1.0.0")["path"].take());
    for (place, installed) in [(0, true), (1, false), (1, false), (1, false), (2, false)] {
        lamps[place].ask(
            "ota.report",
            json!({"version": "1.10.0", "installed": installed, "error": "no boot"}),
        );
    }
    lamps[1].ask("ota.check", json!({"model": "other", "version": "1.0.0"}));
    assert!(check(&mut lamps[1], "1.0.0").is_null() && check(&mut lamps[4], "1.0.0").is_object());
    lamps[3].ask("ota.report", json!({"version": "1.10.0", "installed": false}));
    assert_mentions(host.run("ota list").ok(), &["halted"]);
    assert_mentions(host.run("ota devices lamp 1.0.0").ok(), &["lamp2", "no boot"]);
    assert!(check(&mut lamps[4], "1.0.0").is_null() && check(&mut lamps[0], "1.10.0").is_null());
    assert_mentions(&lamps[4].download("ota", &paths[4], None).1, &["has stopped"]);

    assert_eq!(host.run("ota resume lamp 1.10.0 --json").json()["failed"], 0);
    assert!(check(&mut lamps[1], "1.0.0").is_object());
    host.run("ota rollback lamp 1.10.0 --to 1.0.0").ok();
    let back = check(&mut lamps[0], "1.10.0");
    assert!(back["rollback"].is_string() && check(&mut lamps[1], "1.0.0").is_null());
    assert_eq!(lamps[0].download("ota", &back["path"], None).1, "image 1.0.0");

    lamps[0].ask("ota.report", json!({"version": "1.0.0", "installed": false}));
    assert!(check(&mut lamps[0], "1.10.0").is_null());
    host.run("ota remove lamp 1.10.0").fails(&["still run it"]);

    host.run("ota publish lamp 2.0.0 image").ok();
    host.run("ota publish lamp 2.0.0 image --percent 5").fails(&["another stage"]);
    host.run("ota assign lamp2 develop").ok();
    assert!(check(&mut lamps[1], "1.0.0").is_object() && check(&mut lamps[2], "1.0.0").is_null());
}
