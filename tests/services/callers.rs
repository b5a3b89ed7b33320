use serde_json::json;

use super::{ask, ask_as, each, ledger_with, with_ledger, write};
use crate::agents::script::{Stage, call};
use crate::harness::{Host, assert_mentions, fixture};

#[test]
fn each_method_admits_only_the_callers_that_its_manifest_names() {
    let host = with_ledger("");
    let (ada, viewer) = (host.new_user("ada", "--role member"), host.new_token("--role viewer"));
    let told = ask_as(&host, &ada, "who_as_member", json!({})).result();
    assert_eq!(told, json!({"kind": "member", "id": "ada", "agent": null, "plugin": null}));
    assert_eq!(ask(&host, "who_as_admin", json!({})).result()["kind"], "admin");
    ask_as(&host, &ada, "who_as_admin", json!({})).fails(403, &["for the workspace's admins"]);
    ask(&host, "who_as_device", json!({})).fails(403, &["is for devices"]);
    ask_as(&host, &viewer, "who", json!({})).fails(403, &["may not call"]);

    assert_eq!(host.run("policy deny ledger_who_as_member").stderr, "");
    ask_as(&host, &ada, "who_as_member", json!({})).fails(403, &["policy denies"]);
}

#[test]
fn a_token_reaches_a_method_that_is_no_tool_only_by_its_name() {
    let host = with_ledger("");
    let broad = host.new_token("--role member --tool ledger_*");
    assert_eq!(ask_as(&host, &broad, "who", json!({})).result()["kind"], "member");
    ask_as(&host, &broad, "who_as_member", json!({})).fails(403, &["has to name"]);
    let shown = host.get_as(&broad, "W/services").body["services"][0]["methods"].take();
    assert_eq!(each(&shown, "name"), ["balance", "relay", "transfer", "who"]);

    let named =
        host.new_token("--role member --tool ledger_who_as_member --tool ledger_who_as_admin");
    assert_eq!(ask_as(&host, &named, "who_as_member", json!({})).result()["kind"], "member");
    ask_as(&host, &named, "who_as_admin", json!({})).fails(403, &["admins"]);
    ask_as(&host, &named, "who", json!({})).fails(403, &["not for the tool"]);
}

#[test]
fn only_the_methods_for_agents_are_tools() {
    let host = with_ledger("");
    let tools: Vec<_> =
        host.tool_names().into_iter().filter(|it| it.starts_with("ledger")).collect();
    assert_eq!(tools, ["ledger_balance", "ledger_relay", "ledger_transfer", "ledger_who"]);
    assert_eq!(host.call("ledger_who", json!({})).result()["kind"], "member");
    host.call("ledger_who_as_admin", json!({}))
        .fails(404, &["tenon service call ledger who_as_admin"]);
    host.call("ledger_hook.on-timer", json!({})).fails(404, &["no method"]);
    ask(&host, "ledger.hook.on-timer", json!({})).fails(404, &["no method"]);
    ask(&host, "tranfser", json!({})).fails(404, &["did you mean `transfer`"]);
    ask(&host, "time.now", json!({})).fails(404, &["no service `time`"]);
    ask(&host, "balance", json!({"account": "x"})).fails(404, &["not_found", "no account `x`"]);
    assert!(host.entries("logs").iter().any(|it| it["tool"] == "ledger_balance"));
}

#[test]
fn a_nested_call_names_its_plugin_and_never_has_an_admins_rights() {
    let host = with_ledger("");
    host.run("enable ledger --as front --allow-tool ledger_*").ok();
    let relay = |tool: &str| ask(&host, "front.relay", json!({"tool": tool}));
    let told = relay("ledger_who_as_member").result();
    assert_eq!(
        told,
        json!({"kind": "member", "id": "administrator", "agent": null, "plugin": "front"})
    );
    relay("ledger_who_as_admin").fails(422, &["for admins, and so no plugin can call it"]);
}

#[test]
fn an_agent_reaches_only_its_own_methods_even_through_a_plugin() {
    let stage = Stage::new(json!({"tools": ["ledger_*"]}));
    stage.add("ledger", "--allow-tool ledger_*");
    let relay = call("ledger_relay", json!({"tool": "ledger_who_as_member"}));
    let thread = stage.begin(json!([
        call("ledger_who", json!({})),
        relay,
        call("ledger_who_as_member", json!({}))
    ]));
    stage.answer(&thread);
    let results = stage.results(&thread);
    assert_mentions(&results[0], &[r#""kind":"agent","id":"administrator","agent":"a""#]);
    assert_mentions(&results[1], &["failed", "is not for agents"]);
    assert!(!results[2].starts_with("ok"), "{}", results[2]);
    // Its grant has no event, so it has heard nothing of the run.
    assert!(!stage.requests()[0].to_string().contains("The ledger has heard"));
    assert!(!ask(&stage, "find", json!({"collection": "heard"})).text.contains("run.finished"));
}

#[test]
fn storage_is_private_to_a_workspace_a_plugin_and_its_copy() {
    let host = with_ledger("");
    write(&host, json!([{"put": ["a", 1]}, {"keep": ["b", "text"]}, {"link": ["x", "y", 1]}]))
        .result();
    host.run("enable ledger --as copy").ok();
    host.run("workspace create other").ok();
    host.run("enable ledger -w other").ok();
    host.run_with("plugin install --name twin", &[fixture("ledger")]).ok();
    host.run("enable twin").ok();
    for (service, flag) in [("copy", ""), ("twin", ""), ("ledger", "-w other")] {
        let call = |method: &str, arguments: &str| {
            host.run(&format!("service call {service} {method} {arguments} {flag}")).json()
        };
        assert_eq!(call("find", "{}")["count"], 0);
        assert_eq!(call("blob", r#"{"name":"b"}"#), json!(null));
        assert_eq!(call("edges", r#"{"source":"x"}"#)["items"], json!([]));
    }
    ask(&host, "find", json!({"collection": "_queue"})).fails(422, &["no collection `_queue`"]);
}

#[test]
fn the_workspaces_openapi_document_has_each_method_with_its_schemas() {
    let host = with_ledger("");
    let document = host.get("W/openapi.json").body;
    let operation = &document["paths"]["/services/ledger/methods/open"]["post"];
    assert_eq!(operation["x-tenon-callers"], json!(["admin"]));
    assert!(document["paths"]["/tools/time_now"]["post"].is_object());
    let mut schema = operation["requestBody"]["content"]["application/json"]["schema"].clone();
    schema["components"] = document["components"].clone();
    assert!(jsonschema::is_valid(&schema, &json!({"accounts": ["a"], "points": 1})));
    assert!(!jsonschema::is_valid(&schema, &json!({"accounts": ["a"]})));
    assert_eq!(document["servers"][0]["url"], format!("{}/v1/workspaces/default", host.url));

    let narrow = host.new_token("--role member --tool ledger_who");
    let paths = host.get_as(&narrow, "W/openapi.json").body["paths"].take();
    assert_eq!(Vec::from_iter(paths.as_object().unwrap().keys()), ["/services/ledger/methods/who"]);
    assert_eq!(each(&host.run("service list --json").json()["services"], "name"), ["ledger"]);
    assert_mentions(
        host.run("service show ledger").ok(),
        &["transfer", "agent, member", "Moves points"],
    );
}

#[test]
fn an_export_that_the_manifest_forgot_is_refused_at_install() {
    let host = Host::start();
    let forgetful = ledger_with(&[(r#"audit = ["member"]"#, "")]);
    host.install("ledger", &forgetful)
        .fails(&["does not say who may call `audit`", "[service.methods]"]);
}

#[test]
fn run_calls_a_service_with_no_host() {
    let home = crate::harness::Home::new();
    assert_eq!(home.run_with("run", &[fixture("ledger"), "who_as_admin"]).json()["kind"], "admin");
}
