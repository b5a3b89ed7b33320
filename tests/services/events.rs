use std::io::{BufRead, BufReader};
use std::time::{SystemTime, UNIX_EPOCH};

use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{ask, each, with_ledger, write};
use crate::harness::{Host, assert_mentions, wait_for};

/// What `service` has taken of this name, in the order of their ids.
fn heard(host: &Host, service: &str, name: &str) -> Vec<Value> {
    let all = ask(host, &format!("{service}.find"), json!({"collection": "heard"})).result();
    each(&all["items"], "value").into_iter().filter(|it| it["name"] == name).collect()
}

#[track_caller]
fn await_heard(host: &Host, service: &str, name: &str, count: usize) -> Vec<Value> {
    wait_for(name, || heard(host, service, name).len() >= count);
    heard(host, service, name)
}

/// The data of each frame, once the stream has begun.
fn follow(host: &Host, token: &str, query: &str) -> impl Iterator<Item = Value> + use<> {
    let request =
        host.anonymous(Method::GET, &format!("W/services/ledger/events{query}")).bearer_auth(token);
    let lines = BufReader::new(request.send().unwrap()).lines().map_while(Result::ok);
    lines.filter_map(|line| line.strip_prefix("data: ")?.parse().ok())
}

fn publish(host: &Host, topic: &str, data: Value, to: Option<&str>) {
    write(host, json!([{"publish": [topic, data, to]}])).result();
}

#[test]
fn a_service_hears_its_own_topics_and_only_those_of_others_that_its_grant_names() {
    let host = with_ledger("");
    host.run("enable ledger --as near --allow-event ledger:ping.*").ok();
    host.run("enable ledger --as far").ok();
    publish(&host, "other", json!(0), None);
    (1..=3).for_each(|number| publish(&host, "ping.a", json!(number), None));
    let own = await_heard(&host, "ledger", "ping.a", 3);
    assert_eq!(each(&own.clone().into(), "data"), [1, 2, 3]);
    assert_eq!(
        (&own[0]["caller"]["kind"], &own[0]["caller"]["id"]),
        (&json!("host"), &json!("plugin:ledger"))
    );
    assert_eq!(await_heard(&host, "near", "ledger:ping.a", 3).len(), 3);
    for (service, name) in [("ledger", "other"), ("near", "ledger:other"), ("far", "ledger:ping.a")]
    {
        assert_eq!(heard(&host, service, name).len(), 0);
    }
    assert_mentions(host.run("logs").ok(), &["plugin:ledger", "ledger_hook.on-event"]);
}

#[test]
fn a_failure_is_tried_again_and_then_waits_as_a_dead_letter() {
    let host = with_ledger("");
    publish(&host, "ping.late", json!({"fails_at": 1}), None);
    write(&host, json!([{"publish": ["ping.dead", {"needs": "key"}, null]}, {"set_timer": ["t", 0, {"needs": "never"}]}])).result();
    assert_eq!(await_heard(&host, "ledger", "ping.late", 1)[0]["attempt"], 2);
    let letters = || host.run("service dead-letters ledger --json").json()["letters"].take();
    wait_for("two dead letters", || letters().as_array().unwrap().len() == 2);
    assert_mentions(
        host.run("service dead-letters ledger").ok(),
        &["event ping.dead", "timer t", "`key` is missing"],
    );

    write(&host, json!([{"put": ["key", 1]}])).result();
    for letter in letters().as_array().unwrap() {
        let action = if letter["kind"] == "event" { "retry" } else { "discard" };
        host.run(&format!("service {action} ledger {}", letter["id"].as_str().unwrap())).ok();
    }
    await_heard(&host, "ledger", "ping.dead", 1);
    assert_eq!(letters(), json!([]));
    host.run("service retry ledger gone").fails(&["no dead letter `gone`"]);
}

#[test]
fn timers_outlast_a_kill_and_a_pause_and_can_be_replaced_or_cancelled() {
    let mut host = with_ledger("");
    let soon = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64 + 1500;
    let set = |name: &str, at: u64, data: u8| json!({"set_timer": [name, at, data]});
    let later = soon + 3_600_000;
    write(&host, json!([set("moved", later, 1), set("cancelled", later, 1), set("far", later, 1)]))
        .result();
    write(&host, json!([set("moved", soon, 2), set("cancelled", soon, 2), {"cancel_timer": "cancelled"}, set("last", soon + 1, 3)])).result();
    host.run("disable ledger").ok();
    host.restart(Signal::KILL, |_| {});
    host.run("enable ledger").ok();
    assert_eq!(each(&await_heard(&host, "ledger", "timer", 2).into(), "data"), [3, 2]);
}

#[test]
fn a_client_follows_only_the_events_that_are_for_it_and_resumes_where_it_was() {
    let host = with_ledger("");
    let (ada, bob) = (host.new_user("ada", "--role member"), host.new_token("--role member"));
    publish(&host, "old", json!(0), Some("members"));
    let [for_admin, mut for_ada, mut for_bob] =
        [&host.token, &ada, &bob].map(|token| follow(&host, token, ""));
    for (number, to) in [(1, None), (2, Some("ada")), (3, Some("members"))] {
        publish(&host, "new", json!(number), to);
    }
    assert_eq!(each(&for_admin.take(3).collect(), "data"), [1, 2, 3]);
    assert_eq!(each(&for_ada.by_ref().take(2).collect(), "data"), [2, 3]);
    assert_eq!(for_bob.next().unwrap()["id"], 4);
    assert_eq!(each(&follow(&host, &bob, "?after=0").take(2).collect(), "topic"), ["old", "new"]);
    assert_eq!(follow(&host, &ada, "?after=0&topic=n*").next().unwrap()["data"], 2);

    host.run("user disable ada").ok();
    publish(&host, "new", json!(4), Some("members"));
    assert_eq!(for_ada.next().unwrap()["error"]["code"], "unauthorized");
    assert_eq!(for_ada.next(), None);
    let stranger = host.new_token("--role member --tool time_*");
    host.get_as(&stranger, "W/services/ledger/events").fails(403, &["not for the service"]);
}

#[test]
fn the_command_line_prints_events_as_they_come() {
    let host = with_ledger("");
    publish(&host, "first", json!({"a": 1}), None);
    let mut command = host.command("service events ledger --after 0");
    let mut follower = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next().unwrap();
    publish(&host, "second", json!(2), None);
    let second = lines.next().unwrap();
    follower.kill().and_then(|()| follower.wait()).unwrap();
    assert!(
        first.starts_with("1  ")
            && first.ends_with(r#"first  {"a":1}"#)
            && second.ends_with("second  2"),
        "{first}\n{second}"
    );
}

#[test]
fn an_event_fires_a_trigger_whose_own_events_fire_none() {
    let host = with_ledger("");
    ask(&host, "open", json!({"accounts": ["1/a", "1/b"], "points": 10})).result();
    let arguments = json!({"id": "${payload}", "from": "1/a", "to": "1/b", "amount": 1});
    let trigger = json!({"event": "ledger:*", "tool": "ledger_transfer", "arguments": arguments});
    crate::harness::Reply::to(host.request(Method::PUT, "W/triggers/t").json(&trigger)).result();
    publish(&host, "alarm", json!("smoke"), None);
    assert_mentions(
        await_heard(&host, "ledger", "moved", 1)[0]["data"]["id"].as_str().unwrap(),
        &["ledger:alarm", "smoke"],
    );
    publish(&host, "alarm", json!("fire"), None);
    await_heard(&host, "ledger", "moved", 2);
    assert_eq!(
        each(&host.get("W/triggers/t/history").body["firings"], "cause"),
        ["ledger:alarm"; 2]
    );
}

#[test]
fn a_service_is_told_once_of_each_change_to_its_set_up() {
    let mut host = with_ledger("");
    await_heard(&host, "ledger", "host:configured", 1);
    host.restart(Signal::TERM, |_| {});
    host.run("model add m --provider openai --model a --base-url http://127.0.0.1:9/v1").ok();
    host.run("enable ledger --allow-model m").ok();
    wait_for("the model", || {
        heard(&host, "ledger", "host:configured")
            .iter()
            .any(|it| it["data"]["models"]["m"].is_string())
    });
    assert_eq!(heard(&host, "ledger", "host:configured").len(), 2);
}
