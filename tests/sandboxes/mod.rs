//! Sandboxes, in the real `js` and `bubblewrap` drivers. `interop sandboxes` has the others.

mod containment;
mod javascript;
mod pool;
mod previews;
mod shell;

use std::io::Write;
use std::process::Command;
use std::sync::LazyLock;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Host, Reply};

/// Says so where it cannot, past the capture of a test's output.
pub(crate) fn has_bubblewrap() -> bool {
    static WORKS: LazyLock<bool> = LazyLock::new(|| {
        let words = "--unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true";
        Command::new("bwrap").args(words.split(' ')).output().is_ok_and(|it| it.status.success())
    });
    if !*WORKS {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let _ = writeln!(std::io::stderr(), "skipped {test}: it needs bubblewrap 0.8 or later");
    }
    *WORKS
}

/// A host with `shell`, on bubblewrap with these flags of `enable`.
fn workstation(flags: &str) -> Option<Host> {
    has_bubblewrap().then(|| {
        let host = Host::start();
        host.run(&format!("enable bubblewrap --yes {flags}")).ok();
        host.run("enable shell --yes").ok();
        host
    })
}

fn sh(host: &Host, command: &str) -> Reply {
    host.call("shell_run", json!({"command": command}))
}

#[track_caller]
fn printed(host: &Host, command: &str) -> String {
    let ran = sh(host, command).result();
    assert_eq!(ran["exit_code"], 0, "{ran}");
    ran["stdout"].as_str().unwrap().trim_end().into()
}

fn post(host: &Host, path: &str, body: Value) -> Reply {
    Reply::to(host.request(Method::POST, path).json(&body))
}

/// Gives its path.
#[track_caller]
fn lease(host: &Host, wanted: Value) -> String {
    let reply = post(host, "W/sandboxes", wanted);
    reply.result();
    format!("W/sandboxes/{}", reply.body["id"].as_str().unwrap())
}

fn exec(host: &Host, lease: &str, script: &str) -> Reply {
    post(host, &format!("{lease}/exec"), json!({"script": script}))
}

pub(crate) fn leases(host: &Host) -> Vec<Value> {
    serde_json::from_value(host.get("W/sandboxes").body["leases"].take()).unwrap()
}

/// A command that sleeps, and that no other test runs.
fn sleeper() -> String {
    format!("sleep 600.{}", fastrand::u32(..))
}

fn processes_of(command: &str) -> usize {
    let wanted = command.replace(' ', "\0") + "\0";
    let all = std::fs::read_dir("/proc").unwrap().flatten();
    all.filter(|it| {
        std::fs::read(it.path().join("cmdline")).is_ok_and(|it| it == wanted.as_bytes())
    })
    .count()
}
