//! The workflow `plan`.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::script::{Stage, call};
use crate::harness::{assert_mentions, wait_for};

fn delegate(steps: Value) -> Value {
    call("delegate", json!({"task": steps.to_string()}))
}

fn children(stage: &Stage, thread: &str) -> Vec<String> {
    let children = stage.events_of(thread, "sub_agent");
    children.iter().map(|it| format!("W/threads/{}", it["thread"].as_str().unwrap())).collect()
}

#[test]
fn a_plan_is_shown_and_a_question_waits_for_its_answer() {
    let mut stage = Stage::new(json!({"workflow": "plan"}));
    let plan = |status| call("update-plan", json!({"steps": [{"title": "Ask", "status": status}]}));
    let question = call("ask-person", json!({"question": "Which?", "choices": ["Oak", "Ash"]}));
    let thread =
        stage.begin(json!([plan("started"), plan("in_progress"), question, plan("done"), "Done"]));
    assert_eq!(stage.settled(&thread)["status"], "waiting");
    assert_eq!(stage.events_of(&thread, "question")[0]["choices"], json!(["Oak", "Ash"]));
    stage.host.restart(Signal::KILL, |_| {});
    assert_eq!(stage.send(&thread, "Oak", None)["outcome"], "answered");
    assert_eq!(stage.answer(&thread), "Done");
    let (results, notes) = (stage.results(&thread), stage.events_of(&thread, "note"));
    assert_mentions(&results[0], &["failed: ", "steps", "status"]);
    assert_eq!(results[2], "ok: Oak");
    assert_eq!(
        Vec::from_iter(notes.iter().map(|it| &it["data"]["steps"][0]["status"])),
        ["in_progress", "done"]
    );
}

#[test]
fn sub_agents_work_side_by_side_across_a_crash_and_within_the_runs_limit() {
    let mut stage = Stage::new(json!({"workflow": "plan", "max_steps": 10}));
    let nap = call("probe_sleep", json!({"ms": 2500}));
    let endless = [vec![nap.clone()], vec![call("probe_echo", json!({})); 9]].concat();
    let thread = stage
        .begin(json!([[delegate(json!([nap, "Found it"])), delegate(endless.into())], "Done"]));
    stage.wait_for_running_calls(2);
    stage.host.restart(Signal::KILL, |_| {});
    assert_eq!(stage.answer(&thread), "Done");
    let mut results = stage.results(&thread);
    results.sort();
    assert_mentions(&results[0], &["failed: ", "limit of 3 steps"]);
    assert_eq!((&*results[1], &stage.settled(&thread)["steps"]), ("ok: Found it", &json!(7)));
    assert_eq!(stage.get("W/threads").body["threads"].as_array().unwrap().len(), 1);
}

#[test]
fn cancelling_and_deleting_a_thread_reach_its_sub_agents() {
    let stage = Stage::new(json!({"workflow": "plan"}));
    let thread =
        stage.begin(json!([delegate(json!([call("probe_sleep", json!({"ms": 60_000}))]))]));
    stage.wait_for_running_calls(1);
    let child = &children(&stage, &thread)[0];
    stage.post(&format!("{thread}/cancel"), json!({}));
    stage.wait_for_running_calls(0);
    assert_eq!(stage.settled(child)["status"], "cancelled");
    stage.ask(reqwest::Method::DELETE, &thread, json!({}));
    wait_for("the sub-agent's thread to go", || stage.get(child).status == 404);
}

#[test]
fn a_workflow_that_fails_ends_the_run_with_its_words() {
    let stage = Stage::new(json!({"config": {"paralel": "no"}}));
    let run = stage.settled(&stage.begin("Hello"));
    assert_mentions(&run["error"].to_string(), &["workflow_failed", "paralel"]);
    stage.add_agent("b", json!({"workflow": "probe"})).fails(400, &["not a workflow"]);
}
