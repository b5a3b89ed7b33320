//! A guest that misbehaves costs one call, and the error says which limit and which flag.

use reqwest::Method;
use serde_json::json;

use crate::harness::{Host, Reply, from_text};

#[test]
fn time_runs_out_in_the_guest_and_in_the_host() {
    let host = Host::with_probe("--timeout 300ms");
    for _ in 0..2 {
        host.call("probe_spin", json!({}))
            .fails(422, &["timeout", "300ms", "tenon enable probe --timeout"]);
        host.call("probe_sleep", json!({"ms": 3_600_000})).fails(422, &["timeout"]);
    }
    host.run("enable probe --timeout 1m").ok();
    assert_eq!(host.call("probe_sleep", json!({"ms": 400})).result(), 400);
}

#[test]
fn a_start_function_that_never_ends_is_stopped_too() {
    let host = Host::start();
    let stuck = r#"(component
        (core module $m (func $spin (loop br 0)) (start $spin) (func (export "get")))
        (core instance $i (instantiate $m))
        (func (export "get") (canon lift (core func $i "get"))))"#;
    host.install("stuck", &from_text(stuck)).ok();
    host.run("enable stuck --timeout 200ms").ok();
    host.call("stuck_get", json!({})).fails(422, &["timeout"]);
}

#[test]
fn memory_is_limited_to_256_mib_unless_raised() {
    let host = Host::with_probe("");
    host.call("probe_allocate", json!({"mib": 300}))
        .fails(422, &["memory", "256 MiB", "--memory 512MiB"]);
    host.run("enable probe --memory 512MiB").ok();
    assert_eq!(host.call("probe_allocate", json!({"mib": 300})).result(), 300);
}

#[test]
fn memory_is_summed_over_all_of_an_instances_memories() {
    let host = Host::start();
    let three_of_4_mib = r#"(component
        (core module $m (memory 64) (func (export "get")))
        (core instance (instantiate $m)) (core instance (instantiate $m)) (core instance $i (instantiate $m))
        (func (export "get") (canon lift (core func $i "get"))))"#;
    host.install("many", &from_text(three_of_4_mib)).ok();
    host.run("enable many --memory 10MiB").ok();
    host.call("many_get", json!({})).fails(422, &["memory", "10 MiB"]);
    host.run("enable many --memory 13MiB").ok();
    host.call("many_get", json!({})).result();
}

#[test]
fn a_crash_costs_one_call_and_shows_its_last_words() {
    let host = Host::with_probe("--allow-files read");
    host.call("probe_panic", json!({"message": "the sky fell"}))
        .fails(422, &["trap", "the sky fell"]);
    host.call("probe_overflow", json!({})).fails(422, &["trap"]);
    host.call("probe_exit", json!({"status": 1})).fails(422, &["trap", "exited"]);
    host.call("probe_fs_hold", json!({"count": 2000})).fails(422, &["1024 handles"]);
    host.call("probe_fail", json!({"message": "no luck"})).fails(422, &["error", "no luck"]);
    host.call("probe_fail", json!({"invalid": true})).fails(400, &["invalid_arguments"]);
    assert_eq!(host.call("probe_echo", json!({"value": "well"})).result(), "well");
}

#[test]
fn arguments_and_results_are_limited_to_16_mib() {
    let host = Host::with_probe("");
    host.add("word-count", "");
    let words = |bytes: usize| json!({"text": "x".repeat(bytes)});
    assert_eq!(host.call("word-count_count", words(15 << 20)).result(), 1);
    host.call("word-count_count", words(17 << 20)).fails(413, &["16 MiB", "--max-payload"]);
    assert_eq!(
        host.call("probe_big", json!({"bytes": 15 << 20})).result().as_str().unwrap().len(),
        15 << 20
    );
    for mib in [17, 60] {
        host.call("probe_big", json!({"bytes": mib << 20}))
            .fails(422, &["result_too_large", "--max-payload"]);
    }
}

#[test]
fn depth_and_list_lengths_are_limited() {
    let host = Host::start();
    host.add("shapes", "");
    let post = |tool: &str, body: String| {
        Reply::to(host.request(Method::POST, &format!("W/tools/{tool}")).body(body))
    };
    post("shapes_echo-list", "[".repeat(100_000)).fails(400, &["128"]);
    post("shapes_echo-list", format!(r#"{{"value":[{}0]}}"#, "0,".repeat(1_000_000)))
        .fails(413, &["1000000"]);
    host.call("shapes_range", json!({"count": 1_000_001})).fails(422, &["result_too_large"]);
    assert_eq!(host.call("shapes_range", json!({"count": 3})).result(), json!([0, 1, 2]));
}

#[test]
fn a_flood_of_output_is_cut_to_its_end() {
    let host = Host::with_probe("");
    let flood =
        host.call("probe_print", json!({"stdout": "x".repeat(1000), "log": "last", "times": 2000}));
    let logs = flood.body["logs"].as_array().unwrap();
    assert!(flood.text.len() < 100_000);
    assert!(logs[0]["message"].as_str().unwrap().contains("earlier lines were dropped"));
    assert_eq!(logs.last().unwrap()["message"], "last");
}
