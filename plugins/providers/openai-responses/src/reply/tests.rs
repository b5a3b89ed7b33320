use serde_json::json;
use tenon_plugin_provider::FailureKind;
use tenon_plugin_provider::chat::Reply;
use tenon_plugin_provider::testing::*;

use super::*;

fn read(events: &[Value]) -> Result<Reply> {
    replay::<Output>(&sse(events)).1
}

fn event(kind: &str, index: u32, key: &str, value: Value) -> Value {
    json!({"type": format!("response.{kind}"), "output_index": index, key: value})
}

fn call_begins(index: u32, name: &str) -> Value {
    let item = json!({"type": "function_call", "call_id": name, "name": name});
    event("output_item.added", index, "item", item)
}

fn ends(status: &str) -> Value {
    event(status, 0, "response", json!({"status": status, "output": []}))
}

#[test]
fn a_stream_with_no_last_event_is_cut_off() {
    let stream = sse(&[event("output_text.delta", 0, "delta", json!("a"))]) + "data: [DONE]\n\n";
    assert_eq!(replay::<Output>(&stream).1.unwrap_err().kind, FailureKind::CutOff);
}

#[test]
fn a_failure_under_200_is_a_failure_in_each_of_its_forms() {
    let error = json!({"code": "context_length_exceeded", "message": "big"});
    for form in [
        event("failed", 0, "response", json!({"status": "failed", "error": error})),
        json!({"type": "error", "error": error}),
        json!({"type": "error", "code": "context_length_exceeded", "message": "big"}),
        json!({"error": error}),
    ] {
        assert_eq!(read(&[form]).unwrap_err().kind, FailureKind::ContextOverflow);
    }
    assert_eq!(read(&[ends("failed")]).unwrap_err().kind, FailureKind::Overload);
}

#[test]
fn calls_are_numbered_apart_from_other_items() {
    let stream = sse(&[call_begins(1, "f"), call_begins(3, "g"), ends("completed")]);
    assert_eq!(call_indexes(&replay::<Output>(&stream).0), [0, 1]);
}

#[test]
fn arguments_need_few_fields_and_may_come_only_at_the_end() {
    let reply = read(&[
        call_begins(0, "f"),
        call_begins(1, "g"),
        event("function_call_arguments.delta", 0, "delta", json!("{\"a\":1}")),
        event("function_call_arguments.done", 1, "arguments", json!("{\"b\":2}")),
        ends("completed"),
    ]);
    assert_eq!(calls(&reply.unwrap()), [("f", "{\"a\":1}"), ("g", "{\"b\":2}")]);
}

#[test]
fn an_event_that_cannot_be_read_is_not_hidden() {
    let stream = "data: {\"type\": \n\n".to_owned() + &sse(&[ends("completed")]);
    assert!(replay::<Output>(&stream).1.unwrap_err().message.starts_with("cannot read"));
}

#[test]
fn a_call_that_the_cap_cut_is_left_out() {
    let cut = json!({"type": "function_call", "status": "incomplete", "arguments": "{}"});
    let done = event("output_item.done", 0, "item", cut);
    let reply = read(&[call_begins(0, "f"), done, ends("incomplete")]).unwrap();
    assert_eq!((reply.parts, reply.finish), (vec![], Finish::Length));
}

#[test]
fn encrypted_reasoning_is_taken_from_the_items_end() {
    let item = |secret| json!({"type": "reasoning", "id": "r", "encrypted_content": secret});
    let reply = read(&[
        event("output_item.added", 0, "item", item("part")),
        event("output_item.done", 0, "item", item("whole")),
        ends("completed"),
    ]);
    assert_eq!(reply.unwrap().parts[0].kept()["encrypted_content"], "whole");
}

#[test]
fn a_refusal_is_no_text() {
    let reply =
        read(&[event("refusal.delta", 0, "delta", json!("No")), ends("completed")]).unwrap();
    assert_eq!((reply.text(), reply.finish), (String::new(), Finish::Refusal));
}
