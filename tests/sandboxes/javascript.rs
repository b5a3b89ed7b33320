//! `run-js`, which needs nothing installed, and code mode.

use serde_json::json;

use crate::harness::{Host, Reply, assert_mentions};

fn js(host: &Host, code: &str) -> Reply {
    host.call("run-js_run", json!({"code": code}))
}

#[test]
fn it_is_on_from_the_first_start_and_nothing_lasts_but_files() {
    let host = Host::start();
    let printed = |code: &str| js(&host, code).result()["stdout"].take();
    assert_eq!(
        printed("globalThis.kept = 1; console.log('a', {b: [1]}); 6 * 7"),
        "a {\"b\":[1]}\n42\n"
    );
    assert_eq!(
        printed("[NaN, undefined, new Set([1]), new Error('x')]"),
        "[\"NaN\",\"undefined\",[1],\"Error: x\"]\n"
    );
    assert_eq!(printed("files.write('notes/a.txt', 'é'); typeof kept"), "undefined\n");
    assert_eq!(host.get("W/files/notes/a.txt").text, "é");
    assert_eq!(
        printed("await new Promise(it => setTimeout(it, 5)); return files.list()"),
        "[\"notes/\"]\n"
    );
    js(&host, "files.read('../../admin.token')").fails(422, &["admin.token"]);
    assert_eq!(host.run_with("sandbox exec -d js", &["process.exit(7)"]).code, Some(7));
}

#[test]
fn a_script_that_goes_wrong_says_how() {
    let host = Host::start();
    js(&host, "console.log('so far'); null.x").fails(422, &["TypeError", "so far"]);
    js(&host, "files.write('a', {})").fails(422, &["JSON.stringify"]);
    js(&host, "await new Promise(() => {})").fails(422, &["nothing will settle"]);
    js(&host, "let = ;").fails(422, &["SyntaxError"]);
    js(&host, "(async () => { throw new Error('unheard') })(); 1").fails(422, &["unheard"]);
    js(&host, "const f = () => f(); f()").fails(422, &["recursive calls"]);
    let endless = json!({"code": "for (;;) {}", "timeout_seconds": 1});
    host.call("run-js_run", endless).fails(422, &["time limit of 1s"]);
    host.run("enable js --memory 32MiB").ok();
    js(&host, "new ArrayBuffer(1 << 27)").fails(422, &["memory limit", "tenon enable js --memory"]);
}

#[test]
fn a_script_calls_only_the_tools_that_its_grant_the_caller_and_policy_allow() {
    let host = Host::with_probe("");
    let twenty =
        "[...Array(20).keys()].map(value => tools.probe_echo({value})).reduce((a, b) => a + b)";
    js(&host, twenty).fails(422, &["not granted", "tenon enable js --allow-tool probe_echo"]);
    host.run("enable js --allow-tool probe_*").ok();
    assert_eq!(js(&host, twenty).result()["stdout"], "190\n");
    assert_eq!(host.entries("logs --tool probe_echo")[0]["via"], "run-js_run");

    let narrow = host.new_token("--role member --tool run-js_run");
    host.call_as(&narrow, "run-js_run", json!({"code": twenty})).fails(422, &["not for the tool"]);
    host.run("policy ask probe_echo").ok();
    let caught = js(&host, "try { tools.probe_echo({value: 1}) } catch (error) { error.code }");
    assert_eq!(caught.result()["stdout"], "approval_required\n");
}

#[test]
fn with_no_driver_or_no_grant_nothing_runs() {
    let host = Host::start();
    host.run("enable shell").ok();
    let run = || host.call("shell_run", json!({"command": "touch ran"}));
    run().fails(422, &["not granted", "tenon enable shell --allow-sandbox linux"]);
    host.run("enable shell --yes").ok();
    run().fails(422, &["no driver for `linux`", "tenon enable bubblewrap --yes"]);

    let admin = host.new_token("--role admin");
    host.run_as(&admin, "enable bubblewrap --yes").fails(&["bwrap", "host administrator"]);
    host.run("enable bubblewrap").ok();
    run().fails(422, &["the command `start` is not granted"]);
    host.run("enable bubblewrap --config idle=soon").fails(&["`idle` is a time"]);
    let free = host.run_with("enable bubblewrap --allow-command", &["other=env {any}"]);
    assert_mentions(&free.stderr, &["full control of this machine"]);
    assert_eq!(host.get("W/files").body["entries"], json!([]));
}

#[test]
fn it_keeps_the_contract() {
    assert_mentions(Host::start().run("plugin test --built-in js").ok(), &["6 cases passed"]);
}
