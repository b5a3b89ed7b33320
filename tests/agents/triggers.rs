use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use aws_lc_rs::hmac;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::script::{Stage, call};
use crate::harness::{Reply, Upstream, assert_mentions, response, wait_for};

impl Stage {
    fn set(&self, name: &str, trigger: Value) -> Reply {
        self.ask(Method::PUT, &format!("W/triggers/{name}"), trigger)
    }

    /// Oldest first, once `count` of them have ended.
    fn firings(&self, name: &str, count: usize) -> Vec<Value> {
        let ended = || {
            let firings = self.get(&format!("W/triggers/{name}/history")).body["firings"].take();
            let firings = firings.as_array().unwrap().iter().rev().cloned();
            firings
                .filter(|it| it["status"] != "pending" && it["status"] != "running")
                .collect::<Vec<_>>()
        };
        wait_for("the firings", || ended().len() >= count);
        ended()
    }
}

fn sign(secret: &Value, parts: [&str; 3]) -> String {
    let key = BASE64_STANDARD.decode(&secret.as_str().unwrap()["whsec_".len()..]).unwrap();
    format!(
        "v1,{}",
        BASE64_STANDARD.encode(hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, &key),
            parts.join(".").as_bytes()
        ))
    )
}

#[test]
fn each_slot_fires_once_across_restarts_and_those_that_were_missed_fire_as_one() {
    let mut stage = Stage::new(json!({}));
    stage
        .set(
            "tick",
            json!({"cron": "* * * * * *", "tool": "probe_kv_increment", "arguments": {"key": "n"}}),
        )
        .result();
    stage.firings("tick", 2);
    stage.host.stop(Signal::KILL);
    let (stopped, downtime) = (SystemTime::now(), Duration::from_secs(4));
    wait_for("some slots to pass", || stopped.elapsed().unwrap() > downtime);
    stage.host.restart(Signal::KILL, |_| {});
    stage.firings("tick", 5);
    assert_eq!(stage.post("W/triggers/tick/pause", json!({}))["next"], Value::Null);
    let firings = stage.firings(
        "tick",
        stage.get("W/triggers/tick/history").body["firings"].as_array().unwrap().len(),
    );
    let slots: Vec<_> = firings
        .iter()
        .map(|it| humantime::parse_rfc3339(it["due_at"].as_str().unwrap()).unwrap())
        .collect();
    assert!(slots.windows(2).all(|pair| pair[0] < pair[1]));
    assert!(slots.iter().filter(|it| (stopped..stopped + downtime).contains(*it)).count() <= 1);
    let counted: usize =
        stage.call("probe_kv_get", json!({"key": "n"})).result().as_str().unwrap().parse().unwrap();
    assert!(
        (firings.iter().filter(|it| it["status"] == "done").count()..=firings.len())
            .contains(&counted)
    );
}

#[test]
fn a_moment_starts_an_agent_and_a_call_that_is_cut_off_is_not_repeated() {
    let mut stage = Stage::new(json!({}));
    let soon =
        humantime::format_rfc3339_millis(SystemTime::now() + Duration::from_secs(2)).to_string();
    stage.set("once", json!({"at": soon, "agent": "a", "message": "Wake up"})).result();
    let thread = format!("W/threads/{}", stage.firings("once", 1)[0]["thread"].as_str().unwrap());
    assert_eq!(stage.answer(&thread), "Heard: Wake up");

    let nap = json!({"at": "2099-07-01 09:30", "zone": "europe/oslo", "tool": "probe_sleep", "arguments": {"ms": 20_000}});
    assert_eq!(stage.set("nap", nap).body["next"], "2099-07-01T07:30:00.000Z");
    stage.post("W/triggers/nap/run", json!({}));
    stage.wait_for_running_calls(1);
    stage.host.restart(Signal::KILL, |_| {});
    assert_eq!(stage.firings("nap", 1)[0]["status"], "unknown");
    assert_eq!(stage.firings("once", 1).len(), 1);
}

#[test]
fn a_wrong_trigger_is_refused_with_the_cause() {
    let stage = Stage::new(json!({}));
    for (when, words) in [
        (json!({"cron": "every day"}), "'30 9 * * MON-FRI'"),
        (json!({"cron": "0 0 30 2 *"}), "no day matches"),
        (json!({"cron": "0 9 * * *", "zone": "Oslo"}), "did you mean `Europe/Oslo`"),
        (json!({"at": "2001-01-01"}), "has passed"),
        (json!({"at": "tomorrow"}), "2027-01-31T09:30"),
        (json!({"webhook": true, "cron": "0 9 * * *"}), "exactly one of `cron`"),
        (json!({"webhook": true, "message": "Hi"}), "only with `agent`"),
    ] {
        let mut trigger = when;
        trigger["tool"] = "probe_echo".into();
        stage.set("t", trigger).fails(400, &[words]);
    }
    stage.set("t", json!({"webhook": true, "tool": "probe_eco"})).fails(404, &["probe_echo"]);
}

#[test]
fn a_webhook_needs_its_signature_and_fires_once_for_its_id() {
    let mut stage = Stage::new(json!({}));
    let secret = stage.set("hook", json!({"webhook": true, "agent": "a", "message": "Look"})).body
        ["secret"]
        .take();
    stage.run("key rotate").ok();
    stage.host.restart(Signal::KILL, |_| {});
    assert!(!stage.has_written(secret.as_str().unwrap()));
    let send = |name: &str, age: u64, signed: &str| {
        let time = (UNIX_EPOCH.elapsed().unwrap().as_secs() - age).to_string();
        let request =
            stage.anonymous(Method::POST, &format!("/v1/hooks/default/{name}")).body("a\nb");
        let signature = sign(&secret, ["7", &time, signed]);
        Reply::to(
            request
                .header("webhook-id", "7")
                .header("webhook-timestamp", time)
                .header("webhook-signature", signature),
        )
    };
    send("hook", 0, "another body").fails(403, &["takes that signature"]);
    send("other", 0, "a\nb").fails(403, &["takes that signature"]);
    send("hook", 400, "a\nb").fails(403, &["five minutes"]);
    assert_eq!(
        send("hook", 0, "a\nb").body["id"].as_str().unwrap(),
        send("hook", 9, "a\nb").body["id"]
    );
    let firings = stage.firings("hook", 1);
    assert_mentions(
        &stage.answer(&format!("W/threads/{}", firings[0]["thread"].as_str().unwrap())),
        &["Look", r#""a\nb""#],
    );
    assert_eq!(firings.len(), 1);
}

#[test]
fn a_run_that_waits_or_ends_is_announced_until_the_receiver_takes_it() {
    static TRIES: AtomicUsize = AtomicUsize::new(0);
    let (receiver, received) = Upstream::recording(|_| {
        response(if TRIES.fetch_add(1, SeqCst) == 0 { 500 } else { 204 }, &[], "")
    });
    let stage = Stage::new(json!({}));
    let secret =
        stage.set("out", json!({"event": "run.*", "url": receiver.url("/in")})).body["secret"]
            .take();
    stage.run("policy ask probe_echo").ok();
    let thread = stage.begin(json!([call("probe_echo", json!({"value": "private"}))]));
    let [first, second] = [(); 2].map(|()| received.recv().unwrap());
    assert_eq!(
        (first.header("webhook-id"), &first.body),
        (second.header("webhook-id"), &second.body)
    );
    stage.approve(&thread);
    for (request, kind) in [(second, "run.waiting"), (received.recv().unwrap(), "run.completed")] {
        let body = str::from_utf8(&request.body).unwrap();
        assert_eq!(
            request.header("webhook-signature"),
            sign(
                &secret,
                [request.header("webhook-id"), request.header("webhook-timestamp"), body]
            )
        );
        assert!(
            body.contains(kind)
                && body.contains(&thread["W/threads/".len()..])
                && !body.contains("private")
        );
    }

    let admin = stage.new_token("--role admin");
    stage
        .ask_as(
            &admin,
            Method::PUT,
            "W/triggers/inner",
            json!({"event": "none", "url": receiver.url("/")}),
        )
        .result();
    stage.post("W/triggers/inner/run", json!({}));
    assert_mentions(&stage.firings("inner", 1)[0].to_string(), &["failed", "host administrator"]);
}

#[test]
fn an_event_starts_work_that_causes_no_further_work() {
    let stage = Stage::new(json!({}));
    stage
        .set("review", json!({"event": "run.completed", "agent": "a", "message": "Review"}))
        .result();
    stage.set("note", json!({"event": "plugin.disable", "tool": "probe_echo", "arguments": {"value": "Got ${payload}"}})).result();
    stage.answer(&stage.begin("Work"));
    stage.answer(&format!(
        "W/threads/{}",
        stage.firings("review", 1)[0]["thread"].as_str().unwrap()
    ));
    assert_eq!(stage.get("W/triggers/review/history").body["firings"].as_array().unwrap().len(), 1);
    stage.run("disable time").ok();
    assert_mentions(
        stage.firings("note", 1)[0]["detail"].as_str().unwrap(),
        &["Got {", "plugin.disable", "time"],
    );
}

#[test]
fn a_trigger_has_its_creators_rights_as_they_are_when_it_fires() {
    let stage = Stage::new(json!({}));
    let [ada, bob] = ["ada", "bob"].map(|name| stage.new_user(name, "--role member"));
    let put = |token, trigger| stage.ask_as(token, Method::PUT, "W/triggers/t", trigger);
    put(&ada, json!({"event": "*", "tool": "probe_echo"})).fails(403, &["admin"]);
    let daily = json!({"cron": "@daily", "tool": "probe_echo"});
    put(&ada, daily.clone()).result();
    put(&bob, daily).fails(403, &["someone else's"]);
    assert_eq!(stage.get_as(&bob, "W/triggers").body["triggers"], json!([]));
    stage.post("W/triggers/t/run", json!({}));
    stage.firings("t", 1);
    assert_eq!(stage.entries("logs --tool probe_echo")[0]["who"], "ada");
    stage.run("user disable ada").ok();
    assert_eq!(stage.get("W/triggers/t").body["definition"]["paused"], true);
    stage.post("W/triggers/t/run", json!({}));
    assert_mentions(&stage.firings("t", 2)[1].to_string(), &["failed", "is disabled"]);
}

#[test]
fn long_firings_wait_their_turn_and_a_pause_skips_those_that_wait() {
    let stage = Stage::new(json!({}));
    stage
        .set("nap", json!({"cron": "@yearly", "tool": "probe_sleep", "arguments": {"ms": 25_000}}))
        .result();
    (0..18).for_each(|_| drop(stage.post("W/triggers/nap/run", json!({}))));
    stage.wait_for_running_calls(16);
    stage.set("nap", json!({"cron": "@yearly", "tool": "probe_echo"})).result();
    stage.run("policy deny probe_sleep").ok();
    assert_eq!(stage.firings("nap", 18).iter().filter(|it| it["status"] == "skipped").count(), 2);

    let (receiver, received) = Upstream::recording(|_| response(500, &[], ""));
    stage.set("out", json!({"cron": "@yearly", "url": receiver.url("/")})).result();
    stage.post("W/triggers/out/run", json!({}));
    received.recv().unwrap();
    stage.post("W/triggers/out/pause", json!({}));
    assert_eq!(stage.firings("out", 1)[0]["status"], "skipped");
}

#[test]
fn an_agent_that_anothers_trigger_starts_is_no_longer_its_authors_to_change() {
    let stage = Stage::new(json!({}));
    let bob = stage.new_token("--role member");
    let edit = |tools| {
        stage.ask_as(&bob, Method::PUT, "W/agents/b", json!({"model": "m", "tools": tools}))
    };
    edit(json!([])).result();
    stage
        .set("t", json!({"cron": "@daily", "agent": "b", "message": "Go", "project": "nope"}))
        .fails(404, &["no project"]);
    stage.set("t", json!({"cron": "@daily", "agent": "b", "message": "Go"})).result();
    edit(json!(["*"])).fails(403, &["the trigger `t` starts"]);
}
