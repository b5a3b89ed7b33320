use axum::extract::State;
use axum::response::Response;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_kernel::Answered;
use tenon_types::Error;
use tenon_types::model::{Event, Question, Speak};
use tenon_types::text::quoted;

use crate::Shared;
use crate::extract::{Path, Upload, Who};
use crate::openai::error::{Refusal, Reply};
use crate::openai::exchange::{EVENT_STREAM, Encoder, Exchange, write_event};
use crate::routes::{Binary, InWorkspace};

const FORMATS: [(&str, &str); 6] = [
    ("mp3", "audio/mpeg"),
    ("opus", "audio/ogg"),
    ("aac", "audio/aac"),
    ("flac", "audio/flac"),
    ("wav", "audio/wav"),
    ("pcm", "audio/pcm"),
];

#[derive(Deserialize)]
struct Request {
    model: String,
    input: String,
    #[serde(default)]
    voice: Value,
    response_format: Option<String>,
    speed: Option<f64>,
    instructions: Option<String>,
    stream_format: Option<Delivery>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Delivery {
    Audio,
    Sse,
}

/// Turn a text into speech.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/openai/audio/speech", tag = "openai", params(InWorkspace),
    request_body = Object,
    responses((status = 200, description = "The sound, as it comes", body = inline(Binary), content_type = "audio/*")),
)]
pub(crate) async fn speak(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    body: Upload,
) -> Reply<Response> {
    let exchange = Exchange::begin(app, who, at.workspace)?;
    let Request { model, input, voice, response_format, speed, instructions, stream_format } =
        exchange.read(body).await?;
    let format = response_format.unwrap_or_else(|| "mp3".into());
    let (_, media_type) =
        FORMATS.into_iter().find(|(known, _)| *known == format).ok_or_else(|| {
            Error::invalid(format!(
                "`response_format` is one of {}",
                quoted(FORMATS.map(|(name, _)| name))
            ))
        })?;
    let voice = voice.as_str().or(voice["id"].as_str()).map(Into::into);
    let question = Question::Speak(Speak { text: input, voice, format, speed, instructions });
    let delivery = stream_format.unwrap_or(Delivery::Audio);
    let media_type = if delivery == Delivery::Sse { EVENT_STREAM } else { media_type };
    exchange.streamed(model, question, media_type, delivery).await
}

impl Delivery {
    fn tell(self, event: &Value, out: &mut Vec<u8>) -> bool {
        if self == Self::Sse {
            write_event(out, None, event);
        }
        self == Self::Sse
    }
}

impl Encoder for Delivery {
    fn event(&mut self, event: Event, out: &mut Vec<u8>) {
        match (event, *self) {
            (Event::Audio(sound), Self::Audio) => out.extend(sound),
            (Event::Audio(sound), Self::Sse) => {
                self.tell(&json!({ "type": "speech.audio.delta", "audio": BASE64_STANDARD.encode(sound) }), out);
            }
            _ => {}
        }
    }

    fn end(self, answered: Answered, out: &mut Vec<u8>) {
        let usage = answered.tokens.map(super::usage);
        self.tell(&json!({ "type": "speech.audio.done", "usage": usage }), out);
    }

    fn fail(self, refusal: Refusal, out: &mut Vec<u8>) -> bool {
        self.tell(&json!({ "error": refusal.object() }), out)
    }
}
