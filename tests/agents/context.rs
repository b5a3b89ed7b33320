use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::script::{Stage, call, obey, path_of};
use crate::harness::{assert_mentions, response};
use crate::models::vendor::failing;

fn assert_calls_keep_their_results(request: &Value) {
    let text = request["messages"].to_string();
    assert!(
        !text.contains("An earlier tool call gave") && !text.contains("has no result"),
        "{text}"
    );
}

#[test]
fn a_long_result_goes_to_a_blob_that_the_agent_pages_through() {
    let stage = Stage::new(json!({"tools": ["probe_big"]}));
    let thread = stage.begin(json!([
        call("probe_big", json!({"bytes": 40_000})),
        call("read-more", json!({"message": 5, "offset": 32_768})),
        call("read-more", json!({"message": 1, "offset": 0})),
        "Done",
    ]));
    stage.answer(&thread);
    let (results, requests) = (stage.pieces(&thread, "tool_result"), stage.requests());
    assert_mentions(&requests[1]["messages"].to_string(), &["call read-more with", "32768"]);
    assert_mentions(&requests[1]["tools"].to_string(), &["read-more"]);
    assert_eq!(results[1]["text"].as_str().unwrap().len(), 40_000 - 32_768);
    assert_eq!(results[2]["status"], "failed");
    let blob = format!("/blobs/{}", results[0]["blob"].as_str().unwrap());
    assert_eq!(stage.get(&format!("{thread}{blob}")).text.len(), 40_000);
    stage.get(&format!("{}{blob}", stage.begin("Another"))).fails(404, &["no such file"]);
}

#[test]
fn old_turns_are_summarised_before_the_window_fills_and_stay_stored() {
    let stage = Stage::with(json!({"tools": ["probe_big"]}), "--context 4000", obey);
    let turn = json!([call("probe_big", json!({"bytes": 1900})), "Done"]);
    let thread = stage.begin(turn.clone());
    for _ in 0..14 {
        stage.answer(&thread);
        stage.send(&thread, turn.clone(), None);
    }
    stage.answer(&thread);
    let requests = stage.requests();
    assert!(requests.iter().all(|it| it["messages"].to_string().len() < 16_000));
    requests.iter().for_each(assert_calls_keep_their_results);
    assert_mentions(
        &requests.last().unwrap()["messages"][0].to_string(),
        &["A summary", "In brief."],
    );
    assert!((2..6).contains(&stage.events_of(&thread, "summary").len()));
    assert_eq!(stage.results(&thread).len(), 15);
}

#[test]
fn an_overflow_is_met_with_a_summary_and_fails_only_where_nothing_can_go() {
    let stage = Stage::with(json!({"tools": []}), "", |request| {
        match request["messages"].to_string().len() {
            ..5000 => obey(request),
            _ => failing(400, "context_length_exceeded", &[]),
        }
    });
    let thread = stage.begin(json!(["a".repeat(1000)]));
    for _ in 0..4 {
        stage.answer(&thread);
        stage.send(&thread, json!(["b".repeat(1000)]), None);
    }
    assert_eq!(stage.answer(&thread).len(), 1000);
    assert!(!stage.events_of(&thread, "summary").is_empty());
    assert_eq!(stage.settled(&stage.begin("c".repeat(6000)))["error"]["code"], "context_overflow");
}

#[test]
fn attachments_reach_the_model_and_one_that_it_refuses_does_not_spoil_the_thread() {
    let stage =
        Stage::with(json!({}), "", |request| match request.to_string().contains("image_url") {
            true => response(400, &[], r#"{"error": {"message": "no vision"}}"#),
            false => obey(request),
        });
    let file = |name, bytes: &[u8]| json!({"name": name, "data": BASE64_STANDARD.encode(bytes)});
    let utf16: Vec<u8> = "\u{feff}a,b\r\n1,2".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let attachments = [
        file("A.CSV", b"\xef\xbb\xbfa,b\r\n1,2"),
        file("b.csv", &utf16),
        file("c.png", b"\x89PNG"),
        file("d.bin", b"\0\xff"),
    ];
    let thread = path_of(
        &stage.post("W/threads", json!({"agent": "a", "message": {"attachments": attachments}})),
    );
    stage.answer(&thread);
    let [first, second] = [0, 1].map({
        let requests = stage.requests();
        move |number| requests[number]["messages"].to_string()
    });
    assert_eq!(first.matches(r#":\na,b\n1,2""#).count(), 2, "{first}");
    assert_mentions(&first, &["data:image/png;base64,", "d.bin"]);
    assert_eq!(second.matches("cannot be shown").count(), 2);
    let wrong = json!({"attachments": [{"name": "e", "data": "?"}]});
    stage
        .ask(reqwest::Method::POST, &format!("{thread}/messages"), wrong)
        .fails(400, &["`e` is not base64"]);
}
