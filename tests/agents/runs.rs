//! The tool loop, its limits, and messages that come during it.

use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use reqwest::Method;
use serde_json::json;

use super::script::{Stage, call, obey, reply};
use crate::harness::assert_mentions;
use crate::models::vendor::{begin_stream, delta, event_text, failing, manual};

#[test]
fn calls_run_side_by_side_and_their_results_go_back_to_the_model() {
    let stage =
        Stage::new(json!({"instructions": "Be brief.", "tools": ["probe_sleep", "probe_echo"]}));
    let nap = call("probe_sleep", json!({"ms": 1500}));
    let thread = stage.begin(json!([[nap, nap], call("probe_echo", json!({"value": "hello"}))]));
    stage.wait_for_running_calls(2);
    assert_eq!(stage.answer(&thread), "Heard: hello");
    assert_eq!(stage.results(&thread), ["ok: 1500", "ok: 1500", "ok: hello"]);
    let first = &stage.requests()[0];
    assert_eq!(first["messages"][0], json!({"role": "system", "content": "Be brief."}));
    assert_eq!(first["tools"].as_array().unwrap().len(), 2);
    assert_eq!(stage.settled(&thread)["steps"], 3);
    assert_eq!(stage.entries("logs --tool probe_echo")[0]["who"], "administrator");
}

#[test]
fn a_models_mistakes_and_a_tools_errors_go_back_to_it() {
    let stage = Stage::new(json!({"tools": ["probe_sleep", "probe_fail"]}));
    let thread = stage.begin(json!([
        call("probe_sleep", json!({"ms": "long"})),
        call("probe_sleep", r#"{"ms": 1,"#.into()),
        call("probe_slep", json!({})),
        call("probe_echo", json!({})),
        call("probe_fail", json!({"message": "no luck"})),
        "Done",
    ]));
    assert_eq!(stage.answer(&thread), "Done");
    let expected =
        ["ms", "not valid JSON", "Did you mean `probe_sleep`", "no tool `probe_echo`", "no luck"];
    for (result, words) in stage.results(&thread).iter().zip(expected) {
        assert_mentions(result, &["failed: ", words]);
    }
}

#[test]
fn a_model_that_loops_meets_the_limit_on_steps_or_on_cost() {
    let again = |_: &_| reply(&call("probe_echo", json!({})));
    let stage = Stage::with(json!({"max_steps": 4}), "--price input=1000", again);
    let thread = stage.begin("Go");
    let run = stage.settled(&thread);
    assert_eq!((&run["error"]["code"], &run["steps"]), (&json!("step_limit"), &json!(4)));
    assert_mentions(run["error"]["message"].as_str().unwrap(), &["tenon agent edit a --max-steps"]);
    assert_eq!(stage.results(&thread).len(), 4);

    stage.add_agent("a", json!({"max_cost": 1.5})).result();
    let run = stage.settled(&stage.begin("Go"));
    assert_eq!((&run["error"]["code"], &run["cost"]), (&json!("cost_limit"), &json!(2.0)));
}

#[test]
fn an_outage_fails_the_run_and_a_retry_goes_on_from_there() {
    static IS_DOWN: AtomicBool = AtomicBool::new(true);
    let stage = Stage::with(json!({}), "--retries 0", |request| {
        let has_result = request["messages"].to_string().contains("tool_call_id");
        if has_result && IS_DOWN.load(SeqCst) { failing(503, "down", &[]) } else { obey(request) }
    });
    let thread = stage.begin(json!([call("probe_kv_increment", json!({"key": "n"}))]));
    let run = stage.settled(&thread);
    assert_eq!((&run["status"], &run["error"]["retryable"]), (&json!("failed"), &json!(true)));
    IS_DOWN.store(false, SeqCst);
    stage.post(&format!("{thread}/retry"), json!({}));
    assert_eq!(
        (stage.answer(&thread), stage.results(&thread)),
        ("Heard: 1".into(), vec!["ok: 1".into()])
    );
    stage.ask(Method::POST, &format!("{thread}/retry"), json!({})).fails(409, &["has failed"]);
}

#[test]
fn the_vendors_word_decides_whether_a_run_is_retryable() {
    for (status, advice) in [(503, false), (400, true)] {
        let stage = Stage::with(json!({}), "--retries 0", move |_| {
            failing(status, "no", &[("x-should-retry", advice.to_string().as_str())])
        });
        assert_eq!(stage.settled(&stage.begin("Go"))["error"]["retryable"], advice);
    }
}

#[test]
fn a_run_whose_model_is_resting_is_retryable() {
    let stage = Stage::with(json!({}), "--retries 0", |_| failing(503, "down", &[]));
    let [.., error] = [(); 6].map(|()| stage.settled(&stage.begin("Go"))["error"].take());
    assert_mentions(error["message"].as_str().unwrap(), &["is resting"]);
    assert_eq!(error["retryable"], true);
}

#[test]
fn cancel_stops_the_model_and_keeps_what_was_seen() {
    let (server, connections) = manual();
    let stage = Stage::on(&server, json!({}), "");
    let thread = stage.begin("Tell me a story");
    let mut vendor = connections.recv().unwrap();
    begin_stream(&mut vendor, &[delta(json!({"content": "Once "}), None)]);
    let mut early = stage.follow(&stage.token, &thread, 0);
    assert_eq!(early.until("delta")["text"], "Once ");
    vendor.write_all(event_text(&[delta(json!({"content": "upon"}), None)]).as_bytes()).unwrap();
    assert_eq!(early.until("delta")["text"], "upon");
    let late: Vec<_> = stage.follow(&stage.token, &thread, 2).take(2).collect();
    assert_eq!((&*late[0].0, &late[1].1), ("reset", &json!({"text": "Once upon"})));

    stage.send(&thread, "And then?", None);
    assert_eq!(stage.post(&format!("{thread}/cancel"), json!({}))["run"]["status"], "cancelled");
    assert_eq!(vendor.read(&mut [0]).unwrap_or(0), 0);
    let said: Vec<_> = stage.pieces(&thread, "text").iter().map(|it| it["text"].clone()).collect();
    assert_eq!(said, ["Tell me a story", "Once upon", "And then?"]);
}

#[test]
fn a_message_during_a_run_queues_steers_or_interrupts() {
    let stage = Stage::new(json!({}));
    let thread = stage.begin(json!([call("probe_sleep", json!({"ms": 60_000}))]));
    stage.wait_for_running_calls(1);
    assert_eq!(stage.send(&thread, "Stop that", Some("interrupt"))["outcome"], "started");
    stage.wait_for_running_calls(0);
    assert_eq!(stage.answer(&thread), "Heard: Stop that");
    assert_mentions(&stage.results(&thread)[0], &["unknown: "]);
    assert_eq!(stage.events_of(&thread, "run_ended")[0]["run"]["status"], "interrupted");

    stage.run("policy ask probe_echo").ok();
    let thread = stage.begin(json!([call("probe_echo", json!({}))]));
    assert_eq!(stage.settled(&thread)["status"], "waiting");
    assert_eq!(stage.send(&thread, "Later", None)["outcome"], "queued");
    assert_eq!(stage.send(&thread, "Now", Some("steer"))["outcome"], "steering");
    stage.approve(&thread);
    assert_eq!(stage.answer(&thread), "Heard: Later");
    let said: Vec<_> =
        stage.pieces(&thread, "text").iter().skip(1).map(|it| it["text"].clone()).collect();
    assert_eq!(said, ["Now", "Heard: Now", "Later", "Heard: Later"]);
    assert_eq!(stage.events_of(&thread, "run_started").len(), 2);
}

#[test]
fn a_run_waits_for_a_place_where_a_client_would_be_refused() {
    let stage = Stage::new(json!({}));
    stage.run("quota set --calls 1").ok();
    let thread = stage.begin(json!([vec![call("probe_sleep", json!({"ms": 1200})); 3]]));
    stage.answer(&thread);
    assert_eq!(stage.results(&thread), ["ok: 1200"; 3]);
}

#[test]
fn broken_replies_summaries_and_floods_of_calls_are_bounded_too() {
    let stage = Stage::with(
        json!({"max_cost": 1.5, "tools": ["probe_echo"]}),
        "--price input=1000 --context 2000",
        obey,
    );
    let run = stage.settled(&stage.begin(json!(vec![call("probe_echo", "{".into()); 5])));
    assert_eq!((&run["error"]["code"], &run["steps"]), (&json!("cost_limit"), &json!(2)));

    let thread = stage.begin(json!(["Short", "x".repeat(100_000)]));
    stage.settled(&thread);
    stage.send(&thread, "More", None);
    let run = stage.settled(&thread);
    assert_eq!((&run["error"]["code"], &run["cost"]), (&json!("cost_limit"), &json!(2.0)));

    stage.add_agent("a", json!({"max_steps": 1})).result();
    let thread = stage.begin(json!([vec![call("probe_echo", json!({})); 130]]));
    stage.settled(&thread);
    assert_eq!(stage.results(&thread).iter().filter(|it| it.starts_with("not_run")).count(), 2);
}
