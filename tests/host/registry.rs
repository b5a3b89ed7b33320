//! The faults that a real registry will not show on request. `interop authoring` uses a real one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::json;
use tenon_types::Digest;

use crate::harness::{Home, Host, Upstream, response, versioned};

fn manifest(layer: &[u8], size: usize) -> Vec<u8> {
    let layer = json!({"mediaType": "application/wasm", "digest": Digest::of(layer), "size": size});
    response(200, &[], json!({"schemaVersion": 2, "config": layer, "layers": [layer]}).to_string())
}

/// Offers version 2.0.0, whose layer it sends as `send` does. It hangs up after each answer.
fn registry(send: impl Fn(Vec<u8>) -> Vec<u8> + Send + Sync + 'static) -> String {
    let server = Upstream::listen(move |mut stream| {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: String = lines.take_while(|line| !line.is_empty()).collect();
        let layer = versioned("app", "2.0.0");
        let answer =
            if head.contains("/blobs/") { send(layer) } else { manifest(&layer, layer.len()) };
        let (status, rest) =
            answer.split_at(answer.iter().position(|it| *it == b'\n').unwrap() + 1);
        stream.write_all(&[status, b"connection: close\r\n", rest].concat())
    });
    format!("oci+http://{}/team/app:2.0.0", server.address)
}

fn cut_off(layer: Vec<u8>) -> Vec<u8> {
    let whole = response(200, &[], layer);
    whole[..whole.len() - 20].into()
}

#[test]
fn a_pull_that_fails_says_why_and_the_installed_version_keeps_serving() {
    let host = Host::start();
    host.install("app", &versioned("app", "1.0.0")).ok();
    host.run("enable app").ok();
    let deaf = rustix::net::socket(
        rustix::net::AddressFamily::INET,
        rustix::net::SocketType::STREAM,
        None,
    )
    .unwrap();
    rustix::net::bind(&deaf, &"127.0.0.1:0".parse::<std::net::SocketAddr>().unwrap()).unwrap();
    let deaf = TcpListener::from(deaf);
    let huge = Upstream::start(|_| manifest(b"", 1 << 40));
    let limited = r#"{"errors":[{"code":"TOOMANYREQUESTS"}]}"#;
    let cases = [
        (registry(|_| response(200, &[], versioned("app", "6.6.6"))), "does not match its digest"),
        (registry(cut_off), "broke off"),
        (registry(|_| response(429, &[], "")), "is limiting your requests"),
        (registry(move |_| response(429, &[], limited)), "is limiting your requests"),
        (registry(|_| response(503, &[], "")), "keeps answering 503"),
        (registry(|_| response(401, &[], "")), "docker login 127.0.0.1:"),
        (format!("oci://{}/app", deaf.local_addr().unwrap()), "cannot connect"),
        (format!("oci+http://{}/app", huge.address), "1 GiB"),
        ("oci://app".into(), "does not name a registry"),
    ];
    std::thread::scope(|scope| {
        for (reference, complaint) in &cases {
            scope.spawn(|| host.run_with("plugin install", &[reference]).fails(&[complaint]));
        }
    });
    assert_eq!(host.call("app_get", json!({})).result(), 100);
}

#[test]
fn a_pull_outlasts_a_rate_limit_and_an_interruption_that_pass() {
    let (home, attempts) = (Home::new(), AtomicUsize::new(0));
    let reference = registry(move |layer| match attempts.fetch_add(1, SeqCst) {
        0 => response(429, &[], ""),
        1 => cut_off(layer),
        _ => response(200, &[], layer),
    });
    home.run(&format!("plugin pull {reference}")).ok();
    assert_eq!(home.read("app.wasm"), versioned("app", "2.0.0"));
}

#[test]
fn a_login_stays_with_its_registry_and_tls_is_checked() {
    let layer = versioned("app", "2.0.0");
    let (outline, size) = (layer.clone(), layer.len());
    let (storage, requests) = Upstream::recording(move |_| response(200, &[], &layer));
    let (server, certificate) =
        Upstream::with_tls(move |request| match request.header("authorization") {
            "Basic YWRhOnB3" if request.path.contains("/blobs/") => {
                response(307, &[("location", &storage.url("/layer"))], "")
            }
            "Basic YWRhOnB3" => manifest(&outline, size),
            _ => response(401, &[("www-authenticate", "Basic realm=\"test\"")], ""),
        });
    let (home, name) = (Home::new(), format!("localhost:{}", server.port));
    home.write("ca.pem", certificate);
    let login = json!({"auths": {&name: {"auth": "YWRhOnB3"}}});
    home.write("../.docker/config.json", format!("\u{feff}{login}"));

    home.run(&format!("plugin pull {name}/app")).fails(&["certificate", "--extra-ca"]);
    home.run(&format!("plugin pull {name}/app --extra-ca ca.pem")).ok();
    assert_eq!(requests.recv().unwrap().header("authorization"), "");
}
