//! Tokens, roles, and keeping web pages out.

use std::os::unix::fs::PermissionsExt;

use reqwest::Method;
use serde_json::json;

use crate::harness::{Editor, Host, Reply, answering};

#[test]
fn a_token_sees_no_other_workspace() {
    let host = Host::start();
    host.run("workspace create other").ok();
    let stranger = host.new_token("--role admin -w other");
    let seen = host.run_as(&stranger, "workspace list --json").json();
    assert_eq!(seen["workspaces"].as_array().unwrap().len(), 1);
    assert_eq!(
        host.run_as(&stranger, "plugin inspect files --json").json()["workspaces"],
        json!([])
    );
}

#[test]
fn each_role_has_the_rights_of_those_below_it() {
    let host = Host::start();
    host.write("one.wasm", answering(1, ""));
    let tokens =
        ["viewer", "member", "admin"].map(|role| host.new_token(&format!("--role {role}")));
    for (line, least) in [
        ("tools", 0),
        ("files ls", 0),
        ("call time_now", 1),
        ("files put one.wasm", 1),
        ("enable fetch --allow-host example.com", 2),
        ("token list", 2),
        ("enable fetch --allow-host 127.0.0.1:1", 3),
        ("enable files --mount .", 3),
        ("plugin install one.wasm", 3),
        ("plugin rollback time", 3),
        ("plugin remove time", 3),
        ("workspace create more", 3),
    ] {
        for (rank, token) in tokens.iter().enumerate() {
            match host.run_as(token, line) {
                ran if rank >= least => drop(ran.ok()),
                ran => ran.fails(&[" may "]),
            }
        }
    }
}

#[test]
fn a_workspace_admin_cannot_widen_a_mount() {
    let host = Host::with_probe("--mount .:ro");
    let admin = host.new_token("--role admin");
    for flags in ["--allow-files write", "--allow-dotenv", "--allow-git-write"] {
        host.run_as(&admin, &format!("enable probe {flags}")).fails(&["host administrator"]);
    }
    host.run_as(&admin, "enable probe --timeout 5s").ok();
}

#[test]
fn a_workspace_admin_cannot_pass_a_private_address_off_as_a_name() {
    let host = Host::with_probe("");
    let admin = host.new_token("--role admin");
    let grant = |pattern: &str| {
        let request = host.anonymous(Method::POST, "W/plugins/probe").bearer_auth(&admin);
        Reply::to(request.json(&json!({"grant": {"hosts": [pattern]}})))
    };
    grant("127.0.0.1").fails(403, &["host administrator"]);
    // The last would be stored as `a.1`, which the next start could not read.
    for pattern in ["127.0.0.1%2e%2e", "127.0.0.1。。", "a.1%2e%2e"] {
        grant(pattern).fails(400, &["not a host pattern"]);
    }
}

#[test]
fn settings_are_hidden_from_those_who_cannot_change_them() {
    let host = Host::with_probe("--config password=hunter2");
    assert!(host.run("grants").ok().contains("hunter2"));
    assert!(
        !host.run_as(&host.new_token("--role member"), "grants --json").ok().contains("hunter2")
    );
}

#[test]
fn revoking_a_token_also_ends_its_open_connection() {
    let host = Host::start();
    let issued = host.run("token create --role member --name laptop --json").json();
    let mut editor =
        Editor::open(host.command("mcp").env("TENON_TOKEN", issued["token"].as_str().unwrap()));
    assert_eq!(editor.call("time_now", json!({}))["isError"], false);

    host.run_with("token revoke", &[issued["id"].as_str().unwrap()]).ok();
    assert_eq!(editor.outlive(), Some(1));
    assert_eq!(host.run("token list --json").json(), json!({"tokens": []}));
}

#[test]
fn a_deleted_workspace_leaves_nothing_to_its_successor() {
    let host = Host::with_probe("");
    let set_up =
        || ["workspace create team", "enable probe -w team"].map(|line| host.run(line).ok().len());
    set_up();
    let old = host.new_token("--role admin -w team");
    host.call_in("team", "probe_kv_set", json!({"key": "k", "value": "v"})).result();
    host.pipe("files put - a.txt -w team", b"a").ok();

    host.run("workspace delete team").ok();
    set_up();
    host.run_as(&old, "tools -w team").fails(&["revoked"]);
    assert_eq!(host.call_in("team", "probe_kv_keys", json!({})).result(), json!([]));
    assert_eq!(host.run("files ls -w team --json").json(), json!({"entries": []}));
    host.run("workspace delete default").fails(&["cannot be deleted"]);
}

#[test]
fn a_web_page_cannot_drive_the_host() {
    let host = Host::with(|serve| _ = serve.args(["--host-name", "tenon.example"]));
    for path in ["/healthz", "W/tools", "W/mcp"] {
        Reply::to(host.request(Method::GET, path).header("host", "evil.example"))
            .fails(403, &["--host-name"]);
        Reply::to(host.request(Method::GET, path).header("origin", "http://evil.example"))
            .fails(403, &["pages from"]);
    }
    assert_eq!(
        Reply::to(host.request(Method::GET, "W/tools").header("origin", &host.url)).status,
        200
    );
    assert_eq!(
        Reply::to(host.request(Method::GET, "W/tools").header("host", "tenon.example")).status,
        200
    );
}

#[test]
fn the_admin_token_is_private_and_never_printed() {
    let host = Host::start();
    assert_eq!(
        host.path("data/admin.token").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert!(!host.output().contains(&host.token));
    // This host, by an address that is not loopback.
    host.run(&format!("tools --url {}", host.url.replace("127.0.0.1", "0.0.0.0")))
        .fails(&["no token", "TENON_TOKEN"]);
}

#[test]
fn every_refusal_has_the_same_shape() {
    let host = Host::start();
    host.get("/v2/nothing").fails(404, &["not_found", "/openapi.json"]);
    host.get("W/tools/time_now").fails(405, &["method_not_allowed"]);
    host.get("/v1/workspaces/defualt/tools").fails(404, &["did you mean `default`"]);
    host.get("/v1/workspaces/%ff/tools").fails(400, &["invalid_arguments"]);
    Reply::to(host.request(Method::POST, "W/plugins/time").json(&json!({"grant": {"host": []}})))
        .fails(400, &["grant.host"]);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&host.run("call nope --json").stdout).unwrap()["error"]
            ["code"],
        "not_found"
    );
}

#[test]
fn replies_satisfy_the_openapi_document() {
    let host = Host::with_probe("--allow-files write --pin");
    host.run("token create --role viewer").ok();
    host.pipe("files put - a.txt", b"a").ok();
    host.pipe("secret set KEY --host api.example.com", b"a long value").ok();
    host.run("user invite ada").ok();
    host.run("policy ask time_*").ok();
    let asked = host.call("time_now", json!({}));
    let document = host.get("/openapi.json").body;
    let replies = [
        ("Failure", asked),
        ("Secrets", host.get("W/secrets")),
        ("People", host.get("/v1/users")),
        ("Identity", host.get("/v1/me")),
        ("Rules", host.get("W/policy")),
        ("Approvals", host.get("W/approvals")),
        ("Usage", host.get("W/quota")),
        ("Page_CallRecord", host.get("W/calls")),
        ("Page_AuditEntry", host.get("/v1/audit")),
        ("Plan", host.get("/v1/plan")),
        ("Plugins", host.get("/v1/plugins")),
        ("PluginDetails", host.get("/v1/plugins/fetch")),
        ("Workspaces", host.get("/v1/workspaces")),
        ("EnabledPlugins", host.get("W/plugins")),
        ("Tokens", host.get("W/tokens")),
        ("Tools", host.get("W/tools")),
        ("Listing", host.get("W/files")),
        ("CallResult", host.call("probe_image", json!({}))),
        ("CallResult", host.call("probe_print", json!({"stdout": "a"}))),
        ("Failure", host.call("probe_panic", json!({}))),
    ];
    for (name, reply) in replies {
        let schema = json!({"$ref": format!("#/components/schemas/{name}"), "components": document["components"]});
        jsonschema::validator_for(&schema).unwrap().validate(&reply.body).unwrap();
    }
}
