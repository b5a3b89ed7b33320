//! Its microphone and its speaker, which are WAV files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use tenon_client::peer::Peer;
use tenon_peer::audio::{Decoder, Encoder, FRAME, Resampler, samples_in, wav};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::peer::{Codec, VoiceStart};
use tenon_types::{Error, Reason, Result};
use tokio::time::{interval, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::Gadget;
use crate::client::explain;
use crate::input;

pub(super) const RATE: u32 = 16_000;
const FILE: SizeLimit = SizeLimit { what: "a WAV file", bytes: 64 * MIB, flag: None };
const LONGEST_RECORDING: Duration = Duration::from_secs(60 * 60);
/// For the host to tell that an utterance has ended, once the whole file has been sent.
const DETECTION: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct Utterance {
    name: String,
    samples: Vec<f32>,
}

pub(super) struct Speaker {
    decoder: Decoder,
    file: Option<PathBuf>,
    played: Vec<f32>,
}

impl Utterance {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().into_owned();
        let (samples, rate) =
            wav::read(&input::file_within(&name, FILE)?).map_err(|it| it.context(&name))?;
        let mut resampler = Resampler::new(rate, RATE)?;
        let mut samples = [resampler.push(samples)?, resampler.flush()?].concat();
        samples.resize(samples.len().next_multiple_of(samples_in(FRAME, RATE)), 0.0);
        Ok(Self { name, samples })
    }

    /// As fast as a microphone would.
    async fn send(self, peer: Peer, codec: Codec, has_button: bool) -> Result<()> {
        let (mut encoder, mut clock) = (Encoder::new(codec, RATE)?, interval(FRAME));
        let button = async |event| match has_button {
            true => peer.tell(event, &json!({})).await.map_err(explain),
            false => Ok(()),
        };
        button("voice.press").await?;
        for (sequence, frame) in (0..).zip(self.samples.chunks(samples_in(FRAME, RATE))) {
            clock.tick().await;
            peer.play(sequence, encoder.encode(frame)?).await.map_err(explain)?;
        }
        button("voice.release").await
    }
}

impl Speaker {
    pub(super) fn new(codec: Codec, file: Option<PathBuf>) -> Result<Self> {
        let folder = file.as_deref().and_then(Path::parent).filter(|it| *it != Path::new(""));
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            return Err(Error::invalid(format!("there is no folder {}", folder.display())));
        }
        Ok(Self { decoder: Decoder::new(codec, RATE)?, file, played: Vec::new() })
    }

    pub(super) fn play(&mut self, frame: &[u8]) {
        if self.file.is_some() && self.played.len() < samples_in(LONGEST_RECORDING, RATE) {
            self.played.extend(self.decoder.decode(Some(frame)));
        }
    }

    /// With nothing played, a file of that name stays as it was.
    pub(super) fn save(&self) -> Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| !self.played.is_empty()) else {
            return Ok(());
        };
        let failed = |cause| Error::invalid(format!("cannot write {}: {cause}", file.display()));
        std::fs::write(file, wav::write(&self.played, RATE)?).map_err(failed)
    }
}

impl Gadget<'_> {
    /// Until the answer has been played.
    pub(super) async fn converse(&mut self, utterance: &Utterance) -> Result<()> {
        let VoiceStart { codec, detect, .. } = self.start;
        let sending = AbortOnDropHandle::new(tokio::spawn(utterance.clone().send(
            self.peer.clone(),
            codec,
            !detect,
        )));
        let (mut is_heard, mut is_idle, mut failure) = (false, true, None);
        loop {
            let was_sent = sending.is_finished();
            match timeout(DETECTION, self.next_event())
                .await
                .map_or(Ok(None), |news| news.map(Some))?
            {
                Some((name, data)) if name == "voice.state" => {
                    (is_heard, is_idle) = (true, data["state"] == "idle")
                }
                Some((name, data)) if name == "voice.failed" => {
                    failure = data["error"]["message"].as_str().map(String::from)
                }
                None if was_sent && !is_heard => {
                    return Err(Error::invalid(format!(
                        "the host has detected no speech in {}",
                        utterance.name
                    )));
                }
                _ => {}
            }
            if is_heard && is_idle && sending.is_finished() {
                sending.await.map_err(|panic| Error::internal("send the sound", panic))??;
                return failure.map_or(Ok(()), |it| Err(Error::tool_failed(Reason::Error, it)));
            }
        }
    }
}
