//! The faults that a real registry will not show on request. `interop authoring` uses a real one.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};
use tenon_types::Digest;

use crate::harness::{Home, Host, Received, Upstream, response, versioned};

const IMAGE: &str = "application/vnd.oci.image.manifest.v1+json";
const INDEX: &str = "application/vnd.oci.image.index.v1+json";

fn image(layer: &[u8], size: usize) -> Vec<u8> {
    let layer = json!({"mediaType": "application/wasm", "digest": Digest::of(layer), "size": size});
    json!({"schemaVersion": 2, "config": layer, "layers": [layer]}).to_string().into_bytes()
}

fn manifest(layer: &[u8], size: usize) -> Vec<u8> {
    response(200, &[], image(layer, size))
}

fn index(entries: &[Value]) -> Vec<u8> {
    json!({"schemaVersion": 2, "manifests": entries}).to_string().into_bytes()
}

/// What a registry that has only version 2.0.0 answers.
fn plainly(request: &Received) -> Vec<u8> {
    let layer = versioned("app", "2.0.0");
    match request.path.as_str() {
        "/v2/" => response(200, &[], ""),
        "/v2/app/manifests/2.0.0" => manifest(&layer, layer.len()),
        path if path.contains("/blobs/sha256") => response(200, &[], layer),
        _ => response(404, &[], ""),
    }
}

fn address(server: &Upstream, version: &str) -> String {
    format!("oci+http://{}/app{version}", server.address)
}

/// Its token server answers as `issue` does.
fn with_tokens(issue: impl Fn() -> Vec<u8> + Send + Sync + 'static) -> String {
    let realm = Upstream::start(move |_| issue()).url("/token");
    let challenge = format!("Bearer realm=\"{realm}\"");
    let server = Upstream::start(move |request| match request.header("authorization") {
        "Bearer good" => plainly(&request),
        _ => response(401, &[("www-authenticate", &challenge)], ""),
    });
    address(&server, ":2.0.0")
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
    let misstating = |size: usize| {
        let server = Upstream::start(move |request| match request.path.contains("/manifests/") {
            true => manifest(&versioned("app", "2.0.0"), size),
            false => plainly(&request),
        });
        address(&server, "")
    };
    let busy = Upstream::start(|request| match request.path.contains("/tags/") {
        true => response(429, &[], ""),
        false => plainly(&request),
    });
    let cases = [
        (misstating(8), "does not match its size"),
        (misstating(8000), "does not match its size"),
        (address(&busy, ""), "is limiting your requests"),
        (with_tokens(|| response(200, &[], r#"{"token":"a\nb"}"#)), "token that cannot be sent"),
        (with_tokens(|| response(502, &[], "<h1>502 Bad Gateway</h1>")), "keeps answering 502"),
        (with_tokens(|| response(401, &[], "")), "wants a login"),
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

#[test]
fn a_pull_finds_the_component_in_nested_indexes_among_other_entries() {
    let entry = |media_type: &str, content: &[u8], os: Option<&str>| {
        let platform = os.map(|os| json!({"architecture": "wasm", "os": os}));
        let (digest, size) = (Digest::of(content), content.len());
        json!({"mediaType": media_type, "digest": digest, "size": size, "platform": platform})
    };
    let layer = versioned("app", "2.0.0");
    let wanted = image(&layer, layer.len());
    let inner =
        index(&[entry(IMAGE, b"a module", Some("wasip1")), entry(IMAGE, &wanted, Some("wasip2"))]);
    let outer = index(&[entry("text/plain", b"notes", None), entry(INDEX, &inner, None)]);
    let stored = [
        ("latest".to_owned(), outer),
        (Digest::of(&inner).to_string(), inner),
        (Digest::of(&wanted).to_string(), wanted),
    ];
    let server = Upstream::start(move |request| {
        match stored.iter().find(|(name, _)| request.path.ends_with(name.as_str())) {
            Some((_, content)) => response(200, &[], content),
            None => plainly(&request),
        }
    });
    let home = Home::new();
    home.run_with("plugin pull", &[&address(&server, "")]).ok();
    assert_eq!(home.read("app.wasm"), layer);
}

#[test]
fn the_highest_version_is_found_however_a_registry_pages_its_tags() {
    let page = |tags: &[&str]| response(200, &[], json!({"name": "app", "tags": tags}).to_string());
    let short_pages = [page(&["1.0.0", "1.1.0"]), page(&["2.0.0", "3.0.0-rc.1"]), page(&[])];
    let no_paging = [page(&["2.0.0", "1.1.0"]), page(&["2.0.0", "1.1.0"]), Vec::new()];
    let paging_refused = [page(&["2.0.0", "1.1.0"]), response(400, &[], ""), Vec::new()];
    for [first, second, third] in [short_pages, no_paging, paging_refused] {
        let server = Upstream::start(move |request| match request.path.split_once("last=") {
            Some((_, "1.1.0")) => second.clone(),
            Some(_) => third.clone(),
            None if request.path.contains("/tags/") => first.clone(),
            None => plainly(&request),
        });
        let pulled = Home::new().run_with("plugin pull", &[&address(&server, "")]);
        assert!(pulled.ok().contains("app:2.0.0@"), "{}", pulled.stdout);
    }
}

#[test]
fn a_login_is_sent_to_a_registry_that_asks_only_at_the_repository() {
    let server = Upstream::start(|request| {
        match request.path == "/v2/" || request.header("authorization") == "Basic YWRhOnB3" {
            true => plainly(&request),
            false => response(401, &[("www-authenticate", "Basic realm=\"test\"")], ""),
        }
    });
    let (home, reference) = (Home::new(), address(&server, ":2.0.0"));
    let log_in = |auth: &str| {
        let login = json!({"auth": auth, "identitytoken": ""});
        let config = json!({"credsStore": "", "auths": {&server.address: login}});
        home.write("../.docker/config.json", config.to_string());
        home.run_with("plugin pull", &[&reference])
    };
    log_in("").fails(&["wants a login"]);
    log_in("YWRhOm5v").fails(&["refuses your login"]);
    log_in("YWRhOnB3").ok();
}

#[test]
fn a_push_begins_a_lost_upload_again_and_says_why_it_is_denied() {
    let uploads = AtomicUsize::new(0);
    let server = Upstream::start(move |request| match request.method.as_str() {
        "POST" => response(202, &[("location", "/upload")], ""),
        "PUT" if request.path.contains("/manifests/") => {
            response(403, &[], r#"{"errors":[{"code":"DENIED","message":"the quota is full"}]}"#)
        }
        "PUT" if uploads.fetch_add(1, SeqCst) == 0 => {
            response(404, &[], r#"{"errors":[{"code":"BLOB_UPLOAD_UNKNOWN"}]}"#)
        }
        "PUT" => response(201, &[("location", "/blob")], ""),
        _ => plainly(&request),
    });
    let home = Home::new();
    home.write("app.wasm", versioned("app", "3.0.0"));
    home.run_with("plugin push", &[&address(&server, ""), "app.wasm"])
        .fails(&["denies it: the quota is full"]);
}
