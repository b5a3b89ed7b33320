use std::time::SystemTime;

use serde_json::json;

use crate::harness::Host;

#[test]
fn the_clock_is_the_machines_in_the_configured_zone() {
    let host = Host::start();
    let seconds = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let (before, now) = (seconds(), host.call("time_now", json!({})).result());
    assert!((before..=seconds()).contains(&now["unix"].as_u64().unwrap()));
    assert_eq!(now["zone"], "UTC");

    host.run("enable time --config zone=Asia/Tokyo").ok();
    assert_eq!(host.call("time_now", json!({})).result()["abbreviation"], "JST");
}

#[test]
fn arithmetic_follows_the_zones_calendar() {
    let host = Host::start();
    let (noon, zone) = ("2025-03-08 12:00", "America/New_York");
    let add = |duration| {
        host.call("time_add", json!({"time": noon, "zone": zone, "duration": duration})).result()
    };
    assert_eq!(add("1 day")["time"], "2025-03-09T12:00:00-04:00");
    assert_eq!(add("24 hours")["time"], "2025-03-09T13:00:00-04:00");

    let between = json!({"start": noon, "end": "2025-03-09 12:00", "zone": zone});
    assert_eq!(host.call("time_between", between).result()["total_hours"], 23.0);
    let convert = json!({"time": noon, "from": zone, "to": "Asia/Kolkata"});
    assert_eq!(host.call("time_convert", convert).result()["time"], "2025-03-08T22:30:00+05:30");
}

#[test]
fn what_is_unclear_is_the_callers_to_mend() {
    let host = Host::start();
    host.call("time_now", json!({"zone": "Paris"})).fails(400, &["`Europe/Paris`"]);
    host.call(
        "time_convert",
        json!({"time": "2025-10-26 2:30", "from": "Europe/Paris", "to": "UTC"}),
    )
    .fails(400, &["happens twice"]);
}
