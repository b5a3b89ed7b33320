use serde_json::{Value, json};

use super::{names_in_project, with_project};
use crate::harness::{Host, Received, Upstream, response};

fn reaching(upstream: &Upstream) -> Host {
    with_project("fetch", &format!("--allow-host {}", upstream.address))
}

/// Redirects `/to/URL` there, and answers anything else with the request as JSON.
fn echo(Received { method, path, headers, body }: Received) -> Vec<u8> {
    if let Some(location) = path.strip_prefix("/to/") {
        return response(302, &[("location", location)], "");
    }
    let body = String::from_utf8(body).unwrap();
    response(200, &[], json!({"method": method, "headers": headers, "body": body}).to_string())
}

fn echoed(host: &Host, arguments: Value) -> Value {
    host.call("fetch_url", arguments).result()["content"].as_str().unwrap().parse().unwrap()
}

/// One block that is stored as it is.
fn deflate(bytes: &[u8]) -> Vec<u8> {
    let length = u16::try_from(bytes.len()).unwrap();
    [&[1], &length.to_le_bytes()[..], &(!length).to_le_bytes(), bytes].concat()
}

#[test]
fn a_compressed_latin_1_page_becomes_markdown() {
    let upstream = Upstream::start(|_| {
        let page = b"<meta charset=latin1><title>Menu</title><h1>Caf\xe9</h1><a href=/tea>Tea</a>";
        let headers = [("content-type", "text/html"), ("content-encoding", "deflate")];
        response(404, &headers, deflate(page))
    });
    let page = reaching(&upstream).call("fetch_url", json!({"url": upstream.url("/")})).result();
    assert_eq!((&page["status"], &page["title"]), (&json!(404), &json!("Menu")));
    assert_eq!(page["content"], format!("# Café\n\n[Tea]({})", upstream.url("/tea")));
}

#[test]
fn a_long_text_comes_in_pages_but_a_post_is_never_repeated() {
    let text = "a line with é in it\n".repeat(2500);
    let upstream = Upstream::start({
        let text = text.clone();
        move |_| response(200, &[], &text)
    });
    let (host, url) = (reaching(&upstream), upstream.url("/"));
    let (mut pages, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let page = host.call("fetch_url", json!({"url": url, "offset": offset})).result();
        pages.push(page["content"].as_str().unwrap().to_owned());
        offset = page["next_offset"].clone();
    }
    assert!(pages.len() == 3 && pages.concat() == text);
    host.call("fetch_url", json!({"url": url, "body": "", "offset": 1})).fails(400, &["GET"]);
}

#[test]
fn any_method_is_sent_with_its_body() {
    let upstream = Upstream::start(echo);
    let arguments = json!({"url": upstream.url("/"), "method": "report", "json": {"a": "é"}});
    let request = echoed(&reaching(&upstream), arguments);
    assert_eq!((&request["method"], &request["body"]), (&json!("REPORT"), &json!(r#"{"a":"é"}"#)));
    assert_eq!(request["headers"]["content-type"], "application/json");
}

#[test]
fn a_redirect_needs_a_grant_and_takes_no_credentials_to_another_origin() {
    let (first, other) = (Upstream::start(echo), Upstream::start(echo));
    let host = reaching(&first);
    let via = |target: &Upstream| {
        let url = first.url(&format!("/to/{}", target.url("/")));
        json!({"url": url, "headers": {"Authorization": "key", "X-Token": "key"}})
    };
    let grant = format!("enable fetch --allow-host {}", other.address);

    assert_eq!(echoed(&host, via(&first))["headers"]["authorization"], "key");
    host.call("fetch_url", via(&other)).fails(422, &["after a redirect", &grant]);
    assert_eq!(other.connections(), 0);
    host.run(&grant).ok();
    assert!(!echoed(&host, via(&other)).to_string().contains("key"));
}

#[test]
fn a_redirect_loop_ends() {
    let upstream = Upstream::start(|_| response(307, &[("location", "/")], ""));
    let (host, url) = (reaching(&upstream), upstream.url("/"));
    host.call("fetch_url", json!({"url": url})).fails(422, &["10 redirects"]);
    let first = host.call("fetch_url", json!({"url": url, "follow_redirects": false})).result();
    assert_eq!((&first["status"], &first["headers"]["location"]), (&json!(307), &json!("/")));
}

#[test]
fn a_body_too_large_to_show_can_be_downloaded() {
    let body: Vec<u8> = (0..2_200_000_u32).flat_map(u32::to_le_bytes).collect();
    let upstream = Upstream::start({
        let body = body.clone();
        move |_| response(200, &[], &body)
    });
    let (host, url) = (reaching(&upstream), upstream.url("/"));
    host.call("fetch_url", json!({"url": url})).fails(422, &["over 8 MiB; download it"]);
    let saved = host.call("fetch_download", json!({"url": url, "path": "new/a.bin"})).result();
    assert!(saved["size"] == body.len() && host.read("new/a.bin") == body);
}

#[test]
fn a_download_that_fails_changes_nothing() {
    let upstream = Upstream::start(|request| match request.path.as_str() {
        "/stalls" => b"HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nonly this".into(),
        _ => response(404, &[], "no such file"),
    });
    let host = reaching(&upstream);
    host.write("a.txt", "kept");
    for (from, path, overwrite, cause) in [
        ("/", "a.txt", false, "set `overwrite`"),
        ("/", "new/a.txt", false, "404 Not Found"),
        ("/stalls", "a.txt", true, "timed out"),
    ] {
        let mut arguments =
            json!({"url": upstream.url(from), "path": path, "overwrite": overwrite});
        arguments["timeout_seconds"] = json!((from == "/stalls").then_some(1));
        host.call("fetch_download", arguments).fails(422, &[cause]);
    }
    assert_eq!(host.read("a.txt"), b"kept");
    assert_eq!(names_in_project(&host), ["a.txt"]);
}
