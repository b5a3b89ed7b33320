//! A company's proxy and certificate authority. A real proxy is in tests/interop/identity.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::mpsc;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::{Home, Host, Ran, Upstream, answering, response};

/// Tunnels every CONNECT to `port` on loopback, and reports its head.
fn proxy_to(port: u16) -> (Upstream, mpsc::Receiver<String>) {
    let (report, heads) = mpsc::channel();
    let proxy = Upstream::listen(move |mut client: TcpStream| {
        let lines = BufReader::new(&client).lines().map_while(Result::ok);
        let _ =
            report.send(lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"));
        let server = TcpStream::connect(("127.0.0.1", port))?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        std::thread::scope(|both| {
            both.spawn(|| io::copy(&mut &server, &mut &client));
            io::copy(&mut &client, &mut &server).map(drop)
        })
    });
    (proxy, heads)
}

#[test]
fn tls_goes_through_the_proxy_under_the_same_grant_and_an_extra_authority() {
    let (server, certificate) = Upstream::with_tls(|request| match request.path.as_str() {
        "/seven.wasm" => response(200, &[], answering(7, "")),
        _ => response(200, &[], (request.header("api-key") == "the real key").to_string()),
    });
    let ((proxy, heads), plain) =
        (proxy_to(server.port), Upstream::start(|_| response(200, &[], "")));
    Host::fill_cache();
    let home = Home::new();
    let (authority, address) =
        (home.write("company.pem", certificate), format!("localhost:{}", server.port));
    let company = [
        ("HTTPS_PROXY", format!("http://ada:s%3Acret@{}", proxy.address)),
        ("TENON_EXTRA_CA", authority.display().to_string()),
    ];
    let mut host = Host::in_home(home, |serve| _ = serve.envs(company.clone()));
    host.pipe(&format!("secret set KEY --host {address}"), b"the real key").ok();
    host.add("probe", "--allow-host * --secret KEY");
    let call = |host: &Host| {
        host.call(
            "probe_http_with",
            json!({"url": format!("https://{address}/"), "header": "api-key", "variable": "KEY"}),
        )
    };
    call(&host).fails(422, &["not granted"]);
    assert_eq!(proxy.connections(), 0);

    host.run("enable probe --allow-host localhost").ok();
    assert_eq!(call(&host).result()["body"], "true");
    assert_eq!(
        heads.recv().unwrap(),
        format!(
            "CONNECT {address} HTTP/1.1\nHost: {address}\nProxy-Authorization: Basic YWRhOnM6Y3JldA=="
        )
    );
    host.call("probe_http", json!({"url": plain.url("/")})).result();
    assert_eq!(proxy.connections(), 1);
    Ran::of(
        host.command(&format!("plugin install https://{address}/seven.wasm")).envs(company.clone()),
    )
    .ok();
    assert_eq!(proxy.connections(), 2);

    host.restart(Signal::TERM, |serve| {
        _ = serve.envs(company.clone()).env("no_proxy", "corp.example, localhost")
    });
    assert_eq!((call(&host).result()["body"].take(), proxy.connections()), (json!("true"), 2));
    let refusing = Upstream::start(|_| response(407, &[], ""));
    host.restart(Signal::TERM, |serve| {
        _ = serve.env("https_proxy", format!("ada:hunter2@{}", refusing.address))
    });
    let refused = call(&host).text;
    assert!(
        refused.contains("proxy authorization required") && !refused.contains("hunter2"),
        "{refused}"
    );
}
