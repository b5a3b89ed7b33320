//! A plugin uses a key without holding it. What it may try against that is in `containment`.

use std::sync::mpsc::Receiver;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::{Host, Ran, Received, Upstream, answering, fixture, response};

const KEY: &str = "sk-live/9f8+Qx7Z";

/// The probe, with the secret `KEY` for a server that keeps what it receives.
fn set_up(terms: &str) -> (Host, Upstream, Receiver<Received>) {
    let (host, (api, received)) =
        (Host::start(), Upstream::recording(|_| response(200, &[], "ok")));
    host.pipe(&format!("secret set KEY --host {} {terms}", api.address), KEY.as_bytes()).ok();
    host.add("probe", &format!("--allow-host {} --secret KEY", api.address));
    (host, api, received)
}

fn with_header(api: &Upstream, name: &str, value: &str) -> Value {
    json!({"url": api.url("/"), "headers": {name: value}})
}

#[test]
fn the_server_gets_the_value_and_the_guest_a_placeholder() {
    let (mut host, api, received) = set_up("");
    let hole = host.placeholder("KEY");
    assert_eq!(host.call("probe_config", json!({})).result()["KEY"], hole);
    host.restart(Signal::KILL, |_| {});
    let basic =
        |password: &str| format!("Basic {}", BASE64_STANDARD.encode(format!("ada:{password}")));
    for (name, sent, expected) in [
        ("authorization", format!("Bearer {hole}"), format!("Bearer {KEY}")),
        ("authorization", basic(&hole), basic(KEY)),
        ("x-api-key", hole.clone(), KEY.into()),
    ] {
        host.call("probe_http", with_header(&api, name, &sent)).result();
        assert_eq!(received.recv().unwrap().header(name), expected);
    }
}

#[test]
fn the_value_is_in_no_file_and_no_reply() {
    let (host, _api, _) = set_up("");
    for line in [
        "secret list",
        "secret list --json",
        "grants --json",
        "audit --json",
        "export",
        "export --json",
    ] {
        let printed = host.run(line).ok().to_owned();
        assert!(printed.contains("KEY") && !printed.contains(KEY), "{line}");
    }
    host.run("enable probe --config plain=stands-in-the-clear").ok();
    assert!(host.has_written("stands-in-the-clear") && !host.has_written(KEY));
}

#[test]
fn a_named_place_is_the_only_one() {
    let (host, api, received) = set_up("--header X-Vendor-Key");
    let hole = host.placeholder("KEY");
    let both = json!({"url": api.url(&format!("/?key={hole}")), "headers": {"x-vendor-key": hole, "authorization": hole}});
    let seen = || {
        host.call("probe_http", both.clone()).result();
        let request = received.recv().unwrap();
        [request.header("x-vendor-key"), request.header("authorization"), &request.path[6..]]
            .map(String::from)
    };
    assert_eq!(seen(), [KEY, &hole, &hole]);
    host.pipe("secret set KEY", b"its next value").ok();
    assert_eq!(seen(), ["its next value", &hole, &hole]);
    host.pipe(&format!("secret set KEY --host {} --query key", api.address), KEY.as_bytes()).ok();
    assert_eq!(seen(), [&hole, &hole, "sk-live%2F9f8%2BQx7Z"]);
}

#[test]
fn each_grant_has_its_own_placeholder_under_the_name_it_chose() {
    let (host, api, received) = set_up("");
    host.run(&format!("enable probe --as copy --allow-host {} --secret TOKEN=KEY", api.address))
        .ok();
    let own = host.call("copy_env", json!({})).result()["TOKEN"].take();
    for (sent, expected) in
        [(own.as_str().unwrap(), KEY), (&host.placeholder("KEY"), &host.placeholder("KEY"))]
    {
        host.call("copy_http", with_header(&api, "api-key", sent)).result();
        assert_eq!(received.recv().unwrap().header("api-key"), expected);
    }
}

#[test]
fn a_value_reads_the_same_however_its_file_was_saved() {
    let (host, api, received) = set_up("");
    let utf16: Vec<u8> =
        format!("\u{feff}{KEY}-16\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (input, end) in [
        (format!("{KEY}-lf\n").into_bytes(), "lf"),
        (format!("\u{feff}{KEY}-bom\r\n").into(), "bom"),
        (utf16, "16"),
    ] {
        host.pipe(&format!("secret set KEY --host {}", api.address), &input).ok();
        host.call("probe_http", with_header(&api, "api-key", &host.placeholder("KEY"))).result();
        assert_eq!(received.recv().unwrap().header("api-key"), format!("{KEY}-{end}"));
    }
}

#[test]
fn a_bad_secret_is_refused_and_the_old_one_stays() {
    let (host, api, received) = set_up("");
    let set =
        |terms: &str, value: &str| host.pipe(&format!("secret set KEY {terms}"), value.as_bytes());
    set("--host example.com", "").fails(&["no value came"]);
    set("--host example.com", "abc").fails(&["4 to 16384 bytes"]);
    set("--host example.com", "two\nlines").fails(&["one line"]);
    set("--host *", KEY).fails(&["must name its hosts"]);
    set("--host *.com", KEY).fails(&["must name its hosts"]);
    set("--host example.com --header Host", KEY).fails(&["not the name of a header"]);
    set("hunter2 --host example.com", "").fails(&["standard input"]);
    host.pipe("secret set NEW", KEY.as_bytes()).fails(&["--host"]);
    set("--host example.com --header a:b", KEY).fails(&["not the name of a header"]);
    let rebind = host
        .request(reqwest::Method::PUT, "W/secrets/KEY")
        .json(&json!({"terms": {"hosts": ["example.com"]}}));
    crate::harness::Reply::to(rebind).fails(400, &["needs its value"]);
    host.call("probe_http", with_header(&api, "api-key", &host.placeholder("KEY"))).result();
    assert_eq!(received.recv().unwrap().header("api-key"), KEY);
}

#[test]
fn a_missing_secret_is_refused_with_the_command_that_sets_it() {
    let (host, ..) = set_up("");
    host.run("workspace create team").ok();
    host.run("enable probe --secret KEY -w team")
        .fails(&["no secret `KEY`", "tenon secret set KEY --host HOST -w team"]);
    host.run("secret remove KEY").ok();
    host.call("probe_echo", json!({})).fails(409, &["tenon secret set KEY"]);

    let manifest =
        r#"(@custom "tenon:manifest" "name='needy'\nversion='1.0.0'\nsecrets.API.required=true")"#;
    host.install("needy", &answering(1, manifest)).ok();
    host.run("enable needy").fails(&["tenon secret set API", "tenon enable needy --secret API"]);
    host.pipe("secret set API --host example.com", KEY.as_bytes()).ok();
    assert!(host.run("enable needy --yes").ok().contains("--secret API"));
    Ran::of(host.command("run needy.wasm get --yes").env("API", KEY)).fails(&["--secret API"]);
}

#[test]
fn each_caller_uses_their_own_value_of_a_personal_secret() {
    let (host, api, received) = set_up("--personal");
    let [ada, bob] = ["ada", "bob"].map(|name| host.new_user(name, ""));
    let guest = host.run("token mint guest-7 --tool probe_*").ok().trim().to_owned();
    host.call_as(&ada, "probe_env", json!({}))
        .fails(409, &["`ada` has no value", "tenon secret set KEY --mine"]);
    let holders = [(&ada, "key-of-ada"), (&bob, "key-of-bob"), (&guest, "key-of-guest")];
    for (token, value) in holders {
        host.pipe_as(token, "secret set KEY --mine", value).ok();
    }
    let adas_laptop = host.run_as(&ada, "token create --role member").ok().trim().to_owned();
    let hole = host.call_as(&ada, "probe_env", json!({})).result()["KEY"].take();
    for (token, value) in holders.into_iter().chain([(&adas_laptop, "key-of-ada")]) {
        host.call_as(token, "probe_http", with_header(&api, "api-key", hole.as_str().unwrap()))
            .result();
        assert_eq!(received.recv().unwrap().header("api-key"), value);
    }
    host.call("probe_env", json!({})).fails(409, &["--mine"]);

    host.run_as(&bob, "secret remove KEY --mine").ok();
    host.call_as(&bob, "probe_env", json!({})).fails(409, &["--mine"]);
    host.run("secret remove KEY --of end-user:guest-7").ok();
    host.call_as(&guest, "probe_env", json!({})).fails(409, &["--mine"]);
    // Otherwise an admin could point everyone's keys at a server of their own.
    host.run("secret set KEY --personal --host elsewhere.example").ok();
    host.call_as(&ada, "probe_env", json!({})).fails(409, &["--mine"]);
}

#[test]
fn run_takes_the_value_from_the_environment() {
    let (host, (api, received)) = (
        Host::start(),
        Upstream::recording(|request| response(200, &[], request.header("api-key"))),
    );
    let arguments =
        json!({"url": api.url("/"), "header": "api-key", "variable": "TOKEN"}).to_string();
    let run = |flags: &str, value: &str| {
        let mut run = host.command("run");
        Ran::of(
            run.args([fixture("probe"), "http_with", &arguments])
                .args(flags.split(' '))
                .env("KEY", value),
        )
    };
    let flags = format!("--secret TOKEN=KEY --allow-host {}", api.address);
    assert_eq!(run(&flags, KEY).json()["body"], "[redacted]");
    assert_eq!(received.recv().unwrap().header("api-key"), KEY);
    run(&flags, "").fails(&["export KEY="]);
    run("--secret TOKEN=KEY --allow-host *", KEY).fails(&["no host", "--allow-host"]);
}

#[test]
fn personal_values_outlast_a_reordering_and_go_with_their_holders() {
    let host = Host::start();
    host.run("secret set KEY --personal --host a.example --host b.example --header X-Key").ok();
    let issued = host.run("token create --role member --json").json();
    let token = issued["token"].as_str().unwrap();
    for holder in [&host.new_user("ada", ""), &host.new_user("bob", ""), token, &host.token] {
        host.pipe_as(holder, "secret set KEY --mine", KEY).ok();
    }
    for (line, left) in [
        ("secret set KEY --personal --host B.example,a.example --header x-key", 4),
        ("user disable ada", 3),
        ("user remove bob", 2),
        (&format!("token revoke {token}"), 1),
        ("secret set KEY --personal --host c.example", 0),
    ] {
        host.run(line).ok();
        assert_eq!(host.get("W/secrets").body["secrets"][0]["values"], left, "{line}");
    }
    assert_eq!(host.entries("audit --action secret.delete-values").len(), 4);
    let ran = host.run("enable time --secret KEY --allow-host a.example");
    assert!(ran.stderr.contains("also needs --allow-host c.example"));
    assert!(!host.run("enable time --allow-host *.example").stderr.contains("also needs"));
}
