//! Starting, and starting again.

use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Home, Host, answering, assert_mentions};

/// Every file beneath `folder`, with its content.
fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        match path.is_dir() {
            true => found.extend(contents(&path)),
            false => found.push((path.display().to_string(), fs::read(&path).unwrap_or_default())),
        }
    }
    found.sort();
    found
}

#[test]
fn a_first_start_gives_files_and_time_and_says_what_to_do_next() {
    let host = Host::start();
    assert_mentions(&host.output(), &[&host.url, "tenon enable fetch --allow-host"]);
    assert_eq!(
        host.run("workspace list --json").json()["workspaces"][0]["plugins"],
        json!(["files", "js", "run-js", "time"])
    );
    host.call("fetch_url", json!({})).fails(404, &["tenon enable fetch"]);

    let output = host.output();
    let entry: Value =
        serde_json::from_str(&output[output.find("\n{").unwrap()..output.find("\n}").unwrap() + 2])
            .unwrap();
    let entry = &entry["mcpServers"]["tenon"];
    let mut pasted = Command::new(entry["command"].as_str().unwrap());
    pasted
        .env_clear()
        .args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    pasted.envs(
        entry["env"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name, value.as_str().unwrap())),
    );
    assert_eq!(
        crate::harness::Editor::open(&mut pasted).call("time_now", json!({}))["isError"],
        false
    );
}

#[test]
fn everything_survives_a_kill_and_nothing_is_compiled_again() {
    let own_cache = |serve: &mut Command| _ = serve.env_remove("TENON_CACHE");
    let mut host = Host::with(own_cache);
    host.install("one", &answering(1, "")).ok();
    for line in [
        "workspace create team",
        "enable one -w team --pin --config a=b --memory 1MiB",
        "disable time",
    ] {
        host.run(line).ok();
    }
    host.install("one", &answering(2, "")).ok();
    host.run("token create --role member -w team").ok();
    let paths = [
        "/v1/plugins/one",
        "/v1/workspaces",
        "W/tools",
        "/v1/workspaces/team/plugins",
        "/v1/workspaces/team/tokens",
    ];
    let (before, token) = (paths.map(|path| host.get(path).body), host.token.clone());
    assert_eq!(host.metric("compilations_total"), 5, "only the built-ins that were enabled");

    host.restart(Signal::KILL, own_cache);
    assert_eq!((paths.map(|path| host.get(path).body), &host.token), (before, &token));
    assert_eq!(host.call_in("team", "one_get", json!({})).result(), 1);
    assert_eq!(host.metric("compilations_total"), 0);
}

#[test]
fn one_damaged_plugin_stops_no_other_and_keeps_its_grant() {
    let mut host = Host::start();
    let component = answering(1, "");
    host.install("one", &component).ok();
    let digest = host.run("enable one --config a=b --json").json()["digest"].take();
    fs::write(
        host.path("data/blobs").join(&digest.as_str().unwrap()["sha256:".len()..]),
        answering(2, ""),
    )
    .unwrap();

    // With its code at hand, the file would not be read.
    host.restart(Signal::TERM, |serve| _ = serve.env_remove("TENON_CACHE"));
    assert_mentions(&host.output(), &["cannot load the plugin `one`"]);
    host.call("one_get", json!({})).fails(503, &["damaged", "install it again"]);
    host.call("time_now", json!({})).result();
    host.install("one", &component).ok();
    assert_eq!(host.call("one_get", json!({})).result(), 1);
    assert!(host.run("grants").ok().contains("--config a=b"));
}

#[test]
fn a_folder_in_use_names_its_host() {
    let host = Host::start();
    host.run("serve").fails(&["in use", &host.url, "--data"]);
    host.run("tools").ok();
}

#[test]
fn a_port_in_use_is_refused_before_anything_is_written() {
    let (home, taken) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap();
    home.run(&format!("serve --listen {address}")).fails(&[
        &address.to_string(),
        "in use",
        "--listen",
    ]);
    assert!(!home.path("data").exists());
}

#[test]
fn a_newer_or_foreign_folder_is_left_untouched() {
    let mut host = Host::start();
    assert_eq!(host.stop(Signal::TERM), Some(0));
    for (format, saying) in [("999\n", "newer Tenon"), ("sqlite", "not a Tenon data folder")] {
        fs::write(host.path("data/format"), format).unwrap();
        let before = contents(&host.path("data"));
        host.run("serve").fails(&[saying, "hint:"]);
        host.run("mcp").fails(&[saying]);
        assert!(contents(&host.path("data")) == before);
    }
    fs::write(host.path("data/format"), "\u{feff}1\r\n").unwrap();
    host.restart(Signal::TERM, |_| {});
}

#[test]
fn with_no_host_a_command_says_how_to_start_one() {
    Home::new().run("tools").fails(&["no host is running", "tenon serve"]);
}
