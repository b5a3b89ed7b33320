use serde_json::json;

use super::peer::Peer;
use crate::agents::script::{Stage, call};
use crate::harness::{Host, assert_mentions, wait_for};

#[test]
fn a_device_reaches_only_its_own_agent_threads_and_files() {
    let stage = Stage::new(json!({"tools": ["probe_echo"]}));
    stage.add_agent("b", json!({})).result();
    stage.new_user("ada", "--role admin");
    let (mut one, mut other) = (
        Peer::device(&stage, 1, "--agent a --owner ada"),
        Peer::device(&stage, 2, "--agent a --owner ada"),
    );
    let thread = one.begin_thread(json!([
        call("probe_echo", json!({"value": "in a run"})),
        call("time_now", json!({}))
    ]));
    assert_mentions(&one.settled(&thread), &[r#""status":"ok","text":"in a run""#, "no tool"]);
    one.ok("PUT files/own.txt?project=personal", json!("mine"));

    other.fails(&format!("GET {thread}"), json!({}), 404, "no thread");
    other.fails("GET files/own.txt?project=personal", json!({}), 404, "own.txt");
    one.fails("POST threads", json!({"agent": "b"}), 403, "not this device's agent");
    one.fails("POST tools/probe_echo", json!({"value": 1}), 403, "this device is not for");
    one.fails(
        "POST openai/chat/completions",
        json!({"model": "m", "messages": [{"role": "user", "content": "Hi"}]}),
        403,
        "model",
    );
    for method in
        ["GET files", "GET devices", "GET triggers", "POST pairings/BBBB-BBBB", "GET models"]
    {
        one.fails(method, json!({}), 403, "a device may not");
    }
    assert_eq!(one.ok("GET tools", json!({}))["tools"], json!([]));
    stage.run("workspace create other").ok();
    one.fails("GET /v1/workspaces/other/tools", json!({}), 403, "no role");
}

#[test]
fn a_device_calls_the_methods_for_devices_and_no_others() {
    let host = Host::start();
    host.add("ledger", "");
    let mut device = Peer::device(&host, 1, "--name lamp");
    let (id, method) =
        (host.get("W/devices/lamp").body["id"].take(), "POST services/ledger/methods");
    let told = device.ok(&format!("{method}/who_as_device"), json!({}))["result"].take();
    assert_eq!(
        (&told["kind"], &told["id"]),
        (&json!("device"), &json!(format!("device:{}", id.as_str().unwrap())))
    );
    device.fails(&format!("{method}/who"), json!({}), 403, "not for the tool");
    let mut favoured = Peer::device(&host, 2, "--tool ledger_who_as_member");
    favoured.fails(&format!("{method}/who_as_member"), json!({}), 403, "is not for devices");
}

#[test]
fn a_device_has_a_memory_of_its_own_which_its_next_owner_does_not_get() {
    let stage = Stage::new(json!({"tools": ["memory_*"]}));
    stage.run("enable memory --yes").ok();
    let [_, _] = ["ada", "bob"].map(|name| stage.new_user(name, "--role member"));
    let mut toy = Peer::device(&stage, 1, "--name toy --agent a --owner ada");
    toy.ok("POST services/memory/methods/remember", json!({"fact": "Has a cat"}));
    let thread = toy.begin_thread(json!(["Hello"]));
    toy.settled(&thread);
    assert_mentions(&stage.requests()[0].to_string(), &["Has a cat"]);
    let facts =
        |peer: &mut Peer| peer.ok("POST services/memory/methods/list", json!({}))["result"].take();
    assert_eq!(facts(&mut Peer::device(&stage, 2, "--agent a --owner ada")), json!([]));

    stage.run("device edit toy --owner bob").ok();
    let mut toy = Peer::again(&stage, 1);
    toy.fails(&format!("GET {thread}"), json!({}), 404, "no thread");
    wait_for("its facts to go", || facts(&mut toy) == json!([]));
}

#[test]
fn a_run_that_waited_while_its_device_was_blocked_never_goes_on() {
    let stage = Stage::new(json!({}));
    stage.run("policy ask probe_echo").ok();
    let mut toy = Peer::device(&stage, 1, "--name toy --agent a");
    let thread = toy.begin_thread(json!([call("probe_echo", json!({"value": 1}))]));
    toy.settled(&thread);
    stage.run("device block toy").ok();
    stage.run("device unblock toy").ok();
    let approval = stage.get("W/approvals").body["approvals"][0]["id"].take();
    stage.run(&format!("approvals approve {}", approval.as_str().unwrap())).ok();
    let mut toy = Peer::again(&stage, 1);
    wait_for("it to fail", || {
        toy.ok(&format!("GET {thread}"), json!({}))["run"]["status"] == "failed"
    });
    assert!(!toy.settled(&thread).contains(r#""status":"ok""#));
}
