//! Many calls at once: admission, cancellation, neighbours and stopping.

use std::io::Read;
use std::net::TcpStream;
use std::sync::{Mutex, mpsc};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Host, Upstream, response, wait_for};

#[test]
fn a_client_that_leaves_cancels_its_call_every_time() {
    let host = Host::with_probe("--timeout 24h");
    for (tool, arguments) in [("probe_spin", json!({})), ("probe_sleep", json!({"ms": 3_600_000}))]
    {
        for _ in 0..3 {
            let connection = host.begin(&host.token, "default", tool, arguments.clone());
            host.wait_for_running_calls(1);
            drop(connection);
            host.wait_for_running_calls(0);
        }
    }
}

#[test]
fn a_full_workspace_says_when_to_retry_and_holds_up_no_other() {
    let host = Host::with(|serve| _ = serve.args(["--max-calls", "16"]));
    host.add("probe", "--timeout 24h");
    host.run("workspace create other").ok();
    host.run("enable probe -w other").ok();
    let spinning = [(); 16].map(|()| host.begin(&host.token, "default", "probe_spin", json!({})));
    host.wait_for_running_calls(16);

    let refused = host.call("probe_echo", json!({}));
    refused.fails(429, &["16 calls at once", "tenon quota set --calls"]);
    assert_eq!(refused.headers["retry-after"], "1");
    assert_eq!(host.call_in("other", "probe_echo", json!({"value": 1})).result(), 1);
    drop(spinning);
    host.wait_for_running_calls(0);
    assert_eq!(host.call("probe_echo", json!({"value": 2})).result(), 2);
}

#[test]
fn the_memory_of_all_calls_is_bounded_and_given_back() {
    let host = Host::with(|serve| _ = serve.args(["--max-memory", "64MiB"]));
    host.add("probe", "");
    host.call("probe_allocate", json!({"mib": 100})).fails(503, &["64 MiB", "--max-memory"]);
    for _ in 0..3 {
        assert_eq!(host.call("probe_allocate", json!({"mib": 40})).result(), 40);
    }
}

#[test]
fn stopping_lets_a_running_call_finish() {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let upstream = Upstream::start(move |_| {
        released.lock().unwrap().recv().map(|()| response(200, &[], "late")).unwrap()
    });
    let mut host = Host::with_probe(&format!("--allow-host {}", upstream.address));
    let mut connection =
        host.begin(&host.token, "default", "probe_http", json!({"url": upstream.url("/")}));
    wait_for("the guest's request", || upstream.connections() == 1);

    host.signal(Signal::TERM);
    wait_for("the port to close", || {
        TcpStream::connect(host.url.trim_start_matches("http://")).is_err()
    });
    release.send(()).unwrap();
    let mut reply = String::new();
    connection.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("late"), "{reply}");
    // A signal that changes nothing, so this only waits.
    assert_eq!(host.stop(Signal::CONT), Some(0));
}

#[test]
fn disabling_a_plugin_or_denying_its_tool_stops_its_running_call() {
    let host = Host::with_probe("--timeout 24h");
    for (tool, line) in [("probe_spin", "policy deny probe_spin"), ("probe_sleep", "disable probe")]
    {
        let _running = host.begin(&host.token, "default", tool, json!({"ms": 3_600_000}));
        host.wait_for_running_calls(1);
        host.run(line).ok();
        host.wait_for_running_calls(0);
    }
}

#[test]
fn a_call_that_loses_its_right_in_the_queue_never_runs() {
    let host = Host::with_probe("--timeout 24h");
    host.run("quota set --calls 1").ok();
    let token = host.new_token("--role member");
    let ahead = host.begin(&host.token, "default", "probe_sleep", json!({"ms": 3_600_000}));
    host.wait_for_running_calls(1);
    let mut queued = host.begin(&token, "default", "probe_echo", json!({}));
    host.run_with("token revoke", &[&token]).ok();
    drop(ahead);
    let mut status = [0; 12];
    queued.read_exact(&mut status).unwrap();
    assert_ne!(&status, b"HTTP/1.1 200");
}
