//! A reference device, on the Rust SDK's peer.

mod key;
mod tools;
mod voice;

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use tenon_client::peer::{Builder, News, Peer, Transport};
use tenon_types::peer::{Codec, PairingCode, VoiceStart, Welcome};
use tenon_types::{Code, Error, Result};
use tokio::sync::mpsc;

use self::voice::{RATE, Speaker, Utterance};
use crate::client::{Client, explain};
use crate::options::Options;
use crate::{process, terminal};

#[derive(Args)]
pub(crate) struct Simulate {
    /// The file of its private key, which is made if it is absent
    #[arg(long, value_name = "FILE", default_value = "device.key")]
    key: PathBuf,
    /// A token to join by [default: show a code, and wait for `tenon device pair`]
    #[arg(long, value_name = "TOKEN", env = "TENON_REGISTRATION", hide_env_values = true)]
    registration: Option<String>,
    /// What it would like to be called
    #[arg(long, default_value = "simulated")]
    name: String,
    /// Say this to its agent and wait for the answer, for each in turn [default: stay until Ctrl-C]
    #[arg(long, value_name = "WAV")]
    say: Vec<PathBuf>,
    /// Write all that it has played here
    #[arg(long, value_name = "WAV")]
    out: Option<PathBuf>,
    /// Send and take plain samples, in place of Opus
    #[arg(long)]
    pcm: bool,
    /// Have the host detect speech, in place of pressing a button
    #[arg(long)]
    detect: bool,
    /// Connect by WebRTC, in place of a WebSocket
    #[arg(long)]
    webrtc: bool,
}

struct Gadget<'a> {
    peer: Peer,
    news: mpsc::Receiver<News>,
    screen: Screen,
    speaker: &'a mut Speaker,
    start: VoiceStart,
    /// It then fails without a voice, and ends with its first connection.
    has_words: bool,
    left_for: Error,
}

#[derive(Clone, Copy)]
struct Screen {
    is_json: bool,
}

impl Simulate {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let utterances =
            self.say.iter().map(|path| Utterance::read(path)).collect::<Result<Vec<_>>>()?;
        let (codec, screen) =
            (if self.pcm { Codec::Pcm } else { Codec::Opus }, Screen { is_json: options.json });
        let (mut speaker, peer) =
            (Speaker::new(codec, self.out.clone())?, self.peer(options, screen)?);
        let live = async {
            let (peer, news) = peer.connect().await.map_err(explain)?;
            let start = VoiceStart {
                codec,
                detect: self.detect,
                rate: Some(RATE),
                ..VoiceStart::default()
            };
            let (has_words, left_for) =
                (!utterances.is_empty(), Error::new(Code::Unavailable, "it has left"));
            Gadget { peer, news, screen, speaker: &mut speaker, start, has_words, left_for }
                .live(&utterances)
                .await
        };
        let ended = process::stop_on_signal()?.run_until_cancelled(live).await;
        speaker.save().and(ended.unwrap_or(Ok(())))
    }

    fn peer(&self, options: &Options, screen: Screen) -> Result<Builder> {
        let (client, mut device) = (Client::anonymous(options, None)?, key::device_at(&self.key)?);
        (device.name, device.registration) = (Some(self.name.clone()), self.registration.clone());
        let transport = match (self.webrtc, self.pcm) {
            (false, _) => Transport::WebSocket,
            (true, true) => Transport::WebRtc,
            (true, false) => Transport::WebRtcWithTrack,
        };
        let flag = client.workspace.flag();
        let show = move |PairingCode { code, .. }| {
            screen.tell("pairing", json!({ "code": code }), || {
                format!("Waiting for `tenon device pair {code}{flag}`")
            })
        };
        let peer = client.here().peer().device(device).transport(transport).on_code(show);
        Ok(tools::all(screen).into_iter().fold(peer, Builder::tool))
    }
}

impl Gadget<'_> {
    async fn live(mut self, utterances: &[Utterance]) -> Result<()> {
        self.next_event().await?;
        for utterance in utterances {
            self.converse(utterance).await?;
        }
        while !self.has_words {
            self.next_event().await?;
        }
        Ok(())
    }

    /// Plays sound until something else comes.
    async fn next_event(&mut self) -> Result<(String, Value)> {
        loop {
            match self.news.recv().await.ok_or_else(|| self.left_for.clone())? {
                News::Connected(welcome) => {
                    return self.begin(welcome).await.map(|()| Default::default());
                }
                News::Left(cause) if self.has_words => return Err(explain(cause)),
                News::Left(cause) => {
                    self.left_for = explain(cause);
                    self.screen.tell("left", json!({ "error": self.left_for }), || {
                        format!("Left: {}", self.left_for)
                    });
                }
                News::Audio { sound, .. } => self.speaker.play(&sound),
                News::Event { name, data } => {
                    if name == "voice.caption" {
                        let role = if data["role"] == "user" { "You" } else { "Agent" };
                        let (who, text) =
                            (data["speaker"].as_str().unwrap_or(role), data["text"].as_str());
                        self.screen.tell("caption", data.clone(), || {
                            format!("{who}: {}", text.unwrap_or_default())
                        });
                    }
                    return Ok((name, data));
                }
                _ => {}
            }
        }
    }

    async fn begin(&mut self, welcome: Welcome) -> Result<()> {
        match self.peer.call::<Value>("voice.start", &self.start).await {
            Ok(started) => self.start.thread = started["thread"].as_str().map(Into::into),
            Err(error) if self.has_words => return Err(explain(error)),
            // Its agent, or the thread, may be another next time.
            Err(_) => self.start.thread = None,
        }
        self.screen.tell("welcome", json!(welcome), || {
            format!("Connected as {}", terminal::list(&welcome.name))
        });
        Ok(())
    }
}

impl Screen {
    /// A line of JSON under `--json`.
    fn tell(self, kind: &str, mut data: Value, in_words: impl FnOnce() -> String) {
        data["type"] = kind.into();
        match self.is_json {
            true => drop(terminal::json_line(&data)),
            false => terminal::line(in_words()),
        }
    }
}
