//! Agents as models, and as tools.

use serde_json::{Value, json};

use super::script::{Stage, call, reply};
use crate::harness::{Editor, assert_mentions, wait_for};
use crate::models::vendor::{chunks, post, text};

fn asking(steps: Value, stream: bool) -> Value {
    let messages = json!([
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": "Earlier"},
        {"role": "assistant", "content": "Yes"},
        {"role": "user", "content": steps.to_string()},
    ]);
    json!({"model": "agent:a", "stream": stream, "messages": messages})
}

#[test]
fn an_agent_is_a_model_that_leaves_no_thread_behind() {
    let stage = Stage::new(json!({"instructions": "Be brief."}));
    let (path, steps) =
        ("W/openai/chat/completions", json!([call("probe_echo", json!({"value": "two words"}))]));
    assert_mentions(&stage.get("W/openai/models").text, &["agent:a"]);
    let whole = post(&stage, path, &asking(steps.clone(), false));
    assert_eq!(
        (text(&whole), &whole.body["usage"]["prompt_tokens"]),
        ("Heard: two words", &json!(2000))
    );
    let first = stage.requests().remove(0)["messages"].take();
    assert_eq!([&first[0]["content"], &first[2]["content"]], ["Be brief.\n\nBe kind.", "Yes"]);
    let streamed = chunks(&post(&stage, path, &asking(steps.clone(), true)));
    assert_eq!(
        String::from_iter(
            streamed.iter().filter_map(|it| it["choices"][0]["delta"]["content"].as_str())
        ),
        "Heard: two words"
    );
    assert_mentions(
        &post(&stage, "W/openai/responses", &json!({"model": "agent:a", "input": "Hi"})).text,
        &["Heard: Hi"],
    );
    wait_for("the threads to go", || stage.get("W/threads").body["threads"] == json!([]));

    stage.run("policy ask probe_echo").ok();
    assert_mentions(
        &post(&stage, path, &asking(steps, false)).text,
        &["tenon approvals approve", "tenon chat --thread"],
    );
    assert_eq!(stage.get("W/threads").body["threads"][0]["run"]["status"], "waiting");
}

#[test]
fn an_agent_is_an_mcp_tool_whose_run_ends_when_its_caller_leaves() {
    let stage = Stage::new(json!({"as_tool": true, "description": "Helps."}));
    let mut editor = Editor::open(&mut stage.command("mcp"));
    let first = editor.call("agent-a", json!({"message": "One"}))["structuredContent"].take();
    assert_eq!(first["text"], "Heard: One");
    let second =
        stage.call("agent-a", json!({"message": "Two", "thread": first["thread"]})).result();
    assert_eq!((&second["text"], &second["thread"]), (&json!("Heard: Two"), &first["thread"]));
    assert!(!stage.requests()[0]["tools"].to_string().contains("agent-a"));

    let nap = json!([call("probe_sleep", json!({"ms": 60_000}))]).to_string();
    let id = editor.send("tools/call", json!({"name": "agent-a", "arguments": {"message": nap}}));
    wait_for("the nap", || stage.get("W/quota").body["calls_running"] == 1);
    editor.notify("notifications/cancelled", json!({"requestId": id}));
    wait_for("the end", || {
        stage.get("W/threads").body["threads"][0]["run"]["status"] == "cancelled"
    });
}

#[test]
fn an_agent_that_calls_itself_meets_a_limit() {
    let stage = Stage::with(json!({"as_tool": true, "tools": ["agent-*"]}), "", |request| {
        let last = request["messages"].as_array().unwrap().last().unwrap();
        reply(&if last["role"] == "tool" {
            last["content"].clone()
        } else {
            call("agent-a", json!({"message": "Again"}))
        })
    });
    assert_mentions(&stage.answer(&stage.begin("Go")), &["4 deep"]);
}

#[test]
fn a_caller_who_leaves_takes_back_their_message_and_stops_no_other_run() {
    let stage = Stage::new(json!({"as_tool": true}));
    let busy = stage.begin(json!([call("probe_sleep", json!({"ms": 60_000}))]));
    stage.add_agent("a", json!({"as_tool": true, "tools": ["agent-a"]})).result();
    let caller = stage.begin(json!([call(
        "agent-a",
        json!({"message": "Later", "thread": busy["W/threads/".len()..]})
    )]));
    wait_for("the message", || stage.get(&busy).body["queued"] == 1);
    stage.post(&format!("{caller}/cancel"), json!({}));
    wait_for("it to go", || stage.get(&busy).body["queued"] == 0);
    assert_eq!(stage.get(&busy).body["run"]["status"], "running");
}

#[test]
fn a_crash_ends_a_run_whose_client_was_its_only_reader() {
    let mut stage = Stage::new(json!({}));
    let body = asking(json!([call("probe_sleep", json!({"ms": 60_000}))]), false);
    let request = stage.request(reqwest::Method::POST, "W/openai/chat/completions").json(&body);
    let client = std::thread::spawn(|| request.send().is_err());
    stage.wait_for_running_calls(1);
    stage.host.restart(rustix::process::Signal::KILL, |_| {});
    assert!(client.join().unwrap());
    wait_for("the thread to go", || stage.get("W/threads").body["threads"] == json!([]));
}
