use tenon_plugin_provider::chat::{Content, Message, OutputSchema, Part, Role};
use tenon_plugin_provider::testing::*;

use super::*;
use crate::reply::Blocks;

fn sent(options: &[(&str, &str)], request: Request) -> Value {
    body("model", &Rules::of(&endpoint("https://a.test", options)).unwrap(), request).unwrap()
}

fn content(role: Role, contents: impl IntoIterator<Item = Content>) -> Value {
    sent(&[], Request::new(vec![Message::new(role, contents)]))["messages"][0]["content"].take()
}

#[test]
fn thinking_goes_back_unaltered_and_in_place() {
    let content = json!([
        {"type": "thinking", "thinking": "hm", "signature": "s1"},
        {"type": "tool_use", "id": "a", "name": "look", "input": {"x": 1}},
        {"type": "thinking", "thinking": "", "signature": "s2"},
        {"type": "redacted_thinking", "data": "d"},
        {"type": "tool_use", "id": "b", "name": "look", "input": {}},
    ]);
    let message = json!({"type": "message", "content": content, "stop_reason": "tool_use"});
    let reply = replay::<Blocks>(&message.to_string()).1.unwrap();
    assert_eq!(sent(&[], second_turn(reply))["messages"][1]["content"], content);
}

#[test]
fn blank_text_and_unsigned_reasoning_are_left_out() {
    let turn = [Content::Reasoning("hm".into()), Content::Text(String::new()), call("a", "look")];
    let expected = json!([{"type": "tool_use", "id": "a", "name": "look", "input": {}}]);
    assert_eq!(content(Role::Assistant, turn), expected);
}

#[test]
fn a_result_comes_first_and_may_have_parts() {
    let blocks =
        content(Role::User, [Content::Text("Also".into()), result("a", vec![media("image/png")])]);
    let source = json!({"type": "base64", "media_type": "image/png", "data": "AQID"});
    let expected = json!([{"type": "text", "text": "done"}, {"type": "image", "source": source}]);
    assert_eq!(blocks[0]["content"], expected);
}

#[test]
fn sampling_is_sent_only_if_the_caller_set_it_and_the_model_takes_it() {
    let warm = || Request { temperature: Some(1.5), ..greeting() };
    assert_eq!(sent(&[], warm())["temperature"], 1.0);
    for body in [
        sent(&[], greeting()),
        sent(&[("sampling", "false")], warm()),
        sent(&[("api_version", "2026-10-21")], warm()),
        sent(&[], Request { reasoning_effort: Some("low".into()), ..warm() }),
    ] {
        assert_eq!(body.get("temperature"), None);
    }
}

#[test]
fn an_effort_is_adaptive_or_a_budget_below_the_cap() {
    let request = |cap| Request {
        reasoning_effort: Some("high".into()),
        max_output_tokens: Some(cap),
        ..greeting()
    };
    assert_eq!(sent(&[], request(4000))["output_config"], json!({"effort": "high"}));
    let budgeted = |cap| sent(&[("thinking", "budget")], request(cap))["thinking"].take();
    assert_eq!(budgeted(4000), json!({"type": "enabled", "budget_tokens": 2000}));
    assert_eq!(budgeted(1024), Value::Null);
}

#[test]
fn a_forced_tool_rules_out_thinking_unless_the_model_refuses_force() {
    let request = || Request {
        tools: vec![tool(json!({}), false)],
        tool_choice: ToolChoice::Required,
        reasoning_effort: Some("low".into()),
        ..greeting()
    };
    let forced = sent(&[], request());
    assert_eq!((&forced["tool_choice"], forced.get("thinking")), (&json!({"type": "any"}), None));
    let free = sent(&[("forced_tools", "false")], request());
    assert_eq!((free.get("tool_choice"), free["thinking"]["type"].text()), (None, "adaptive"));
}

#[test]
fn only_the_last_four_cache_markers_stay() {
    let parts = vec![Part { cache: true, ..Content::Text("a".into()).into() }; 5];
    let body =
        sent(&[("cache", "always")], Request::new(vec![Message { role: Role::System, parts }]));
    let marked = body["system"].list().iter().map(|block| block.get("cache_control").is_some());
    assert_eq!(marked.collect::<Vec<_>>(), [false, true, true, true, true]);
    assert_eq!(body.get("cache_control"), None);
    assert_eq!(sent(&[("cache", "always")], greeting())["cache_control"]["type"], "ephemeral");
}

#[test]
fn a_schema_loses_its_bounds_and_keeps_its_optional_properties() {
    let schema = json!({"type": "object", "properties": {"n": {"type": "number", "minimum": 1}}});
    let output = OutputSchema { name: "out".into(), schema: schema.to_string(), strict: false };
    let body = sent(&[], Request { format: Format::JsonSchema(output), ..greeting() });
    let properties = json!({"n": {"type": "number", "description": "(minimum: 1)"}});
    assert_eq!(
        body["output_config"]["format"]["schema"],
        json!({"type": "object", "properties": properties, "additionalProperties": false})
    );
}

fn asking_for(properties: Value) -> Value {
    let schema = json!({"type": "object", "properties": properties}).to_string();
    let output = OutputSchema { name: "out".into(), schema, strict: false };
    sent(&[], Request { format: Format::JsonSchema(output), ..greeting() })
}

#[test]
fn unknown_formats_and_keywords_move_into_the_description() {
    let link = json!({"type": "string", "format": "uri"});
    let body = asking_for(json!({"a": link, "b": {"type": "integer", "format": "uint8", "x": 1}}));
    let number = json!({"type": "integer", "description": "(format: \"uint8\", x: 1)"});
    assert_eq!(
        body["output_config"]["format"]["schema"]["properties"],
        json!({"a": link, "b": number})
    );
}

#[test]
fn a_schema_that_cannot_be_strict_is_asked_for_in_words() {
    let body = asking_for(json!({"labels": {"type": "object"}}));
    assert_eq!(body.get("output_config"), None);
    assert!(body["system"][0]["text"].text().contains(r#""labels":{"type":"object"}"#));
}

#[test]
fn stop_sequences_of_white_space_are_left_out() {
    let body = sent(&[], Request { stop: vec!["\n".into(), "\nQ:".into()], ..greeting() });
    assert_eq!(body["stop_sequences"], json!(["\nQ:"]));
}

#[test]
fn the_user_is_named_by_either_of_openais_fields() {
    for field in ["user", "safety_identifier"] {
        let extra = Some(json!({field: "ada"}).to_string());
        assert_eq!(sent(&[], Request { extra, ..greeting() })["metadata"]["user_id"], "ada");
    }
}

#[test]
fn a_null_safety_identifier_does_not_hide_the_user() {
    let extra = Some(json!({"safety_identifier": null, "user": "ada"}).to_string());
    assert_eq!(sent(&[], Request { extra, ..greeting() })["metadata"]["user_id"], "ada");
}
