use std::collections::HashMap;
use std::convert::Infallible;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, header};
use serde_json::{Value, json};
use tenon_kernel::Answered;
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::model::{Answer, Event, Media, Question, Transcribe, Transcript};
use tenon_types::text::quoted;
use tenon_types::{Error, Result};

use super::subtitles;
use crate::Shared;
use crate::extract::{Path, Upload, Who};
use crate::openai::error::{Refusal, Reply};
use crate::openai::exchange::{EVENT_STREAM, Encoder, Exchange, write_event};
use crate::routes::InWorkspace;

/// OpenAI's own 25 MB, and the other fields.
const LIMIT: SizeLimit =
    SizeLimit { what: "a form with an audio file", bytes: 26 * MIB, flag: None };
const MOST_FIELDS: usize = 64;
/// Is given once for each language that may be spoken.
const LANGUAGES: &str = "languages[]";
/// With whether it needs the times of segments.
const FORMATS: [(&str, bool); 5] =
    [("json", false), ("text", false), ("verbose_json", true), ("srt", true), ("vtt", true)];

/// Turn speech into text.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/openai/audio/transcriptions", tag = "openai", params(InWorkspace),
    request_body(content = Object, content_type = "multipart/form-data"),
    responses((status = 200, description = "In the `response_format`, or with `stream` as events", body = Object)),
)]
pub(crate) async fn transcribe(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    headers: HeaderMap,
    body: Upload,
) -> Reply<Response> {
    let exchange = Exchange::begin(app, who, at.workspace)?;
    let (audio, mut fields) = read_form(&headers, body).await?;
    let model = fields.remove("model").ok_or_else(|| Error::invalid("the form has no `model`"))?;
    let format = fields.get("response_format").map_or("json", String::as_str);
    let (format, timed) =
        FORMATS.into_iter().find(|(known, _)| *known == format).ok_or_else(|| {
            Error::invalid(format!(
                "`response_format` is one of {}",
                quoted(FORMATS.map(|(name, _)| name))
            ))
        })?;
    let only_language = fields.remove(LANGUAGES).filter(|it| !it.is_empty());
    let (language, prompt) = (fields.remove("language").or(only_language), fields.remove("prompt"));
    let question = Question::Transcribe(Transcribe { audio, language, prompt, timed });
    if fields.get("stream").is_some_and(|it| it.eq_ignore_ascii_case("true")) {
        return exchange.streamed(model, question, EVENT_STREAM, Deltas).await;
    }
    exchange.whole(&model, question, |answered| respond(answered, format)).await
}

async fn read_form(headers: &HeaderMap, body: Upload) -> Result<(Media, HashMap<String, String>)> {
    let wrong = |fault| Error::invalid(format!("the body is not a multipart form: {fault}"));
    let media_type = headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let boundary = multer::parse_boundary(media_type.unwrap_or_default()).map_err(wrong)?;
    let whole = futures::stream::iter([Ok::<_, Infallible>(body.whole(LIMIT).await?)]);
    let (mut form, mut audio, mut fields) =
        (multer::Multipart::new(whole, boundary), None, HashMap::new());
    for _ in 0..MOST_FIELDS {
        let Some(field) = form.next_field().await.map_err(wrong)? else {
            return Ok((audio.ok_or_else(|| Error::invalid("the form has no `file`"))?, fields));
        };
        let key = field.name().unwrap_or_default().to_owned();
        if key != "file" {
            let mut text = field.text().await.map_err(wrong)?;
            // A model is told one language or none, and one of several would mislead it.
            if key == LANGUAGES && fields.contains_key(LANGUAGES) {
                text.clear();
            }
            fields.insert(key, text);
            continue;
        }
        let name = field.file_name().map(String::from);
        let given = field.content_type().filter(|it| it.type_() != "application").cloned();
        let guessed =
            || mime_guess::from_path(name.as_deref().unwrap_or_default()).first_or_octet_stream();
        let mime_type = given.unwrap_or_else(guessed).essence_str().into();
        audio = Some(Media { mime_type, data: field.bytes().await.map_err(wrong)?.into(), name });
    }
    Err(Error::invalid(format!("a form has fewer than {MOST_FIELDS} fields")))
}

fn respond(Answered { answer, tokens, .. }: Answered, format: &str) -> Reply<Response> {
    let Transcript { text, language, segments } = answer.into_transcript()?;
    let mut reply = json!({ "text": text });
    if let Some(tokens) = tokens {
        reply["usage"] = super::usage(tokens);
    }
    Ok(match format {
        "text" => (text + "\n").into_response(),
        "srt" | "vtt" if segments.is_empty() && !text.is_empty() => {
            return Err(
                Error::invalid("this model gives no times, so ask for `json` or `text`").into()
            );
        }
        "srt" => subtitles::srt(&segments).into_response(),
        "vtt" => subtitles::vtt(&segments).into_response(),
        "verbose_json" => {
            let heard = tokens.map(|it| it.seconds).filter(|seconds| *seconds > 0.0);
            let numbered = segments.iter().zip(0..).map(
                |(it, id)| json!({ "id": id, "start": it.start, "end": it.end, "text": it.text }),
            );
            reply["language"] = language.unwrap_or_default().into();
            let seconds = heard.or(segments.last().map(|it| it.end)).unwrap_or_default();
            reply["duration"] = seconds.into();
            // This format's usage cannot be in tokens.
            reply["usage"] = json!({ "type": "duration", "seconds": seconds });
            reply["segments"] = numbered.collect::<Value>();
            Json(reply).into_response()
        }
        _ => Json(reply).into_response(),
    })
}

struct Deltas;

impl Encoder for Deltas {
    fn event(&mut self, event: Event, out: &mut Vec<u8>) {
        if let Event::Text(delta) = event {
            write_event(out, None, &json!({ "type": "transcript.text.delta", "delta": delta }));
        }
    }

    fn end(self, Answered { answer, tokens, .. }: Answered, out: &mut Vec<u8>) {
        if let Answer::Transcript(Transcript { text, .. }) = answer {
            // This event's usage cannot be in seconds.
            let usage = tokens.map(super::usage).filter(|usage| usage["type"] == "tokens");
            write_event(
                out,
                None,
                &json!({ "type": "transcript.text.done", "text": text, "usage": usage }),
            );
        }
    }

    fn fail(self, refusal: Refusal, out: &mut Vec<u8>) -> bool {
        write_event(out, None, &json!({ "error": refusal.object() }));
        true
    }
}
