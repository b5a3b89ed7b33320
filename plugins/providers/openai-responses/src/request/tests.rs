use tenon_plugin_provider::chat::{Format, Message, OutputSchema, Role};
use tenon_plugin_provider::testing::*;

use super::*;
use crate::reply::Output;

fn sent(request: Request) -> Value {
    body("model", endpoint("https://a.test", &[]).options(&[]).unwrap(), request).unwrap()
}

/// The items that follow the greeting, after a reply with this output.
fn replayed(output: Value) -> Value {
    let response = json!({"status": "completed", "output": output}).to_string();
    let reply = replay::<Output>(&response).1.unwrap();
    sent(second_turn(reply))["input"].list()[1..].into()
}

fn reasoning(id: &str) -> Value {
    json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": "secret"})
}

fn function_call() -> Value {
    json!({"type": "function_call", "id": "fc", "call_id": "c", "name": "look", "arguments": "{}"})
}

#[test]
fn items_go_back_in_order_with_their_ids_and_phase() {
    let content = json!([{"type": "output_text", "text": "So", "annotations": []}]);
    let message = json!({
        "type": "message", "id": "m", "role": "assistant", "status": "completed",
        "phase": "commentary", "content": content,
    });
    let result = json!({"type": "function_call_output", "call_id": "c", "output": "done"});
    assert_eq!(
        replayed(json!([reasoning("r1"), message, reasoning("r2"), function_call()])),
        json!([reasoning("r1"), message, reasoning("r2"), function_call(), result])
    );
}

#[test]
fn reasoning_that_produced_nothing_is_dropped() {
    assert_eq!(replayed(json!([reasoning("r")])), json!([]));
}

#[test]
fn an_empty_summary_is_written() {
    let bare = json!({"type": "reasoning", "id": "r", "encrypted_content": "secret"});
    assert_eq!(replayed(json!([bare, function_call()]))[0], reasoning("r"));
}

#[test]
fn a_call_loses_its_item_id_with_its_reasoning() {
    let items = replayed(json!([{"type": "reasoning", "id": "stored"}, function_call()]));
    assert_eq!((&items[0]["call_id"], items[0].get("id")), (&json!("c"), None));
}

#[test]
fn tools_are_flat_and_say_whether_they_are_strict() {
    let body = sent(Request { tools: vec![tool(json!({}), false)], ..greeting() });
    let parameters = json!({"type": "object", "properties": {}});
    let expected = json!({
        "type": "function", "name": "look", "description": "Looks.",
        "parameters": parameters, "strict": false,
    });
    assert_eq!((&body["tools"][0], &body["store"]), (&expected, &json!(false)));
}

#[test]
fn reasoning_rules_out_sampling() {
    let warm = || Request { temperature: Some(0.5), ..greeting() };
    assert_eq!(
        (sent(warm())["temperature"].as_f64(), sent(warm()).get("reasoning")),
        (Some(0.5), None)
    );
    let body = sent(Request { reasoning_effort: Some("high".into()), ..warm() });
    assert_eq!(body["reasoning"], json!({"effort": "high", "summary": "auto"}));
    assert_eq!(body.get("temperature"), None);
}

#[test]
fn a_schema_and_a_results_image_take_this_apis_forms() {
    let output = OutputSchema { name: "out".into(), schema: "{}".into(), strict: false };
    let messages = vec![Message::new(Role::User, [result("c", vec![media("image/png")])])];
    let body = sent(Request { format: Format::JsonSchema(output), ..Request::new(messages) });
    let format = json!({"type": "json_schema", "name": "out", "schema": {}, "strict": false});
    assert_eq!(body["text"]["format"], format);
    assert_eq!(body["input"][0]["output"][1]["image_url"], "data:image/png;base64,AQID");
}
