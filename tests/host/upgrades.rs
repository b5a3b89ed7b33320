//! What an upgrade shows, and canaries.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Host, answering, assert_mentions, from_text, wait_for};

/// Has version 1 running, with `two.wasm` and `broken.wasm` at hand.
fn with_app() -> Host {
    let host = Host::start();
    host.install("app", &answering(1, "")).ok();
    host.run("enable app").ok();
    host.write("two.wasm", answering(2, ""));
    let broken = r#"(component
        (core module $m (func (export "get") (result i32) unreachable))
        (core instance $i (instantiate $m))
        (func (export "get") (result u32) (canon lift (core func $i "get"))))"#;
    host.write("broken.wasm", from_text(broken));
    host
}

/// How many of `calls` give `answer`.
fn answers(host: &Host, workspace: &str, calls: usize, answer: u32) -> usize {
    let call = |_| host.call_in(workspace, "app_get", json!({})).body["result"].take();
    (0..calls).map(call).filter(|result| *result == answer).count()
}

fn inspect(host: &Host) -> Value {
    host.run("plugin inspect app --json").json()
}

#[test]
fn an_upgrade_shows_what_changes_and_a_dry_run_changes_nothing() {
    let host = with_app();
    let next = r#"(component
        (@custom "tenon:manifest" "name='app'\nversion='2.0.0'\nsecrets.KEY={}\n"
            "capabilities.network={hosts=['example.com'],reason='to call home'}")
        (core module $m (func (export "f") (param i32) (result i32) local.get 0))
        (core instance $i (instantiate $m))
        (func (export "get") (param "which" u32) (result bool) (canon lift (core func $i "f")))
        (func (export "put") (param "what" u32) (result u32) (canon lift (core func $i "f"))))"#;
    host.write("next.wasm", from_text(next));
    let changes = [
        "+ argument: app_get.which (required)",
        "~ result schema: app_get",
        "+ tool: app_put",
        "+ request: the host example.com",
        "+ secret: KEY",
    ];
    let (before, audit) = (inspect(&host), host.entries("audit -n 1"));
    assert_mentions(host.run("plugin install next.wasm --dry-run").ok(), &changes);
    assert_eq!((inspect(&host), host.entries("audit -n 1")), (before, audit));

    let installed = host.run("plugin install next.wasm");
    assert_mentions(installed.ok(), &changes);
    assert!(installed.stderr.contains("asks for more") && !installed.ok().contains("what"));
    assert_mentions(host.run("plugin rollback app").ok(), &["- tool: app_put"]);
}

#[test]
fn a_canary_takes_its_share_across_a_restart_until_it_is_promoted() {
    let mut host = with_app();
    host.run("workspace create steady").ok();
    host.run("enable app --pin -w steady").ok();
    host.run("plugin install two.wasm --name app --canary 20%").ok();
    assert_eq!((answers(&host, "default", 20, 2), answers(&host, "steady", 10, 2)), (4, 0));
    assert_eq!(inspect(&host)["canary"]["calls"], json!({"ended": 4, "failed": 0}));

    host.restart(Signal::KILL, |_| {});
    assert_eq!(answers(&host, "default", 10, 2), 2);
    host.run("plugin promote app").ok();
    assert_eq!(answers(&host, "default", 10, 2), 10);
    host.run("plugin promote app").fails(&["no canary"]);
    host.run("plugin rollback app").ok();
    assert_eq!(answers(&host, "default", 10, 1), 10);
}

#[test]
fn a_canary_that_fails_more_often_is_withdrawn() {
    let host = with_app();
    host.run("plugin install broken.wasm --name app --canary 25").ok();
    assert_eq!(answers(&host, "default", 60, 1), 55);
    wait_for("the canary to end", || inspect(&host)["canary"].is_null());
    let withdrawn = "5 of 5 calls failed, against 0 of 15 of the current version's";
    assert_eq!(inspect(&host)["versions"][0]["withdrawn"], withdrawn);
    assert_mentions(host.run("audit").ok(), &["plugin.withdraw"]);
    host.run("plugin rollback app").fails(&["withdrawn already"]);
}

#[test]
fn a_rollback_or_an_install_ends_a_canary() {
    let host = with_app();
    host.write("one.wasm", answering(1, ""));
    for ending in ["plugin rollback app", "plugin install one.wasm --name app"] {
        host.run("plugin install two.wasm --name app --canary 50%").ok();
        assert_mentions(host.run(ending).ok(), &["→"]);
        assert_eq!(answers(&host, "default", 4, 1), 4);
    }
    host.run("plugin install two.wasm --canary 10%").fails(&["no other version"]);
    host.run("plugin install two.wasm --name app --canary 90%").fails(&["1% to 50%"]);
}

#[test]
fn an_approved_call_never_goes_to_a_canary() {
    let host = with_app();
    host.run("policy ask app_get").ok();
    host.run("plugin install two.wasm --name app --canary 50%").ok();
    for _ in 0..2 {
        let approval = host.call("app_get", json!({})).body["error"]["approval"].take();
        host.run(&format!("approvals approve {}", approval.as_str().unwrap())).ok();
        assert_eq!(answers(&host, "default", 1, 1), 1);
    }
}
