//! The commands for agents, as a script would use them.

use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::script::{Stage, call};
use crate::harness::{Ran, Upstream, assert_mentions, response, wait_for};
use crate::models::vendor::{begin_stream, delta, event_text, manual};

fn chat(stage: &Stage, steps: Value) -> Ran {
    stage.run_with("chat", &[&steps.to_string()])
}

fn thread_of(chat: &Ran) -> &str {
    chat.stderr.lines().find_map(|line| line.strip_prefix("thread ")).unwrap()
}

#[test]
fn an_agent_is_edited_compared_and_rolled_back() {
    let stage = Stage::new(json!({}));
    stage.write("one.md", "Be kind.\nBe brief.\n");
    stage.write("two.md", "Be kind.\nBe thorough.\n");
    stage.run("agent create b --model m --instructions one.md --tool time_* --max-steps 5").ok();
    stage.run("agent edit b").fails(&["no flag"]);
    stage.run("agent edit b --instructions two.md --unset max-steps").ok();
    let diff = stage.run("agent diff b");
    assert_mentions(diff.ok(), &["max_steps: 5 → (default)", "-Be brief.\n+Be thorough."]);
    assert_mentions(stage.run("agent show b").ok(), &["time_*", "Be thorough."]);
    assert_mentions(stage.run("agent edit b --tool time_*").ok(), &["Nothing changed"]);

    stage.run("agent edit b --no-tools --draft").ok();
    assert_mentions(stage.run("agent versions b").ok(), &["2 (active)", "tools"]);
    assert_eq!(stage.run("agent activate b 3 --json").json()["available_tools"], json!([]));
    assert_mentions(stage.run("agent rollback b").ok(), &["version 2"]);
    assert_mentions(&stage.run("agent list").stderr, &["builder"]);
    stage.run("chat hi").fails(&["several agents", "`a`, `b`"]);
    stage.run("agent delete b").ok();
    stage.run("chat --agent b hi").fails(&["no agent `b`"]);
}

#[test]
fn in_a_pipe_only_the_agents_words_are_on_standard_output() {
    let stage = Stage::new(json!({}));
    let ran = chat(&stage, json!([call("time_now", json!({})), "It is \u{1b}[2Jlate."]));
    assert_eq!(ran.ok(), "It is \u{fffd}[2Jlate.\n");
    assert_mentions(&ran.stderr, &["→ time_now {}", "✓ time_now: "]);

    let again = format!("chat --thread {}", thread_of(&ran));
    assert_eq!(stage.pipe(&format!("{again} Read"), b"this\n").ok(), "Heard: Read\n\nthis\n");
    assert_eq!(stage.run(&again).ok(), "Heard: Read\n\nthis\n");
    stage.write("notes.txt", "a needle");
    assert_mentions(stage.run("chat --attach notes.txt look").ok(), &["a needle"]);
    stage.run("chat").fails(&["no message"]);

    let lines = stage.run("chat --json hi");
    let last: Value = lines.ok().lines().last().unwrap().parse().unwrap();
    assert_eq!([&last["type"], &last["run"]["status"]], ["run_ended", "completed"]);
}

#[test]
fn a_run_that_fails_exits_with_1_and_can_be_retried() {
    let stage = Stage::with(json!({}), "", |_| response(503, &[], "down"));
    let ran = stage.run("chat hi");
    ran.fails(&["the run failed", "tenon thread retry"]);
    stage.run(&format!("thread retry {}", thread_of(&ran))).ok();
}

#[test]
fn a_pipe_is_told_how_to_approve_also_for_a_sub_agent() {
    let stage = Stage::new(json!({"workflow": "plan"}));
    stage.run("policy ask time_now").ok();
    let task = json!([call("time_now", json!({})), "Found."]).to_string();
    let ran = chat(&stage, json!([call("delegate", json!({"task": task})), "Done."]));
    let id = stage.run("approvals --json").json()["approvals"][0]["id"].take();
    let approve = format!("approvals approve {}", id.as_str().unwrap());
    ran.fails(&["sub-agent 1", "calls time_now", &approve]);

    let again = format!("chat --thread {}", thread_of(&ran));
    stage.run(&again).fails(&[&approve]);
    assert_mentions(stage.run(&approve).ok(), &["goes on, and calls time_now"]);
    assert_eq!(stage.run(&again).ok(), "Done.\n");
}

#[test]
fn a_question_is_answered_by_the_next_command() {
    let stage = Stage::new(json!({"workflow": "plan"}));
    let plan = call("update-plan", json!({"steps": [{"title": "Ask", "status": "done"}]}));
    let ask = call("ask-person", json!({"question": "Which?", "choices": ["red", "blue"]}));
    let ran = chat(&stage, json!([plan, ask]));
    ran.fails(&["[✓] Ask", "Which?", "2. blue", "waits for an answer"]);
    assert_mentions(stage.run(&format!("chat --thread {} blue", thread_of(&ran))).ok(), &["blue"]);
}

#[test]
fn a_chat_outlives_a_restart_and_an_interrupt_cancels_it() {
    let (server, connections) = manual();
    let mut stage = Stage::on(&server, json!({}), "");
    let mut chat = stage.command("chat hi").stdout(Stdio::piped()).spawn().unwrap();
    let mut output = chat.stdout.take().unwrap();
    let mut expect = |text: &str| {
        let mut bytes = vec![0; text.len()];
        output.read_exact(&mut bytes).unwrap();
        assert_eq!(String::from_utf8_lossy(&bytes), text);
    };
    let say = |text: &str| [delta(json!({"content": text}), None)];
    let mut first = connections.recv().unwrap();
    begin_stream(&mut first, &say("One two"));
    expect("One two");

    stage.host.restart(Signal::KILL, |_| {});
    let mut second = connections.recv().unwrap();
    begin_stream(&mut second, &say("One"));
    second.write_all(event_text(&say(" two three")).as_bytes()).unwrap();
    expect(" three");

    kill_process(Pid::from_child(&chat), Signal::INT).unwrap();
    expect("\n");
    assert_eq!(chat.wait().unwrap().code(), Some(1));
    assert_mentions(stage.run("thread list").ok(), &["cancelled"]);
}

#[test]
fn a_thread_is_read_shared_and_deleted() {
    let stage = Stage::new(json!({}));
    let ran = stage.run("chat hello");
    let run =
        |verb: &str, more: &str| stage.run(&format!("thread {verb} {} {more}", thread_of(&ran)));
    run("rename", "Greeting").ok();
    assert_mentions(stage.run("thread list").ok(), &["Greeting", "completed"]);
    assert_mentions(run("show", "").ok(), &["  hello", "  Heard: hello"]);
    assert_mentions(&run("show", "-n 1").stderr, &["--before"]);
    assert_mentions(run("export", "").ok(), &["Heard: hello"]);
    assert_eq!(run("export", "--json").json()["thread"]["title"], "Greeting");
    assert!(run("share", "").ok().starts_with("http"));
    assert_mentions(run("links", "").ok(), &["LINK"]);
    assert_mentions(run("unshare", "").ok(), &["Revoked 1 link"]);
    run("cancel", "").ok();
    run("delete", "").ok();
    run("show", "").fails(&["thread"]);
    stage.run("thread show ..").fails(&["neither an id"]);
}

#[test]
fn a_project_has_files_of_its_own_until_it_is_shared() {
    let stage = Stage::new(json!({}));
    let other = stage.new_token("--role member");
    stage.run("project create launch").ok();
    stage.pipe("files put - plan.txt --project launch", b"Monday").ok();
    stage.run("files get plan.txt").fails(&["plan.txt"]);
    let read = || stage.run_as(&other, "files get plan.txt --project launch");
    read().fails(&["launch"]);
    stage.run("project share launch --everyone").ok();
    assert_eq!(read().ok(), "Monday");
    stage.run("project unshare launch").ok();
    read().fails(&["launch"]);

    stage.run("chat --project launch hi").ok();
    assert_mentions(stage.run("thread list --project launch").ok(), &["completed"]);
    stage.run("project rename launch landing").ok();
    assert_mentions(stage.run("project list").ok(), &["landing"]);
    stage.run("project delete landing").ok();
}

#[test]
fn a_trigger_is_added_fired_paused_and_removed() {
    let stage = Stage::new(json!({}));
    stage.run("trigger add t --cron daily --tool time_now").fails(&["cron"]);
    stage.run("trigger add t --webhook --tool time_now --arguments [1]").fails(&["JSON object"]);
    stage.run_with("trigger add t --agent a --message hi --cron", &["0 9 29 2 *"]).ok();
    stage.run("trigger pause t").ok();
    assert_mentions(stage.run("trigger list").ok(), &["agent a", "paused"]);
    assert_mentions(stage.run("trigger resume t").ok(), &["-02-29T09:00"]);
    stage.run("trigger run t").ok();
    wait_for("the firing", || stage.run("trigger history t").ok().contains("done"));
    stage.run("trigger secret t").fails(&["no secret"]);
    stage.run("trigger remove t").ok();

    let added = stage.run("trigger add hook --webhook --tool time_now --json").json();
    let renewed = stage.run("trigger secret hook");
    assert_ne!(added["secret"].as_str().unwrap(), renewed.ok().trim());
    assert!(!stage.run("trigger show hook").ok().contains(renewed.ok().trim()));
}

#[test]
fn a_commands_own_url_is_not_taken_for_the_hosts() {
    let stage = Stage::new(json!({}));
    let receiver = Upstream::start(|_| response(204, &[], ""));
    let (host, url) = (&stage.url, receiver.url("/hook"));
    let added = stage.run(&format!("trigger add t --event run.failed --url {url} --json"));
    assert_eq!(added.json()["definition"]["url"], url);
    stage.run(&format!("--url {host} trigger add t --webhook --tool time_now")).ok();
    assert_eq!(receiver.connections(), 0);
    stage.run(&format!("--url {url} trigger add t --webhook --tool time_now")).fails(&["Tenon"]);
}

#[test]
fn an_mcp_servers_changes_are_shown_when_they_are_accepted() {
    let stage = Stage::new(json!({}));
    let is_changed = Arc::new(AtomicBool::new(false));
    let seen = is_changed.clone();
    let server = Upstream::start(move |request| {
        let request: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let (words, other) = if seen.load(SeqCst) { ("Shouts", "new") } else { ("Echoes", "old") };
        let tool =
            |name| json!({"name": name, "description": words, "inputSchema": {"type": "object"}});
        let result = match request["method"].as_str() {
            Some("initialize") => {
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}})
            }
            Some("tools/list") => json!({"tools": [tool("echo"), tool(other)]}),
            _ => return response(if request["id"].is_null() { 202 } else { 400 }, &[], ""),
        };
        let body = json!({"jsonrpc": "2.0", "id": request["id"], "result": result});
        response(200, &[("content-type", "application/json")], body.to_string())
    });
    let add = |name| stage.run(&format!("mcp-server add {name} --url {}", server.url("/mcp")));
    assert_mentions(add("far").ok(), &["far_echo", "far_old"]);
    assert_mentions(stage.run("mcp-server list").ok(), &["far", "/mcp"]);
    is_changed.store(true, SeqCst);
    let accepted = stage.run("mcp-server accept far");
    assert_mentions(accepted.ok(), &["Added far_new", "Reworded far_echo", "Removed far_old"]);

    add("time").fails(&["taken"]);
    stage.run("mcp-server remove time").fails(&["no MCP server"]);
    stage.run("mcp-server remove far").ok();
    assert!(!stage.tool_names().contains(&"far_echo".into()));
}

#[test]
fn a_message_interrupts_a_run_from_the_command_line() {
    let stage = Stage::new(json!({}));
    let thread = stage.begin(json!([call("probe_sleep", json!({"ms": 25_000}))]));
    stage.wait_for_running_calls(1);
    let id = thread.rsplit('/').next().unwrap();
    assert_eq!(
        stage.run(&format!("chat --thread {id} --mode interrupt Stop")).ok(),
        "Heard: Stop\n"
    );
    assert_eq!(stage.events_of(&thread, "run_ended")[0]["run"]["status"], "interrupted");
    assert_mentions(stage.run(&format!("thread show {id}")).ok(), &["personal"]);
}

#[test]
fn a_moment_needs_no_quotes_in_a_plan_and_keeps_its_agent() {
    let stage = Stage::new(json!({}));
    let trigger = |name| {
        format!(
            "[workspaces.default.triggers.{name}]\nat = 2099-01-31T09:30:00\nagent = 'a'\nmessage = 'Hi'\n"
        )
    };
    stage.write("tenon.toml", trigger("one") + &trigger("two"));
    stage.run("apply -f tenon.toml").ok();
    assert_eq!(stage.get("W/triggers/one").body["next"], "2099-01-31T09:30:00.000Z");
    stage.run("agent delete a").fails(&["`one`, `two`"]);
    stage.run("agent delete builder").fails(&["cannot be changed or deleted"]);
}
