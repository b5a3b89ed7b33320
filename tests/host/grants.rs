//! `enable` and `disable`.

use serde_json::json;

use crate::harness::{Host, answering, assert_mentions};

fn manifest(version: &str, more: &str) -> String {
    format!(r#"(@custom "tenon:manifest" "name='asker'\nversion='{version}'\n{more}")"#)
}

const ASKS: &str = r"[capabilities.network]\nhosts=['api.example.com']\nreason='forecasts'";

#[test]
fn flags_add_to_the_grant_until_a_reset() {
    let host = Host::with_probe("--allow-host a.example --config a=1 --timeout 5s");
    let grant =
        host.run("enable probe --allow-host B.example --config b=2 --json").json()["grant"].take();
    assert_eq!(grant["hosts"], json!(["a.example", "b.example"]));
    assert_eq!(
        (&grant["config"], &grant["timeout_ms"]),
        (&json!({"a": "1", "b": "2"}), &json!(5000))
    );
    assert_mentions(host.run("enable probe --reset").ok(), &["grant: nothing"]);
}

#[test]
fn a_manifest_only_asks() {
    let host = Host::start();
    host.install("file-name", &answering(1, &manifest("1.0.0", ASKS))).ok();
    let enabled = host.run("enable asker --json");
    assert_eq!(enabled.json()["grant"]["hosts"], json!([]));
    assert_mentions(
        &host.run("enable asker").stderr,
        &["forecasts", "tenon enable asker --allow-host api.example.com"],
    );
    assert_eq!(
        host.run("enable asker --yes --json").json()["grant"]["hosts"],
        json!(["api.example.com"])
    );

    host.install(
        "file-name",
        &answering(2, &manifest("2.0.0", &ASKS.replace("api.example.com", "*"))),
    )
    .ok();
    let upgraded = &host.get("W/plugins").body["plugins"][0];
    assert_eq!(
        (&upgraded["version"], &upgraded["grant"]["hosts"]),
        (&json!("2.0.0"), &json!(["api.example.com"]))
    );
}

#[test]
fn a_required_setting_is_asked_for_at_enable_and_at_upgrade() {
    let host = Host::start();
    host.install("asker", &answering(1, &manifest("1.0.0", r"[config.region]\nrequired=true")))
        .ok();
    host.run("enable asker").fails(&["`region`", "tenon enable asker --config region=VALUE"]);
    assert_mentions(
        &host.run("enable asker --config region=eu --config regoin=x").stderr,
        &["did you mean `region`"],
    );

    let needs_more = answering(2, &manifest("2.0.0", r"[config.zone]\nrequired=true"));
    host.install("asker", &needs_more).fails(&["workspace `default`", "--config zone=VALUE"]);
    assert_eq!(host.call("asker_get", json!({})).result(), 1);
}

#[test]
fn a_second_copy_has_its_own_name_and_grant() {
    let host = Host::with_probe("--config who=first");
    host.run("enable probe --as twin --config who=second --only config").ok();
    host.run("enable twin --config more=yes").ok();
    assert_eq!(host.call("probe_config", json!({})).result()["who"], "first");
    assert_eq!(
        host.call("twin_config", json!({})).result(),
        json!({"greeting": "hello", "more": "yes", "who": "second"})
    );
    host.call("twin_echo", json!({})).fails(404, &[]);
    host.run("enable time --as twin").fails(&["taken", "tenon disable twin"]);

    host.run("disable twin").ok();
    host.call("twin_config", json!({})).fails(404, &[]);
    host.call("probe_config", json!({})).result();
}

#[test]
fn a_plugin_is_off_in_every_workspace_that_has_not_enabled_it() {
    let host = Host::with_probe("");
    host.run("workspace create team").ok();
    assert_eq!(host.run("tools -w team --json").json(), json!({"tools": []}));
    host.call_in("team", "probe_echo", json!({})).fails(404, &["tenon enable probe -w team"]);
    host.run("workspace create team").fails(&["already exists"]);
}

#[test]
fn a_wrong_flag_is_explained_and_changes_nothing() {
    let host = Host::with_probe("");
    let before = host.get("W/plugins").body;
    for (line, saying) in [
        ("enable prob", "did you mean `probe`"),
        ("enable probe --timeout 5", "a number and a unit"),
        ("enable probe --timeout 0s", "between 1ms and 24h"),
        ("enable probe --memory 64", "give a unit"),
        ("enable probe --config novalue", "KEY=VALUE"),
        ("enable probe --allow-files all", "`read` or `write`"),
        ("enable probe --allow-host a.example/path", "a.example"),
        ("enable probe --only [", "glob"),
        ("enable probe --mount .:ro --allow-files write", "different access"),
        ("enable probe --pin 9.9.9", "no version `9.9.9`"),
        ("disable fetch", "not enabled"),
    ] {
        host.run(line).fails(&[saying]);
    }
    assert_eq!(host.get("W/plugins").body, before);
}
