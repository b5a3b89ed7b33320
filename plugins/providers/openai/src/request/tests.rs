use tenon_plugin_provider::chat::{Content, Format, Message, OutputSchema, Role};
use tenon_plugin_provider::testing::*;

use super::*;
use crate::reply::Completion;

const OPENAI: &str = "https://api.openai.com/v1";
const LOCAL: &str = "http://localhost/v1";

fn sent(url: &str, options: &[(&str, &str)], request: Request) -> Value {
    body("model", &Rules::of(&endpoint(url, options), &request).unwrap(), request).unwrap()
}

/// The assistant's message that goes back after these deltas.
fn replayed(options: &[(&str, &str)], deltas: &[Value]) -> Value {
    let chunks: Vec<_> =
        deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).collect();
    let reply = replay::<Completion>(&(sse(&chunks) + "data: [DONE]\n\n")).1.unwrap();
    sent(LOCAL, options, second_turn(reply))["messages"][1].take()
}

#[test]
fn only_what_the_caller_set_is_sent() {
    let messages = json!([{"role": "user", "content": "Hi"}]);
    assert_eq!(sent(OPENAI, &[], greeting()), json!({"model": "model", "messages": messages}));
}

#[test]
fn a_reasoning_model_gets_no_sampling_and_the_newer_cap() {
    let request = || Request {
        temperature: Some(0.5),
        max_output_tokens: Some(9),
        reasoning_effort: Some("low".into()),
        ..greeting()
    };
    let openai = sent(OPENAI, &[], request());
    assert_eq!((openai.get("temperature"), &openai["max_completion_tokens"]), (None, &json!(9)));
    let local = sent(LOCAL, &[], request());
    assert_eq!((&local["temperature"], &local["max_tokens"]), (&json!(0.5), &json!(9)));
}

#[test]
fn a_stream_asks_for_usage_where_that_is_taken() {
    let request = || Request { streamed: true, ..greeting() };
    assert_eq!(sent(OPENAI, &[], request())["stream_options"]["include_usage"], true);
    assert_eq!(sent("https://api.mistral.ai/v1", &[], request()).get("stream_options"), None);
}

#[test]
fn other_fields_pass_but_cannot_choose_the_model() {
    let extra = json!({"seed": 1, "model": "dear", "models": ["dear"], "n": 9}).to_string();
    let mut body = sent(OPENAI, &[], Request { extra: Some(extra), ..greeting() });
    body["messages"].take();
    assert_eq!(body, json!({"seed": 1, "model": "model", "messages": null}));
}

#[test]
fn reasoning_goes_back_under_the_name_that_it_came_by_or_the_one_that_is_set() {
    let turn = |field: &str| [json!({field: "hm"}), json!({"content": "Yes"})];
    assert_eq!(replayed(&[], &turn("reasoning_content"))["reasoning_content"], "hm");
    assert_eq!(replayed(&[], &turn("reasoning"))["reasoning"], "hm");
    let renamed = replayed(&[("reasoning_field", "reasoning_content")], &turn("reasoning"));
    assert_eq!(renamed, json!({"role": "assistant", "content": "Yes", "reasoning_content": "hm"}));
    assert_eq!(replayed(&[("reasoning_field", "none")], &turn("reasoning")).get("reasoning"), None);
}

#[test]
fn another_models_reasoning_goes_only_to_deepseek() {
    let turn = [Content::Reasoning("hm".into()), call("a", "look")];
    let request = || Request::new(vec![Message::new(Role::Assistant, turn.clone())]);
    let field = |url| sent(url, &[], request())["messages"][0]["reasoning_content"].take();
    assert_eq!((field("https://api.deepseek.com"), field(OPENAI)), (json!("hm"), Value::Null));
}

#[test]
fn details_and_signatures_go_back_in_order() {
    let detail = |detail| json!({"reasoning_details": [detail]});
    let signature = json!({"google": {"thought_signature": "g"}});
    let message = replayed(
        &[],
        &[
            detail(json!({"type": "reasoning.text", "index": 0, "text": "a", "signature": ""})),
            detail(json!({"type": "reasoning.text", "index": 0, "text": "b"})),
            detail(json!({"type": "reasoning.text", "index": 0, "signature": "s"})),
            detail(json!({"type": "reasoning.encrypted", "index": 0, "data": "d"})),
            json!({"tool_calls": [{"id": "a", "function": {"name": "look"}, "extra_content": signature}]}),
        ],
    );
    let details = json!([
        {"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"},
        {"type": "reasoning.encrypted", "index": 0, "data": "d"},
    ]);
    assert_eq!(message["reasoning_details"], details);
    assert_eq!(message["tool_calls"][0]["extra_content"], signature);
}

#[test]
fn the_images_of_results_follow_all_the_results() {
    let results = [result("a", vec![media("image/png")]), result("b", vec![])];
    let body = sent(OPENAI, &[], Request::new(vec![Message::new(Role::User, results)]));
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AQID"}});
    let expected = json!([
        {"role": "tool", "tool_call_id": "a", "content": "done"},
        {"role": "tool", "tool_call_id": "b", "content": "done"},
        {"role": "user", "content": [image]},
    ]);
    assert_eq!(body["messages"], expected);
}

#[test]
fn cache_markers_go_only_where_they_are_taken() {
    let mut request = greeting();
    request.messages[0].parts[0].cache = true;
    let content = |url| sent(url, &[], request.clone())["messages"][0]["content"].take();
    assert_eq!(content("https://openrouter.ai/api/v1")[0]["cache_control"]["type"], "ephemeral");
    assert_eq!(content(OPENAI), "Hi");
}

#[test]
fn strict_schemas_are_closed() {
    let schema = json!({"type": "object", "properties": {}});
    let output = OutputSchema { name: "out".into(), schema: schema.to_string(), strict: true };
    let (tools, format) = (vec![tool(schema, true)], Format::JsonSchema(output));
    let body = sent(OPENAI, &[], Request { tools, format, ..greeting() });
    assert_eq!(body["tools"][0]["function"]["strict"], true);
    assert_eq!(body["response_format"]["json_schema"]["schema"]["additionalProperties"], false);
}
