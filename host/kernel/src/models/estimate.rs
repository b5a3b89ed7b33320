//! Token counts with no tokeniser: for a reservation, and where a vendor gives none.

use tenon_types::model::{BYTES_PER_TOKEN, Content, Format, Media, Question, Tokens};
use tenon_types::text::excerpt;
use tenon_types::{Error, Result};

const TOKENS_PER_IMAGE: usize = 1500;
/// Speech at 32 kbit/s.
const AUDIO_BYTES_PER_SECOND: f64 = 4000.0;
const SPOKEN_BYTES_PER_SECOND: f64 = 15.0;
const TOKENS_PER_SECOND: f64 = 32.0;
/// For a request with no cap of its own.
const LIKELY_OUTPUT: u32 = 4096;

/// Of a client's other fields, those that change no price. Others lift a cap, or buy a dearer service.
const FREE_FIELDS: [&str; 13] = [
    "seed",
    "frequency_penalty",
    "presence_penalty",
    "repetition_penalty",
    "logit_bias",
    "top_k",
    "min_p",
    "verbosity",
    "user",
    "safety_identifier",
    "prompt_cache_key",
    "metadata",
    "store",
];

pub(super) fn check_foreseeable(question: &Question) -> Result<()> {
    let Question::Chat(chat) = question else { return Ok(()) };
    match chat.extra.keys().find(|key| !FREE_FIELDS.contains(&key.as_str())) {
        Some(key) => Err(Error::invalid(format!(
            "under a budget, `{}` cannot be sent, since its cost is unknown",
            excerpt(key)
        ))),
        None => Ok(()),
    }
}

/// Bytes a second, from the usual header, within what speech has.
fn wav_rate(audio: &[u8]) -> Option<f64> {
    let rate = audio.get(28..32).filter(|_| audio[8..16] == *b"WAVEfmt ")?;
    Some(
        f64::from(u32::from_le_bytes(rate.try_into().ok()?))
            .clamp(AUDIO_BYTES_PER_SECOND, 192_000.0),
    )
}

pub(super) fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}

pub(super) fn input(question: &Question) -> Tokens {
    let bytes = match question {
        Question::Chat(chat) => {
            let parts = chat.messages.iter().flat_map(|message| &message.parts);
            let tools =
                chat.tools.iter().map(|it| it.name.len() + it.description.len() + it.schema.len());
            let format =
                if let Format::JsonSchema { schema, .. } = &chat.format { schema.len() } else { 0 };
            parts.map(|part| weight(&part.content)).chain(tools).sum::<usize>() + format
        }
        Question::Embed { texts, .. } => {
            // Sound takes some 25 tokens a second, and a second is 43 kB of such a text.
            texts
                .iter()
                .map(|it| it.len() / if it.starts_with("data:audio/") { 400 } else { 1 })
                .sum()
        }
        Question::Speak(speak) => {
            let (input, seconds) =
                (tokens_in(speak.text.len()), speak.text.len() as f64 / SPOKEN_BYTES_PER_SECOND);
            return Tokens { input, seconds, ..Tokens::default() };
        }
        Question::Transcribe(transcribe) => {
            let audio = &transcribe.audio.data;
            let seconds = audio.len() as f64 / wav_rate(audio).unwrap_or(AUDIO_BYTES_PER_SECOND);
            return Tokens {
                input: (seconds * TOKENS_PER_SECOND) as u64,
                seconds,
                ..Tokens::default()
            };
        }
    };
    Tokens { input: tokens_in(bytes), ..Tokens::default() }
}

/// The most that it is likely to take.
pub(super) fn whole(question: &Question, input: Tokens) -> Tokens {
    let output = match question {
        Question::Chat(chat) => chat.max_output_tokens.unwrap_or(LIKELY_OUTPUT),
        // Twice the usual, since the length of the sound is a guess too.
        Question::Speak(_) | Question::Transcribe(_) => {
            (2.0 * TOKENS_PER_SECOND * input.seconds.max(1.0)) as u32
        }
        Question::Embed { .. } => 0,
    };
    Tokens { output: output.into(), ..input }
}

/// In bytes of text that would cost as much.
fn weight(content: &Content) -> usize {
    let image = TOKENS_PER_IMAGE * BYTES_PER_TOKEN;
    let file = |media: &Media| match media.mime_type.starts_with("image/") {
        true => image,
        false => image.max(media.data.len() / 16),
    };
    match content {
        Content::Text(text) | Content::Reasoning(text) | Content::Refusal(text) => text.len(),
        Content::Media(media) => file(media),
        Content::ImageUrl(_) => image,
        Content::ToolCall(call) => call.name.len() + call.arguments.len(),
        Content::ToolResult(result) => {
            result.text.len() + result.media.iter().map(file).sum::<usize>()
        }
    }
}
