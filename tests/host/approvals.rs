//! Policy: allow, deny, or ask a person.

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Editor, Host, Reply, answering, assert_mentions};

/// Runs the command that a refusal names.
fn approve(host: &Host, words: &str) {
    host.run(words.split_once("`tenon ").unwrap().1.split('`').next().unwrap()).ok();
}

fn id_of(reply: Reply) -> String {
    reply.fails(403, &["approval_required"]);
    reply.body["error"]["approval"].as_str().unwrap().into()
}

#[test]
fn a_denied_tool_is_hidden_and_refused_whatever_it_says_of_itself() {
    let host = Host::with_probe("--allow-tool *");
    let mut editor = Editor::open(&mut host.command("mcp"));
    host.run("policy deny time_*").ok();
    assert_eq!(editor.receive()["method"], "notifications/tools/list_changed");
    assert!(!host.tool_names().contains(&"time_now".into()));
    host.call("time_now", json!({})).fails(403, &["policy denies", "tenon policy allow time_now"]);
    host.call("probe_call", json!({"tool": "time_now"})).fails(422, &["policy denies"]);
    assert_eq!(editor.call("time_now", json!({}))["isError"], true);

    assert_eq!(host.entries("logs --denied").len(), 3);
    host.run("policy allow time_now").ok();
    host.call("time_now", json!({})).result();
    host.run("policy remove time_now").ok();
    host.call("time_now", json!({})).fails(403, &[]);
    assert!(host.run("policy deny tiem_*").stderr.contains("decides no tool"));
}

#[test]
fn an_ask_returns_at_once_outlasts_a_kill_and_lets_the_same_call_run_once() {
    let mut host = Host::with_probe("");
    host.run("policy ask probe_kv_increment").ok();
    let member = host.new_token("--role member");
    let call = |host: &Host, arguments| host.call_as(&member, "probe_kv_increment", arguments);
    call(&host, json!({"kye": "k"})).fails(400, &["kye"]);
    let asked = call(&host, json!({"key": "k", "by": 5}));
    let hint = asked.body["error"]["hint"].as_str().unwrap().to_owned();
    let id = id_of(asked);
    assert_eq!(id_of(call(&host, json!({"by": 5, "key": "k"}))), id);
    host.run_as(&member, &format!("approvals approve {id}")).fails(&["may not decide"]);

    host.restart(Signal::KILL, |_| {});
    assert_mentions(host.run("approvals").ok(), &[&id, "pending", r#"{"by":5,"key":"k"}"#]);
    approve(&host, &hint);
    host.restart(Signal::KILL, |_| {});
    let statuses = std::thread::scope(|calls| {
        [(); 8]
            .map(|()| calls.spawn(|| call(&host, json!({"key": "k", "by": 5})).status))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(statuses.iter().filter(|status| **status == 200).count(), 1);
    host.restart(Signal::KILL, |_| {});
    assert_ne!(id_of(call(&host, json!({"key": "k", "by": 5}))), id);
    assert_eq!(host.call("probe_kv_get", json!({"key": "k"})).result(), "5");
}

#[test]
fn an_approval_covers_no_other_arguments_caller_or_version() {
    let host = Host::with_probe("");
    host.install("one", &answering(1, "")).ok();
    for line in ["enable one", "policy ask *"] {
        host.run(line).ok();
    }
    for (tool, arguments) in [("probe_echo", json!({"value": 1})), ("one_get", json!({}))] {
        host.run(&format!("approvals approve {}", id_of(host.call(tool, arguments)))).ok();
    }
    id_of(host.call("probe_echo", json!({"value": "1"})));
    id_of(host.call_as(&host.new_token("--role admin"), "probe_echo", json!({"value": 1})));
    assert_eq!(host.call("probe_echo", json!({"value": 1})).result(), 1);

    host.install("one", &answering(2, "")).ok();
    let id = id_of(host.call("one_get", json!({})));
    host.run(&format!("approvals deny {id}")).ok();
    host.call("one_get", json!({})).fails(403, &["`administrator` has denied"]);
    host.run("plugin rollback one").ok();
    assert_eq!(host.call("one_get", json!({})).result(), 1);
}

#[test]
fn an_mcp_client_is_told_the_command_and_a_plugin_cannot_ask() {
    let host = Host::with_probe("--allow-tool time_now");
    host.run("policy ask time_now").ok();
    host.call("probe_call", json!({"tool": "time_now"})).fails(422, &["a plugin cannot call it"]);
    assert_eq!(host.run("approvals --json").json(), json!({"approvals": []}));

    let mut editor = Editor::open(&mut host.command("mcp"));
    let asked = editor.call("time_now", json!({}));
    assert_eq!(asked["isError"], true);
    approve(&host, asked["content"][0]["text"].as_str().unwrap());
    assert_eq!(
        [(); 2].map(|()| editor.call("time_now", json!({}))["isError"].take()),
        [false, true]
    );
}

#[test]
fn what_waits_is_bounded_and_cannot_deceive_the_approver() {
    let host = Host::with_probe("");
    host.run("policy ask probe_echo").ok();
    host.call("probe_echo", json!({"value": "x".repeat(2 << 20)})).fails(413, &["1 MiB"]);
    let id = id_of(host.call("probe_echo", json!({"value": "a\u{1b}[2K\u{202e}b\u{200b}é"})));
    assert!(host.run(&format!("approvals show {id}")).ok().contains("a\\u001b[2K\\u202eb\\u200bé"));
    (1..100).for_each(|n| drop(id_of(host.call("probe_echo", json!({"value": n})))));
    host.call("probe_echo", json!({})).fails(429, &["100 approvals"]);
    id_of(host.call_as(&host.new_token("--role member"), "probe_echo", json!({})));
    host.run(&format!("approvals deny {id}")).ok();
    id_of(host.call("probe_echo", json!({})));
}
