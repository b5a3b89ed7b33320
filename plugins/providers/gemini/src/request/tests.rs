use tenon_plugin_provider::Endpoint;
use tenon_plugin_provider::chat::{Content, Message, Role};
use tenon_plugin_provider::testing::*;

use super::*;
use crate::reply::Candidate;

fn sent(options: &[(&str, &str)], request: Request) -> Value {
    body(&Model::at(&endpoint("https://a.test", options)).unwrap(), request).unwrap()
}

/// The contents of the request that follows a reply with these parts.
fn replayed(parts: &Value) -> Value {
    let response = json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]});
    sent(&[], second_turn(replay::<Candidate>(&response.to_string()).1.unwrap()))["contents"].take()
}

#[test]
fn a_signature_and_an_id_go_back_on_their_part() {
    let parts = json!([
        {"functionCall": {"name": "f", "args": {"x": 1}, "id": "theirs"}, "thoughtSignature": "s"},
        {"functionCall": {"name": "g", "args": {}}},
        {"text": "", "thoughtSignature": "t"},
    ]);
    let contents = replayed(&parts);
    assert_eq!(contents[1], json!({"role": "model", "parts": parts}));
    let results = json!([
        {"functionResponse": {"name": "f", "response": {"output": "done"}, "id": "theirs"}},
        {"functionResponse": {"name": "g", "response": {"output": "done"}}},
    ]);
    assert_eq!(contents[2]["parts"], results);
}

#[test]
fn a_signature_that_trails_text_stays_with_it_and_thoughts_stay_behind() {
    let parts = json!([{"text": "hm", "thought": true}, {"text": "a"}, {"text": "", "thoughtSignature": "s"}]);
    assert_eq!(replayed(&parts)[1]["parts"], json!([{"text": "a", "thoughtSignature": "s"}]));
}

#[test]
fn another_models_call_skips_the_check_of_signatures() {
    let body = sent(&[], Request::new(vec![Message::new(Role::Assistant, [call("a", "f")])]));
    assert_eq!(
        body["contents"][0]["parts"][0]["thoughtSignature"],
        "skip_thought_signature_validator"
    );
}

#[test]
fn results_share_one_turn_in_the_order_of_their_calls() {
    let messages = vec![
        Message::new(Role::System, [Content::Text("Be brief".into())]),
        Message::new(Role::Assistant, [call("a", "f"), call("b", "g")]),
        Message::new(Role::User, [result("b", vec![media("image/png")])]),
        Message::new(Role::User, [result("a", vec![])]),
    ];
    let body = sent(&[], Request::new(messages));
    let parts = body["contents"][1]["parts"].list();
    let names: Vec<_> = parts.iter().map(|part| part["functionResponse"]["name"].text()).collect();
    assert_eq!((names, parts[2]["inlineData"]["data"].text()), (vec!["f", "g", ""], "AQID"));
    assert_eq!(body["systemInstruction"], json!({"parts": [{"text": "Be brief"}]}));
}

#[test]
fn a_tool_is_declared_in_json_schema() {
    let properties = json!({"a": {"$ref": "#/$defs/a", "title": "A"}, "b": {"type": "array"}});
    let schema = json!({"$schema": "x", "properties": properties, "$defs": {"a": {"const": 1}}});
    let body = sent(&[], Request { tools: vec![tool(schema, false)], ..greeting() });
    let properties = json!({"a": {"$ref": "#/$defs/a"}, "b": {"type": "array", "items": {}}});
    let schema = json!({"type": "object", "properties": properties, "$defs": {"a": {"enum": [1]}}});
    assert_eq!(
        body["tools"][0]["functionDeclarations"][0],
        json!({"name": "look", "description": "Looks.", "parametersJsonSchema": schema})
    );
}

#[test]
fn an_effort_is_a_level_or_a_budget() {
    let thinking = |options| {
        let request = Request { reasoning_effort: Some("max".into()), ..greeting() };
        sent(options, request)["generationConfig"]["thinkingConfig"].take()
    };
    assert_eq!(thinking(&[]), json!({"includeThoughts": true, "thinkingLevel": "high"}));
    assert_eq!(thinking(&[("thinking", "budget")])["thinkingBudget"], 24_576);
}

#[test]
fn no_model_is_asked_to_think_less_than_it_can() {
    let least = |id: &str, options: &[(&str, &str)], key: &str| {
        let endpoint = Endpoint { model: id.into(), ..endpoint("https://a.test", options) };
        let mut config = thinking(&Model::at(&endpoint).unwrap(), "none").unwrap();
        assert_eq!(config["includeThoughts"], false);
        config[key].take()
    };
    assert_eq!(least("gemini-2.5-flash", &[], "thinkingBudget"), 0);
    assert_eq!(least("gemini-2.5-pro", &[], "thinkingBudget"), 1024);
    assert_eq!(least("gemini-3.5-flash", &[], "thinkingLevel"), "minimal");
    assert_eq!(least("gemini-3.1-pro-preview", &[], "thinkingLevel"), "low");
    assert_eq!(least("gemini-3.8-flash", &[], "thinkingLevel"), "low");
    assert_eq!(least("new", &[("lowest_effort", "minimal")], "thinkingLevel"), "minimal");
}
