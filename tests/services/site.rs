use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::json;

use super::with_ledger;
use crate::harness::{Host, Reply};

fn url(host: &Host) -> String {
    host.get("W/services").body["services"][0]["url"].as_str().unwrap().into()
}

/// As a browser does, which takes any name beneath `localhost` for loopback.
fn to(host: &Host, url: &str, method: Method, path: &str) -> RequestBuilder {
    host.anonymous(method, path)
        .header("host", url.trim_start_matches("http://").trim_end_matches('/'))
}

#[test]
fn a_service_serves_http_only_at_an_origin_of_its_own() {
    let host = with_ledger("");
    let url = url(&host);
    let get = |path: &str| to(&host, &url, Method::GET, path);
    let stranger = Reply::to(get("/who"));
    assert_eq!((&stranger.body["kind"], &stranger.body["id"]), (&json!("anonymous"), &json!("")));
    assert_eq!(Vec::from_iter(stranger.headers.get_all("set-cookie")), ["own=1"]);
    let ada = Reply::to(get("/who").bearer_auth(host.new_user("ada", "--role member"))).body;
    assert_eq!(
        (&ada["kind"], &ada["id"], &ada["has_token"]),
        (&json!("member"), &json!("ada"), &json!(false))
    );
    assert_eq!(Reply::to(get("/who").bearer_auth("tenon_wrong")).status, 401);
    let foreign = Reply::to(get("/who").bearer_auth("of-a-webhook")).body;
    assert_eq!((&foreign["kind"], &foreign["has_token"]), (&json!("anonymous"), &json!(true)));
    let viewer = host.new_token("--role viewer");
    assert_eq!(Reply::to(get("/who").bearer_auth(&viewer)).status, 403);
    assert_eq!(host.get_as(&viewer, "W/services").body["services"][0]["url"], json!(null));

    assert_eq!(
        Reply::to(get("/v1/me").bearer_auth(&host.token)).text,
        "there is no blob `v1/me`\n"
    );
    assert_eq!(host.get("/who").status, 404);
    let from_its_page =
        host.request(Method::GET, "/v1/me").header("origin", url.trim_end_matches('/'));
    Reply::to(from_its_page).fails(403, &["may not use this host"]);

    host.run("disable ledger").ok();
    host.run("enable ledger").ok();
    assert_eq!(Reply::to(get("/who")).status, 404);
    assert_ne!(self::url(&host), url);
}

#[test]
fn a_blob_larger_than_the_guests_memory_streams_in_and_out() {
    let host = with_ledger("--memory 8MiB");
    let (url, mut random) = (url(&host), fastrand::Rng::with_seed(1));
    let bytes: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(20 << 20).collect();
    let stored = Reply::to(to(&host, &url, Method::PUT, "/large").body(bytes.clone()));
    assert_eq!(stored.text, tenon_types::Digest::of(&bytes).hex());
    assert!(to(&host, &url, Method::GET, "/large").send().unwrap().bytes().unwrap() == bytes);
}

#[test]
fn a_stranger_stays_one_in_the_calls_that_a_site_makes() {
    let host = with_ledger("--allow-tool other_*");
    host.run("enable ledger --as other").ok();
    let relay =
        |tool: &str| Reply::to(to(&host, &url(&host), Method::GET, &format!("/relay/{tool}")));
    assert_eq!(relay("other_who").body["kind"], "anonymous");
    assert!(relay("other_who_as_member").text.contains("needs a token"));
}
