use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Part};
use tenon_plugin_provider::speak::{Reply, Request};
use tenon_plugin_provider::{Endpoint, Event, Failure, Result, Sink, Speak};

use crate::Gemini;
use crate::model::Model;
use crate::reply::require_whole;

const USUAL_VOICE: &str = "Kore";
const SAMPLES_A_SECOND: u32 = 24_000;
const LARGEST_EVENT: usize = 64 << 10;

impl Speak for Gemini {
    fn speak(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let reply = Model::at(&endpoint)?.generate(body(&request)?, false, sink)?;
        require_whole(&reply)?;
        let samples = samples(reply.parts)?;
        if request.format == "wav" {
            sink.push(&[Event::Audio(wav_header(samples.len() as u32))]);
        }
        for sound in samples.chunks(LARGEST_EVENT) {
            sink.push(&[Event::Audio(sound.into())]);
        }
        Ok(Reply { usage: reply.usage, extra: None })
    }
}

fn body(request: &Request) -> Result<Value> {
    let format = request.format.as_str();
    if !matches!(format, "wav" | "pcm") {
        return Err(Failure::bad_request(format!(
            "Gemini speaks wav or pcm, not {format}: set `response_format`"
        )));
    }
    // Manner and pace can only be asked for in words.
    let mut prompt = String::new();
    prompt.extend(request.instructions.iter().map(|instructions| format!("{instructions}\n")));
    let speed = request.speed.filter(|speed| *speed != 1.0);
    prompt.extend(speed.map(|speed| format!("Speak at {speed} times the usual pace.\n")));
    prompt.extend(["Say: ", &request.text]);
    let voice = request.voice.as_deref().unwrap_or(USUAL_VOICE);
    let speech = json!({"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice}}});
    Ok(json!({
        "contents": [{"role": "user", "parts": [{"text": prompt}]}],
        "generationConfig": {"responseModalities": ["AUDIO"], "speechConfig": speech},
    }))
}

fn samples(parts: Vec<Part>) -> Result<Vec<u8>> {
    let mut samples = Vec::new();
    for part in parts {
        let Content::Media(media) = part.content else { continue };
        let kind = media.mime_type.to_ascii_lowercase();
        let rate = kind.split(';').find_map(|it| it.trim().strip_prefix("rate="));
        let is_raw = kind.starts_with("audio/l16") || kind.starts_with("audio/pcm");
        if !is_raw || rate.is_some_and(|rate| rate.parse() != Ok(SAMPLES_A_SECOND)) {
            return Err(
                Failure::botched(format!("the model gave {kind}, not PCM at 24 kHz")).lasting()
            );
        }
        samples.extend(media.data);
    }
    if samples.is_empty() { Err(Failure::botched("the model gave no sound")) } else { Ok(samples) }
}

fn wav_header(data_bytes: u32) -> Vec<u8> {
    let (uncompressed, channels, bytes_a_sample) = (1u16, 1u16, 2u16);
    let fields: [&[u8]; 12] = [
        b"RIFF",
        &(36 + data_bytes).to_le_bytes(),
        b"WAVEfmt ",
        &16u32.to_le_bytes(),
        &uncompressed.to_le_bytes(),
        &channels.to_le_bytes(),
        &SAMPLES_A_SECOND.to_le_bytes(),
        &(SAMPLES_A_SECOND * u32::from(bytes_a_sample)).to_le_bytes(),
        &bytes_a_sample.to_le_bytes(),
        &(8 * bytes_a_sample).to_le_bytes(),
        b"data",
        &data_bytes.to_le_bytes(),
    ];
    fields.concat()
}

#[cfg(test)]
mod tests {
    use tenon_plugin_provider::testing::media;

    use super::*;

    #[test]
    fn only_pcm_at_the_promised_rate_passes() {
        let of = |kind| samples(vec![Content::Media(media(kind)).into()]).ok();
        assert_eq!(of("audio/L16;codec=pcm;rate=24000"), Some(vec![1, 2, 3]));
        assert_eq!(
            [of("audio/L16;rate=16000"), of("audio/mpeg"), samples(vec![]).ok()],
            [None, None, None]
        );
    }

    #[test]
    fn a_wav_header_states_its_lengths() {
        let header = wav_header(6);
        assert_eq!((header.len(), header[4], &header[36..]), (44, 42, &b"data\x06\0\0\0"[..]));
    }

    #[test]
    fn a_compressed_format_is_refused_before_anything_is_paid_for() {
        let (voice, speed, instructions, extra) = Default::default();
        let request =
            Request { text: "a".into(), format: "mp3".into(), voice, speed, instructions, extra };
        assert!(body(&request).unwrap_err().message.contains("wav or pcm"));
    }
}
