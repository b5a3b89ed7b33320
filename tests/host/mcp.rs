//! MCP, message by message. `cargo xtask interop mcp` has the official clients and conformance suite.

use std::process::Stdio;

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use crate::harness::{Editor, Home, Host, Ran, Reply, answering, assert_mentions, wait_for};

fn post(host: &Host, token: &str, method: &str, params: Value) -> RequestBuilder {
    let request = host.anonymous(Method::POST, "W/mcp").bearer_auth(token);
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    request.header("accept", "application/json, text/event-stream").json(&message)
}

fn open_session(host: &Host, token: &str) -> String {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let opened = Reply::to(post(host, token, "initialize", hello));
    assert_mentions(&opened.text, &[r#""protocolVersion":"2025-06-18""#]);
    opened.headers["mcp-session-id"].to_str().unwrap().into()
}

#[test]
fn a_structured_result_satisfies_the_listed_schema() {
    let host = Host::with_probe("");
    host.add("shapes", "");
    let mut editor = Editor::open(&mut host.command("mcp"));
    let tools = editor.ask("tools/list", json!({}))["result"]["tools"].take();
    for (name, arguments, structured) in [
        ("shapes_echo-u8", json!({"value": 5}), json!({"result": 5})),
        ("shapes_echo-option", json!({}), json!({"result": null})),
        (
            "shapes_echo-variant",
            json!({"value": {"tag": "point"}}),
            json!({"result": {"tag": "point"}}),
        ),
        (
            "shapes_echo-record",
            json!({"value": {"full-name": "A", "age": 1}}),
            json!({"full-name": "A", "age": 1}),
        ),
        ("probe_config", json!({}), json!({"greeting": "hello"})),
    ] {
        let schema = &tools.as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()["outputSchema"];
        assert_eq!(editor.call(name, arguments)["structuredContent"], structured, "{name}");
        assert_eq!((&schema["type"], &schema["$schema"]), (&json!("object"), &Value::Null));
        jsonschema::validate(schema, &structured).unwrap();
    }
    assert_eq!(editor.call("probe_image", json!({}))["content"][0]["mimeType"], "image/gif");
}

#[test]
fn what_a_model_can_mend_is_a_result_and_the_rest_is_an_error() {
    let host = Host::with_probe("");
    let mut editor = Editor::open(&mut host.command("mcp"));
    for (tool, arguments, saying) in
        [("probe_sleep", json!({"ms": "soon"}), "ms"), ("probe_panic", json!({}), "panicked")]
    {
        let result = editor.call(tool, arguments);
        assert_eq!(result["isError"], true);
        assert_mentions(result["content"][0]["text"].as_str().unwrap(), &[saying]);
    }
    assert_eq!(editor.ask("tools/call", json!({"name": "nope"}))["error"]["code"], -32602);
    editor.write(r#"{"jsonrpc":"2.0","id":9,"method":"ping",}"#);
    assert_mentions(&editor.receive()["error"].to_string(), &["-32700", "column 41"]);
    let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
    editor.write(&format!(r#"{{"jsonrpc":"2.0","id":"deep","method":"tools/call","params":{{"name":"probe_echo","arguments":{{"value":{deep}}}}}}}"#));
    assert_eq!(editor.receive()["id"], "deep");
    assert_eq!(editor.ask("ping", json!({}))["result"], json!({}));
}

#[test]
fn an_unknown_cursor_or_log_level_is_an_invalid_parameter() {
    let host = Host::start();
    let mut editor = Editor::open(&mut host.command("mcp"));
    let meta = json!({"io.modelcontextprotocol/logLevel": "loud"});
    for (method, params, code) in [
        ("tools/list", json!({"cursor": "2"}), json!(-32602)),
        ("tools/list", json!({"cursor": ""}), Value::Null),
        ("logging/setLevel", json!({"level": "loud"}), json!(-32602)),
        ("tools/call", json!({"name": "time_now", "arguments": {}, "_meta": meta}), json!(-32602)),
        ("logging/other", json!({}), json!(-32601)),
    ] {
        assert_eq!(editor.ask(method, params)["error"]["code"], code, "{method}");
    }
}

#[test]
fn a_line_that_is_too_long_is_refused_and_the_next_is_served() {
    let host = Host::with(|serve| _ = serve.args(["--max-payload", "64KiB"]));
    let mut editor = Editor::open(&mut host.command("mcp"));
    assert_mentions(
        &editor.call("time_now", json!({"zone": "x".repeat(100_000)})).to_string(),
        &["--max-payload"],
    );
    editor.send(
        "tools/call",
        json!({"name": "time_now", "arguments": {"zone": "x".repeat(1_000_000)}}),
    );
    assert_mentions(&editor.receive()["error"].to_string(), &["--max-payload"]);
    assert_eq!(editor.call("time_now", json!({}))["isError"], false);
}

#[test]
fn progress_and_logs_come_before_the_result_and_only_on_request() {
    let host = Host::with_probe("");
    let mut editor = Editor::open(&mut host.command("mcp"));
    editor.call("probe_print", json!({"stdout": "not json"}));
    editor.call("probe_progress", json!({"steps": 2}));
    assert_eq!(editor.notices, [] as [Value; 0]);

    editor.ask("tools/call", json!({"name": "probe_progress", "arguments": {"steps": 2}, "_meta": {"progressToken": "p"}}));
    editor.ask("logging/setLevel", json!({"level": "info"}));
    editor.call("probe_print", json!({"stdout": "aloud"}));
    let seen: Vec<&Value> = editor
        .notices
        .iter()
        .map(|it| it["params"].get("message").unwrap_or(&it["params"]["data"]))
        .collect();
    assert_eq!(seen, ["step 1", "step 2", "aloud"]);
}

#[test]
fn a_call_ends_when_it_is_cancelled_or_its_editor_dies() {
    let host = Host::with_probe("--timeout 24h");
    let mut editor = Editor::open(&mut host.command("mcp"));
    // The first takes the short cut past rmcp, and the second does not.
    let calls = [json!({"name": "probe_spin", "arguments": {}}), json!({"name": "probe_spin"})];
    for call in calls.iter().chain(&calls) {
        let id = editor.send("tools/call", call.clone());
        host.wait_for_running_calls(1);
        editor.notify("notifications/cancelled", json!({"requestId": id}));
        host.wait_for_running_calls(0);
    }
    calls.into_iter().for_each(|call| _ = editor.send("tools/call", call));
    host.wait_for_running_calls(2);
    drop(editor);
    host.wait_for_running_calls(0);
}

#[test]
fn a_host_with_another_data_folder_is_reached_over_http() {
    let (host, elsewhere) = (Host::start(), Home::new());
    let mut mcp = elsewhere.command("mcp");
    mcp.env("TENON_URL", &host.url).env("TENON_TOKEN", &host.token);
    let mut editor = Editor::open(&mut mcp);
    assert_eq!(editor.call("time_now", json!({}))["isError"], false);
    assert_eq!(editor.quit(), Some(0));
    assert!(!elsewhere.path("data").exists());
}

#[test]
fn a_wrong_token_or_workspace_is_explained_however_the_host_is_reached() {
    let host = Host::start();
    Ran::of(host.command("mcp").env("TENON_TOKEN", "wrong").stdin(Stdio::piped()))
        .fails(&["token is unknown"]);
    Ran::of(host.command("mcp -w absent").stdin(Stdio::piped())).fails(&["no workspace `absent`"]);
}

#[test]
fn an_editor_hears_when_its_tools_change() {
    let host = Host::start();
    let mut editor = Editor::open(&mut host.command("mcp"));
    editor.ask("tools/list", json!({}));
    host.install("one", &answering(1, "")).ok();
    for line in ["enable one", "plugin remove one"] {
        host.run(line).ok();
        assert_eq!(editor.receive()["method"], "notifications/tools/list_changed");
    }
}

#[test]
fn piped_requests_are_all_answered_before_the_bridge_exits() {
    let host = Host::with_probe("");
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let script = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "probe_sleep", "arguments": {"ms": 6000}}}),
    ];
    let ran = host.pipe(
        "mcp",
        format!("\u{feff}{}", script.map(|line| line.to_string()).join("\r\n")).as_bytes(),
    );
    assert_mentions(ran.ok().lines().last().unwrap(), &[r#""structuredContent":{"result":6000}"#]);
}

#[test]
fn a_request_with_no_session_stands_alone_in_every_revision() {
    let host = Host::with_probe("");
    let call = json!({"name": "probe_big", "arguments": {"bytes": 1}});
    let old = Reply::to(
        post(&host, &host.token, "tools/call", call.clone())
            .header("mcp-protocol-version", "2025-11-25"),
    );
    let mut expected = json!({"content": [{"type": "text", "text": "x"}], "structuredContent": {"result": "x"}, "isError": false});
    assert_eq!(old.body, json!({"jsonrpc": "2.0", "id": 1, "result": expected}));

    let mut call = call;
    call["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let new = |name: &str| {
        let request = post(&host, &host.token, "tools/call", call.clone())
            .header("mcp-protocol-version", "2026-07-28");
        Reply::to(request.header("mcp-method", "tools/call").header("mcp-name", name))
    };
    expected["resultType"] = json!("complete");
    assert_eq!(new("probe_big").body["result"], expected);
    assert_eq!(new("probe_echo").body["error"]["code"], -32020);
}

#[test]
fn the_short_cut_for_lone_calls_answers_as_rmcp_does() {
    let host = Host::with_probe("");
    for revision in ["2025-06-18", "2025-11-25", "2026-07-28"] {
        for tool in ["probe_image", "probe_config", "probe_fail", "probe_sleep", "probe_absent"] {
            let reply = |content_type: &str| {
                let mut call = json!({"name": tool, "arguments": {}});
                let mut request =
                    host.request(Method::POST, "W/mcp").header("content-type", content_type);
                if revision >= "2026" {
                    call["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}});
                    request = request.header("mcp-method", "tools/call").header("mcp-name", tool);
                }
                let request = request
                    .header("accept", "application/json, text/event-stream")
                    .header("mcp-protocol-version", revision);
                let reply = Reply::to(request.json(
                    &json!({"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": call}),
                ));
                (reply.status, reply.body)
            };
            // The short cut leaves any other spelling of the type to rmcp.
            assert_eq!(
                reply("application/json"),
                reply("application/json; charset=utf-8"),
                "{revision} {tool}"
            );
        }
    }
}

#[test]
fn a_session_belongs_to_the_token_that_opened_it() {
    let host = Host::start();
    let viewer = host.run("token create --role viewer").ok().trim().to_owned();
    let in_session = |token: &str, session: &str| {
        Reply::to(
            post(&host, token, "tools/call", json!({"name": "time_now"}))
                .header("mcp-session-id", session),
        )
    };
    let session = open_session(&host, &host.token);
    assert_mentions(&in_session(&host.token, &session).text, &[r#""isError":false"#]);
    assert_eq!(in_session(&viewer, &session).status, 404);
    assert_mentions(
        &in_session(&viewer, &open_session(&host, &viewer)).text,
        &["may not call tools"],
    );

    Reply::to(host.request(Method::DELETE, "W/mcp").header("mcp-session-id", &session));
    assert_eq!(in_session(&host.token, &session).status, 404);
}

#[test]
fn the_sessions_of_a_revoked_token_end_and_others_stay() {
    const SESSIONS: u64 = 50;
    let host = Host::start();
    let tasks = || host.metric(r#"tasks{threads="host"}"#);
    let kept = open_session(&host, &host.token);
    let issued = host.run("token create --role member --json").json();
    for _ in 0..SESSIONS {
        open_session(&host, issued["token"].as_str().unwrap());
    }
    let with_them = tasks();
    host.run_with("token revoke", &[issued["id"].as_str().unwrap()]).ok();
    wait_for("their tasks to end", || tasks() + SESSIONS <= with_them);
    let ping = post(&host, &host.token, "ping", json!({})).header("mcp-session-id", kept);
    assert_eq!(Reply::to(ping).status, 200);
}

#[test]
fn forgotten_sessions_make_way_for_new_ones() {
    let host = Host::start();
    let ping = |session: &str| {
        Reply::to(post(&host, &host.token, "ping", json!({})).header("mcp-session-id", session))
            .status
    };
    let [kept, forgotten] = [(); 2].map(|()| open_session(&host, &host.token));
    for _ in 0..255 {
        assert_eq!(ping(&kept), 200);
        open_session(&host, &host.token);
    }
    assert_eq!((ping(&kept), ping(&forgotten)), (200, 404));
}
