//! A script or a program while it runs, and the handles by which it is followed.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tenon_types::limits::{KIB, MIB, SizeLimit};
use tenon_types::text::size;
use tenon_types::{Error, Result};
use tokio::sync::{OwnedMutexGuard, mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::output::{LARGEST_CHUNK, Output};
use crate::{Channel, Ending, News, Witness, new_id};

pub(crate) const MOST_OUTPUT: u64 = 32 * MIB;
const NOTE: SizeLimit = SizeLimit { what: "a job's note", bytes: 64 * KIB, flag: None };
const MOST_REMARKS: usize = 16;
const LAST_WORDS: usize = 2048;

/// What is written to a job. It closes at the end of the input.
pub(crate) type Input = mpsc::Receiver<Vec<u8>>;

pub struct Job {
    pub id: String,
    pub(crate) is_interactive: bool,
    pub(crate) has_begun: CancellationToken,
    output: watch::Sender<Output>,
    input: Mutex<Option<mpsc::Sender<Vec<u8>>>>,
    stop: Halt,
    remarks: Mutex<Vec<String>>,
    turn: Arc<tokio::sync::Mutex<()>>,
    note: Mutex<String>,
}

/// A signal to end, with the first reason that was given.
#[derive(Default)]
pub(crate) struct Halt {
    why: OnceLock<String>,
    pub(crate) token: CancellationToken,
}

pub struct JobHandle {
    job: Arc<Job>,
    reader: u64,
    kills: bool,
    turn: Option<OwnedMutexGuard<()>>,
}

impl Halt {
    /// Tells whether this was the first.
    pub(crate) fn raise(&self, why: &str) -> bool {
        let is_first = self.why.set(why.into()).is_ok();
        self.token.cancel();
        is_first
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        self.why.get().map(String::as_str)
    }

    pub(crate) async fn raised(&self) -> String {
        self.token.cancelled().await;
        self.reason().unwrap_or_default().into()
    }
}

impl Job {
    pub(crate) fn new(is_interactive: bool) -> Result<(Arc<Self>, Input)> {
        let (sender, input) = mpsc::channel(1);
        let job = Self {
            id: new_id()?,
            is_interactive,
            has_begun: CancellationToken::new(),
            output: watch::Sender::default(),
            input: Mutex::new(is_interactive.then_some(sender)),
            stop: Halt::default(),
            remarks: Mutex::default(),
            turn: Arc::default(),
            note: Mutex::default(),
        };
        Ok((Arc::new(job), input))
    }

    pub fn begun(&self) {
        self.has_begun.cancel();
    }

    /// Waits while a reader is behind.
    pub async fn print(&self, channel: Channel, bytes: &[u8]) {
        for piece in bytes.chunks(LARGEST_CHUNK) {
            let printed = self.output.subscribe().wait_for(Output::has_room).await.map(|it| it.end);
            if !self.is_interactive && printed.is_ok_and(|printed| printed >= MOST_OUTPUT) {
                self.stop(&format!("it printed more than the limit of {}", size(MOST_OUTPUT)));
                return std::future::pending().await;
            }
            self.output.send_modify(|output| output.push(channel, piece));
        }
    }

    /// Adds a line of the host's own to standard error, once.
    pub(crate) fn remark(&self, text: &str) {
        let mut remarks = self.remarks.lock();
        if remarks.len() < MOST_REMARKS && !remarks.iter().any(|made| made == text) {
            remarks.push(text.into());
            let line = format!("tenon: {text}\n");
            self.output.send_modify(|output| output.push(Channel::Stderr, line.as_bytes()));
        }
    }

    pub(crate) fn stop(&self, why: &str) {
        self.stop.raise(why);
    }

    /// Gives how `work` ends, unless the job is stopped first.
    pub(crate) async fn supervise(&self, work: impl Future<Output = Ending>) -> Ending {
        tokio::select! {
            biased;
            why = self.stop.raised() => Ending::Stopped(why),
            ending = work => ending,
        }
    }

    pub(crate) fn end(&self, ending: Ending) {
        self.output.send_modify(|output| output.ending = Some(ending));
    }

    pub(crate) fn is_running(&self) -> bool {
        self.output.borrow().ending.is_none()
    }

    pub(crate) async fn ended(&self) {
        let _ = self.output.subscribe().wait_for(|output| output.ending.is_some()).await;
    }

    /// With `kills`, dropping the handle kills the job.
    pub(crate) fn open(self: &Arc<Self>, kills: bool) -> JobHandle {
        let mut reader = 0;
        self.output.send_modify(|output| reader = output.open());
        JobHandle { job: self.clone(), reader, kills, turn: None }
    }
}

impl Witness for Job {
    fn denied(&self, cause: &str, remedy: &str) {
        if self.is_running() {
            self.remark(&format!("{cause}; to allow it, {remedy}"));
        }
    }
}

impl JobHandle {
    /// Returns as soon as there is output or an ending. Dropping the future loses nothing.
    pub async fn read(&self, patience: Duration) -> News {
        let (mut changes, mut news) = (self.job.output.subscribe(), News::default());
        let has_news = changes.wait_for(|output| output.has_news(self.reader));
        let _ = tokio::time::timeout(patience, async { has_news.await.map(drop) }).await;
        self.job.output.send_modify(|output| news = output.read(self.reader));
        news
    }

    pub fn seek(&self, position: u64) {
        self.job.output.send_modify(|output| output.seek(self.reader, position));
    }

    pub async fn write(&self, bytes: Vec<u8>) -> Result<()> {
        let closed = || Error::conflict("the job takes no more input");
        let input = self.job.input.lock().clone().ok_or_else(closed)?;
        if bytes.is_empty() { Ok(()) } else { input.send(bytes).await.map_err(|_| closed()) }
    }

    pub fn end_input(&self) {
        self.job.input.lock().take();
    }

    pub fn kill(&self) {
        self.job.stop("it was killed");
    }

    pub async fn take_turn(&mut self) {
        // Whoever has the turn must not be held up by a reader that is only waiting for it.
        self.job.output.send_modify(|output| output.close(self.reader));
        if self.turn.is_none() {
            self.turn = Some(self.job.turn.clone().lock_owned().await);
        }
        self.seek(u64::MAX);
    }

    pub fn end_turn(&mut self) {
        self.turn = None;
    }

    pub fn note(&self) -> String {
        self.job.note.lock().clone()
    }

    pub fn set_note(&self, note: String) -> Result<()> {
        NOTE.check(note.len() as u64).map(|()| *self.job.note.lock() = note)
    }

    /// For the host's own scripts: fails unless it exits with 0, and then tells its last words.
    pub(crate) async fn succeed(self) -> Result<()> {
        let mut said = Vec::new();
        let fault = loop {
            let news = self.read(Duration::MAX).await;
            said.extend(news.chunks.into_iter().flat_map(|(_, bytes)| bytes));
            said.drain(..said.len().saturating_sub(LAST_WORDS));
            match news.ending {
                Some(Ending::Exited(0)) => return Ok(()),
                Some(Ending::Exited(code)) => break format!("it exited with {code}"),
                Some(Ending::Stopped(why)) => break why,
                None => {}
            }
        };
        Err(Error::invalid(format!("{fault}\n{}", String::from_utf8_lossy(&said)).trim_end()))
    }
}

impl Drop for JobHandle {
    fn drop(&mut self) {
        if self.kills {
            self.job.stop("whoever started it has left");
        }
        self.job.output.send_modify(|output| output.close(self.reader));
    }
}
