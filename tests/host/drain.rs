//! What SIGTERM does to calls and runs that are under way.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};
use tenon_link::Head;

use crate::agents::script::{Stage, call, reply};
use crate::harness::{Editor, Host, Reply, Upstream, assert_mentions, response, wait_for};
use crate::models::vendor::manual;
use crate::peers::peer::Peer;

/// Longer than any test, so that a slow machine cuts nothing off.
const PATIENT: [&str; 2] = ["--drain", "1h"];

fn patient(mut stage: Stage, reaching: &Upstream) -> Stage {
    stage.run(&format!("enable probe --allow-host {}", reaching.address)).ok();
    stage.host.restart(Signal::TERM, |serve| _ = serve.args(PATIENT));
    stage
}

/// It is not idempotent.
fn effect(server: &Upstream) -> Value {
    call("probe_http", json!({"url": server.url("/"), "method": "POST", "body": "pay"}))
}

fn begin_drain(host: &Host) {
    host.signal(Signal::TERM);
    wait_for("the port to close", || TcpStream::connect(&host.url["http://".len()..]).is_err());
}

fn exit_code(host: &mut Host) -> Option<i32> {
    // A signal that changes nothing, so this only waits.
    host.stop(Signal::CONT)
}

fn answer(mut connection: TcpStream, text: &str) {
    connection.write_all(&response(200, &[("connection", "close")], text)).unwrap();
}

#[test]
fn it_says_that_it_is_not_ready_and_goes_on_serving_until_a_second_signal() {
    let mut host = Host::with(|serve| _ = serve.args(["--drain-notice", "1h"]));
    let probe = |path| Reply::to(host.anonymous(Method::GET, path));
    assert_eq!(probe("/readyz").status, 200);
    host.signal(Signal::TERM);
    wait_for("the notice", || probe("/readyz").status != 200);
    probe("/readyz").fails(503, &["stopping"]);
    assert_eq!(probe("/healthz").status, 200);
    host.call("time_now", json!({})).result();
    assert_eq!(host.stop(Signal::TERM), Some(130));
}

#[test]
fn a_call_that_outlasts_the_grace_is_cut_off() {
    let mut host = Host::with(|serve| _ = serve.args(["--drain", "1s"]));
    host.add("probe", "--timeout 24h");
    let mut connection = host.begin(&host.token, "default", "probe_spin", json!({}));
    host.wait_for_running_calls(1);
    let began = Instant::now();
    assert_eq!(host.stop(Signal::TERM), Some(0));
    assert!((Duration::from_secs(1)..Duration::from_secs(9)).contains(&began.elapsed()));
    assert_eq!(connection.read(&mut [0]).unwrap_or(0), 0);
    assert_mentions(&host.output(), &["cutting off", "--drain"]);
}

#[test]
fn the_calls_of_an_editor_and_of_a_peer_get_their_results() {
    let (server, requests) = manual();
    let mut host = Host::with(|serve| _ = serve.args(PATIENT));
    host.add("probe", &format!("--allow-host {}", server.address));
    let mut editor = Editor::open(&mut host.command("mcp"));
    editor.send("tools/call", effect(&server));
    let of_editor = requests.recv().unwrap();
    let mut peer = Peer::device(&host, 1, "--tool probe_http");
    let arguments = effect(&server)["arguments"].to_string();
    let id = peer.begin(Head::new("POST tools/probe_http"), arguments, true);
    let of_peer = requests.recv().unwrap();

    begin_drain(&host);
    answer(of_editor, "for the editor");
    assert_mentions(&editor.receive().to_string(), &["for the editor"]);
    answer(of_peer, "for the peer");
    assert_mentions(str::from_utf8(&peer.reply(id).1).unwrap(), &["for the peer"]);
    drop(peer);
    assert_eq!(exit_code(&mut host), Some(0));
}

#[test]
fn a_run_keeps_the_result_of_its_call_and_goes_on_at_the_next_start() {
    let (server, requests) = manual();
    let mut stage = patient(Stage::new(json!({})), &server);
    let thread = stage.begin(json!([effect(&server), "Done"]));
    let request = requests.recv().unwrap();
    begin_drain(&stage);
    answer(request, "paid");
    assert_eq!(exit_code(&mut stage.host), Some(0));
    assert_eq!(stage.requests().len(), 1);

    stage.host.restart(Signal::TERM, |_| {});
    assert_eq!(stage.answer(&thread), "Done");
    assert_mentions(&stage.results(&thread)[0], &["ok: ", "paid"]);
    assert_eq!((server.connections(), stage.requests().len()), (1, 1));
}

#[test]
fn a_call_that_the_model_asks_for_meanwhile_is_made_once_at_the_next_start() {
    let ((model, questions), server) = (manual(), Upstream::start(|_| response(200, &[], "paid")));
    let mut stage = patient(Stage::on(&model, json!({}), ""), &server);
    let thread = stage.begin("Pay");
    let mut question = questions.recv().unwrap();
    begin_drain(&stage);
    question.write_all(&reply(&effect(&server))).unwrap();
    drop(question);
    assert_eq!((exit_code(&mut stage.host), server.connections()), (Some(0), 0));

    stage.host.restart(Signal::TERM, |_| {});
    questions.recv().unwrap().write_all(&reply(&"Done".into())).unwrap();
    assert_eq!(stage.answer(&thread), "Done");
    assert_mentions(&stage.results(&thread)[0], &["ok: ", "paid"]);
    assert_eq!((server.connections(), model.connections()), (1, 2));
    assert_eq!(stage.events_of(&thread, "tool_started").len(), 1);
}

#[test]
fn a_run_that_a_call_waits_for_goes_on_to_its_end_with_its_sub_agents() {
    let (server, requests) = manual();
    let mut stage = patient(Stage::new(json!({"as_tool": true, "workflow": "plan"})), &server);
    let task = json!([effect(&server), effect(&server), "Found"]).to_string();
    let steps = json!([call("delegate", json!({"task": task})), "Done"]).to_string();
    let mut connection =
        stage.host.begin(&stage.token, "default", "agent-a", json!({"message": steps}));
    let first = requests.recv().unwrap();
    begin_drain(&stage);
    answer(first, "first paid");
    answer(requests.recv().unwrap(), "second paid");
    let mut result = String::new();
    connection.read_to_string(&mut result).unwrap();
    assert_mentions(&result, &["HTTP/1.1 200", "Done"]);
    assert_mentions(&Value::from(stage.requests()).to_string(), &["first paid", "second paid"]);
    assert_eq!(exit_code(&mut stage.host), Some(0));
}

#[test]
fn a_trigger_that_comes_due_meanwhile_fires_at_the_next_start() {
    let server = Upstream::start(|_| response(200, &[], "paid"));
    let mut host = Host::with(|serve| _ = serve.args(["--drain-notice", "1h"]));
    host.add("probe", &format!("--allow-host {}", server.address));
    host.signal(Signal::TERM);
    wait_for("the notice", || host.get("/readyz").status == 503);
    let arguments = &effect(&server)["arguments"];
    let trigger = json!({"cron": "* * * * * *", "tool": "probe_http", "arguments": arguments});
    Reply::to(host.request(Method::PUT, "W/triggers/pay").json(&trigger)).result();
    let states = |host: &Host| {
        let firings = host.get("W/triggers/pay/history").body["firings"].take();
        Vec::from_iter(firings.as_array().unwrap().iter().map(|it| it["status"].clone()))
    };
    wait_for("two slots", || states(&host).len() >= 2);
    assert_eq!((states(&host).pop().unwrap(), server.connections()), ("pending".into(), 0));

    host.restart(Signal::TERM, |_| {});
    let is_open = |state: &Value| state == "pending" || state == "running";
    wait_for("the first to end", || !is_open(&states(&host).pop().unwrap()));
    assert_eq!(states(&host).pop().unwrap(), "done");
}
