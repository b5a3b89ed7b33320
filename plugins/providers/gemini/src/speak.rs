use hound::{SampleFormat, WavReader, WavSpec};
use serde_json::{Value, json};
use tenon_plugin_provider::chat::{Content, Part};
use tenon_plugin_provider::json::Lenient;
use tenon_plugin_provider::speak::{Reply, Request};
use tenon_plugin_provider::{Endpoint, Event, Failure, Media, Result, Sink, Speak};

use crate::Gemini;
use crate::model::Model;
use crate::reply::require_whole;

const USUAL_VOICE: &str = "Kore";
const SAMPLES_A_SECOND: u32 = 24_000;
const PROMISED: WavSpec = WavSpec {
    channels: 1,
    sample_rate: SAMPLES_A_SECOND,
    bits_per_sample: 16,
    sample_format: SampleFormat::Int,
};
const LARGEST_EVENT: usize = 64 << 10;

impl Speak for Gemini {
    fn speak(endpoint: Endpoint, request: Request, sink: &Sink) -> Result<Reply> {
        let model = Model::at(&endpoint)?;
        let reply = model.generate(body(&model, &request)?, false, sink)?;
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

fn body(model: &Model, request: &Request) -> Result<Value> {
    let format = request.format.as_str();
    if !matches!(format, "wav" | "pcm") {
        return Err(Failure::bad_request(format!(
            "Gemini speaks wav or pcm, not {format}: set `response_format`"
        )));
    }
    // Manner and pace can only be asked for in words.
    let mut style = String::new();
    style.extend(request.instructions.iter().map(|instructions| format!("{instructions}\n")));
    let speed = request.speed.filter(|speed| *speed != 1.0);
    style.extend(speed.map(|speed| format!("Speak at {speed} times the usual pace.\n")));
    let mut part = json!({"text": request.text});
    if model.is_styled_by_prompt {
        part.set("text", format!("{style}Say: {}", request.text));
    } else if !style.is_empty() {
        part.set("speechMetadata", json!({"style": style.trim_end()}));
    }
    let voice = request.voice.as_deref().unwrap_or(USUAL_VOICE);
    let speech = json!({"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": voice}}});
    Ok(json!({
        "contents": [{"role": "user", "parts": [part]}],
        "generationConfig": {"responseModalities": ["AUDIO"], "speechConfig": speech},
    }))
}

fn samples(parts: Vec<Part>) -> Result<Vec<u8>> {
    let mut samples = Vec::new();
    for part in parts {
        let Content::Media(media) = part.content else { continue };
        let sound = pcm_of(&media).ok_or_else(|| {
            let kind = &media.mime_type;
            Failure::botched(format!("the model gave {kind}, not PCM at 24 kHz")).lasting()
        })?;
        samples.extend_from_slice(sound);
    }
    if samples.is_empty() { Err(Failure::botched("the model gave no sound")) } else { Ok(samples) }
}

/// Older models give bare samples, and newer ones a WAV file.
fn pcm_of(media: &Media) -> Option<&[u8]> {
    if media.extension() == Some("wav") {
        let file = WavReader::new(media.data.as_slice()).ok().filter(|it| it.spec() == PROMISED)?;
        let length = file.len() as usize * size_of::<i16>();
        return file.into_inner().get(..length);
    }
    let kind = media.mime_type.to_ascii_lowercase();
    let rate = kind.split(';').find_map(|it| it.trim().strip_prefix("rate="));
    let is_raw = kind.starts_with("audio/l16") || kind.starts_with("audio/pcm");
    let fits = is_raw && rate.is_none_or(|rate| rate.parse() == Ok(SAMPLES_A_SECOND));
    fits.then_some(media.data.as_slice())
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
    use tenon_plugin_provider::testing::{endpoint, media};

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
    fn a_wav_file_gives_its_samples_and_nothing_that_follows_them() {
        let of = |header: Vec<u8>| {
            let data = [header, b"abcdLIST".to_vec()].concat();
            samples(vec![Content::Media(Media { data, ..media("audio/wav") }).into()]).ok()
        };
        assert_eq!(of(wav_header(4)), Some(b"abcd".to_vec()));
        assert_eq!([of(wav_header(400)), of(Vec::new())], [None, None]);
    }

    fn asked_of(id: &str, format: &str) -> Result<Value> {
        let endpoint = Endpoint { model: id.into(), ..endpoint("https://a.test", &[]) };
        let (text, format, instructions) = ("Hi".into(), format.into(), Some("Softly.".into()));
        let request = Request { text, format, instructions, voice: None, speed: None, extra: None };
        body(&Model::at(&endpoint)?, &request)
    }

    #[test]
    fn a_model_that_reads_every_word_gets_the_manner_apart() {
        let parts = |id| asked_of(id, "wav").unwrap()["contents"][0]["parts"].take();
        assert_eq!(parts("gemini-2.5-flash-preview-tts"), json!([{"text": "Softly.\nSay: Hi"}]));
        assert_eq!(
            parts("gemini-3.8-flash-tts"),
            json!([{"text": "Hi", "speechMetadata": {"style": "Softly."}}])
        );
    }

    #[test]
    fn a_wav_header_states_its_lengths() {
        let header = wav_header(6);
        assert_eq!((header.len(), header[4], &header[36..]), (44, 42, &b"data\x06\0\0\0"[..]));
    }

    #[test]
    fn a_compressed_format_is_refused_before_anything_is_paid_for() {
        assert!(asked_of("model", "mp3").unwrap_err().message.contains("wav or pcm"));
    }
}
