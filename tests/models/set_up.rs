use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use super::vendor::*;
use crate::harness::{Host, Ran, Reply, assert_mentions};

const KEY: &str = "sk-0123456789abcdef";

#[test]
fn a_provider_uses_the_key_and_nobody_sees_it() {
    let echo = json!({"error": {"message": format!("Incorrect API key provided: {KEY}")}});
    let (vendor, mut host) =
        (Vendor::answering([saying("Hello"), object(401, echo)]), Host::start());
    let line = format!(
        "model add m --provider openai --model id --base-url {} --secret KEY",
        vendor.server.url("/v1")
    );
    host.run(&line).fails(&[&format!("tenon secret set KEY --host {}", vendor.server.address)]);
    host.pipe("secret set KEY --host example.com", KEY.as_bytes()).ok();
    host.run(&line).fails(&["is not bound to"]);
    host.pipe(&format!("secret set KEY --host {}", vendor.server.address), KEY.as_bytes()).ok();
    host.run(&line).ok();
    host.restart(Signal::KILL, |_| {});

    assert_eq!(host.run("model test m").ok(), "Hello\n");
    let sent = vendor.request();
    assert_eq!(
        (&*sent.path, sent.header("authorization")),
        ("/v1/chat/completions", &*format!("Bearer {KEY}"))
    );
    let refused = chat(&host, json!({}));
    refused.fails(502, &["upstream_auth", "[redacted]"]);
    assert_eq!(host.entries("logs")[0]["tool"], "model:m");
    assert!(!refused.text.contains(KEY) && !host.has_written(KEY));
}

#[test]
fn a_model_is_checked_as_it_is_added_and_travels_in_a_plan() {
    let (host, other) = (Host::start(), Host::start());
    let added = host
        .run("model add big/one:8b --provider anthropic --model id --price input=$3 --json")
        .json();
    assert_eq!(added["settings"]["base_url"], "https://api.anthropic.com");
    for (flags, complaint) in [
        ("--provider time", "not a provider"),
        ("--provider opneai", "did you mean `openai`"),
        ("--provider openai --fallback nothing", "fall back to `nothing`"),
        ("--provider openai --base-url http://a:b@localhost", "no login"),
        ("--provider openai --price tokens=1", "cache-read"),
        ("--provider openai --allow-host example.com", "only its base URL"),
    ] {
        host.run(&format!("model add m --model id {flags}")).fails(&[complaint]);
    }
    let admin = host.new_token("--role admin");
    let local = json!({"provider": "openai", "model": "id", "base_url": "http://localhost:1"});
    Reply::to(host.anonymous(Method::PUT, "W/models/m").bearer_auth(admin).json(&local))
        .fails(403, &["private address"]);

    host.run("model add a --provider gemini --model id --fallback big/one:8b --temperature 0.5")
        .ok();
    host.run("budget set each --daily 2.5 --person *").ok();
    host.run("budget set own --daily 1 --model a").ok();
    host.run("model remove a").fails(&["the budget `own`"]);
    host.run("budget set x --daily 1 --person nobody").fails(&["no such person"]);
    let pasted = host.run(&format!("budget set x --daily 1 --token {}", host.token));
    pasted.fails(&["no token has that id"]);
    assert!(!pasted.stderr.contains(&host.token));
    host.run("model remove big/one:8b").fails(&["`a` falls back to it"]);
    other.write("tenon.toml", host.run("export").ok());
    other.run("apply").ok();
    assert_mentions(other.run("apply").ok(), &["No changes"]);
    assert_eq!(
        ["W/models", "W/budgets"].map(|it| other.get(it).body),
        ["W/models", "W/budgets"].map(|it| host.get(it).body)
    );
}

#[test]
fn a_plugin_and_a_narrow_token_reach_only_the_models_listed() {
    let vendor = Vendor::answering([saying("Hello")]);
    let host = host_of("openai", &vendor.server, "");
    host.add("probe", "");
    let ask = json!({"model": "m", "prompt": "Hi"});
    host.call("probe_ask", ask.clone()).fails(422, &["--allow-model m"]);
    host.run("enable probe --allow-model m").ok();
    assert_eq!(host.call("probe_ask", ask.clone()).result(), "Hello");

    for (tools, statuses) in [("probe_ask", [403, 422]), ("probe_ask --tool model:m", [200, 200])] {
        let token = host.new_token(&format!("--role member --tool {tools}"));
        let status = |(path, body)| {
            Reply::to(host.anonymous(Method::POST, path).bearer_auth(&token).json(&body)).status
        };
        assert_eq!(
            [(CHAT, greeting(json!({}))), ("W/tools/probe_ask", ask.clone())].map(status),
            statuses
        );
    }
    assert_eq!(vendor.count(), 3);
}

#[test]
fn detect_stores_a_key_for_its_own_vendor_only_when_told() {
    let host = Host::start();
    let detect = |flags: &str| {
        Ran::of(
            host.command(&format!("model detect --no-local {flags}")).env("ANTHROPIC_API_KEY", KEY),
        )
    };
    assert_mentions(detect("").ok(), &["--yes stores it", "--provider anthropic"]);
    assert_eq!(host.get("W/secrets").body["secrets"], json!([]));
    assert!(!detect("--yes").ok().contains(KEY));
    assert_eq!(
        host.get("W/secrets").body["secrets"][0]["terms"]["hosts"],
        json!(["api.anthropic.com"])
    );

    let local = Vendor::answering([object(200, json!({"data": [{"id": "llama3:8b"}]}))]);
    let found = host.run(&format!("model detect --local {}", local.server.url("/v1")));
    assert_mentions(found.ok(), &["tenon model add llama3:8b --provider openai --model llama3:8b"]);
}
