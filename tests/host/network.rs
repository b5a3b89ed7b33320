//! Egress, against servers that the test starts. Addresses beyond loopback are classified in the
//! unit tests of `tenon-types` and `tenon-egress`, which send nothing.

use serde_json::json;

use crate::harness::{Host, Received, Upstream, answering, response};

fn echo(Received { method, path, headers, body }: Received) -> Vec<u8> {
    response(
        200,
        &[],
        format!("{method} {path} at {}: {}", headers["host"], String::from_utf8_lossy(&body)),
    )
}

#[test]
fn a_denial_names_the_command_that_allows_it() {
    let (upstream, host) = (Upstream::start(echo), Host::with_probe(""));
    let request = json!({"url": upstream.url("/a?b=c"), "method": "PATCH", "body": "hello"});
    let denied = host.call("probe_http", request.clone());
    denied.fails(422, &["not granted"]);
    assert_eq!(upstream.connections(), 0);

    let hint = denied.body["error"]["hint"].as_str().unwrap();
    host.run(hint.split_once("`tenon ").unwrap().1.trim_end_matches('`')).ok();
    assert_eq!(
        host.call("probe_http", request).result()["body"],
        format!("PATCH /a?b=c at {}: hello", upstream.address)
    );
}

#[test]
fn the_public_internet_does_not_include_loopback_in_any_spelling() {
    let (upstream, host) = (Upstream::start(echo), Host::with_probe("--allow-host *"));
    for name in ["127.0.0.1", "localhost", "0x7f.1", "2130706433", "127.1", "[::ffff:127.0.0.1]"] {
        host.call("probe_http", json!({"url": format!("http://{name}:{}/", upstream.port)}))
            .fails(422, &["not granted"]);
    }
    assert_eq!(upstream.connections(), 0);
}

#[test]
fn a_grant_covers_its_port_only_and_no_redirect_is_followed_for_the_guest() {
    let other = Upstream::start(echo);
    let location = other.url("/");
    let granted = Upstream::start(move |_| response(302, &[("location", &location)], ""));
    let host = Host::with_probe(&format!("--allow-host {}", granted.address));
    assert_eq!(host.call("probe_http", json!({"url": granted.url("/")})).result()["status"], 302);
    host.call("probe_http", json!({"url": other.url("/")})).fails(422, &["not granted"]);
    assert_eq!(other.connections(), 0);
}

#[test]
fn there_are_no_raw_sockets() {
    let upstream = Upstream::start(echo);
    let host = Host::with_probe(&format!("--allow-host {}", upstream.address));
    host.call("probe_tcp_connect", json!({"address": upstream.address})).fails(422, &[]);
    assert_eq!(upstream.connections(), 0);
}

#[test]
fn connections_are_reused_within_a_grant_and_never_across_grants() {
    let upstream = Upstream::start(echo);
    let host = Host::with_probe(&format!("--allow-host {}", upstream.address));
    for _ in 0..10 {
        host.call("probe_http", json!({"url": upstream.url("/")})).result();
    }
    assert!(upstream.connections() < 5, "{}", upstream.connections());
    host.run("enable probe --reset").ok();
    host.call("probe_http", json!({"url": upstream.url("/")})).fails(422, &["not granted"]);
}

#[test]
fn bodies_larger_than_the_guests_memory_stream_both_ways() {
    let upstream = Upstream::start(|request| response(200, &[], request.body));
    let host =
        Host::with_probe(&format!("--allow-host {} --memory 8MiB --timeout 2m", upstream.address));
    assert_eq!(
        host.call("probe_http_stream", json!({"url": upstream.url("/"), "bytes": 20 << 20}))
            .result(),
        20 << 20
    );
}

#[test]
fn a_server_that_never_answers_uses_up_the_calls_time() {
    let silent = Upstream::start(|_| Vec::new());
    let host = Host::with_probe(&format!("--allow-host {} --timeout 300ms", silent.address));
    host.call("probe_http", json!({"url": silent.url("/")})).fails(422, &["timeout"]);
}

#[test]
fn tls_trusts_only_known_certificates_for_their_own_names() {
    let ((trusted, certificate), (unknown, _)) =
        (Upstream::with_tls(echo), Upstream::with_tls(echo));
    let roots = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&roots, certificate).unwrap();
    let host = Host::with(|serve| _ = serve.env("SSL_CERT_FILE", roots.path()));
    host.add("probe", "--allow-host localhost --allow-host 127.0.0.1");
    let get = |name: &str, port: u16| {
        host.call("probe_http", json!({"url": format!("https://{name}:{port}/")}))
    };

    assert_eq!(get("localhost", trusted.port).result()["status"], 200);
    for refused in [get("localhost", unknown.port), get("127.0.0.1", trusted.port)] {
        refused.fails(422, &["certificate"]);
    }
}

#[test]
fn a_plugin_installs_from_a_url_whose_redirects_are_checked() {
    let elsewhere = Upstream::start(|_| response(200, &[], answering(2, "")));
    let away = elsewhere.url("/seven.wasm");
    let upstream = Upstream::start(move |request| match request.path.as_str() {
        "/seven.wasm" => response(302, &[("location", "/real")], ""),
        "/real" => response(200, &[], answering(7, "")),
        "/away.wasm" => response(302, &[("location", &away)], ""),
        _ => response(404, &[], ""),
    });
    let host = Host::start();
    assert_eq!(
        host.run_with("plugin install --json", &[&upstream.url("/seven.wasm")]).json()["name"],
        "seven"
    );
    host.run_with("plugin install", &[&upstream.url("/gone.wasm")])
        .fails(&["cannot download", "404"]);
    host.run_with("plugin install", &[&upstream.url("/away.wasm")]).fails(&["cannot download"]);
    assert_eq!(elsewhere.connections(), 0);
}
