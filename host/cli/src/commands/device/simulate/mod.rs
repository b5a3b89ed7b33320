//! A reference device. It uses nothing but what docs/peer-protocol.md describes.

mod joining;
mod tools;
mod voice;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_link::{Head, Incoming, Link};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::peer::{Codec, VoiceStart};
use tenon_types::{Code, Error, Result};
use tokio::sync::mpsc;

use self::joining::Identity;
use self::tools::Hardware;
use self::voice::{RATE, Speaker, Utterance};
use crate::client::Client;
use crate::options::Options;
use crate::{process, terminal};

const REPLY: SizeLimit = SizeLimit { what: "a reply", bytes: MIB, flag: None };
const PAUSE: Duration = Duration::from_secs(1);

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
}

/// One connection that has been welcomed.
struct Connection {
    link: Link,
    incoming: mpsc::Receiver<Incoming>,
}

/// What outlasts a connection.
struct Gadget {
    client: Client,
    identity: Identity,
    hardware: Hardware,
    speaker: Speaker,
    start: VoiceStart,
}

impl Simulate {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let Self { key, registration, name, say, out, pcm, detect } = self;
        let utterances =
            say.iter().map(|path| Utterance::read(path)).collect::<Result<Vec<_>>>()?;
        let codec = if pcm { Codec::Pcm } else { Codec::Opus };
        let mut gadget = Gadget {
            client: Client::anonymous(options, None)?,
            identity: Identity::at(&key, name, registration)?,
            hardware: Hardware::default(),
            speaker: Speaker::new(codec, out)?,
            start: VoiceStart { codec, detect, rate: Some(RATE), ..VoiceStart::default() },
        };
        let ended = process::stop_on_signal()?.run_until_cancelled(gadget.live(&utterances)).await;
        gadget.speaker.save().and(ended.unwrap_or(Ok(())))
    }
}

impl Gadget {
    async fn live(&mut self, utterances: &[Utterance]) -> Result<()> {
        let mut connection = self.connect(!utterances.is_empty()).await?;
        for utterance in utterances {
            self.converse(&mut connection, utterance).await?;
        }
        while utterances.is_empty() {
            let mut ended = self.next_news(&mut connection).await.map(drop);
            if let Err(cause) = &ended {
                self.tell("left", json!({ "error": cause }), || format!("Left: {cause}"));
            }
            while ended.as_ref().is_err_and(may_pass) {
                tokio::time::sleep(PAUSE.mul_f64(0.5 + fastrand::f64())).await;
                ended = self.connect(false).await.map(|again| connection = again);
            }
            ended?;
        }
        Ok(())
    }

    async fn connect(&mut self, needs_voice: bool) -> Result<Connection> {
        let (connection, welcome) = self.join().await?;
        connection.call::<Value>("tools.declare", Hardware::declaration()).await?;
        match connection.call::<Value>("voice.start", json!(self.start)).await {
            Ok(started) => self.start.thread = started["thread"].as_str().map(Into::into),
            Err(error) if needs_voice => return Err(error),
            // Its agent, or the thread, may be another next time.
            Err(_) => self.start.thread = None,
        }
        let name = terminal::list(&welcome.name);
        self.tell("welcome", json!(welcome), || format!("Connected as {name}"));
        Ok(connection)
    }

    /// Serves calls and plays sound until an event comes.
    async fn next_news(&mut self, connection: &mut Connection) -> Result<(String, Value)> {
        loop {
            match connection.next().await? {
                Incoming::Call(head, call) => {
                    let served = self
                        .hardware
                        .serve(&head.line, &call.read_all(REPLY).await.unwrap_or_default());
                    if let Ok(result) = &served {
                        let tool = head.line.rsplit('/').next().unwrap_or_default();
                        self.tell("tool", json!({ "name": tool, "result": result }), || {
                            format!("{tool}: {result}")
                        });
                    }
                    let _ = call.answer(served.map(|result| json!({ "result": result }))).await;
                }
                Incoming::Audio { sound, .. } => self.speaker.play(&sound),
                Incoming::Event(Head { line, .. }, body) => {
                    let data: Value = serde_json::from_slice(&body).unwrap_or_default();
                    if line == "voice.caption" {
                        let speaker = if data["role"] == "user" { "You" } else { "Agent" };
                        self.tell("caption", data.clone(), || {
                            format!("{speaker}: {}", data["text"].as_str().unwrap_or_default())
                        });
                    }
                    return Ok((line, data));
                }
                Incoming::Note(..) => {}
            }
        }
    }

    /// A line of JSON under `--json`.
    fn tell(&self, kind: &str, mut data: Value, in_words: impl FnOnce() -> String) {
        data["type"] = kind.into();
        match self.client.json {
            true => drop(terminal::json_line(&data)),
            false => terminal::line(in_words()),
        }
    }
}

/// Whether connecting again could help.
fn may_pass(error: &Error) -> bool {
    matches!(error.code, Code::Unavailable | Code::TooManyCalls | Code::Conflict)
}

impl Connection {
    async fn call<T: DeserializeOwned>(&self, method: &str, body: Value) -> Result<T> {
        self.link
            .call(Head::new(method), body.to_string().into(), true)
            .await?
            .read_json(REPLY)
            .await
    }

    async fn next(&mut self) -> Result<Incoming> {
        match self.incoming.recv().await {
            Some(news) => Ok(news),
            None => Err(self.link.closed().await),
        }
    }
}
