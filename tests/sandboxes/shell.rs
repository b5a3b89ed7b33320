use serde_json::json;

use super::{has_bubblewrap, printed, processes_of, sh, sleeper, workstation};
use crate::harness::{Home, assert_mentions, wait_for};

#[test]
fn bubblewrap_keeps_the_contract() {
    if has_bubblewrap() {
        assert_mentions(
            Home::new().run("plugin test --built-in bubblewrap").ok(),
            &["8 cases passed"],
        );
    }
}

#[test]
fn the_tool_and_the_command_line_share_a_sandbox_and_its_folder() {
    let Some(host) = workstation("") else { return };
    printed(&host, "echo kept >~/home.txt; echo shared >a.txt");
    assert_eq!(host.get("W/files/a.txt").text, "shared\n");
    assert_eq!(host.run_with("sandbox exec", &["cat ~/home.txt"]).ok(), "kept\n");
    assert_eq!(host.run_with("sandbox exec -- echo", &["$HOME; b"]).ok(), "$HOME; b\n");
    let failed = host.run_with("sandbox exec", &["echo why >&2; exit 9"]);
    assert_eq!((failed.code, &*failed.stderr), (Some(9), "why\n"));
    assert_eq!(sh(&host, "exit 9").result()["exit_code"], 9);
    assert_eq!(host.run_with("sandbox exec", &["seq 300000"]).ok().lines().count(), 300_000);
    assert_mentions(host.run("sandbox list").ok(), &["1 of 16", "tool calls"]);
    assert_eq!(host.entries("logs --tool sandbox:bubblewrap").len(), 4);

    host.run("policy deny sandbox:*").ok();
    host.run("sandbox exec true").fails(&["denies `sandbox:bubblewrap`"]);
}

#[test]
fn a_background_job_outlives_its_call_and_is_killed_with_its_children() {
    let (Some(host), child) = (workstation(""), sleeper()) else { return };
    let command =
        format!("echo one; {child} & until [ -e go ]; do sleep 0.05; done; echo two; wait");
    let job = json!({"name": "server", "command": command});
    let mut heard = vec![host.call("shell_start", job.clone()).result()];
    host.call("shell_start", job).fails(400, &["is running"]);
    printed(&host, "touch go");
    let all = |heard: &[serde_json::Value]| {
        String::from_iter(heard.iter().flat_map(|it| it["stdout"].as_str()))
    };
    wait_for("its output", || {
        heard.push(host.call("shell_output", json!({"name": "server"})).result());
        all(&heard).contains("two")
    });
    assert_eq!((&*all(&heard), processes_of(&child)), ("one\ntwo\n", 1));

    assert_eq!(host.call("shell_kill", json!({"name": "server"})).result()["running"], false);
    wait_for("its child to go", || processes_of(&child) == 0);
    host.call("shell_output", json!({"name": "other"})).fails(400, &["`server`"]);
}
