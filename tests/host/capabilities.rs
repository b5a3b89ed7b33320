//! Settings, logs, key-value storage and calls to other tools.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Host, fixture};

#[test]
fn settings_reach_the_guest_both_ways_and_nothing_of_the_hosts_does() {
    let host = Host::with_probe("--config REGION=eu=west");
    let expected = json!({"REGION": "eu=west", "greeting": "hello"});
    assert_eq!(host.call("probe_config", json!({})).result(), expected);
    assert_eq!(host.call("probe_env", json!({})).result(), expected);
}

#[test]
fn each_call_has_a_fresh_instance_and_its_own_logs() {
    let host = Host::with_probe("");
    assert_eq!([(); 3].map(|()| host.call("probe_count", json!({})).result()), [1, 1, 1]);

    let printed =
        host.call("probe_print", json!({"stdout": "out", "stderr": "err", "log": "noted"}));
    let lines = [("stdout", "out"), ("stderr", "err"), ("info", "noted")];
    assert_eq!(
        printed.body["logs"],
        json!(lines.map(|(level, message)| json!({"level": level, "message": message})))
    );
    assert_eq!(host.call("probe_echo", json!({})).body["logs"], json!([]));

    let ran = host.run(r#"call probe_print {"stdout":"aloud"}"#);
    assert_eq!((ran.ok(), ran.stderr.as_str()), ("null\n", "[stdout] aloud\n"));
    assert!(!host.output().contains("aloud"));
}

#[test]
fn stored_values_survive_a_kill() {
    let mut host = Host::with_probe("");
    let keys = ["", "a", "a\u{0}b", "a/b", "z'; DELETE entry; --", "é", "\u{10ffff}"];
    for key in keys {
        host.call("probe_kv_set", json!({"key": key, "value": key})).result();
    }
    host.call("probe_kv_set_many", json!({"entries": {"x": "1", "y": "2"}})).result();
    host.call("probe_kv_delete_many", json!({"keys": ["x", "y", "never-set"]})).result();

    host.restart(Signal::KILL, |_| {});
    assert_eq!(host.call("probe_kv_keys", json!({})).result(), json!(keys));
    for key in keys {
        assert_eq!(host.call("probe_kv_get", json!({"key": key})).result(), key);
    }
    assert_eq!(
        host.call("probe_kv_get_many", json!({"keys": ["a", "x"]})).result(),
        json!({"a": "a"})
    );
}

#[test]
fn keys_are_listed_across_pages() {
    let host = Host::with_probe("");
    let keys: Vec<String> = (0..2100).map(|number| format!("key {number:04}")).collect();
    for some in keys.chunks(250) {
        let entries = Value::from_iter(some.iter().map(|key| (key, "")));
        host.call("probe_kv_set_many", json!({"entries": entries})).result();
    }
    assert_eq!(host.call("probe_kv_keys", json!({})).result(), json!(keys));
}

#[test]
fn storage_is_private_to_a_workspace_a_plugin_a_copy_and_a_bucket() {
    let host = Host::with_probe("");
    host.run_with("plugin install --name probe2", &[fixture("probe")]).ok();
    for line in [
        "enable probe2",
        "enable probe --as copy",
        "workspace create other",
        "enable probe -w other",
    ] {
        host.run(line).ok();
    }
    host.call("probe_kv_set", json!({"key": "k", "value": "v"})).result();
    for (workspace, plugin, bucket) in [
        ("other", "probe", ""),
        ("default", "probe2", ""),
        ("default", "copy", ""),
        ("default", "probe", "b"),
    ] {
        let call = |tool: &str, arguments| {
            host.call_in(workspace, &format!("{plugin}_{tool}"), arguments).result()
        };
        assert_eq!(call("kv_get", json!({"key": "k", "bucket": bucket})), Value::Null);
        assert_eq!(call("kv_keys", json!({"bucket": bucket})), json!([]));
    }
}

#[test]
fn stored_values_are_deleted_only_on_request() {
    let host = Host::with_probe("");
    for batch in 0..5 {
        let entries: serde_json::Map<_, _> =
            (0..250).map(|index| (format!("{batch}-{index}"), json!("v"))).collect();
        host.call("probe_kv_set_many", json!({"entries": entries})).result();
    }
    for (line, left) in [
        ("disable probe", 1250),
        ("plugin remove probe", 1250),
        ("plugin remove probe --delete-data", 0),
    ] {
        host.run(line).ok();
        host.add("probe", "");
        assert_eq!(
            host.call("probe_kv_keys", json!({})).result().as_array().unwrap().len(),
            left,
            "{line}"
        );
    }
}

#[test]
fn concurrent_increments_lose_no_count() {
    let host = Host::with_probe("");
    let count = || {
        [(); 10].map(|()| {
            host.call("probe_kv_increment", json!({"key": "n"})).result().as_u64().unwrap()
        })
    };
    let mut seen: Vec<u64> = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(count))
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    seen.sort_unstable();
    assert_eq!(seen, (1..=80).collect::<Vec<_>>());

    host.call("probe_kv_set", json!({"key": "n", "value": "words"})).result();
    host.call("probe_kv_increment", json!({"key": "n"})).fails(422, &["not a counter"]);
}

#[test]
fn storage_has_limits() {
    let host = Host::with_probe("");
    host.call("probe_kv_set", json!({"key": "k".repeat(513), "value": ""})).fails(422, &["512"]);
    host.call("probe_kv_set", json!({"key": "k", "value": "v".repeat((1 << 20) + 1)}))
        .fails(422, &["1 MiB"]);
    let entries: serde_json::Map<_, _> =
        (0..15).map(|index| (index.to_string(), json!("v".repeat(1 << 20)))).collect();
    host.call("probe_kv_set_many", json!({"entries": entries})).result();
    host.run("enable probe --write-limit 1KiB").ok();
    host.call("probe_kv_set", json!({"key": "k", "value": "v".repeat(2000)}))
        .fails(422, &["--write-limit"]);
}

#[test]
fn a_plugin_calls_only_the_tools_that_its_grant_lists() {
    let host = Host::with_probe("--allow-tool word-count_*");
    host.add("word-count", "");
    let nested = |tool: &str, arguments: Value| {
        host.call("probe_call", json!({"tool": tool, "arguments": arguments}))
    };
    assert_eq!(nested("word-count_count", json!({"text": "a b"})).result(), 2);
    nested("word-count_count", json!({"text": 5})).fails(422, &["text"]);
    nested("time_now", json!({}))
        .fails(422, &["not granted", "tenon enable probe --allow-tool time_now"]);
}

#[test]
fn nested_calls_have_a_depth_and_never_queue_behind_their_parents() {
    let host = Host::with(|serve| _ = serve.args(["--max-calls", "1"]));
    host.add("probe", "--allow-tool probe_*");
    assert_eq!(host.call("probe_recurse", json!({"depth": 8})).result(), 8);
    host.call("probe_recurse", json!({"depth": 9})).fails(422, &["nest 8 deep"]);
}

#[test]
fn a_nested_call_ends_with_its_parent() {
    let host = Host::with_probe("--allow-tool slow_* --timeout 500ms");
    host.run("enable probe --as slow --timeout 24h").ok();
    host.call("probe_call", json!({"tool": "slow_spin"})).fails(422, &["timeout"]);
}
