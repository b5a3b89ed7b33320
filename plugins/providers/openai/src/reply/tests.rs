use tenon_plugin_provider::chat::Reply;
use tenon_plugin_provider::testing::*;
use tenon_plugin_provider::{Event, FailureKind};

use super::*;

fn read(chunks: &[Value]) -> Result<Reply> {
    replay::<Completion>(&(sse(chunks) + "data: [DONE]\n\n")).1
}

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn piece(index: Option<u32>, id: Option<&str>, name: Option<&str>, arguments: &str) -> Value {
    let function = json!({"name": name, "arguments": arguments});
    delta(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}))
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

#[test]
fn a_stream_that_just_ends_is_cut_off() {
    let (_, reply) = replay::<Completion>(&sse(&[piece(Some(0), Some("a"), Some("look"), "{}")]));
    assert_eq!(reply.unwrap_err().kind, FailureKind::CutOff);
}

#[test]
fn either_done_or_a_finish_reason_makes_it_whole() {
    let text = delta(json!({"content": "né"}));
    assert_eq!(read(std::slice::from_ref(&text)).unwrap().text(), "né");
    assert_eq!(replay::<Completion>(&sse(&[text, finish("stop")])).1.unwrap().finish, Finish::Stop);
}

#[test]
fn an_error_under_200_fails_and_its_usage_is_kept() {
    let error = json!({"error": {"message": "boom"}, "usage": {"prompt_tokens": 7}});
    let (events, reply) = replay::<Completion>(&sse(&[finish("stop"), error]));
    assert_eq!(reply.unwrap_err().kind, FailureKind::Overload);
    assert!(matches!(&events[..], [Event::Usage(usage)] if usage.input_tokens == 7));
}

#[test]
fn an_error_under_200_keeps_its_own_class() {
    let kind =
        |message| read(&[json!({"error": {"code": 400, "message": message}})]).unwrap_err().kind;
    assert_eq!(kind("The maximum context length is 8"), FailureKind::ContextOverflow);
    assert_eq!(kind("Bad role"), FailureKind::BadRequest);
}

#[test]
fn a_new_id_starts_a_new_call() {
    let chunks =
        [piece(Some(0), Some("a"), Some("f"), "{}"), piece(Some(0), Some("b"), Some("g"), "{}")];
    let (events, reply) = replay::<Completion>(&(sse(&chunks) + &sse(&[finish("stop")])));
    let reply = reply.unwrap();
    assert_eq!((calls(&reply), reply.finish), (vec![("f", "{}"), ("g", "{}")], Finish::ToolCalls));
    assert_eq!(call_indexes(&events), [0, 1]);
}

#[test]
fn a_piece_with_no_index_goes_by_its_id_or_to_the_latest_call() {
    let reply = read(&[
        piece(None, Some("a"), Some("f"), "{"),
        piece(None, Some("b"), Some("g"), "{"),
        piece(None, Some("a"), None, "\"x\":1}"),
        piece(None, None, None, "}"),
    ]);
    assert_eq!(calls(&reply.unwrap()), [("f", "{\"x\":1}"), ("g", "{}")]);
}

#[test]
fn interleaved_calls_keep_their_own_arguments() {
    let reply = read(&[
        piece(Some(0), Some("a"), Some("f"), "{\"x\""),
        piece(Some(1), Some("b"), Some("g"), "{}"),
        piece(Some(0), None, None, ":1}"),
    ]);
    assert_eq!(calls(&reply.unwrap()), [("f", "{\"x\":1}"), ("g", "{}")]);
}

#[test]
fn null_arguments_are_an_empty_object() {
    assert_eq!(
        calls(&read(&[piece(Some(0), Some("a"), Some("f"), "null")]).unwrap()),
        [("f", "{}")]
    );
}

#[test]
fn a_call_that_the_cap_cut_is_left_out() {
    for arguments in ["", "{\"x\":"] {
        let reply =
            read(&[piece(Some(0), Some("a"), Some("f"), arguments), finish("length")]).unwrap();
        assert_eq!((reply.parts, reply.finish), (vec![], Finish::Length));
    }
}

#[test]
fn broken_arguments_are_the_models_fault() {
    let reply = read(&[piece(Some(0), Some("a"), Some("f"), "{\"x\":"), finish("tool_calls")]);
    assert_eq!(reply.unwrap_err().kind, FailureKind::Overload);
}

#[test]
fn chunks_with_no_choice_or_no_delta_are_skipped() {
    let filtered = json!({"choices": [{"content_filter_results": {}}]});
    let reply = read(&[json!({"id": "", "choices": []}), delta(json!({"content": "a"})), filtered]);
    assert_eq!(reply.unwrap().text(), "a");
}

#[test]
fn reasoning_is_read_once_by_either_name_or_from_a_list() {
    let list = json!([{"thinking": [{"text": "d"}]}, {"text": "e"}]);
    let reply = read(&[
        delta(json!({"reasoning": "a"})),
        delta(json!({"reasoning_content": "b"})),
        delta(json!({"reasoning": "c", "reasoning_content": "c"})),
        delta(json!({"content": list})),
    ]);
    let contents: Vec<_> = reply.unwrap().parts.into_iter().map(|part| part.content).collect();
    assert_eq!(contents, [Content::Reasoning("abcd".into()), Content::Text("e".into())]);
}

#[test]
fn a_whole_reply_reads_like_a_stream() {
    let call = |name| json!({"function": {"name": name, "arguments": {"x": 1}}});
    let message = json!({"content": "a", "tool_calls": [call("f"), call("g")]});
    let usage = json!({"prompt_tokens": 3, "completion_tokens": 2});
    let body = json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage});
    let reply = replay::<Completion>(&body.to_string()).1.unwrap();
    assert_eq!(calls(&reply), [("f", "{\"x\":1}"), ("g", "{\"x\":1}")]);
    assert_eq!((reply.text(), tokens(&reply.usage.unwrap())), ("a".into(), [3, 0, 0, 2, 0]));
}
