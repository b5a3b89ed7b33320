//! The key that secrets are encrypted under.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Host, Ran, Upstream, response};

/// A host with a shared secret, a personal one and a signing key, and a check that the first two work.
fn with_secrets(adjust: impl FnOnce(&mut Command)) -> (Host, impl Fn(&Host)) {
    let (host, (api, received)) =
        (Host::with(adjust), Upstream::recording(|_| response(200, &[], "")));
    host.pipe(&format!("secret set SHARED --host {}", api.address), b"shared value").ok();
    host.run(&format!("secret set OWN --personal --host {}", api.address)).ok();
    host.pipe("secret set OWN --mine", b"my own value").ok();
    host.new_token("--role member --signing");
    host.add("probe", &format!("--allow-host {} --secret SHARED --secret OWN", api.address));
    let check = move |host: &Host| {
        for (variable, value) in [("SHARED", "shared value"), ("OWN", "my own value")] {
            host.call(
                "probe_http_with",
                json!({"url": api.url("/"), "header": "api-key", "variable": variable}),
            )
            .result();
            assert_eq!(received.recv().unwrap().header("api-key"), value);
        }
    };
    (host, check)
}

#[test]
fn a_key_in_a_file_rotates_while_the_host_runs() {
    let (mut host, check) = with_secrets(|_| {});
    let file = host.path("data/master.key");
    let (old, end_user) =
        (fs::read_to_string(&file).unwrap(), host.run("token mint 7 --tool *").stdout);
    assert_eq!(host.get_as(end_user.trim(), "W/tools").status, 200);

    assert_eq!(host.run("key rotate --json").json()["values"], 3);
    let new = fs::read_to_string(&file).unwrap();
    assert!(new.lines().count() == 1 && new != old);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    host.get_as(end_user.trim(), "W/tools").fails(401, &[]);
    check(&host);

    host.stop(Signal::KILL);
    fs::write(&file, old).unwrap();
    host.run("serve").fails(&["another master key", "--discard-unreadable-secrets"]);
    fs::write(&file, format!("\u{feff}{}\r\n", new.trim())).unwrap();
    host.restart(Signal::KILL, |_| {});
    check(&host);
}

#[test]
fn a_key_in_the_environment_rotates_by_a_start_with_both() {
    let [old, new] = ["0", "1"].map(|digit| digit.repeat(64));
    let with = |keys: String| move |serve: &mut Command| _ = serve.env("TENON_MASTER_KEY", keys);
    let (mut host, check) = with_secrets(with(old.clone()));
    host.run("key rotate").fails(&["TENON_MASTER_KEY=NEW,OLD"]);
    host.restart(Signal::KILL, with(format!("{new},{old}")));
    host.restart(Signal::KILL, with(new));
    check(&host);
    host.stop(Signal::TERM);
    Ran::of(host.command("serve").env("TENON_MASTER_KEY", "hunter2")).fails(&["32 characters"]);
    host.run("serve").fails(&["cannot read the master key"]);
    assert!(!host.path("data/master.key").exists());
}

#[test]
fn a_lost_key_costs_the_secrets_and_nothing_else() {
    let (mut host, _) = with_secrets(|_| {});
    let token = host.new_token("--role member");
    fs::remove_file(host.path("data/master.key")).unwrap();
    host.restart(Signal::TERM, |serve| _ = serve.arg("--discard-unreadable-secrets"));
    assert_eq!(host.entries("audit --action secret.discard").len(), 3);
    host.restart(Signal::TERM, |_| {});
    host.call_as(&token, "time_now", json!({})).result();
    host.call("probe_env", json!({})).fails(409, &["tenon secret set"]);
}

#[test]
fn the_folder_of_the_key_cannot_be_mounted() {
    let host = Host::with(|serve| _ = serve.args(["--master-key-file", "kept.key"]));
    assert_eq!(host.read("kept.key").len(), 65);
    host.run("enable files --mount .").fails(&["master key"]);
}
