//! Where a vendor, or one of its models, differs from what the client speaks.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};

use super::vendor::*;
use crate::harness::{Host, Reply, assert_mentions};

/// A host whose model `m` has this id at the vendor.
fn host_with_id(provider: &str, id: &str, vendor: &Vendor) -> Host {
    let (host, url) = (Host::start(), vendor.server.url(""));
    host.run(&format!("model add m --provider {provider} --model {id} --base-url {url}")).ok();
    host
}

fn anthropic_saying(text: &str) -> Vec<u8> {
    let content = json!([{"type": "text", "text": text}]);
    object(200, json!({"type": "message", "content": content, "stop_reason": "end_turn"}))
}

fn transcribe(host: &Host, fields: &[(&str, &str)]) -> Reply {
    let opening = "--b\r\ncontent-disposition: form-data; name=";
    let mut form = format!("{opening}\"file\"; filename=\"a.wav\"\r\n\r\nRIFF\r\n");
    for (name, value) in [("model", "m")].iter().chain(fields) {
        form += &format!("{opening}\"{name}\"\r\n\r\n{value}\r\n");
    }
    let request = host.request(Method::POST, "W/openai/audio/transcriptions");
    let request = request.header("content-type", "multipart/form-data; boundary=b");
    Reply::to(request.body(form + "--b--\r\n"))
}

#[test]
fn a_response_that_fails_for_its_input_is_not_tried_again() {
    let failed = |code: &str| {
        object(200, json!({"status": "failed", "error": {"code": code, "message": "no"}}))
    };
    let vendor = Vendor::answering([failed("image_too_large"), failed("bio_policy")]);
    let host = host_of("openai-responses", &vendor.server, "");
    chat(&host, json!({})).fails(400, &["bad_request"]);
    chat(&host, json!({})).fails(400, &["content_filter"]);
    assert_eq!(vendor.count(), 2);
}

#[test]
fn a_turn_that_began_without_thinking_goes_on_without_it() {
    let message = "Expected `thinking` or `redacted_thinking`, but found `tool_use`.";
    let refusal = object(400, json!({"error": {"message": message}}));
    let vendor = Vendor::answering([refusal, anthropic_saying("Hello")]);
    let host = host_of("anthropic", &vendor.server, "--option thinking=budget");
    assert_eq!(text(&chat(&host, json!({"reasoning_effort": "low"}))), "Hello");
    assert_eq!(vendor.body()["thinking"]["type"], "enabled");
    assert_eq!(vendor.body().get("thinking"), None);
}

#[test]
fn a_responses_client_may_write_nulls_and_mark_the_cache_in_openais_way() {
    let vendor = Vendor::answering([anthropic_saying("Hello")]);
    let host = host_of("anthropic", &vendor.server, "");
    let marked = json!({"type": "input_text", "text": "Hi", "prompt_cache_breakpoint": {"mode": "explicit"}});
    let input = json!([
        {"role": "user", "content": [marked]},
        {"type": "function_call", "call_id": "c", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "name": null, "output": "done"},
    ]);
    let reply = post(&host, "W/openai/responses", &json!({"model": "m", "input": input}));
    assert_eq!(reply.status, 200, "{}", reply.text);
    assert_eq!(vendor.body()["messages"][0]["content"][0]["cache_control"]["type"], "ephemeral");
}

#[test]
fn speech_that_gemini_gives_as_a_wav_file_is_unpacked() {
    let wav = b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\xc0\x5d\0\0\x80\xbb\0\0\x02\0\x10\0data\x04\0\0\0abcd";
    let part =
        json!({"inlineData": {"mimeType": "audio/wav", "data": BASE64_STANDARD.encode(wav)}});
    let candidate = json!({"content": {"parts": [part]}, "finishReason": "STOP"});
    let vendor = Vendor::answering([object(200, json!({"candidates": [candidate]}))]);
    let host = host_with_id("gemini", "gemini-3.8-flash-tts", &vendor);
    let request = json!({"model": "m", "input": "Hi", "response_format": "pcm"});
    assert_eq!(post(&host, "W/openai/audio/speech", &request).text, "abcd");
    assert_eq!(vendor.body()["contents"][0]["parts"], json!([{"text": "Hi"}]));
}

#[test]
fn one_language_reaches_a_model_that_takes_a_list_and_several_are_no_hint() {
    let vendor = Vendor::answering([object(200, json!({"text": "Hi"}))]);
    let host = host_with_id("openai", "gpt-transcribe", &vendor);
    let sent = |fields: &[(&str, &str)]| {
        assert_eq!(transcribe(&host, fields).body["text"], "Hi");
        String::from_utf8_lossy(&vendor.request().body).into_owned()
    };
    for field in ["language", "languages[]"] {
        assert_mentions(&sent(&[(field, "de")]), &["name=\"languages[]\"\r\n\r\nde\r\n"]);
    }
    assert!(!sent(&[("languages[]", "de"), ("languages[]", "fr")]).contains("language"));
}

#[test]
fn a_transcripts_usage_is_of_the_type_that_its_format_has() {
    let segments = json!([{"start": 0, "end": 1.5, "text": "Hi"}]);
    let (tokens, languages) = (json!({"input_tokens": 9}), json!([{"code": "de"}]));
    let timed =
        json!({"text": "Hi", "segments": segments, "languages": languages, "usage": tokens});
    let plain = json!({"text": "Hi", "usage": {"type": "duration", "seconds": 2}});
    let vendor = Vendor::answering([object(200, timed), object(200, plain)]);
    let host = host_of("openai", &vendor.server, "");
    let verbose = transcribe(&host, &[("response_format", "verbose_json")]).body;
    assert_eq!(verbose["usage"], json!({"type": "duration", "seconds": 1.5}));
    assert_eq!(verbose["language"], "de");
    let done = chunks(&transcribe(&host, &[("stream", "true")])).pop().unwrap();
    assert_eq!((&done["text"], &done["usage"]), (&json!("Hi"), &Value::Null));
}
