//! The record of each call.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Editor, Host, Upstream, assert_mentions, response, wait_for};

fn column(entries: &[Value], key: &str) -> Vec<String> {
    entries.iter().map(|entry| entry[key].as_str().unwrap_or("-").into()).collect()
}

#[test]
fn a_record_says_who_ran_what_and_all_that_it_touched() {
    let [reached, denied] = [(); 2].map(|()| Upstream::start(|_| response(200, &[], "")));
    let host = Host::with_probe(&format!("--allow-host {}", reached.address));
    let ada = host.new_user("ada", "");
    host.call_as(&ada, "probe_http", json!({"url": reached.url("/private?path")})).result();
    host.call("probe_http", json!({"url": denied.url("/")}));
    host.call("probe_allocate", json!({"mib": 20, "hold_ms": 50})).result();
    host.call("probe_print", json!({"stderr": "a\nforged line"})).result();

    let [first, second, third, _] = &host.entries("logs")[..] else {
        panic!("there are four calls")
    };
    assert_eq!(
        (&first["who"], &first["tool"], &first["outcome"]),
        (&json!("ada"), &json!("probe_http"), &json!("ok"))
    );
    assert_eq!(
        (&first["digest"], &first["hosts"]),
        (&host.get("/v1/plugins/probe").body["digest"], &json!([reached.address]))
    );
    assert_eq!(
        second["denials"],
        json!([format!("network access to {} is not granted", denied.address)])
    );
    assert_eq!((&second["hosts"], &second["outcome"]), (&json!([]), &json!("error")));
    assert!(
        third["peak_memory"].as_u64().unwrap() > 20 << 20
            && third["duration_us"].as_u64().unwrap() >= 50_000
    );
    let printed = host.run("logs -v").stdout;
    assert_mentions(
        &printed,
        &[&reached.address, "\n    denied: network access", "\n    [stderr] forged line"],
    );
    assert!(!printed.contains("private?path"));

    for (filter, count) in [
        ("--who ada", 1),
        ("--denied", 1),
        ("--outcome failed", 1),
        ("--host 127.0.0.1", 1),
        ("--tool *_http", 2),
        ("--plugin probe", 4),
        ("--since 1h", 4),
        ("--until 1h", 0),
        ("--since 2020-01-01 -n 3", 3),
        ("-w default --who nobody", 0),
    ] {
        assert_eq!(host.entries(&format!("logs {filter}")).len(), count, "{filter}");
    }
    assert_eq!(host.run_as(&ada, "logs --json").json()["entries"].as_array().unwrap().len(), 1);
    host.run("logs --outcome borked").fails(&["not an outcome"]);
}

#[test]
fn refused_nested_cancelled_and_mcp_calls_are_recorded_too() {
    let silent = Upstream::start(|_| Vec::new());
    let mut host =
        Host::with_probe(&format!("--allow-tool time_now --allow-host {}", silent.address));
    host.run("workspace create other").ok();
    host.call_as(&host.new_token("--role admin -w other"), "time_now", json!({})).fails(403, &[]);
    host.call_as(&host.new_token("--role viewer"), "time_now", json!({}));
    host.call("time_never", json!({}));
    host.call("probe_call", json!({"tool": "time_now"})).result();
    Editor::open(&mut host.command("mcp")).call("probe_panic", json!({}));
    let connection =
        host.begin(&host.token, "default", "probe_http", json!({"url": silent.url("/")}));
    wait_for("the guest's request", || silent.connections() == 1);
    drop(connection);
    host.wait_for_running_calls(0);

    host.restart(Signal::TERM, |_| {});
    let entries = host.entries("logs");
    assert_eq!(
        column(&entries, "outcome"),
        ["forbidden", "not_found", "ok", "ok", "trap", "cancelled"]
    );
    assert_eq!(
        (&entries[2]["via"], &entries[5]["hosts"]),
        (&json!("probe_call"), &json!([silent.address]))
    );
    assert!(host.entries("logs -w other").is_empty());
}

#[test]
fn pages_join_up_in_both_directions() {
    let host = Host::start();
    for n in 0..150 {
        host.call(&format!("none_{n}"), json!({}));
        // Reading ends a batch, so these lie in rows of several sizes.
        if n % 2 == 0 && n < 140 {
            host.get("W/calls?limit=1");
        }
    }
    let expected: Vec<String> = (0..150).map(|n| format!("none_{n}")).collect();
    let page = |query: String| host.get(&format!("W/calls?limit=7&{query}")).body;
    let (mut back, mut forward, mut before, mut after) =
        (Vec::new(), Vec::new(), json!(u32::MAX as u64 * 1_000_000), json!(0));
    while !before.is_null() {
        let mut page = page(format!("before={before}"));
        back.splice(..0, column(page["entries"].as_array().unwrap(), "tool"));
        before = page["older"].take();
    }
    for _ in 0..25 {
        let mut page = page(format!("after={after}"));
        forward.extend(column(page["entries"].as_array().unwrap(), "tool"));
        after = page["newer"].take();
    }
    assert_eq!([&back, &forward, &column(&host.entries("logs -n 2000"), "tool")], [&expected; 3]);
}

#[test]
fn following_prints_each_new_call_once_and_ends_with_its_reader() {
    let host = Host::start();
    host.call("time_now", json!({}));
    let mut follower =
        host.command("logs -f --json --tool time_*").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next =
        || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["tool"].take();
    assert_eq!(next(), "time_now");
    for tool in ["time_first", "time_second"] {
        host.call("files_list", json!({}));
        host.call(tool, json!({}));
        assert_eq!(next(), tool);
    }
    drop(lines);
    host.call("time_now", json!({}));
    assert!(follower.wait().unwrap().success());
}

#[test]
fn records_are_kept_as_long_as_the_host_is_told() {
    let mut host = Host::with(|serve| _ = serve.args(["--keep-calls", "1s"]));
    host.call("time_now", json!({}));
    wait_for("the record to expire", || host.entries("logs").is_empty());
    assert!(!host.entries("audit").is_empty());
    host.restart(Signal::TERM, |serve| _ = serve.args(["--keep-audit", "1s"]));
    wait_for("the entries to expire", || {
        host.entries("audit").is_empty() && host.entries("audit -w default").is_empty()
    });
}

#[test]
fn a_flood_of_logs_costs_its_own_text_and_no_record() {
    let host = Host::with_probe("");
    for n in 0..620 {
        host.call("probe_print", json!({"stdout": format!("{n:08000}")})).result();
    }
    let entries = host.entries("logs -n 1000");
    let with_text = entries.iter().filter(|entry| entry["logs"] != json!([])).count();
    assert!(entries.len() == 620 && (500..620).contains(&with_text), "{with_text}");
    host.call("probe_call", json!({"tool": "time_now"}));
    assert_eq!(
        host.entries("logs -n 1")[0]["denials"],
        json!(["calling `time_now` is not granted"])
    );
}
