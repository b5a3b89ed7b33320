//! `cargo xtask interop agents` kills a longer run at each of its steps.

use std::io::Write;

use rustix::process::Signal;
use serde_json::json;

use super::script::{Stage, call, reply};
use crate::harness::{Upstream, assert_mentions, wait_for};
use crate::models::vendor::{begin_stream, delta, manual};

#[test]
fn a_call_in_flight_is_repeated_only_if_it_is_idempotent() {
    let silent =
        Upstream::listen(|stream| std::io::copy(&mut &stream, &mut std::io::sink()).map(drop));
    let mut stage = Stage::new(json!({}));
    stage.run(&format!("enable probe --allow-host {}", silent.address)).ok();
    let both = [
        call("probe_http", json!({"url": silent.url("/")})),
        call("probe_sleep", json!({"ms": 3000})),
    ];
    let thread = stage.begin(json!([both, "Done"]));
    wait_for("the request", || silent.connections() == 1);
    stage.host.restart(Signal::KILL, |_| {});
    assert_eq!(stage.answer(&thread), "Done");
    let results = stage.results(&thread);
    assert_mentions(&results[0], &["unknown: ", "may or may not"]);
    assert_eq!((&*results[1], silent.connections()), ("ok: 3000", 1));
}

#[test]
fn a_reply_that_was_cut_off_is_asked_for_again_after_a_reset() {
    for signal in [Signal::KILL, Signal::TERM] {
        let (server, connections) = manual();
        let mut stage = Stage::on(&server, json!({}), "");
        let thread = stage.begin("Hello");
        let mut first = connections.recv().unwrap();
        begin_stream(&mut first, &[delta(json!({"content": "Hal"}), None)]);
        stage.follow(&stage.token, &thread, 0).until("delta");
        stage.host.restart(signal, |_| {});
        connections.recv().unwrap().write_all(&reply(&"Whole".into())).unwrap();
        assert_eq!(stage.answer(&thread), "Whole");
        let kinds: Vec<_> =
            stage.follow(&stage.token, &thread, 2).take(3).map(|(kind, _)| kind).collect();
        assert_eq!(kinds, ["reset", "message", "run_ended"]);
    }
}

#[test]
fn a_run_keeps_the_agent_and_the_workflow_that_it_began_with() {
    let built_in = |stage: &Stage, name| {
        let request = stage.request(reqwest::Method::GET, &format!("/v1/plugins/{name}/component"));
        stage.write("flow.wasm", request.send().unwrap().bytes().unwrap());
        stage.run("plugin install flow.wasm --name flow").ok();
    };
    let mut stage = Stage::new(json!({}));
    built_in(&stage, "chat");
    stage.add_agent("a", json!({"workflow": "flow", "instructions": "Old"})).result();
    stage.run("policy ask probe_echo").ok();
    let thread = stage.begin(json!([call("probe_echo", json!({}))]));
    stage.settled(&thread);
    built_in(&stage, "plan");
    stage.run("plugin remove flow").fails(&["is the workflow of `a`"]);
    stage.add_agent("a", json!({"instructions": "New"})).result();
    stage.run("plugin remove flow").ok();
    stage.host.restart(Signal::KILL, |_| {});
    stage.approve(&thread);
    stage.answer(&thread);
    assert_eq!(stage.requests().pop().unwrap()["messages"][0]["content"], "Old");
    stage.send(&thread, "Again", None);
    stage.answer(&thread);
    assert_eq!(stage.requests().pop().unwrap()["messages"][0]["content"], "New");
}
