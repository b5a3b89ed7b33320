//! The sandbox's one Chromium, as a stream of DevTools messages. Calls take turns at it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tenon_plugin::{Error, Result, anyhow, config};
use tenon_plugin_sandbox::{Channel, Command, Ending, Job};

const JOB: &str = "chromium";
const USUAL_NAMES: [&str; 4] =
    ["chromium", "chromium-browser", "google-chrome", "chrome-headless-shell"];
/// How start.sh exits when it finds none of them.
const NOT_FOUND: i32 = 127;
const LARGEST_MESSAGE: usize = 32 << 20;
const LAST_WORDS: usize = 1024;
const MOST_DENIALS: usize = 16;
const TIME_TO_DIE: Duration = Duration::from_secs(10);

/// What one call leaves for the next.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Note {
    /// In the job's output, so that a dialog which opens between two calls is not missed.
    position: u64,
    last_id: u64,
    /// The host tells of each only once.
    pub(crate) denials: Vec<String>,
    pub(crate) target: String,
    pub(crate) session: String,
    /// Chromium's id of the latest document, and its number in refs.
    pub(crate) loader: String,
    pub(crate) document: u64,
}

/// An answer if it has an `id`, and otherwise an event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Message {
    pub(crate) id: Option<u64>,
    pub(crate) result: Option<Box<RawValue>>,
    pub(crate) error: Option<Value>,
    pub(crate) method: String,
    pub(crate) params: Value,
}

pub(crate) struct Chromium {
    pub(crate) note: Note,
    job: Job,
    messages: VecDeque<Message>,
    unfinished: Vec<u8>,
    stderr: Vec<u8>,
}

impl Chromium {
    /// Starts it if need be, and waits for this call's turn.
    pub(crate) fn open() -> Result<Self> {
        let sandbox = tenon_plugin_sandbox::open("linux")?;
        let note_of = |job: &Job| serde_json::from_str::<Note>(&job.note()).ok();
        // The numbers go on after a restart, or an old ref could name a new element.
        let document = sandbox.find(JOB)?.as_ref().and_then(note_of).map_or(0, |it| it.document);
        let command = Command { interactive: true, ..Command::new(include_str!("start.sh")) };
        let command = match config::get::<String>("program")? {
            Some(program) => command.arguments([program]),
            None => command.arguments(USUAL_NAMES),
        };
        let job = sandbox.start_named(JOB, &command)?;
        job.take_turn();
        let note = note_of(&job).unwrap_or(Note { document, ..Note::default() });
        job.seek(note.position);
        Ok(Self { note, job, messages: VecDeque::new(), unfinished: vec![], stderr: vec![] })
    }

    /// Gives the id that the answer will have. `Target` and `Browser` are not the page's domains.
    pub(crate) fn send(&mut self, method: &str, params: Value) -> Result<u64> {
        self.note.last_id += 1;
        // A call that is cancelled must not leave an answer that the next takes for its own.
        self.save()?;
        let mut message = json!({"id": self.note.last_id, "method": method, "params": params});
        if !method.starts_with("Target.") && !method.starts_with("Browser.") {
            message["sessionId"] = json!(self.note.session);
        }
        // This fails only if it has ended, and then `receive` tells why.
        let _ = self.job.write(format!("{message}\0").as_bytes());
        Ok(self.note.last_id)
    }

    /// Gives nothing once the deadline has passed.
    pub(crate) fn receive(&mut self, deadline: Instant) -> Result<Option<Message>> {
        while self.messages.is_empty() {
            let Some(patience) = deadline.checked_duration_since(Instant::now()) else {
                break;
            };
            let news = self.job.read(patience);
            self.note.position = news.position;
            for chunk in news.chunks {
                match chunk.channel {
                    Channel::Stdout => self.take_messages(&chunk.bytes),
                    Channel::Stderr => self.take_words(&chunk.bytes),
                }
            }
            if self.unfinished.len() > LARGEST_MESSAGE {
                return Err(self.abandon("the page is too large to read"));
            }
            if let Some(ending) = news.ending {
                return Err(self.explain(ending));
            }
        }
        Ok(self.messages.pop_front())
    }

    /// Kills it, so that the next call has a browser that works.
    pub(crate) fn abandon(&self, why: &str) -> Error {
        self.job.kill();
        let deadline = Instant::now() + TIME_TO_DIE;
        while self.job.read(TIME_TO_DIE).ending.is_none() && Instant::now() < deadline {}
        anyhow!("{why}, so the browser was closed: `navigate` starts a new one")
    }

    fn take_messages(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == 0) {
            self.unfinished.extend(piece);
            if let Some(whole) = self.unfinished.strip_suffix(&[0]) {
                // The first may be the tail of one that an earlier call had begun to read.
                self.messages.extend(serde_json::from_slice::<Message>(whole));
                self.unfinished.clear();
            }
        }
    }

    fn take_words(&mut self, bytes: &[u8]) {
        let (text, denials) = (String::from_utf8_lossy(bytes), &mut self.note.denials);
        let told = text.lines().filter_map(|line| line.strip_prefix("tenon: "));
        denials.extend(told.filter(|line| line.len() < LAST_WORDS).map(String::from));
        denials.drain(..denials.len().saturating_sub(MOST_DENIALS));
        self.stderr.extend(bytes);
        self.stderr.drain(..self.stderr.len().saturating_sub(LAST_WORDS));
    }

    fn explain(&self, ending: Ending) -> Error {
        let said = String::from_utf8_lossy(&self.stderr);
        match ending {
            Ending::Exited(NOT_FOUND) if said.trim().is_empty() => anyhow!(
                "the sandbox has no Chromium: install it on the host's machine or in the driver's \
                 image, or name it in the setting `program`"
            ),
            Ending::Exited(code) => anyhow!("Chromium exited with {code}\n{}", said.trim()),
            Ending::Stopped(why) => anyhow!("Chromium was stopped: {why}"),
        }
    }

    fn save(&self) -> Result<()> {
        Ok(self.job.set_note(&serde_json::to_string(&self.note)?)?)
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = self.save();
    }
}
