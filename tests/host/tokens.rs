//! Tokens that are narrower than a role: for some tools, for a while, or for an end user.

use serde_json::{Value, json};

use crate::harness::{Editor, Host, wait_for};

fn names(tools: &Value) -> Vec<&str> {
    tools["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[test]
fn a_token_for_some_tools_reaches_no_other_by_any_way() {
    let host = Host::with_probe("--allow-tool *");
    let token = host.new_token("--role member --tool time_now --tool probe_ca*");
    assert_eq!(names(&host.get_as(&token, "W/tools").body), ["probe_call", "time_now"]);
    host.call_as(&token, "probe_call", json!({"tool": "time_now"})).result();
    host.call_as(&token, "files_list", json!({})).fails(403, &["not for the tool"]);
    host.call_as(&token, "probe_call", json!({"tool": "files_list"}))
        .fails(422, &["not for the tool"]);

    let mut editor = Editor::open(host.command("mcp").env("TENON_TOKEN", &token));
    assert_eq!(names(&editor.ask("tools/list", json!({}))["result"]), ["probe_call", "time_now"]);
    assert_eq!(editor.call("files_list", json!({}))["isError"], true);
    assert!(!host.has_written(&token));
    host.run("token create --role admin --tool a").fails(&["viewer or a member"]);
    host.run("token create --role member --tool [").fails(&["glob"]);
}

#[test]
fn a_token_expires_and_so_does_all_that_it_made() {
    let host = Host::start();
    let parent = host.run("token create --role admin --expires 1h --json").json();
    for line in ["token create --role member --json", "token mint 7 --tool * --expires 2h --json"] {
        assert_eq!(
            host.run_as(parent["token"].as_str().unwrap(), line).json()["expires_at"],
            parent["expires_at"]
        );
    }
    for line in ["token create --role member --expires 1s", "token mint 7 --tool * --expires 1s"] {
        let token = host.run(line).ok().trim().to_owned();
        wait_for("the token to expire", || host.get_as(&token, "W/tools").status != 200);
        host.get_as(&token, "W/tools").fails(401, &["expired at"]);
    }
    assert!(host.run("token list").ok().contains("expired"));
    host.run("token mint 7 --tool * --expires 25h").fails(&["24 hours"]);
}

#[test]
fn revoking_a_token_stops_its_running_call_and_no_other() {
    let host = Host::with_probe("--timeout 24h");
    let issued = host.run("token create --role member --json").json();
    let _running = [issued["token"].as_str().unwrap(), &host.token]
        .map(|token| host.begin(token, "default", "probe_spin", json!({})));
    host.wait_for_running_calls(2);
    host.run_with("token revoke", &[issued["id"].as_str().unwrap()]).ok();
    host.wait_for_running_calls(1);
    assert_eq!(host.entries("logs")[0]["token"], issued["id"]);
}

#[test]
fn an_end_user_sees_their_own_data_and_ends_with_the_back_ends_token() {
    let host = Host::start();
    host.run("workspace create other").ok();
    host.run("policy ask time_convert").ok();
    let backend = host.run("token create --role admin --json").json();
    let mint = |subject| {
        host.run_as(
            backend["token"].as_str().unwrap(),
            &format!("token mint {subject} --tool time_*"),
        )
        .ok()
        .trim()
        .to_owned()
    };
    let [first, second] = ["41", "42"].map(mint);
    host.call_as(&first, "time_now", json!({})).result();
    host.call_as(&first, "time_convert", json!({"time": "12:00", "to": "UTC"}))
        .fails(403, &["approval_required"]);
    let own = |token: &str| {
        let [calls, approvals] =
            ["W/calls", "W/approvals"].map(|path| host.get_as(token, path).body);
        [&calls["entries"], &approvals["approvals"]].map(|list| list.as_array().unwrap().len())
    };
    assert_eq!([own(&mint("41")), own(&second)], [[2, 1], [0, 0]]);
    assert_eq!(host.entries("logs")[0]["who"], "end-user:41");
    host.get_as(&first, "/v1/workspaces/other/tools").fails(403, &[]);

    let [head, _, signature] = first.split('.').collect::<Vec<_>>()[..] else { unreachable!() };
    let forged = format!("{head}.{}.{signature}", second.split('.').nth(1).unwrap());
    host.get_as(&forged, "W/tools").fails(401, &[]);
    host.run_with("token revoke", &[backend["id"].as_str().unwrap()]).ok();
    host.get_as(&first, "W/tools").fails(401, &["revoked"]);
}
