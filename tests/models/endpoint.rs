use reqwest::Method;
use serde_json::json;

use super::vendor::*;
use crate::harness::{Reply, assert_mentions, response};

#[test]
fn what_cannot_be_asked_is_refused_in_openais_shape_before_any_vendor_sees_it() {
    let vendor = Vendor::answering([saying("Hello")]);
    let host = host_of("openai", &vendor.server, "");
    let image = json!([{"type": "image_url", "image_url": {"url": "file:///etc/passwd"}}]);
    for (more, status, complaint) in [
        (json!({"model": "n"}), 404, "has no model `n`"),
        (json!({"messages": []}), 400, "no message"),
        (json!({"messages": [{"role": "king"}]}), 400, "messages[0]: there is no role `king`"),
        (json!({"messages": [{"role": "user", "content": image}]}), 400, "data:TYPE;base64"),
        (json!({"messages": [{"role": "user", "content": [7]}]}), 400, "not supported"),
        (json!({"n": 2}), 400, "`n` is not supported"),
        (json!({"tools": [{"type": "web_search"}]}), 400, "only functions"),
        (json!({"max_tokens": -1}), 400, "max_tokens"),
    ] {
        let refused = chat(&host, more);
        refused.fails(status, &[complaint]);
        assert_eq!(refused.body["error"]["type"], "invalid_request_error");
    }
    post(
        &host,
        "W/openai/responses",
        &json!({"model": "m", "input": "Hi", "previous_response_id": "a"}),
    )
    .fails(400, &["nothing is stored"]);
    Reply::to(host.anonymous(Method::POST, CHAT)).fails(401, &["invalid_api_key"]);
    assert_eq!(vendor.count(), 0);
    assert_eq!(text(&chat(&host, json!({"n": 1, "seed": 7, "stop": null}))), "Hello");
    assert_eq!(vendor.body()["seed"], 7);
}

#[test]
fn vectors_come_in_the_encoding_that_was_asked_for() {
    let vendor =
        Vendor::answering([object(200, json!({"data": [{"index": 0, "embedding": [1.0, 0.1]}]}))]);
    let host = host_of("openai", &vendor.server, "--retries 0");
    let embed = |input, format| {
        post(
            &host,
            "W/openai/embeddings",
            &json!({"model": "m", "input": input, "encoding_format": format}),
        )
    };
    assert_eq!(embed(json!("a"), "float").body["data"][0]["embedding"], json!([1.0, 0.1]));
    assert_eq!(embed(json!(["a"]), "base64").body["data"][0]["embedding"], "AACAP83MzD0=");
    embed(json!([1, 2]), "float").fails(400, &["a list of texts"]);
    assert!(embed(json!(["a", "b"]), "float").status >= 500);

    add(&host, "m", "anthropic", &vendor.server, "");
    embed(json!("a"), "float").fails(400, &["cannot embed"]);
}

#[test]
fn a_custom_voice_is_an_object_for_openais_models_alone() {
    let vendor = Vendor::answering([response(200, &[("content-type", "audio/mpeg")], "ID3")]);
    let host = host_of("openai", &vendor.server, "");
    let url = vendor.server.url("/v1");
    host.run(&format!("model add tts --provider openai --model gpt-4o-mini-tts --base-url {url}"))
        .ok();
    for (model, voice) in
        [("tts", json!({"id": "voice_1234"})), ("tts", json!("coral")), ("m", json!("voice_1"))]
    {
        let request = json!({"model": model, "input": "Hi", "voice": voice});
        assert_eq!(post(&host, "W/openai/audio/speech", &request).text, "ID3");
        assert_eq!(vendor.body()["voice"], voice);
    }
}

#[test]
fn audio_passes_both_ways() {
    let transcript = json!({"text": "Hi".repeat(40), "segments": [{"start": 0, "end": 1.5, "text": "Hi"}], "usage": {"type": "duration", "seconds": 30}});
    let vendor = Vendor::answering([
        object(200, transcript),
        response(200, &[("content-type", "audio/wav")], "RIFF"),
    ]);
    let host = host_of("openai", &vendor.server, "--price minute=2 --voice ada");
    let field = |name: &str, value: &str| {
        format!("--b\r\ncontent-disposition: form-data; name={name}\r\n\r\n{value}\r\n")
    };
    let form = [
        field("\"model\"", "m"),
        field("\"response_format\"", "srt"),
        field("\"file\"; filename=\"a.wav\"", "RIFF"),
    ];
    let request = host
        .request(Method::POST, "W/openai/audio/transcriptions")
        .header("content-type", "multipart/form-data; boundary=b");
    assert_eq!(
        Reply::to(request.body(form.concat() + "--b--\r\n")).text,
        "1\n00:00:00,000 --> 00:00:01,500\nHi\n\n"
    );
    assert_mentions(&String::from_utf8_lossy(&vendor.request().body), &["a.wav", "RIFF"]);
    let row = host.get("W/usage").body["rows"][0].take();
    assert_eq!(json!([row["cost"], row["output_tokens"], row["estimated"]]), json!([1.0, 0, 0]));

    let spoken = post(
        &host,
        "W/openai/audio/speech",
        &json!({"model": "m", "input": "Hi", "response_format": "wav"}),
    );
    assert_eq!(
        (&*spoken.text, spoken.headers["content-type"].to_str().unwrap()),
        ("RIFF", "audio/wav")
    );
    assert_eq!(vendor.body()["voice"], "ada");
}
