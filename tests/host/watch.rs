//! `serve --watch`.

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Home, Host, answering, wait_for};

#[test]
fn files_are_loaded_as_they_come_and_a_half_written_one_changes_nothing() {
    Host::fill_cache();
    let home = Home::new();
    home.write("drop/early.wasm", answering(1, ""));
    let host = Host::in_home(home, |serve| _ = serve.args(["--watch", "drop"]));
    let wait_for_answer = |tool: &str, number: u32| {
        wait_for(tool, || host.call(tool, json!({})).body["result"] == number)
    };
    wait_for_answer("early_get", 1);

    let next = answering(2, "");
    host.write("drop/early.wasm", &next[..next.len() / 2]);
    wait_for("the complaint", || host.output().contains("truncated"));
    assert_eq!(host.call("early_get", json!({})).result(), 1);
    host.write("drop/early.wasm", next);
    wait_for_answer("early_get", 2);

    host.run("disable early").ok();
    host.write("drop/early.wasm", answering(3, ""));
    host.write("drop/notes.txt", "not a component");
    host.write("drop/Late_One.WASM", answering(4, ""));
    wait_for_answer("late-one_get", 4);
    wait_for("the second swap", || host.output().matches("Replaced early").count() == 2);
    host.call("early_get", json!({})).fails(404, &["not enabled"]);
    assert!(!host.output().contains("notes.txt"));
}

#[test]
fn a_restart_does_not_undo_a_rollback() {
    let mut host = Host::start();
    for number in [1, 2] {
        host.install("app", &answering(number, "")).ok();
    }
    host.run("enable app").ok();
    host.run("plugin rollback app").ok();

    host.restart(Signal::TERM, |serve| _ = serve.args(["--watch", "."]));
    for name in ["first", "second"] {
        host.write(&format!("{name}.wasm"), answering(name.len() as u32, ""));
        wait_for(name, || host.output().contains(&format!("Enabled {name}")));
    }
    assert_eq!(host.call("app_get", json!({})).result(), 1);
}

#[test]
fn a_folder_or_workspace_that_is_not_there_is_refused() {
    Home::new().run("serve --watch . -w absent").fails(&["no workspace `absent`"]);
    Home::new().run("serve --watch absent").fails(&["cannot watch absent"]);
}
