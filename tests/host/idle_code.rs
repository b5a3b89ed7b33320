//! Code is in memory only while its plugin is in use.

use std::fs;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Host, answering, wait_for};

fn briefly(serve: &mut Command) {
    serve.args(["--keep-code", "50ms"]);
}

fn wait_until_unloaded(host: &Host) {
    wait_for("idle code to leave memory", || host.metric("components_loaded") == 0);
}

#[test]
fn an_idle_plugins_code_leaves_memory_and_returns_for_a_call() {
    let host = Host::with(briefly);
    host.add("probe", "");
    host.install("one", &answering(1, "")).ok();
    host.run("enable one").ok();
    let tools = host.get("W/tools").body;
    for _ in 0..2 {
        wait_until_unloaded(&host);
        assert_eq!(host.get("W/tools").body, tools);
        assert_eq!(host.call("one_get", json!({})).result(), 1);
        assert_eq!(host.call("probe_count", json!({})).result(), 1);
    }
}

#[test]
fn a_start_loads_no_code_and_still_checks_arguments() {
    let own_cache = |serve: &mut Command| _ = serve.env_remove("TENON_CACHE");
    let mut host = Host::with(own_cache);
    host.add("word-count", "");
    let tools = host.get("W/tools").body;

    host.restart(Signal::TERM, own_cache);
    assert_eq!(host.get("W/tools").body, tools);
    host.call("word-count_count", json!({"text": 5})).fails(400, &["text"]);
    host.call("time_now", json!({"zone": 5})).fails(400, &["zone"]);
    assert_eq!(host.metric("components_loaded"), 0);
    assert_eq!(host.call("word-count_count", json!({"text": "a b"})).result(), 2);
    assert_eq!(host.metric("components_loaded"), 1);
}

#[test]
fn code_that_the_cache_has_lost_is_compiled_again_but_only_from_the_right_file() {
    let host = Host::with(|serve| briefly(serve.env_remove("TENON_CACHE")));
    let mut digests = Vec::new();
    for (name, number) in [("one", 1), ("two", 2)] {
        host.install(name, &answering(number, "")).ok();
        digests.push(host.run(&format!("enable {name} --json")).json()["digest"].take());
    }
    wait_until_unloaded(&host);
    for file in host.path("data/cache").read_dir().unwrap() {
        fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    let second = digests[1].as_str().unwrap().replace("sha256:", "data/blobs/");
    fs::write(host.path(&second), answering(3, "")).unwrap();

    assert_eq!(host.call("one_get", json!({})).result(), 1);
    host.call("two_get", json!({})).fails(503, &["damaged", "install it again"]);
    host.get("/v1/plugins/two/component").fails(503, &["damaged"]);

    wait_until_unloaded(&host);
    fs::remove_dir_all(host.path("data/cache")).unwrap();
    assert_eq!(host.call("one_get", json!({})).result(), 1);
}
