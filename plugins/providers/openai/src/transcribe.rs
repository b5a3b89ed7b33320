use std::hash::{BuildHasher, RandomState};

use serde_json::Value;
use tenon_plugin_provider::chat::Content;
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::transcribe::{Reply, Request, Segment};
use tenon_plugin_provider::{
    Answer, Decoder, Endpoint, Failure, Flow, Result, Sink, Slot, Transcribe, Usage, openai,
};

use crate::{OpenAi, rules};

impl Transcribe for OpenAi {
    fn transcribe(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let streamed = request.streamed;
        // Unguessable, so that no upload can hold it.
        let boundary =
            format!("tenon-{:016x}", RandomState::new().hash_one(request.audio.data.len()));
        let response = rules::post(&endpoint, "/audio/transcriptions")?.send(
            &format!("multipart/form-data; boundary={boundary}"),
            form(&endpoint, request, &boundary)?,
        )?;
        let mut transcript = Transcript::default();
        let reply = response.decode(&mut transcript, streamed, sink)?;
        let Transcript { language, segments, .. } = transcript;
        Ok(Reply { text: reply.text(), language, segments, usage: reply.usage, extra: None })
    }
}

fn form(endpoint: &Endpoint, request: Request, boundary: &str) -> Result<Vec<u8>> {
    let temperature =
        json::object(request.extra.as_deref()).get("temperature").and_then(Value::as_f64);
    let temperature = temperature.map(|number| number.to_string());
    let fields = [
        ("model", Some(endpoint.model.as_str())),
        (rules::language_field(endpoint)?, request.language.as_deref()),
        ("prompt", request.prompt.as_deref()),
        ("temperature", temperature.as_deref()),
        ("response_format", Some(if request.timed { "verbose_json" } else { "json" })),
        // A stream has no segments.
        ("stream", (request.streamed && !request.timed).then_some("true")),
    ];
    let opening = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
    let mut head = String::new();
    for (name, value) in fields {
        head.extend(value.map(|value| format!("{opening}\"{name}\"\r\n\r\n{value}\r\n")));
    }
    let harmless =
        |text: &str| text.replace(|it: char| it.is_control() || "\"\\".contains(it), "_");
    let (name, kind) = (harmless(&request.audio.file_name()), harmless(&request.audio.mime_type));
    head += &format!("{opening}\"file\"; filename=\"{name}\"\r\nContent-Type: {kind}\r\n\r\n");
    let tail = format!("\r\n--{boundary}--\r\n");
    Ok([head.as_bytes(), &request.audio.data, tail.as_bytes()].concat())
}

#[derive(Default)]
struct Transcript {
    text: Option<Slot>,
    language: Option<String>,
    segments: Vec<Segment>,
}

impl Decoder for Transcript {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
        let event: Value = json::received(document)?;
        Failure::check(&event["error"])?;
        let text = *self.text.get_or_insert_with(|| answer.open(Content::Text(String::new())));
        openai::report_usage(&event["usage"], answer);
        if let (Value::Null, Some(seconds)) = (&event["usage"], event["duration"].as_f64()) {
            answer.usage(Usage { seconds, ..Usage::default() });
        }
        match event["type"].text() {
            "transcript.text.delta" => answer.append(text, event["delta"].text()),
            "transcript.text.done" | "" if event["text"].is_string() => {
                answer.settle(text, event["text"].text());
                let first = event["languages"][0]["code"].as_str();
                self.language = event["language"].as_str().or(first).map(String::from);
                self.segments = event["segments"].list().iter().map(Segment::from).collect();
                return Ok(Flow::Last);
            }
            // vLLM streams a transcript as it does a chat.
            _ => answer.append(text, event["choices"][0]["delta"]["content"].text()),
        }
        Ok(Flow::More)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenon_plugin_provider::testing::*;
    use tenon_plugin_provider::{Event, FailureKind, Media};

    use super::*;

    #[test]
    fn the_file_gets_a_harmless_name_with_an_ending() {
        let audio = Media { name: Some("a\"\r\n".into()), ..media("audio/x-wav") };
        let (language, prompt, extra) = (None, None, None);
        let request = Request { audio, language, prompt, timed: true, streamed: true, extra };
        let form = form(&endpoint("https://a.test", &[]), request, "B").unwrap();
        let form = String::from_utf8(form).unwrap();
        let file =
            "filename=\"a___.wav\"\r\nContent-Type: audio/x-wav\r\n\r\n\x01\x02\x03\r\n--B--\r\n";
        assert!(form.ends_with(file) && form.contains("verbose_json") && !form.contains("stream"));
    }

    #[test]
    fn a_stream_is_whole_at_its_last_event() {
        let delta = json!({"type": "transcript.text.delta", "delta": "a"});
        let done = json!({"type": "transcript.text.done", "text": "ab"});
        let (events, reply) = replay::<Transcript>(&sse(&[delta.clone(), done]));
        assert_eq!(events, [Event::Text("a".into()), Event::Text("b".into())]);
        assert_eq!(reply.unwrap().text(), "ab");
        assert_eq!(replay::<Transcript>(&sse(&[delta])).1.unwrap_err().kind, FailureKind::CutOff);
    }

    #[test]
    fn a_timed_transcript_gives_segments_and_its_length() {
        let body =
            r#"{"text": "a", "duration": 2.5, "segments": [{"start": 1, "end": 2, "text": "a"}]}"#;
        assert_eq!(replay::<Transcript>(body).1.unwrap().usage.unwrap().seconds, 2.5);
        let mut transcript = Transcript::default();
        transcript.read(body, &mut Answer::new(false)).unwrap();
        assert_eq!(transcript.segments, [Segment { start: 1.0, end: 2.0, text: "a".into() }]);
    }
}
