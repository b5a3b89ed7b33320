//! `tenon edge` before a host.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use reqwest::blocking::{Client, RequestBuilder};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tenon_client::peer::{News, Transport};
use tokio::runtime::Runtime;

use super::transports::{ALL, exercise, workspace};
use crate::agents::script::Stage;
use crate::harness::{Home, Host, Ran, Reply, assert_mentions, wait_for};

const SECRET: &str = "a-secret-of-enough-length";

struct Edge {
    process: Child,
    url: String,
    tunnel: String,
    _home: Home,
}

impl Edge {
    fn start(flags: &str) -> Self {
        let home = Home::new();
        let mut command = home.command(&format!("edge --json {flags}"));
        command.envs([
            ("TENON_EDGE_SECRET", SECRET),
            ("TENON_EDGE_LISTEN", "0"),
            ("TENON_TUNNEL_LISTEN", "0"),
        ]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let told: Value = BufReader::new(process.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap()
            .parse()
            .unwrap();
        let [url, tunnel] = ["url", "tunnel"].map(|name| told[name].as_str().unwrap().to_owned());
        Self { process, url, tunnel, _home: home }
    }

    fn flags(&self, serve: &mut Command) {
        serve.args(["--edge", &self.tunnel]).env("TENON_EDGE_SECRET", SECRET);
    }

    fn get(&self, path: &str) -> RequestBuilder {
        let tls = tenon_egress::client_config_for(&self.url.parse().unwrap());
        Client::builder()
            .tls_backend_preconfigured(tls)
            .no_proxy()
            .build()
            .unwrap()
            .get(format!("{}{path}", self.url))
    }

    fn wait_for_host(&self) {
        wait_for("the tunnel", || Reply::to(self.get("/readyz")).status == 200);
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(self.url.trim_start_matches("http://")).unwrap()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }
}

impl Drop for Edge {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn two_edges_serve_one_host_with_its_own_rights_and_keep_nothing() {
    let (mut stage, edges) = (Stage::new(json!({})), [Edge::start(""), Edge::start("")]);
    let alone = Reply::to(edges[0].get("/readyz"));
    alone.fails(503, &["no host"]);
    assert_eq!(alone.headers["retry-after"], "1");
    stage.host.restart(Signal::TERM, |serve| edges.iter().for_each(|edge| edge.flags(serve)));
    edges.iter().for_each(Edge::wait_for_host);
    let runtime = Runtime::new().unwrap();
    for (edge, transport) in edges.iter().cycle().zip(ALL) {
        runtime.block_on(exercise(workspace(&edge.url, &stage.token), transport));
    }
    let through = workspace(&edges[0].url, &stage.token);
    assert_eq!(
        runtime
            .block_on(through.request(reqwest::Method::GET, &["files", "a b.bin"]).bytes())
            .unwrap()
            .len(),
        700_000
    );
    Reply::to(edges[1].get("/v1/me")).fails(401, &["needs a token"]);
    assert_eq!(edges[0]._home.path("").read_dir().unwrap().count(), 1);

    let rival = Host::with(|serve| edges[0].flags(serve));
    wait_for("the refusal", || rival.output().contains("the edge serves another host"));
    drop(rival);
    stage.host.stop(Signal::TERM);
    wait_for("it to notice", || Reply::to(edges[0].get("/readyz")).status == 503);
}

#[test]
fn a_page_may_send_its_offer_to_an_edge_with_no_host_and_read_the_refusal() {
    let edge = Edge::start("");
    let mut stream = edge.connect();
    let preflight = "OPTIONS /v1/workspaces/default/peers/webrtc HTTP/1.1\r\nHost: localhost\r\n\
        Origin: http://localhost:3000\r\nAccess-Control-Request-Method: POST\r\n\
        Access-Control-Request-Headers: content-type\r\n\r\n";
    stream.write_all(preflight.as_bytes()).unwrap();
    let reply = std::io::read_to_string(stream).unwrap();
    assert_mentions(
        &reply,
        &[" 204 ", "allow-origin: *", "allow-methods: POST", "allow-headers: content-type"],
    );
}

#[test]
fn a_full_edge_answers_503_and_a_client_that_never_reads_holds_up_no_other() {
    let edge = Edge::start("--max-connections 3");
    let host = Host::with(|serve| edge.flags(serve));
    edge.wait_for_host();
    host.write("large", vec![7; 30 << 20]);
    host.run("files put large large").ok();
    let stall = || {
        let mut stream = edge.connect();
        let head = format!("Host: localhost\r\nAuthorization: Bearer {}", host.token);
        write!(stream, "GET /v1/workspaces/default/files/large HTTP/1.1\r\n{head}\r\n\r\n")
            .unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        status.ends_with(b"200").then_some(stream)
    };
    let mut stalled = Vec::new();
    wait_for("three downloads", || {
        stalled.extend(stall());
        stalled.len() == 3
    });
    Reply::to(edge.get("/readyz")).fails(503, &["full", "3 connections"]);
    stalled.pop();
    let download =
        || edge.get("/v1/workspaces/default/files/large").bearer_auth(&host.token).send().unwrap();
    wait_for("room", || download().bytes().unwrap().len() == 30 << 20);
}

#[test]
fn an_edge_that_stops_finishes_its_requests_and_the_host_finds_the_next() {
    let (mut edge, runtime) = (Edge::start("--drain 100s"), Runtime::new().unwrap());
    let host = Host::with(|serve| edge.flags(serve));
    host.add("probe", "");
    edge.wait_for_host();
    let through = workspace(&edge.url, &host.token);
    let (_peer, mut news) =
        runtime.block_on(through.peer().transport(Transport::WebRtc).connect()).unwrap();
    let call =
        runtime.spawn(async move { through.call("probe_sleep", &json!({"ms": 4000})).await });
    host.wait_for_running_calls(1);
    edge.signal(Signal::TERM);
    assert!(runtime.block_on(call).unwrap().is_ok());
    assert_eq!(edge.process.wait().unwrap().code(), Some(0));

    let _next = Edge::start(&format!("--listen {} --tunnel-listen {}", edge.url, edge.tunnel));
    let told = [(); 3].map(|()| news.blocking_recv().unwrap());
    assert!(
        matches!(&told, [_, News::Left(cause), News::Connected(_)] if cause.to_string().contains("stopping")),
        "{told:?}"
    );
}

#[test]
fn the_tunnel_takes_tls_and_only_the_right_secret() {
    let (home, identity) =
        (Home::new(), rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    let [chain, key] =
        [("chain", identity.cert.pem()), ("key", identity.signing_key.serialize_pem())]
            .map(|(name, it)| home.write(name, it));
    let mut edge =
        Edge::start(&format!("--tls-cert {} --tls-key {}", chain.display(), key.display()));
    [edge.url, edge.tunnel] =
        [&edge.url, &edge.tunnel].map(|url| url.replace("127.0.0.1", "localhost"));
    let serve = |serve: &mut Command, secret| {
        edge.flags(serve);
        serve.env("TENON_EXTRA_CA", &chain).env("TENON_EDGE_SECRET", secret);
    };
    let mut host = Host::with(|it| serve(it, "another-secret-of-that-length"));
    wait_for("the refusal", || host.output().contains("the edge has another TENON_EDGE_SECRET"));
    host.restart(Signal::TERM, |it| serve(it, SECRET));
    wait_for("the tunnel", || host.output().contains("connected to the edge"));
    let through = |line: &str| {
        let mut command = host.command(line);
        command
            .env("TENON_URL", &edge.url)
            .env("TENON_TOKEN", &host.token)
            .env("TENON_EXTRA_CA", &chain);
        Ran::of(&mut command)
    };
    wait_for("the edge to use it", || through("whoami").code == Some(0));
    assert_mentions(through("call time_now").ok(), &["time"]);
    through("device simulate --registration wrong").fails(&["registration token"]);
    through("device simulate --registration wrong --webrtc").fails(&["registration token"]);

    home.run("edge").fails(&["TENON_EDGE_SECRET", "openssl rand"]);
}
