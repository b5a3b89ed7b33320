use serde_json::{Value, json};
use tenon_plugin_provider::json::{self, Lenient};
use tenon_plugin_provider::speak::{Reply, Request};
use tenon_plugin_provider::{
    Answer, Decoder, Endpoint, Event, Failure, Flow, Result, Sink, Speak, from_base64, openai,
};

use crate::{OpenAi, rules};

/// The API has no default of its own.
const USUAL_VOICE: &str = "alloy";

impl Speak for OpenAi {
    fn speak(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let post = rules::post(&endpoint, "/audio/speech")?;
        let mut response = post.json(&body(&endpoint.model, request))?;
        if ["json", "text/"].iter().any(|it| response.content_type.contains(it)) {
            return Ok(Reply {
                usage: response.decode(&mut Speech, true, sink)?.usage,
                extra: None,
            });
        }
        for sound in response.reads() {
            sink.push(&[Event::Audio(sound?)]);
        }
        Ok(Reply { usage: None, extra: None })
    }
}

fn body(model: &str, request: Request) -> Value {
    let voice = voice_field(model, request.voice.as_deref().unwrap_or(USUAL_VOICE));
    let mut body = json!({"model": model, "input": request.text, "voice": voice, "response_format": request.format});
    body.set("speed", request.speed);
    body.set("instructions", request.instructions);
    body
}

/// OpenAI takes a custom voice only as an object. Other servers' voices may have any name.
fn voice_field(model: &str, voice: &str) -> Value {
    let is_custom = model.contains("gpt-") && voice.starts_with("voice_");
    if is_custom { json!({"id": voice}) } else { json!(voice) }
}

/// Reads a response that is not bare sound.
#[derive(Default)]
struct Speech;

impl Decoder for Speech {
    fn read(&mut self, document: &str, answer: &mut Answer) -> Result<Flow> {
        let event: Value = json::received(document)?;
        Failure::check(&event["error"])?;
        openai::report_usage(&event["usage"], answer);
        if let Some(sound) = event["audio"].as_str() {
            answer.audio(from_base64(sound)?);
        }
        Ok(if event["type"] == "speech.audio.done" { Flow::Last } else { Flow::More })
    }
}

#[cfg(test)]
mod tests {
    use tenon_plugin_provider::testing::*;

    use super::*;

    #[test]
    fn events_carry_sound_and_an_error_is_not_taken_for_it() {
        let stream = sse(&[json!({"audio": "AQID"}), json!({"type": "speech.audio.done"})]);
        assert_eq!(replay::<Speech>(&stream).0, [Event::Audio(vec![1, 2, 3])]);
        assert_eq!(replay::<Speech>(r#"{"error": "no voice"}"#).1.unwrap_err().message, "no voice");
    }
}
