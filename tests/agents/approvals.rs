use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use super::script::{Stage, call};
use crate::harness::{assert_mentions, versioned};

impl Stage {
    /// The path of the last that `thread` has asked for.
    pub(super) fn approval(&self, thread: &str) -> String {
        assert_eq!(self.settled(thread)["status"], "waiting");
        let asked = self.events_of(thread, "approval_requested").pop().unwrap();
        format!("W/approvals/{}", asked["approval"]["id"].as_str().unwrap())
    }

    pub(super) fn approve(&self, thread: &str) {
        self.post(&format!("{}/approve", self.approval(thread)), json!({}));
    }
}

#[test]
fn a_run_waits_for_its_approval_across_a_restart_and_uses_it_once() {
    let mut stage = Stage::new(json!({}));
    stage.run("policy ask probe_kv_increment").ok();
    let add = call("probe_kv_increment", json!({"key": "n"}));
    let thread = stage.begin(json!([
        call("probe_kv_increment", json!({"key": 5, "by": []})),
        add,
        add,
        "Done"
    ]));
    let first = stage.approval(&thread);
    stage.host.restart(Signal::KILL, |_| {});
    assert_eq!(stage.get("W/approvals").body["approvals"][0]["arguments"], json!({"key": "n"}));
    let member = stage.new_token("--role member");
    stage.ask_as(&member, Method::POST, &format!("{first}/approve"), json!({})).fails(403, &[]);
    stage.get_as(&member, &first).fails(404, &[]);
    stage.approve(&thread);
    stage
        .ask(Method::POST, &format!("{first}/approve"), json!({}))
        .fails(404, &["used or expired"]);

    stage.post(&format!("{}/deny", stage.approval(&thread)), json!({}));
    assert_eq!(stage.answer(&thread), "Done");
    let statuses: Vec<_> =
        stage.pieces(&thread, "tool_result").iter().map(|it| it["status"].clone()).collect();
    assert_eq!(statuses, ["failed", "ok", "denied"]);
    assert_eq!(stage.call("probe_kv_get", json!({"key": "n"})).result(), "1");
    assert_eq!(stage.get("W/approvals").body["approvals"], json!([]));
    assert_mentions(stage.run("audit").ok(), &["approval.approve", "approval.deny"]);
}

#[test]
fn an_approval_covers_the_code_that_was_shown_and_ends_with_its_run() {
    let stage = Stage::new(json!({}));
    stage.install("thing", &versioned("thing", "1.0.0")).ok();
    stage.run("enable thing").ok();
    stage.run("policy ask thing_get").ok();
    let thread = stage.begin(json!([call("thing_get", json!({})), call("thing_get", json!({}))]));
    stage.settled(&thread);
    stage.install("thing", &versioned("thing", "2.0.0")).ok();
    stage.approve(&thread);
    assert_eq!(stage.events_of(&thread, "approval_requested").len(), 2);
    stage.approve(&thread);
    stage.settled(&thread);
    stage.post(&format!("{thread}/cancel"), json!({}));
    assert_eq!(stage.results(&thread), ["ok: 200", "not_run: The call was not run."]);
    assert_eq!(stage.get("W/approvals").body["approvals"], json!([]));
}
