//! What the console shows of calls: their sums, and what would lift a denial.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Host, Reply, Upstream, response};

#[test]
fn calls_are_summed_up_by_time_and_tool_for_those_who_may_see_them() {
    let host = Host::with_probe("");
    let member = host.new_token("--role member");
    host.call("probe_sleep", json!({"ms": 50})).result();
    host.call("probe_fail", json!({}));
    host.call("no_such_tool", json!({}));
    host.call_as(&member, "time_now", json!({})).result();
    host.call_as(&member, "time_now", json!({})).result();

    let sum = |activity: &Value, key: &str| -> u64 {
        activity["steps"].as_array().unwrap().iter().map(|it| it[key].as_u64().unwrap()).sum()
    };
    let all = host.get("W/activity").body;
    assert_eq!((sum(&all, "calls"), sum(&all, "failed"), &all["complete"]), (5, 2, &json!(true)));
    let tools = all["tools"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(tools.iter().map(|it| &it["tool"])),
        ["time_now", "probe_fail", "probe_sleep"]
    );
    assert!(tools[2]["median_us"].as_u64().unwrap() >= 49_000);
    assert_eq!(sum(&host.get_as(&member, "W/activity").body, "calls"), 2);
    host.run("policy ask time_now").ok();
    host.call("time_now", json!({}));
    assert_eq!(sum(&host.get("W/activity").body, "failed"), 2);
    host.get("W/activity?step=1").fails(400, &["500 steps"]);
    host.get("W/activity?step=0").fails(400, &["500 steps"]);
}

#[test]
fn a_denial_has_its_remedy_unless_that_is_privileged_or_a_pattern() {
    let (host, server) = (Host::with_probe(""), Upstream::start(|_| response(200, &[], "")));
    let remedies = |tool: &str, arguments: Value| {
        host.call(tool, arguments);
        let mut record = host.entries("logs").pop().unwrap();
        assert_ne!(record["denials"], json!([]));
        record["remedies"].take()
    };
    host.run("enable fetch").ok();
    assert_eq!(remedies("fetch_url", json!({"url": server.url("/")})), json!([]));
    assert_eq!(remedies("probe_call", json!({"tool": "*"})), json!([]));
    let unreached = remedies("fetch_url", json!({"url": "https://weather.test/"}));
    assert_eq!(unreached[0]["grant"]["hosts"], json!(["weather.test"]));

    let nested = json!({"tool": "time_now"});
    let remedy = remedies("probe_call", nested.clone())[0].take();
    let route = format!("W/plugins/{}", remedy["plugin"].as_str().unwrap());
    Reply::to(host.request(Method::POST, &route).json(&json!({"grant": remedy["grant"]}))).result();
    host.call("probe_call", nested).result();
}
