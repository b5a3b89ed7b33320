//! Agents' versions, the builder, and set-up as a file.

use reqwest::Method;
use serde_json::json;

use super::script::{Stage, call, path_of};
use crate::harness::assert_mentions;

#[test]
fn each_edit_is_a_version_that_can_be_compared_activated_and_rolled_back() {
    let stage = Stage::new(json!({"instructions": "One"}));
    for text in ["Two", "Two", "Three"] {
        stage.add_agent("a", json!({"instructions": text})).result();
    }
    let draft = stage.ask(Method::PUT, "W/agents/a?activate=false", json!({"model": "m"})).body;
    assert_eq!((&draft["version"], &draft["latest"]), (&json!(3), &json!(4)));
    let changes = json!([{"field": "instructions", "before": "One", "after": "Three"}]);
    assert_eq!(stage.get("W/agents/a/compare?from=1").body["changes"], changes);
    assert_eq!(
        stage.post("W/agents/a/activate", json!({"version": 1}))["definition"]["instructions"],
        "One"
    );
    assert_eq!(
        [(); 3].map(|()| stage.post("W/agents/a/rollback", json!({}))["version"].take()),
        [3, 2, 1]
    );
    stage.ask(Method::POST, "W/agents/a/rollback", json!({})).fails(409, &["no earlier version"]);
    assert_eq!(
        stage.get("W/agents/a/versions?before=3").body["versions"][0]["definition"]["instructions"],
        "Two"
    );
}

#[test]
fn a_wrong_definition_or_editor_is_refused_with_the_cause() {
    let stage = Stage::new(json!({}));
    stage.add_agent("b", json!({"model": "n"})).fails(404, &["no model `n`"]);
    stage.add_agent("b", json!({"max_steps": 0})).fails(400, &["from 1 to"]);
    stage.add_agent("B_c", json!({})).fails(400, &["as in `b-c`"]);
    stage.add_agent("builder", json!({})).fails(409, &["built in"]);
    stage
        .ask(Method::POST, "W/agents", json!({"name": "b", "model": "m", "tool": []}))
        .fails(400, &["`tool`"]);
    stage
        .ask(Method::POST, "W/agents", json!({"name": "a", "model": "m"}))
        .fails(409, &["already exists"]);
    assert_eq!(
        stage.add_agent("b", json!({"tools": ["prob_*"]})).body["warnings"],
        json!(["none of its tools matches `prob_*`"])
    );
    stage.run("model remove m").fails(&["the agent `a` uses it"]);

    let member = stage.new_token("--role member");
    let put = |name, body| stage.ask_as(&member, Method::PUT, &format!("W/agents/{name}"), body);
    put("a", json!({"model": "m"})).fails(403, &["cannot change `a`"]);
    put("own", json!({"model": "m"})).result();
    put("own", json!({"model": "m", "as_tool": true})).fails(403, &["as a tool"]);
}

#[test]
fn the_builder_makes_agents_and_only_proposes_grants() {
    let stage = Stage::new(json!({}));
    let steps = json!([
        call("show-workspace", json!({})),
        call("save-agent", json!({"name": "scout", "model": "m", "tools": ["fetch_*"]})),
        call("save-agent", json!({"name": "scout", "instructions": "Look around."})),
        call("save-agent", json!({"name": "scout", "as_tool": true})),
        call(
            "propose-grant",
            json!({"plugin": "fetch", "hosts": ["example.com"], "reason": "To read pages"})
        ),
        "Done",
    ]);
    let begin = |agent| {
        path_of(&stage.post(
            "W/threads",
            json!({"agent": agent, "title": "T", "message": {"text": steps.to_string()}}),
        ))
    };
    let other = begin("a");
    stage.answer(&other);
    assert!(stage.results(&other).iter().all(|it| it.contains("no tool")));
    let thread = begin("builder");
    stage.answer(&thread);
    assert_mentions(&stage.results(&thread)[0], &["probe_echo", "fetch"]);
    let scout = json!({"model": "m", "instructions": "Look around.", "tools": ["fetch_*"]});
    assert_eq!(stage.get("W/agents/scout").body["definition"], scout);
    assert_eq!(
        stage.events_of(&thread, "note")[0]["data"]["command"],
        "tenon enable fetch --allow-host example.com"
    );
    assert!(!stage.tool_names().iter().any(|name| name.starts_with("fetch")));
}

#[test]
fn agents_and_triggers_are_applied_exported_and_pruned() {
    let stage = Stage::new(json!({"instructions": "One\nTwo"}));
    let more = "\n[workspaces.default.agents.b]\nmodel = 'm'\nworkflow = 'plan'\n\
                [workspaces.default.triggers.daily]\ncron = '0 9 * * *'\nagent = 'b'\nmessage = 'Go'\n";
    let before = stage.run("export").ok().to_owned();
    stage
        .write("tenon.toml", format!("\u{feff}{}", [&before, more].concat().replace('\n', "\r\n")));
    let changes = || {
        stage.run("apply -f tenon.toml --prune --json").json()["changes"].as_array().unwrap().len()
    };
    assert_eq!([changes(), changes()], [2, 0]);
    stage.write("tenon.toml", stage.run("export").ok());
    assert_eq!(changes(), 0);
    stage.write("tenon.toml", [&before, &*more.replace("0 9 * * *", "9")].concat());
    stage.run("apply -f tenon.toml").fails(&["tenon.toml:", "not a cron line"]);
    stage.write("tenon.toml", &before);
    assert_eq!((changes(), stage.run("export").ok()), (2, &*before));
}
