use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use super::streams::begin;
use super::vendor::*;
use crate::harness::{Reply, assert_mentions};

#[test]
fn each_kind_of_token_is_priced_once_and_names_stay_text_in_csv() {
    let vendor = Vendor::answering([saying("Hello")]);
    let mut host = host_of(
        "openai",
        &vendor.server,
        "--price input=3 --price cache-read=0.5 --price output=15",
    );
    let end_user = host.run("token mint a;=1+1 --tool model:m").ok().trim().to_owned();
    chat(&host, json!({}));
    host.restart(Signal::TERM, |_| {});
    chat(&host, json!({"stream": true}));
    let theirs =
        |request: reqwest::blocking::RequestBuilder| Reply::to(request.bearer_auth(&end_user));
    assert_eq!(
        text(&theirs(host.anonymous(Method::POST, CHAT).json(&greeting(json!({}))))),
        "Hello"
    );

    let rows = host.run("usage --by person --json").json()["rows"].take();
    assert_eq!([0, 1].map(|at| rows[at]["cost"].as_f64().unwrap()), [0.007, 0.0035]);
    assert_eq!(theirs(host.anonymous(Method::GET, "W/usage")).body["rows"][0]["requests"], 1);
    assert_mentions(
        host.run("usage --by person,model --csv").ok(),
        &["day,person,", ",end-user:a;'=1+1,,m,1,"],
    );
    assert_eq!(host.get("W/usage?until=2020-01-01").body["rows"], json!([]));
}

#[test]
fn running_requests_hold_their_share_of_a_budget_even_through_a_crash() {
    let (server, connections) = manual();
    let mut host = host_of("openai", &server, "--price output=1000 --max-output-tokens 1000");
    host.run("budget set cap --daily 2.5").ok();
    let running = [(); 2].map(|()| (begin(&host, json!({})), connections.recv().unwrap()));
    chat(&host, json!({}))
        .fails(429, &["insufficient_quota", "`cap`", "2.00 is spent or reserved"]);

    host.restart(Signal::KILL, |_| {});
    drop(running);
    chat(&host, json!({})).fails(429, &["2.00 is spent"]);
    assert_eq!(server.connections(), 2);

    host.run("budget set cap --daily 3.5").ok();
    chat(&host, json!({"n_predict": 99999})).fails(400, &["under a budget, `n_predict`"]);
    let (client, mut vendor) = (begin(&host, json!({"seed": 1})), connections.recv().unwrap());
    drop(client);
    let _ = std::io::Read::read_to_end(&mut vendor, &mut Vec::new());
    chat(&host, json!({})).fails(429, &["3.00 is spent"]);
}

#[test]
fn a_budget_is_for_whom_it_names_and_may_only_warn() {
    let vendor = Vendor::answering([saying("Hello")]);
    let host = host_of("openai", &vendor.server, "--price output=10000 --max-output-tokens 100");
    host.run("budget set each --monthly 1.5 --token *").ok();
    host.run("budget set all --monthly 1 --warn").ok();
    let ask = |token: &str| {
        Reply::to(host.anonymous(Method::POST, CHAT).bearer_auth(token).json(&greeting(json!({}))))
    };
    let [ada, bob] = [(); 2].map(|()| host.new_token("--role member"));

    assert!(!ask(&ada).headers.contains_key("x-tenon-warning"));
    ask(&ada).fails(429, &["`each`"]);
    assert_mentions(ask(&bob).headers["x-tenon-warning"].to_str().unwrap(), &["`all`"]);
    assert_mentions(host.run("budget list").ok(), &["2.00", "reached"]);
    let id = host.get("W/usage?by=token").body["rows"][0]["token"].take();
    host.run(&format!("budget set one --monthly 99 --token {}", id.as_str().unwrap())).ok();
    host.run("budget remove each").ok();
    assert_eq!(text(&ask(&ada)), "Hello");
}
