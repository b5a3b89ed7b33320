//! What an utterance says, and who has said it.

use std::fmt;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;
use tenon_kernel::{Ask, Call};
use tenon_types::Error;
use tenon_types::model::{Answer, Media, Question, Transcribe};
use tenon_types::text::truncate;
use tokio::time::timeout;

use super::Talk;
use super::turn::Failure;
use crate::audio::{samples_in, wav};

/// A slip of the finger is shorter, and transcribers refuse it.
const SHORTEST_UTTERANCE: Duration = Duration::from_millis(100);
/// Of an utterance. More would tell no more of the voice.
const SAMPLE: Duration = Duration::from_secs(10);
/// The answer waits no longer for a name.
const RECOGNITION_TIME: Duration = Duration::from_secs(3);
const LONGEST_NAME: usize = 64;

#[derive(Default)]
pub(super) struct Said {
    pub(super) words: String,
    pub(super) speaker: Option<String>,
}

impl fmt::Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.speaker.as_ref().filter(|_| !self.words.is_empty()) {
            Some(name) => write!(f, "[{name}] {}", self.words),
            None => f.write_str(&self.words),
        }
    }
}

impl Talk {
    pub(super) async fn make_out(&self, utterance: Vec<f32>) -> Result<Said, Failure> {
        if utterance.len() < samples_in(SHORTEST_UTTERANCE, self.rate) {
            return Ok(Said::default());
        }
        let (words, speaker) =
            tokio::join!(self.transcribe(&utterance), self.recognise(&utterance));
        Ok(Said { words: words?, speaker })
    }

    async fn transcribe(&self, utterance: &[f32]) -> Result<String, Failure> {
        let (data, name) = (wav::write(utterance, self.rate)?, Some("speech.wav".into()));
        let (audio, language) =
            (Media { mime_type: "audio/wav".into(), data, name }, self.settings.language.clone());
        let question =
            Question::Transcribe(Transcribe { audio, language, prompt: None, timed: false });
        let model = &self.settings.transcriber;
        let ask = Ask { workspace: &self.workspace, model, question, events: None };
        match Box::pin(self.peers.kernel.ask_model(&self.asking(model), ask)).await?.answer {
            Answer::Transcript(transcript) => Ok(transcript.text.trim().into()),
            _ => Err(Error::internal("transcribe", "the answer is of another kind").into()),
        }
    }

    /// The conversation goes on without a name, and the call's record tells why.
    async fn recognise(&self, utterance: &[f32]) -> Option<String> {
        let service = self.settings.recogniser.as_ref()?;
        let sample = &utterance[..utterance.len().min(samples_in(SAMPLE, self.rate))];
        let arguments =
            json!({ "audio": BASE64_STANDARD.encode(wav::write(sample, self.rate).ok()?) });
        let call = Call { workspace: &self.workspace, tool: "identify", arguments, progress: None };
        let called = Box::pin(self.peers.kernel.call_method(&self.who, service, call));
        let found = timeout(RECOGNITION_TIME, called).await.ok()?.result.ok()?.value;
        Some(truncate(found["name"].as_str()?, LONGEST_NAME).into())
    }
}
