use rustix::process::Signal;
use serde_json::{Value, json};

use super::{ask, blob_files, each, keys, ledger_with, with_ledger, write};
use crate::harness::{Host, Ran, assert_mentions, wait_for};

/// Its migration multiplies each balance by ten, and deletes the blob `draft`.
fn version(data_version: u8) -> Vec<u8> {
    let (code, data) =
        (format!(r#"version = "{data_version}.0.0""#), format!("data_version = {data_version}"));
    ledger_with(&[(r#"version = "1.0.0""#, &code), ("data_version = 1", &data)])
}

fn with_data() -> Host {
    let host = with_ledger("");
    ask(&host, "open", json!({"accounts": ["a"], "points": 1})).result();
    let thing =
        json!({"put_with_vector": ["t", {"text": "words", "group": "g", "rank": 1}, [1, 2]]});
    let others = [
        json!({"link": ["x", "y", 1]}),
        json!({"append": ["readings", "k", [[5, 1]]]}),
        json!({"publish": ["e", 1, null]}),
    ];
    write(
        &host,
        [thing, json!({"keep": ["draft", "d"]}), json!({"keep": ["b", "kept"]})]
            .into_iter()
            .chain(others)
            .collect(),
    )
    .result();
    host
}

#[track_caller]
fn balance(host: &Host, flags: &str) -> Value {
    host.run(&format!(r#"service call ledger balance {{"account":"a"}} {flags}"#)).json()
}

#[track_caller]
fn assert_has_the_rest(host: &Host) {
    for probe in [json!({"text": "word"}), json!({"vector": [1, 1]})] {
        assert_eq!(each(&ask(host, "search", probe).result(), "key"), ["t"]);
    }
    assert_eq!(
        ask(host, "edges", json!({"target": "y"})).result()["items"],
        json!([["x", "y", 1]])
    );
    assert_eq!(
        ask(host, "series", json!({"name": "readings", "key": "k", "from": 0, "below": 9}))
            .result(),
        json!([[5, 1.0]])
    );
    assert_eq!(ask(host, "blob", json!({"name": "b"})).result(), "kept");
}

/// Whether a call would now wait for a migration. One that a plugin makes is refused at once.
fn is_paused(host: &Host) -> bool {
    host.call("probe_call", json!({"tool": "ledger_who", "arguments": {}}))
        .text
        .contains("is migrating")
}

#[test]
fn an_upgrade_migrates_each_workspace_once_and_keeps_every_kind_of_data() {
    let mut host = with_data();
    for name in ["other", "pinned", "off"] {
        host.run(&format!("workspace create {name}")).ok();
        host.run(&format!("enable ledger -w {name}")).ok();
        host.run(&format!(r#"service call ledger open {{"accounts":["a"],"points":2}} -w {name}"#))
            .ok();
    }
    host.run("enable ledger --pin -w pinned").ok();
    host.run("disable ledger -w off").ok();
    host.write("ledger.wasm", version(2));
    assert_mentions(host.run("plugin install ledger.wasm --dry-run").ok(), &["data version"]);
    assert_eq!(balance(&host, ""), 1);

    host.install("ledger", &version(2)).ok();
    host.install("ledger", &version(2)).ok();
    host.restart(Signal::KILL, |_| {});
    assert_eq!(["", "-w other", "-w pinned"].map(|flag| balance(&host, flag)), [10, 20, 2]);
    assert_has_the_rest(&host);
    wait_for("the deleted blob's file to go", || blob_files(&host) == 1);
    assert_mentions(host.run("audit").ok(), &["plugin.migrate", "data version 2"]);

    host.install("ledger", &version(3)).ok();
    host.run("enable ledger --unpin -w pinned").ok();
    host.run("enable ledger -w off").ok();
    assert_eq!(["", "-w pinned", "-w off"].map(|flag| balance(&host, flag)), [100, 200, 200]);
}

#[test]
fn a_migration_that_fails_anywhere_leaves_the_old_version_and_its_data_untouched() {
    let host = with_data();
    host.run("workspace create later").ok();
    host.run("enable ledger --config migration=fail -w later").ok();
    host.install("ledger", &version(2)).fails(&[
        "in workspace `later`",
        "set to fail",
        "nothing has changed",
    ]);
    assert_eq!(host.get("W/services").body["services"][0]["version"], "1.0.0");
    assert_eq!(balance(&host, ""), 1);
    assert_eq!(ask(&host, "blob", json!({"name": "draft"})).result(), "d");
    assert_has_the_rest(&host);

    host.run("enable ledger --config migration=work -w later").ok();
    host.install("ledger", &version(2)).ok();
    assert_eq!(balance(&host, ""), 10);
}

#[test]
fn a_kill_during_a_migration_leaves_the_old_data_and_the_host_takes_other_changes_meanwhile() {
    let mut host = with_data();
    host.add("probe", "--allow-tool ledger_*");
    host.run("enable ledger --config migration=hang").ok();
    host.write("ledger.wasm", version(2));
    let mut install = host.command("plugin install ledger.wasm");
    let install = std::thread::spawn(move || Ran::of(&mut install));
    wait_for("the migration", || is_paused(&host));
    host.run("workspace create meanwhile").ok();
    host.run("plugin install ledger.wasm").fails(&["another migration is under way"]);
    host.restart(Signal::KILL, |_| {});
    assert_ne!(install.join().unwrap().code, Some(0));
    assert_eq!(balance(&host, ""), 1);
    assert_eq!(ask(&host, "blob", json!({"name": "draft"})).result(), "d");

    host.run("enable ledger --config migration=work").ok();
    host.run("plugin install ledger.wasm").ok();
    assert_eq!(balance(&host, ""), 10);
}

#[test]
fn running_calls_end_before_a_migration_and_later_ones_wait_for_it() {
    let host = with_ledger("");
    host.add("probe", "--allow-tool ledger_*");
    host.write("ledger.wasm", version(2));
    // So that it is compiled before the call begins.
    host.run("plugin install ledger.wasm --name compiled").ok();
    std::thread::scope(|scope| {
        wait_for("its first event", || keys(&host, json!({"collection": "heard"})).len() == 1);
        scope.spawn(|| ask(&host, "hold", json!({"account": "a", "millis": 4000})).result());
        host.wait_for_running_calls(1);
        let install = scope.spawn(|| host.run("plugin install ledger.wasm").ok().to_owned());
        wait_for("the pause", || is_paused(&host) || install.is_finished());
        assert_eq!(balance(&host, ""), 10);
    });
}

#[test]
fn a_migration_may_be_larger_than_any_transaction() {
    let host = with_ledger("");
    let large = "x".repeat(200 << 10);
    for batch in 0..5 {
        write(&host, (0..12).map(|n| json!({"put": [format!("{batch}/{n}"), large]})).collect())
            .result();
    }
    ask(
        &host,
        "open",
        json!({"accounts": Vec::from_iter((0..600).map(|n| n.to_string())), "points": 1}),
    )
    .result();
    host.install("ledger", &version(2)).ok();
    assert_eq!(ask(&host, "find", json!({"limit": 1})).result()["count"], 60);
    assert_eq!(
        ask(&host, "audit", json!({"accounts": ["0", "599"]})).result(),
        json!({"0": 10, "599": 10})
    );
}

#[test]
fn no_canary_rollback_or_pin_crosses_a_migration() {
    let host = with_data();
    host.write("two.wasm", version(2));
    host.run("plugin install two.wasm --canary 50%").fails(&["a canary cannot cross a migration"]);
    assert_eq!(balance(&host, ""), 1);
    host.run("plugin install two.wasm").ok();
    let refusal = ["is at version 2", "a migration cannot be undone"];
    host.run("plugin rollback ledger").fails(&refusal);
    host.run("enable ledger --pin 1.0.0").fails(&refusal);

    let same_data = ledger_with(&[
        (r#"version = "1.0.0""#, r#"version = "2.0.1""#),
        ("data_version = 1", "data_version = 2"),
    ]);
    host.write("next.wasm", same_data);
    host.run("plugin install next.wasm --canary 50%").ok();
    assert_eq!([(); 4].map(|()| balance(&host, "")), [10; 4]);
    host.run("plugin promote ledger").ok();
    host.run("plugin rollback ledger").ok();
    assert_eq!(balance(&host, ""), 10);
}

#[test]
fn a_changed_index_is_built_from_the_documents_unless_they_break_it() {
    let host = with_data();
    write(&host, json!([{"put": ["u", {"group": "g", "rank": 0}]}])).result();
    let unique = ledger_with(&[(r#"["owner.email"]"#, r#"["group"]"#)]);
    host.install("ledger", &unique)
        .fails(&["`things` do not fit its new indexes", "unique index `email`"]);
    host.install("ledger", &ledger_with(&[(r#"["group", "rank"]"#, r#"["rank"]"#)])).ok();
    assert_eq!(keys(&host, json!({"index": "rank", "equal": [1]})), ["t"]);
    assert_eq!(balance(&host, ""), 1);
    host.run("plugin rollback ledger").ok();
    assert_eq!(keys(&host, json!({"index": "rank", "equal": ["g"]})), ["u", "t"]);
}

#[test]
fn disabling_keeps_the_data_and_only_a_flag_deletes_it() {
    let host = with_data();
    let is_empty = |host: &Host| keys(host, json!({})).is_empty() && blob_files(host) == 0;
    host.run("disable ledger").ok();
    ask(&host, "who", json!({})).fails(404, &["no service `ledger`"]);
    host.run("plugin remove ledger").ok();
    host.add("ledger", "");
    assert_has_the_rest(&host);

    for deletion in [
        &["disable ledger --delete-data"][..],
        &["disable ledger", "disable ledger --delete-data"],
        &["plugin remove ledger --delete-data"],
    ] {
        deletion.iter().for_each(|line| assert!(!host.run(line).ok().is_empty()));
        host.add("ledger", "");
        assert!(is_empty(&host), "{deletion:?}");
        write(&host, json!([{"put_with_vector": ["t", {}, [1, 2]]}, {"keep": ["b", "kept"]}]))
            .result();
    }
    host.run("disable nothing --delete-data").fails(&["is not enabled"]);

    host.run("workspace create gone").ok();
    host.run("enable ledger -w gone").ok();
    host.run(r#"service call ledger write {"steps":[{"keep":["b","x"]}]} -w gone"#).ok();
    assert_eq!(blob_files(&host), 2);
    host.run("workspace delete gone --yes").ok();
    assert_eq!(blob_files(&host), 1);
}
