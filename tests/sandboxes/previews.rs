use std::io::Write;
use std::net::TcpStream;
use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::{lease, post, printed, workstation};
use crate::harness::{Host, Reply, wait_for};

/// As a browser does, which takes any name beneath `localhost` for loopback.
fn open(host: &Host, link: &str, path: &str) -> Reply {
    let name = link.trim_start_matches("http://").trim_end_matches('/');
    Reply::to(host.anonymous(Method::GET, path).header("host", name))
}

#[test]
fn a_port_has_an_origin_of_its_own_until_its_link_expires() {
    let Some(host) = workstation("--config idle=1s") else { return };
    let path = lease(&host, json!({}));
    let link = |seconds: u32| {
        let made =
            post(&host, &format!("{path}/previews"), json!({"port": 8000, "expires_in": seconds}));
        made.body["url"].as_str().unwrap().to_owned()
    };
    let (lasting, brief) = (link(600), link(1));
    assert_eq!(open(&host, &lasting, "/").status, 503);
    // Perl is wherever bash is.
    let serve = r#"perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8000", Listen => 9);
        while ($c = $s->accept) { $h = ""; while (<$c>) { last if /^\r$/; $h .= $_ } print $c "HTTP/1.0 200 OK\r\n\r\n$h"; close $c }' &"#;
    printed(&host, serve);
    wait_for("the server", || open(&host, &lasting, "/").status == 200);
    wait_for("its sleep", || host.get(&path).body["asleep"] == true);
    assert!(open(&host, &lasting, "/v1/me?a").text.starts_with("GET /v1/me?a HTTP/1.1\r\n"));
    assert!(open(&host, &lasting, "/").text.contains("host: localhost:8000"));
    wait_for("the link to expire", || open(&host, &brief, "/").status == 404);

    let from_page =
        host.request(Method::GET, "/v1/me").header("origin", lasting.trim_end_matches('/'));
    Reply::to(from_page).fails(403, &["may not use this host"]);
    Reply::to(host.request(Method::DELETE, &path));
    assert_eq!(open(&host, &lasting, "/").status, 404);
}

#[test]
fn an_open_connection_ends_with_its_link() {
    let Some(host) = workstation("") else { return };
    let serve = r#"perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1:8000", Listen => 9);
        open F, ">ready"; $c = $s->accept; while (<$c>) { last if /^\r$/ }
        print $c "HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: x\r\n\r\nhello"; sleep 600' &
        until [ -e ready ]; do sleep 0.05; done"#;
    printed(&host, serve);
    let previews = format!("{}/previews", lease(&host, json!({})));
    let link = post(&host, &previews, json!({"port": 8000, "expires_in": 3})).body["url"].take();
    let name = link.as_str().unwrap().trim_start_matches("http://").trim_end_matches('/');
    let mut stream = TcpStream::connect(host.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    write!(stream, "GET / HTTP/1.1\r\nhost: {name}\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n")
        .unwrap();
    assert!(std::io::read_to_string(stream).unwrap().ends_with("hello"));
}
