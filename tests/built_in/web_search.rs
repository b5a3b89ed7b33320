//! Against stand-ins that answer as each service documents.

use serde_json::{Value, json};

use crate::harness::{Host, Upstream, response};

fn searching(upstream: &Upstream, flags: &str) -> Host {
    let host = Host::start();
    let url = upstream.url("/");
    host.run(&format!(
        "enable web-search --config url={url} --allow-host {} {flags}",
        upstream.address
    ))
    .ok();
    host
}

fn set_key(host: &Host, upstream: &Upstream) {
    host.pipe(&format!("secret set SEARCH_KEY --host {}", upstream.address), b"key-0123456789")
        .ok();
    host.run("enable web-search --secret SEARCH_KEY").ok();
}

#[test]
fn each_service_is_asked_in_its_own_way_and_gives_the_same_result() {
    let (upstream, requests) = Upstream::recording(|request| {
        let is_brave = request.path.starts_with("/res/");
        let passage = if is_brave { "description" } else { "content" };
        let page = |n| json!({"title": "Tea", "url": format!("https://example.com/{n}"), passage: "green\n2. black"});
        let results = json!({"results": [page(1), page(2)]});
        response(200, &[], if is_brave { json!({"web": results}) } else { results }.to_string())
    });
    let host = searching(&upstream, "");
    set_key(&host, &upstream);
    let [searxng, brave, tavily] = ["searxng", "Brave", "tavily"].map(|service| {
        host.run(&format!("enable web-search --config service={service}")).ok();
        let found = host
            .call("web-search_query", json!({"query": "thé&x=1", "limit": 1, "within": "week"}));
        let page =
            json!({"title": "Tea", "url": "https://example.com/1", "snippet": "green 2. black"});
        assert_eq!(found.result(), json!({"results": [page]}));
        requests.recv().unwrap()
    });
    assert_eq!(searxng.path, "/search?q=th%C3%A9%26x%3D1&format=json&time_range=week");
    assert_eq!(searxng.header("authorization"), "");
    assert_eq!(
        brave.path,
        "/res/v1/web/search?q=th%C3%A9%26x%3D1&count=1&text_decorations=false&freshness=pw"
    );
    assert_eq!(brave.header("x-subscription-token"), "key-0123456789");
    assert_eq!(tavily.header("authorization"), "Bearer key-0123456789");
    assert_eq!(
        serde_json::from_slice::<Value>(&tavily.body).unwrap(),
        json!({"query": "thé&x=1", "max_results": 1, "time_range": "week"})
    );
}

#[test]
fn a_search_that_failed_never_looks_like_one_that_found_nothing() {
    let upstream =
        Upstream::start(|request| match request.path.split(['=', '&']).nth(1).unwrap() {
            "off" => response(403, &[], ""),
            "busy" => response(429, &[("retry-after", "7")], ""),
            "page" => response(200, &[], "<html>"),
            "huge" => response(200, &[], vec![b' '; 5 << 20]),
            "blocked" => {
                response(200, &[], r#"{"results":[],"unresponsive_engines":[["bing","CAPTCHA"]]}"#)
            }
            _ => response(200, &[], r#"{"results":[],"unresponsive_engines":[]}"#),
        });
    let host = searching(&upstream, "");
    let search = |query| host.call("web-search_query", json!({"query": query}));
    assert_eq!(search("rare").result(), json!({"results": []}));
    for (query, saying) in [
        ("off", "search.formats"),
        ("busy", "in 7 s"),
        ("page", "not SearXNG's JSON"),
        ("huge", "more than 4 MiB"),
        ("blocked", "CAPTCHA"),
    ] {
        search(query).fails(422, &[saying]);
    }
    search(" ").fails(400, &["blank"]);
    host.run("enable web-search --config service=brave").ok();
    search("tea").fails(422, &["--secret SEARCH_KEY"]);
}
