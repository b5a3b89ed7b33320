use serde_json::{Value, json};
use tenon_plugin_provider::testing::*;

use super::*;

fn read(responses: &[Value]) -> Result<Reply> {
    replay::<Candidate>(&sse(responses)).1
}

fn part(part: Value) -> Value {
    json!({"candidates": [{"content": {"parts": [part]}}]})
}

fn calling(name: &str) -> Value {
    part(json!({"functionCall": {"name": name}}))
}

fn ends(reason: &str) -> Value {
    json!({"candidates": [{"content": {}, "finishReason": reason}]})
}

#[test]
fn a_stream_with_no_finish_reason_is_cut_off() {
    assert_eq!(read(&[calling("f")]).unwrap_err().kind, FailureKind::CutOff);
}

#[test]
fn calls_are_numbered_across_the_elements_of_an_array() {
    let body = json!([calling("f"), calling("g"), ends("STOP")]).to_string();
    assert_eq!(call_indexes(&replay::<Candidate>(&body).0), [0, 1]);
}

#[test]
fn a_later_stop_still_finishes_with_the_calls() {
    let reply = read(&[calling("f"), ends("STOP")]).unwrap();
    assert_eq!((calls(&reply), reply.finish), (vec![("f", "{}")], Finish::ToolCalls));
}

#[test]
fn a_malformed_call_is_a_fault_that_a_retry_may_cure() {
    let failure = read(&[ends("MALFORMED_FUNCTION_CALL")]).unwrap_err();
    assert_eq!((failure.kind, failure.should_retry), (FailureKind::Overload, None));
}

#[test]
fn a_blocked_prompt_fails_and_a_blocked_answer_finishes() {
    let blocked = json!({"promptFeedback": {"blockReason": "SAFETY"}});
    assert_eq!(read(&[blocked]).unwrap_err().kind, FailureKind::Refusal);
    for reason in ["SAFETY", "ESCALATION"] {
        assert_eq!(read(&[ends(reason)]).unwrap().finish, Finish::Refusal);
    }
}

#[test]
fn an_account_that_is_limited_is_no_overload() {
    assert_eq!(read(&[ends("PUP_LIMITED_DISABLED")]).unwrap_err().kind, FailureKind::Auth);
}

#[test]
fn an_error_with_no_data_prefix_is_read() {
    let body = sse(&[part(json!({"text": "a"}))]) + "{\n  \"error\": {\"code\": 429}\n}\n";
    assert_eq!(replay::<Candidate>(&body).1.unwrap_err().kind, FailureKind::RateLimit);
}

#[test]
fn thoughts_count_as_output() {
    let counts = json!({
        "promptTokenCount": 9, "cachedContentTokenCount": 4,
        "candidatesTokenCount": 2, "thoughtsTokenCount": 5,
    });
    let reply = read(&[json!({"usageMetadata": counts}), ends("STOP")]).unwrap();
    assert_eq!(tokens(&reply.usage.unwrap()), [9, 4, 0, 7, 5]);
}
