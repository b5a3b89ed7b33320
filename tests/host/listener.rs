//! TLS on the listener, and pages from other origins.

use reqwest::Method;
use rustix::process::Signal;

use crate::harness::{Editor, Home, Host, Ran, Reply};

/// Writes `NAME.pem` and `NAME.key`, as an editor on Windows might.
fn identity(home: &Home, name: &str) {
    let mut wanted = rcgen::CertificateParams::new(["localhost".into()]).unwrap();
    // As `openssl req -x509` makes it.
    wanted.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let key = rcgen::KeyPair::generate().unwrap();
    for (end, pem) in
        [("pem", wanted.self_signed(&key).unwrap().pem()), ("key", key.serialize_pem())]
    {
        home.write(&format!("tls/{name}.{end}"), format!("\u{feff}{}", pem.replace('\n', "\r\n")));
    }
}

#[test]
fn tls_serves_the_api_and_mcp_and_takes_a_renewed_certificate() {
    Host::fill_cache();
    let home = Home::new();
    identity(&home, "host");
    let flags = "--tls-cert tls/host.pem --tls-key tls/host.key --host-name localhost";
    let mut host = Host::in_home(home, |serve| _ = serve.args(flags.split(' ')));
    let url = host
        .output()
        .split_whitespace()
        .find(|word| word.starts_with("https://"))
        .unwrap()
        .to_owned();
    let remote = |line: &str| {
        let mut command = host.command(line);
        command
            .env("TENON_URL", &url)
            .env("TENON_TOKEN", &host.token)
            .env("TENON_DATA", "elsewhere");
        command
    };
    Ran::of(&mut remote("tools")).fails(&["cannot trust", "TENON_EXTRA_CA"]);
    Ran::of(&mut remote(&format!("tools --url {}", url.replace("https", "http")))).fails(&[]);
    Ran::of(&mut remote("call time_now --extra-ca tls/host.pem")).ok();
    let by_address = url.replace("localhost", "127.0.0.1");
    Ran::of(&mut remote(&format!("tools --extra-ca tls/host.pem --url {by_address}")))
        .fails(&["not valid for name"]);
    assert_eq!(
        Editor::open(&mut remote("mcp --extra-ca tls/host.pem"))
            .call("time_now", serde_json::json!({}))["isError"],
        false
    );
    assert!(host.run("user invite ada").ok().starts_with(&url));
    host.run("enable files --mount tls").fails(&["TLS key"]);

    host.write("old.pem", host.read("tls/host.pem"));
    host.write("tls/host.pem", "half written");
    Ran::of(&mut remote("tools --extra-ca old.pem")).ok();
    identity(&host, "host");
    Ran::of(&mut remote("tools --extra-ca tls/host.pem")).ok();
    Ran::of(&mut remote("tools --extra-ca old.pem")).fails(&["cannot trust"]);
    assert_eq!(host.stop(Signal::TERM), Some(0));
}

#[test]
fn wrong_tls_files_are_refused_before_anything_is_written() {
    let home = Home::new();
    ["a", "b"].iter().for_each(|name| identity(&home, name));
    for (certificate, key, saying) in [
        ("a.pem", "b.key", "not the certificate's key"),
        ("a.key", "a.key", "no certificate"),
        ("a.pem", "a.pem", "no private key"),
        ("c.pem", "a.key", "c.pem"),
    ] {
        home.run(&format!("serve --tls-cert tls/{certificate} --tls-key tls/{key}"))
            .fails(&[saying]);
    }
    home.run("serve --extra-ca tls/a.key").fails(&["cannot trust", "certificates"]);
    home.run("serve --allow-origin *").fails(&["one host"]);
    assert!(!home.path("data").exists());
}

#[test]
fn only_listed_origins_may_use_the_host_and_they_still_need_a_token() {
    let host = Host::with(|serve| _ = serve.args(["--allow-origin", "HTTPS://App.example:443/"]));
    let preflight = |origin: &str| {
        let request = host.anonymous(Method::OPTIONS, "W/tools/time_now").header("origin", origin);
        Reply::to(
            request
                .header("access-control-request-method", "POST")
                .header("access-control-request-headers", "authorization"),
        )
    };
    let allowed = preflight("https://app.example");
    assert_eq!(
        (allowed.status, &allowed.headers["access-control-allow-headers"]),
        (204, &"authorization".parse().unwrap())
    );
    for (request, status) in
        [(host.request(Method::GET, "W/tools"), 200), (host.anonymous(Method::GET, "W/tools"), 401)]
    {
        let reply = Reply::to(request.header("origin", "https://app.example"));
        assert_eq!(
            (reply.status, &reply.headers["access-control-allow-origin"]),
            (status, &"https://app.example".parse().unwrap())
        );
    }
    for origin in [
        "http://app.example",
        "https://app.example:8443",
        "https://app.example.evil.example",
        "null",
    ] {
        let refused = preflight(origin);
        refused.fails(403, &["--allow-origin"]);
        assert!(!refused.headers.contains_key("access-control-allow-origin"));
    }
}

#[test]
fn a_remote_mcp_server_is_reached_over_tls_once_its_authority_is_trusted() {
    Host::fill_cache();
    let home = Home::new();
    identity(&home, "host");
    let flags = "--tls-cert tls/host.pem --tls-key tls/host.key --host-name localhost";
    let remote = Host::in_home(home, |serve| _ = serve.args(flags.split(' ')));
    let output = remote.output();
    let url = output.split_whitespace().find(|word| word.starts_with("https://")).unwrap();
    let token = remote.new_token("--role member");
    let add = format!("mcp-server add far --url {url}/v1/workspaces/default/mcp --secret KEY");

    let mut host = Host::start();
    host.pipe(&format!("secret set KEY --host {}", &url["https://".len()..]), token.as_bytes())
        .ok();
    host.run(&add).fails(&["certificate"]);
    host.restart(Signal::KILL, |serve| {
        _ = serve.env("TENON_EXTRA_CA", remote.path("work/tls/host.pem"))
    });
    host.run(&add).ok();
    host.call("far_time_now", serde_json::json!({})).result();
}
