//! What a person types, read so that waiting for it can be given up.

use std::io::{self, BufRead};
use std::time::Duration;

use rustix::termios::{QueueSelector, tcflush};
use tenon_types::{Error, Result};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::terminal;

/// Lines that follow each other this closely were pasted, and are one message.
const PASTE_GAP: Duration = Duration::from_millis(25);
const LINES_AHEAD: usize = 64;

pub(super) struct Keyboard {
    lines: mpsc::Receiver<String>,
}

/// Ctrl-C, which no longer ends the process.
pub(super) struct Interrupts(Signal);

impl Keyboard {
    /// `None` where there is nobody to ask.
    pub(super) fn open() -> Option<Self> {
        terminal::is_attended().then(|| {
            let (sender, lines) = mpsc::channel(LINES_AHEAD);
            // A read cannot be cancelled, so the thread ends with the process.
            std::thread::spawn(move || {
                let mut lines = io::stdin().lock().split(b'\n').map_while(Result::ok);
                lines.try_for_each(|it| sender.blocking_send(String::from_utf8_lossy(&it).into()))
            });
            Self { lines }
        })
    }

    /// Asks until there is an answer. `None` at Ctrl-D.
    pub(super) async fn ask(&mut self, prompt: &str) -> Option<String> {
        loop {
            terminal::prompt(prompt);
            let Some(mut text) = self.lines.recv().await else {
                terminal::remark("");
                return None;
            };
            while let Ok(Some(line)) = timeout(PASTE_GAP, self.lines.recv()).await {
                text.extend(["\n", &line]);
            }
            if !text.trim().is_empty() {
                return Some(text.trim_end().into());
            }
        }
    }

    /// What was typed before a question was shown must not answer it.
    pub(super) fn forget(&mut self) {
        let _ = tcflush(io::stdin(), QueueSelector::IFlush);
        while self.lines.try_recv().is_ok() {}
    }
}

impl Interrupts {
    pub(super) fn catch() -> Result<Self> {
        let caught = signal(SignalKind::interrupt());
        caught.map(Self).map_err(|cause| Error::internal("listen for signals", cause))
    }

    /// `None` if Ctrl-C comes first.
    pub(super) async fn unless<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            done = work => Some(done),
            _ = self.0.recv() => {
                terminal::end_typed_line();
                None
            }
        }
    }
}
