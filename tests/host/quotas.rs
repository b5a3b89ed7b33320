//! What one workspace may use, and what it leaves to the others.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Host, Reply};

fn with_neighbour(flags: &str) -> Host {
    let host = Host::with_probe(flags);
    host.run("workspace create other").ok();
    host.run("enable probe --allow-files write -w other").ok();
    host
}

#[test]
fn storage_is_bounded_however_it_is_filled_and_deleting_frees_it() {
    let mut host = with_neighbour("--allow-files write");
    host.run("quota set --storage 1MiB").ok();
    let (part, advice) = ("x".repeat(400 << 10), ["1 MiB of storage", "tenon quota set --storage"]);
    host.call("probe_kv_set", json!({"key": "a", "value": part})).result();
    host.pipe("files put - a.txt", part.as_bytes()).ok();
    host.restart(Signal::KILL, |_| {});
    for (tool, arguments) in [
        ("probe_kv_set", json!({"key": "b", "value": part})),
        ("probe_fs_write", json!({"path": "b", "content": part})),
        ("probe_fs_write", json!({"path": "b", "content": "x", "offset": 1 << 20})),
        ("probe_fs_truncate", json!({"path": "b", "size": 1 << 20})),
        ("files_write", json!({"path": "b", "content": part})),
    ] {
        host.call(tool, arguments).fails(422, &advice);
    }
    host.pipe("files put - a.txt", part.as_bytes()).fails(&advice);
    assert_eq!(host.run("files get a.txt").ok(), part);
    host.call("probe_fs_append", json!({"path": "b", "content": part})).fails(422, &advice);
    let used = host.get("W/quota").body["storage_used"].as_u64().unwrap();
    assert!((1000 << 10..=1 << 20).contains(&used), "{used}");
    host.call_in("other", "probe_fs_write", json!({"path": "b", "content": part, "times": 5}))
        .result();

    host.call("probe_kv_delete", json!({"key": "a"})).result();
    host.call("files_delete", json!({"path": "b"})).result();
    // What is overwritten does not add up.
    for _ in 0..6 {
        host.call("probe_fs_write", json!({"path": "c", "content": part})).result();
    }
    assert!(
        (0..1000)
            .any(|n| host.call("probe_fs_mkdir", json!({"path": n.to_string()})).status == 422)
    );
}

#[test]
fn writers_at_once_cannot_pass_the_quota_together() {
    let host = Host::with_probe("--allow-files write");
    host.run("quota set --storage 2MiB").ok();
    std::thread::scope(|writers| {
        for n in 0..8 {
            let (host, arguments) = (
                &host,
                json!({"path": n.to_string(), "content": "x".repeat(8 << 10), "times": 400}),
            );
            writers.spawn(move || host.call("probe_fs_write", arguments).fails(422, &["storage"]));
        }
    });
    // Each writer may have one write on its way while the folder is measured.
    assert!(
        host.get("W/quota").body["storage_used"].as_u64().unwrap() <= (2 << 20) + 8 * (12 << 10)
    );
}

#[test]
fn the_rate_is_limited_and_says_when_to_come_back() {
    let host = with_neighbour("");
    host.run("quota set --rate 3/h").ok();
    assert_eq!([(); 4].map(|()| host.call("probe_echo", json!({})).status), [200, 200, 200, 429]);
    let refused = host.call("probe_echo", json!({}));
    refused.fails(429, &["3/h", "tenon quota set --rate"]);
    assert!(
        (1100..=1200).contains(&refused.headers["retry-after"].to_str().unwrap().parse().unwrap())
    );
    host.call_in("other", "probe_echo", json!({})).result();
    host.run("quota set --calls 5").ok();
    host.call("probe_echo", json!({})).fails(429, &[]);
    assert_eq!(host.run("quota set --rate default --json").json()["quota"]["calls"], 5);
    host.call("probe_echo", json!({})).result();
    host.run("quota set --calls 0").fails(&["between 1 and"]);
}

#[test]
fn a_lower_limit_on_calls_counts_those_that_run_already() {
    let host = with_neighbour("--timeout 24h");
    let sleep = || host.begin(&host.token, "default", "probe_sleep", json!({"ms": 3_600_000}));
    let mut sleeping = vec![sleep(), sleep(), sleep()];
    host.wait_for_running_calls(3);
    host.run("quota set --calls 2").ok();
    sleeping.pop();
    host.wait_for_running_calls(2);
    host.call("probe_echo", json!({})).fails(429, &["2 calls at once"]);
    host.call_in("other", "probe_echo", json!({})).result();
    host.run("quota set --calls 3").ok();
    host.call("probe_echo", json!({})).result();
}

#[test]
fn guests_that_sleep_and_spin_cannot_take_all_of_the_hosts_places() {
    let host = with_neighbour("--timeout 24h");
    host.run("quota set --calls 896").ok();
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let raised = rustix::process::Rlimit { current: limit.maximum.or(limit.current), ..limit };
    rustix::process::setrlimit(rustix::process::Resource::Nofile, raised).unwrap();
    let begin = |n| match n {
        0..4 => host.begin(&host.token, "default", "probe_spin", json!({})),
        _ => host.begin(&host.token, "default", "probe_sleep", json!({"ms": 3_600_000})),
    };
    let _busy: Vec<_> = (0..784).map(begin).collect();
    host.wait_for_running_calls(784);
    host.call("probe_echo", json!({})).fails(503, &["no room"]);
    host.call_in("other", "probe_echo", json!({})).result();
    assert_eq!(Reply::to(host.anonymous(Method::GET, "/readyz")).status, 200);
}
