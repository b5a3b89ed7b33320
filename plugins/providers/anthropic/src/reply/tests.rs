use tenon_plugin_provider::FailureKind;
use tenon_plugin_provider::chat::Reply;
use tenon_plugin_provider::testing::*;

use super::*;

fn read(events: &[Value], reason: &str) -> Result<Reply> {
    let stop = json!({"type": "message_delta", "delta": {"stop_reason": reason}});
    replay::<Blocks>(&(sse(events) + &sse(&[stop, json!({"type": "message_stop"})]))).1
}

fn start(block: Value) -> Value {
    json!({"type": "content_block_start", "index": 0, "content_block": block})
}

fn delta(delta: Value) -> Value {
    json!({"type": "content_block_delta", "index": 0, "delta": delta})
}

fn tool_use(arguments: &str) -> [Value; 2] {
    let block = json!({"type": "tool_use", "id": "a", "name": "look", "input": {}});
    [start(block), delta(json!({"partial_json": arguments}))]
}

#[test]
fn a_stream_with_no_message_stop_is_cut_off() {
    assert_eq!(replay::<Blocks>(&sse(&tool_use("{}"))).1.unwrap_err().kind, FailureKind::CutOff);
}

#[test]
fn an_error_under_200_is_classified_by_its_body() {
    let kind =
        |kind| read(&[json!({"type": "error", "error": {"type": kind}})], "").unwrap_err().kind;
    assert_eq!(kind("overloaded_error"), FailureKind::Overload);
    assert_eq!(kind("rate_limit_error"), FailureKind::RateLimit);
    assert_eq!(kind("invalid_request_error"), FailureKind::BadRequest);
}

#[test]
fn a_call_with_no_parameters_gets_an_empty_object() {
    assert_eq!(calls(&read(&tool_use(""), "tool_use").unwrap()), [("look", "{}")]);
}

#[test]
fn a_call_that_the_cap_cut_is_left_out() {
    for arguments in ["", "{\"a\":", "{\"a\":1}"] {
        let reply = read(&tool_use(arguments), "max_tokens").unwrap();
        assert_eq!((reply.parts, reply.finish), (vec![], Finish::Length));
    }
}

#[test]
fn an_answer_that_broke_its_schema_is_thrown_away() {
    let failure = read(&tool_use("{}"), "schema_enforcement_failed").unwrap_err();
    assert_eq!(failure.kind, FailureKind::Overload);
}

#[test]
fn a_signature_is_joined_and_kept_with_its_thinking() {
    let signature = |piece| delta(json!({"signature": piece}));
    let events = [
        start(json!({"type": "thinking"})),
        delta(json!({"thinking": "hm"})),
        signature("s"),
        signature("1"),
    ];
    let part = read(&events, "end_turn").unwrap().parts.remove(0);
    assert_eq!(
        (part.kept(), part.content),
        (json!({"signature": "s1"}), Content::Reasoning("hm".into()))
    );
}

#[test]
fn later_usage_replaces_what_it_names_and_is_never_added() {
    let first = json!({"input_tokens": 3, "cache_read_input_tokens": 10, "output_tokens": 1});
    let events = [
        json!({"type": "message_start", "message": {"usage": first}}),
        json!({"type": "message_delta", "usage": {"input_tokens": 3, "output_tokens": 7}}),
    ];
    assert_eq!(tokens(&read(&events, "end_turn").unwrap().usage.unwrap()), [13, 10, 0, 7, 0]);
}

#[test]
fn cached_tokens_count_once_whether_streamed_or_not() {
    let usage = json!({"input_tokens": 3, "cache_creation_input_tokens": 900, "output_tokens": 2});
    let streamed =
        read(&[json!({"type": "message_start", "message": {"usage": usage}})], "end_turn");
    let whole = replay::<Blocks>(&json!({"type": "message", "usage": usage}).to_string()).1;
    assert_eq!(streamed, whole);
    assert_eq!(tokens(&whole.unwrap().usage.unwrap()), [903, 0, 900, 2, 0]);
}
