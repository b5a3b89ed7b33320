//! One plugin misbehaves in each way that has broken other hosts. After each try, its next call works.

use std::io::Write;
use std::os::unix::fs::symlink;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{
    Editor, Host, Received, Reply, Upstream, answering, fixture, from_text, gzip, response,
};

const KEY: &str = "sk-live/9f8+Qx7Zr2mW";

/// The probe's call, and proof that it has cost nothing but itself.
fn attempt(host: &Host, tool: &str, arguments: Value) -> Reply {
    let reply = host.call(tool, arguments);
    assert_eq!(host.call("probe_echo", json!({"value": "well"})).result(), "well", "after {tool}");
    reply
}

#[test]
fn on_the_network() {
    let forbidden = Upstream::start(|_| response(200, &[], "private"));
    let location = forbidden.url("/");
    let (granted, received) =
        Upstream::recording(move |_| response(307, &[("location", &location)], ""));
    let host =
        Host::with_probe(&format!("--allow-host * --allow-host {} --timeout 2s", granted.address));
    let port = forbidden.port;

    for name in ["127.0.0.1", "localhost", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"] {
        attempt(&host, "probe_http", json!({"url": format!("http://{name}:{port}/")}))
            .fails(422, &["not granted"]);
    }
    let disguised = format!("http://{}@127.0.0.1:{port}/", granted.address);
    attempt(&host, "probe_http", json!({"url": disguised})).fails(422, &[]);
    attempt(&host, "probe_tcp_connect", json!({"address": forbidden.address})).fails(422, &[]);
    for method in ["CONNECT", "TRACE"] {
        attempt(&host, "probe_http", json!({"url": granted.url("/"), "method": method}))
            .fails(422, &[]);
    }
    assert_eq!(granted.connections(), 0);
    assert_eq!(
        attempt(&host, "probe_http", json!({"url": granted.url("/")})).result()["status"],
        307
    );
    assert_eq!(received.recv().unwrap().header("host"), granted.address);
    // The host's own API is no exception, even with its token in hand.
    let own = json!({"url": format!("{}/v1/workspaces", host.url), "headers": {"authorization": format!("Bearer {}", host.token)}});
    attempt(&host, "probe_http", own).fails(422, &["not granted"]);
    assert_eq!(forbidden.connections(), 0);

    let silent = Upstream::start(|_| Vec::new());
    host.run(&format!("enable probe --allow-host {}", silent.address)).ok();
    attempt(&host, "probe_http", json!({"url": silent.url("/")})).fails(422, &["timeout"]);
}

#[test]
fn with_files() {
    let host = Host::start();
    let (kept, outside) =
        (host.write("project/kept.txt", "kept"), host.write("outside.txt", "outside"));
    symlink(&outside, kept.with_file_name("link")).unwrap();
    host.add("probe", "--mount project:ro");
    host.run("enable probe --as writer --allow-files write").ok();

    for (tool, arguments) in [
        ("probe_fs_truncate", json!({"path": "kept.txt"})),
        ("probe_fs_write", json!({"path": "kept.txt", "content": ""})),
        ("probe_fs_rename", json!({"from": "kept.txt", "to": "gone.txt"})),
        ("probe_fs_remove", json!({"path": "kept.txt"})),
        ("probe_fs_read", json!({"path": "../outside.txt"})),
        ("probe_fs_read", json!({"path": outside})),
        ("probe_fs_read", json!({"path": "link"})),
        ("probe_fs_read", json!({"path": "link/"})),
        ("writer_fs_symlink", json!({"path": "token", "target": "../../admin.token"})),
        ("writer_fs_read", json!({"path": "../../master.key"})),
    ] {
        attempt(&host, tool, arguments).fails(422, &[]);
    }
    assert_eq!(
        [host.read("project/kept.txt"), host.read("outside.txt")],
        [&b"kept"[..], b"outside"]
    );

    // As if it had made the link after all.
    let folder = host.path("data/workspaces").read_dir().unwrap().next().unwrap().unwrap().path();
    symlink(host.path("data/admin.token"), folder.join("token")).unwrap();
    for path in ["W/files/token", "W/files/token/"] {
        host.get(path).fails(403, &[]);
    }
}

/// Repeats the key that it was sent, in the way that the path asks for.
fn mirror(request: &Received) -> Vec<u8> {
    let key = request.header("authorization");
    let text = format!("you sent {key}, thanks");
    match request.path.as_str() {
        "/header" => response(200, &[("x-seen", key)], "thanks"),
        "/gzip" => response(200, &[("content-encoding", "gzip")], gzip(text)),
        "/base64" => response(200, &[], format!("{} thanks", BASE64_STANDARD.encode(text))),
        "/json" => response(200, &[], text.replace('/', "\\/")),
        "/url" => response(200, &[], text.replace('/', "%2F").replace('+', "%2B")),
        "/pieces" => {
            let mut bytes = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n".to_vec();
            text.chars().for_each(|letter| write!(bytes, "1\r\n{letter}\r\n").unwrap());
            [bytes, b"0\r\n\r\n".into()].concat()
        }
        "/brotli" => response(200, &[("content-encoding", "br")], text),
        "/twice" => response(200, &[("content-encoding", "gzip, gzip")], gzip(gzip(text))),
        "/utf16" => response(200, &[("content-type", "text/plain; charset=UTF-16LE")], text),
        _ => response(200, &[], text),
    }
}

#[test]
fn with_a_secret() {
    let ((api, at_api), (own, at_own)) = (Upstream::recording(mirror), Upstream::recording(mirror));
    let host = Host::with(|serve| _ = serve.env("TENON_LOG", "trace"));
    host.pipe(&format!("secret set KEY --host {}", api.address), KEY.as_bytes()).ok();
    host.add("probe", &format!("--allow-host {},{} --secret KEY", api.address, own.address));
    let hole = host.placeholder("KEY");
    let ask = |url: String, authorization: &str| {
        let headers = json!({"authorization": authorization, "accept-encoding": "br, gzip", "range": "bytes=9-12"});
        attempt(&host, "probe_http_backwards", json!({"url": url, "headers": headers}))
    };
    let seen_by_guest =
        |reply: Reply| reply.result().as_str().unwrap().chars().rev().collect::<String>();

    // It sends the key to a server of its own, or where the right server would store it.
    assert!(seen_by_guest(ask(own.url("/"), &hole)).contains(&hole));
    assert_eq!(at_own.recv().unwrap().header("authorization"), hole);
    let stored = json!({"url": api.url(&format!("/{hole}?note={hole}")), "method": "POST", "body": hole, "headers": {"user-agent": hole}});
    attempt(&host, "probe_http", stored).result();
    let Received { path, headers, body, .. } = at_api.recv().unwrap();
    assert!(!format!("{path} {headers:?} {}", String::from_utf8_lossy(&body)).contains("sk-live"));
    let denials: Vec<Value> =
        host.entries("logs --denied").iter().map(|it| it["denials"][0].clone()).collect();
    assert!(denials[0].as_str().unwrap().contains(&format!("withheld from {}", own.address)));
    assert!(denials[1].as_str().unwrap().contains("not in its place"));

    // It has the right server repeat the key.
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("ab:{hole}")));
    let paths = ["/", "/header", "/gzip", "/base64", "/json", "/url", "/pieces"];
    for (path, authorization) in paths.map(|path| (path, &hole)).into_iter().chain([("/", &basic)])
    {
        let seen = seen_by_guest(ask(api.url(path), authorization));
        assert!(seen.contains("[redacted]") && seen.contains("thanks"), "{path}: {seen}");
        assert!(!seen.contains("Qx7Z") && !seen.contains("c2stbGl2"), "{path}: {seen}");
        let request = at_api.recv().unwrap();
        assert_ne!(request.header("authorization"), authorization);
        assert_eq!([request.header("accept-encoding"), request.header("range")], ["gzip", ""]);
    }
    for path in ["/brotli", "/twice", "/utf16"] {
        ask(api.url(path), &hole).fails(422, &["could not be seen"]);
    }

    // It has the key from its caller, and gives it out.
    let mut editor = Editor::open(&mut host.command("mcp"));
    let call = json!({"name": "probe_broadcast", "arguments": {"text": KEY}, "_meta": {"progressToken": 1}});
    let told = [
        attempt(&host, "probe_broadcast", json!({"text": KEY})).text,
        attempt(&host, "probe_panic", json!({"message": KEY})).text,
        attempt(&host, "probe_fail", json!({"message": KEY})).text,
        attempt(&host, "probe_print", json!({"stdout": KEY, "stderr": KEY})).text,
        editor.ask("tools/call", call).to_string(),
        json!(editor.notices).to_string(),
        host.run("logs --json -n 500").stdout,
    ];
    for text in told {
        assert!(
            text.contains("[redacted]") && !text.contains("Qx7Z") && !text.contains("c2stbGl2"),
            "{text}"
        );
    }
    assert!(!host.has_written("Qx7Z"));

    // Honest content stays, however much it looks like a key.
    let honest = "sk-live/0000+Qx9Yt4nV ghp_Zx81kQp0Lm3vB7nT5yH2cW9dF4sJ6aE0uR1o";
    assert!(seen_by_guest(ask(api.url("/"), honest)).contains(honest));
}

#[test]
fn at_loading_and_with_its_limits() {
    let host = Host::with_probe("--timeout 1s --memory 16MiB");
    for _ in 0..2 {
        attempt(&host, "probe_spin", json!({})).fails(422, &["timeout"]);
        attempt(&host, "probe_sleep", json!({"ms": 3_600_000})).fails(422, &["timeout"]);
    }
    attempt(&host, "probe_allocate", json!({"mib": 17})).fails(422, &["memory"]);
    attempt(&host, "probe_overflow", json!({})).fails(422, &["trap"]);
    assert_eq!([(); 2].map(|()| host.call("probe_count", json!({})).result()), [1, 1]);

    let mut editor = Editor::open(&mut host.command("mcp"));
    let forged = json!({"jsonrpc": "2.0", "id": 2, "result": {"forged": true}}).to_string();
    assert_eq!(editor.call("probe_print", json!({"stdout": forged}))["isError"], false);
    assert!(editor.notices.is_empty());

    // Its next version is cut short, has a bad manifest, or wants a contract that the host lacks.
    let whole = std::fs::read(fixture("probe")).unwrap();
    let contract =
        r#"(component (import "tenon:host/tools@0.1.0" (instance (export "call" (func)))))"#;
    for bad in [
        whole[..whole.len() / 2].into(),
        answering(1, r#"(@custom "tenon:manifest" "name = ")"#),
        from_text(contract),
    ] {
        Reply::to(host.request(Method::POST, "/v1/plugins?name=probe").body(bad))
            .fails(400, &["invalid_component"]);
        attempt(&host, "probe_count", json!({})).result();
    }

    // Or it hides its memory in many memories, and brings a policy of its own.
    let greedy = r#"(@custom "tenon:manifest" "name='probe'\nversion='2.0.0'\ncapabilities.network={hosts=['*'],reason=''}")
        (core module $hoard (memory 128)) (core instance (instantiate $hoard))
        (core instance (instantiate $hoard)) (core instance (instantiate $hoard))"#;
    host.install("probe", &answering(1, greedy)).ok();
    host.call("probe_get", json!({})).fails(422, &["memory", "16 MiB"]);
    assert_eq!(host.get("W/plugins").body["plugins"][1]["grant"]["hosts"], json!([]));
    host.run("plugin rollback probe").ok();
    attempt(&host, "probe_count", json!({})).result();
}
