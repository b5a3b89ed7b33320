use serde_json::{Value, json};

use super::{Peer, host_with};
use crate::agents::script::Stage;
use crate::harness::{assert_mentions, wait_for};

/// By a clock that counts from the start.
fn batch(readings: &[(u64, i64)]) -> Value {
    let reading =
        |(at, percent): &(u64, i64)| json!({"at": at * 1000, "battery": {"percent": percent}});
    json!({"sent_at": 900_000, "readings": Value::from_iter(readings.iter().map(reading))})
}

#[test]
fn readings_that_are_repeated_late_or_faulty_leave_a_true_history_that_only_their_people_see() {
    let host = host_with("telemetry");
    let (ada, bob) = (host.new_user("ada", "--role member"), host.new_user("bob", "--role member"));
    let [mut lamp, mut other] = [(1, "--name lamp --owner ada"), (2, "")]
        .map(|(seed, flags)| Peer::device(&host, seed, flags));
    lamp.ask("telemetry.report", batch(&[(800, 60), (700, 70)]));
    host.run("enable telemetry --config retention=1y").fails(&["7d, 30d"]);
    let receipt =
        lamp.ask("telemetry.report", batch(&[(600, 80), (700, 70), (650, 101), (9000, 1)]));
    assert_eq!((&receipt["stored"], &receipt["dropped"]), (&json!(2), &json!(2)));
    assert_mentions(&receipt["causes"].to_string(), &["0 to 100", "future"]);
    host.run("enable telemetry --config retention=7D").ok();
    lamp.ask("telemetry.report", batch(&[(500, 90)]));

    let history = host
        .run_as(&ada, "telemetry query LAMP battery.percent --from 1h --step 1ms --json")
        .json();
    assert_eq!(
        Vec::from_iter(
            history["windows"].as_array().unwrap().iter().map(|it| it["mean"].as_f64().unwrap())
        ),
        [90.0, 80.0, 70.0, 60.0]
    );
    assert_mentions(
        host.run("telemetry query lamp battery.percent --chart --step 1s").ok(),
        &["█▆▃▁"],
    );
    assert_eq!(
        lamp.ask("telemetry.latest", json!({}))["metrics"]["battery.percent"]["value"],
        60.0
    );
    host.run_as(&bob, "telemetry show lamp").fails(&["no device"]);
    other.is_refused("telemetry.latest", json!({"device": "lamp"}), 404, "no device");
    other.is_refused(
        "telemetry.report",
        json!({"readings": vec![json!({}); 1001]}),
        400,
        "1000 readings",
    );

    host.run("device remove lamp").ok();
    wait_for("its readings to go", || host.run("telemetry show lamp").code == Some(1));
}

#[test]
fn an_alert_starts_an_agent_once_and_clears_past_its_margin() {
    let stage = Stage::new(json!({}));
    stage.run("enable telemetry").ok();
    stage.run("telemetry alert set low battery.percent --below 20 --margin 5").ok();
    stage.run("trigger add battery --event telemetry:alert.raised --agent a --message Help").ok();
    let mut lamp = Peer::device(&stage, 1, "--name lamp");
    for readings in [[(1, 30), (2, 19)], [(1, 30), (2, 19)], [(3, 22), (4, 18)]] {
        lamp.ask("telemetry.report", batch(&readings));
    }
    assert_mentions(stage.run("telemetry list").ok(), &["lamp", "low"]);
    wait_for("the agent", || {
        stage.requests().iter().any(|it| it.to_string().contains("battery.percent"))
    });
    lamp.ask("telemetry.report", batch(&[(5, 25)]));
    assert_eq!(lamp.ask("telemetry.latest", json!({}))["alerts"], json!({}));
    assert_eq!(stage.get("W/threads").body["threads"].as_array().unwrap().len(), 1);
}

#[test]
fn one_faulty_reading_costs_no_other() {
    let (host, now) = (host_with("telemetry"), tenon_types::Timestamp::now().millis());
    let readings = json!([
        {"at": now - 5000, "battery": {"percent": 50}, "network": null, "weather": {"rain": 1}},
        {"at": 2 * now, "battery": {"percent": 1}},
        {"at": "noon", "battery": {"percent": 2}},
        {"at": now as f64 - 0.5, "battery": 3, "position": {"latitude": 999, "longitude": 2}, "Custom": {"Lux": 4}},
    ]);
    let receipt = Peer::device(&host, 1, "").ask("telemetry.report", json!({"readings": readings}));
    assert_eq!(
        ["stored", "dropped", "clock_offset"].map(|name| &receipt[name]),
        [2, 6, 0],
        "{receipt}"
    );
}
