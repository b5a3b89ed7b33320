use serde_json::{Value, json};

use super::vendor::*;

fn call(id: &str, name: &str) -> Value {
    json!({"id": id, "type": "function", "function": {"name": name, "arguments": "{}"}})
}

#[test]
fn names_ids_and_results_are_made_fit_for_any_vendor() {
    let server = crate::harness::Upstream::recording(|request| {
        let sent: Value = serde_json::from_slice(&request.body).unwrap();
        let mut call = call("new", sent["tools"][0]["function"]["name"].as_str().unwrap());
        call["index"] = 0.into();
        events(&[delta(json!({"tool_calls": [call]}), Some("tool_calls"))])
    });
    let (host, long) =
        (host_of("openai", &server.0, "--context 1000"), format!("call_{}", "0".repeat(36)));
    let mut request = json!({
        "tools": [{"type": "function", "function": {"name": "maps.find"}}],
        "max_tokens": 5000,
        "messages": [
            {"role": "tool", "tool_call_id": "trimmed", "content": "early"},
            {"role": "assistant", "content": "", "tool_calls": [call(&long, "maps.find"), call("b", "maps.find")]},
            {"role": "tool", "tool_call_id": long, "content": [{"type": "text", "text": "Oslo"}]},
            {"role": "tool", "tool_call_id": long, "content": "cancelled"},
        ],
    });
    let reply = chat(&host, request.clone());
    assert_eq!(
        reply.body["choices"][0]["message"]["tool_calls"][0]["function"]["name"], "maps.find",
        "{}",
        reply.text
    );
    request["stream"] = true.into();
    assert_eq!(
        chunks(&chat(&host, request))[0]["choices"][0]["delta"]["tool_calls"][0]["function"]["name"],
        "maps.find"
    );

    let sent: Value = serde_json::from_slice(&server.1.recv().unwrap().body).unwrap();
    let [trimmed, calls, first, second] = &sent["messages"].as_array().unwrap()[..] else {
        panic!("{sent}")
    };
    assert_eq!(trimmed["role"], "user");
    assert_eq!(
        (&first["tool_call_id"], &first["content"]),
        (&calls["tool_calls"][0]["id"], &json!("Oslo"))
    );
    assert!(first["tool_call_id"].as_str().unwrap().len() <= 40);
    assert_eq!(second["tool_call_id"], "b");
    assert!(!sent.to_string().contains("maps.find") && sent.get("temperature").is_none());
    let cap = sent.get("max_completion_tokens").unwrap_or(&sent["max_tokens"]).as_u64().unwrap();
    assert!((900..1000).contains(&cap), "{cap}");
}

#[test]
fn a_signature_goes_back_to_the_vendor_that_gave_it_and_to_no_other() {
    let part =
        json!({"functionCall": {"name": "find", "args": {}}, "thoughtSignature": "c2lnbmVk"});
    let signing = events(&[
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}),
    ]);
    let (vendor, other) = (Vendor::answering([signing.clone()]), Vendor::answering([signing]));
    let host = host_of("gemini", &vendor.server, "");
    add(&host, "other", "gemini", &other.server, "");
    let was_signed = |vendor: &Vendor| vendor.body().to_string().contains("c2lnbmVk");

    let turn = chat(&host, json!({})).body["choices"][0]["message"].take();
    let result =
        json!({"role": "tool", "tool_call_id": turn["tool_calls"][0]["id"], "content": "Oslo"});
    let messages = json!([{"role": "user", "content": "Hi"}, turn, result]);
    for model in ["m", "other"] {
        chat(&host, json!({"model": model, "messages": messages}));
    }
    assert_eq!(
        [was_signed(&vendor), was_signed(&vendor), was_signed(&other)],
        [false, true, false]
    );

    let respond = |input: &Value| {
        post(&host, "W/openai/responses", &json!({"model": "m", "input": input})).body
    };
    let mut input = respond(&json!("Hi"))["output"].take();
    let result =
        json!({"type": "function_call_output", "call_id": input[0]["call_id"], "output": "Oslo"});
    input.as_array_mut().unwrap().push(result);
    respond(&input);
    assert_eq!([was_signed(&vendor), was_signed(&vendor)], [false, true]);
}
