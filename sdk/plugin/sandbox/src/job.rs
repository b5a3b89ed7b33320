//! Makes commands, and follows jobs.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use crate::bindings::jobs;
use crate::{Channel, Command, Ending, News, Result};

impl Command {
    pub fn new(script: impl Into<String>) -> Self {
        Self {
            script: script.into(),
            arguments: Vec::new(),
            environment: Vec::new(),
            folder: None,
            input: Vec::new(),
            interactive: false,
            timeout_ms: None,
            extra: None,
        }
    }

    /// They stay text, where words within the script would be code.
    #[must_use]
    pub fn arguments(self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { arguments: arguments.into_iter().map(Into::into).collect(), ..self }
    }

    #[must_use]
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    #[must_use]
    pub fn seconds(self, timeout: u64) -> Self {
        Self { timeout_ms: Some(timeout.saturating_mul(1000)), ..self }
    }
}

/// All that a job has printed.
#[derive(Debug)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub ending: Ending,
}

/// A handle with a position of its own in the job's output.
pub struct Job(pub(crate) jobs::Job);

impl Job {
    /// Returns as soon as there is output or an ending.
    pub fn read(&self, patience: Duration) -> News {
        self.0.read(u64::try_from(patience.as_millis()).unwrap_or(u64::MAX))
    }

    /// Past the end, it goes to the end.
    pub fn seek(&self, position: u64) {
        self.0.seek(position);
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        Ok(self.0.write(bytes)?)
    }

    pub fn end_input(&self) {
        self.0.end_input();
    }

    pub fn kill(&self) {
        self.0.kill();
    }

    /// Waits until no other call has the turn, and then goes to the end of the output.
    pub fn take_turn(&self) {
        self.0.take_turn();
    }

    pub fn end_turn(&self) {
        self.0.end_turn();
    }

    /// What an earlier call has left for this one.
    pub fn note(&self) -> String {
        self.0.note()
    }

    pub fn set_note(&self, note: &str) -> Result<()> {
        Ok(self.0.set_note(note)?)
    }

    /// Gives each piece of output to `each`, until the job ends.
    pub fn follow(&self, mut each: impl FnMut(Channel, &[u8])) -> Ending {
        loop {
            let news = self.read(Duration::MAX);
            news.chunks.iter().for_each(|chunk| each(chunk.channel, &chunk.bytes));
            if let Some(ending) = news.ending {
                return ending;
            }
        }
    }

    pub fn output(&self) -> Output {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let ending = self.follow(|channel, bytes| match channel {
            Channel::Stdout => stdout.extend(bytes),
            Channel::Stderr => stderr.extend(bytes),
        });
        Output { stdout, stderr, ending }
    }
}

impl Output {
    /// Standard output if it has exited with 0, and otherwise why not.
    pub fn success(self) -> Result<Vec<u8>, String> {
        let said = String::from_utf8_lossy(&self.stderr);
        match self.ending {
            Ending::Exited(0) => Ok(self.stdout),
            Ending::Exited(code) if said.trim().is_empty() => Err(format!("it exited with {code}")),
            Ending::Exited(_) => Err(said.trim().into()),
            Ending::Stopped(why) => Err(why),
        }
    }
}

/// An interactive job as a stream: its standard output is read, and its input written.
pub struct Pipe {
    pub job: Job,
    /// How long one read may wait.
    pub patience: Duration,
    /// The last of its standard error.
    pub stderr: Vec<u8>,
    pub ending: Option<Ending>,
    unread: VecDeque<u8>,
}

const KEPT_OF_STDERR: usize = 4096;

impl From<Job> for Pipe {
    fn from(job: Job) -> Self {
        Self {
            job,
            patience: Duration::MAX,
            stderr: Vec::new(),
            ending: None,
            unread: VecDeque::new(),
        }
    }
}

impl io::BufRead for Pipe {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.unread.is_empty() && self.ending.is_none() {
            let news = self.job.read(self.patience);
            if news.chunks.is_empty() && news.ending.is_none() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            for chunk in news.chunks {
                match chunk.channel {
                    Channel::Stdout => self.unread.extend(chunk.bytes),
                    Channel::Stderr => self.stderr.extend(chunk.bytes),
                }
            }
            self.stderr.drain(..self.stderr.len().saturating_sub(KEPT_OF_STDERR));
            self.ending = news.ending;
        }
        self.unread.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.unread.consume(amount);
    }
}

impl io::Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::BufRead::fill_buf(self)?;
        self.unread.read(buffer)
    }
}

impl io::Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.job.write(bytes).map(|()| bytes.len());
        written.map_err(|error| io::Error::new(io::ErrorKind::BrokenPipe, error.message))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
