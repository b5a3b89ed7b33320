use serde_json::json;

use super::vendor::*;
use crate::harness::{Host, assert_mentions, response};

const AT_ONCE: &[(&str, &str)] = &[("retry-after-ms", "1")];

#[test]
fn what_may_pass_is_tried_again_and_what_will_not_is_not() {
    let never = [("x-should-retry", "false")];
    let cases = [
        (failing(429, "rate_limit_exceeded", AT_ONCE), 3, 429, "rate_limit_exceeded"),
        (failing(503, "server_is_overloaded", AT_ONCE), 3, 503, "server_is_overloaded"),
        (failing(500, "", &never), 1, 503, "server_is_overloaded"),
        (
            failing(429, "rate_limit_exceeded", &[("retry-after", "600")]),
            1,
            429,
            "rate_limit_exceeded",
        ),
        (failing(429, "insufficient_quota", &[]), 1, 429, "insufficient_quota"),
        (failing(400, "context_length_exceeded", &[]), 1, 400, "context_length_exceeded"),
        (
            events(&[
                json!({"error": {"code": 400, "message": "This model's maximum context length is 8"}}),
            ]),
            1,
            400,
            "context_length_exceeded",
        ),
        (response(200, &[], format!("data: {}", "x".repeat(32 << 20))), 1, 502, "cut_off"),
    ];
    let host = Host::start();
    for (reply, attempts, status, code) in cases {
        let vendor = Vendor::answering([reply]);
        add(&host, "m", "openai", &vendor.server, "");
        let refused = chat(&host, json!({"stream": true}));
        refused.fails(status, &[code]);
        assert_eq!(
            (vendor.count(), refused.headers["x-should-retry"].to_str().unwrap()),
            (attempts, "false"),
            "{code}"
        );
    }
}

#[test]
fn an_overload_under_a_200_goes_to_the_fallback_and_a_bad_request_does_not() {
    let overloaded = events(&[
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}),
    ]);
    let refusal = object(
        400,
        json!({"type": "error", "error": {"type": "invalid_request_error", "message": "wrong"}}),
    );
    let (first, spare) = (
        Vendor::answering([overloaded.clone(), overloaded, refusal, response(404, &[], "retired")]),
        Vendor::answering([saying("Spare")]),
    );
    let host = Host::start();
    add(&host, "spare", "openai", &spare.server, "");
    add(&host, "m", "anthropic", &first.server, "--retries 1 --fallback spare");

    let chunks = chunks(&chat(&host, json!({"stream": true})));
    assert_eq!(chunks[0]["choices"][0]["delta"]["content"], "Spare");
    assert_eq!(chunks.last().unwrap()["model"], "spare");
    chat(&host, json!({})).fails(400, &["wrong"]);
    assert_eq!(text(&chat(&host, json!({}))), "Spare");
    assert_eq!((first.count(), spare.count()), (4, 2));
}

#[test]
fn output_that_was_sent_is_never_repeated() {
    let vendor = Vendor::answering([events(&[delta(json!({"content": "Half"}), None)])]);
    let host = host_of("openai", &vendor.server, "--retries 1");
    let reply = chat(&host, json!({"stream": true}));
    assert_eq!(
        chunks(&reply).iter().map(|it| it["error"]["code"].as_str()).collect::<Vec<_>>(),
        [None, Some("cut_off")]
    );
    assert!(!reply.text.contains("[DONE]"));
    assert_eq!(vendor.count(), 1);

    let reply =
        post(&host, "W/openai/responses", &json!({"model": "m", "input": "Hi", "stream": true}));
    assert_eq!(chunks(&reply).last().unwrap()["response"]["status"], "failed");
    chat(&host, json!({})).fails(502, &["cut_off"]);
    assert_eq!(vendor.count(), 3);
}

#[test]
fn a_vendor_that_keeps_failing_is_left_to_rest() {
    let vendor = Vendor::answering([failing(503, "", AT_ONCE)]);
    let host = host_of("openai", &vendor.server, "--retries 10");
    chat(&host, json!({})).fails(503, &["m: "]);
    let resting = chat(&host, json!({}));
    resting.fails(503, &["is resting"]);
    assert!(resting.headers.contains_key("retry-after"));
    assert_eq!(vendor.count(), 5);
    assert_mentions(&host.run("model list").stderr, &["m: it is resting"]);
}
