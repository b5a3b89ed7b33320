//! What the host notes during one call. It outlives the instance, so a call that is cut off still
//! has its logs.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tenon_types::limits::KIB;
use tenon_types::text::{size, truncate};
use tenon_types::{Access, Code, Error, Grant, LogLevel, LogLine};

use crate::schedule::Pace;
use crate::{Bounds, Footprint, Host};

/// The newest are kept, since the cause of a crash comes last.
const LOG_BYTES: usize = 64 * KIB as usize;
const LONGEST_LINE: usize = 8 * KIB as usize;
/// What a line is charged beside its text, so that empty ones are bounded too.
const LINE_OVERHEAD: usize = 32;

pub(crate) struct Ledger {
    pub(crate) bounds: Arc<Bounds>,
    pub(crate) pace: Pace,
    pub(crate) footprint: Arc<Footprint>,
    notes: Mutex<Notes>,
    unseen: OnceLock<Unseen>,
}

/// What a guest may have missed without being denied anything.
pub(crate) enum Unseen {
    Folder,
    Dotenv,
}

#[derive(Default)]
struct Notes {
    lines: VecDeque<LogLine>,
    log_bytes: usize,
    dropped_lines: usize,
    unfinished_stdout: Vec<u8>,
    unfinished_stderr: Vec<u8>,
    written: u64,
    hint: Option<String>,
}

/// The grant's limit on writes, or the workspace's storage, is used up.
pub(crate) struct WriteLimitReached;

impl Ledger {
    pub(crate) fn new(bounds: Arc<Bounds>, host: Option<&dyn Host>) -> Arc<Self> {
        let footprint = host.map(Host::footprint).unwrap_or_default();
        Arc::new(Self {
            bounds,
            pace: Pace::default(),
            footprint,
            notes: Mutex::default(),
            unseen: OnceLock::new(),
        })
    }

    pub(crate) fn log(&self, level: LogLevel, message: &str) {
        self.notes.lock().push(level, message);
    }

    /// Splits standard output or error into lines.
    pub(crate) fn print(&self, stream: LogLevel, bytes: &[u8]) {
        let mut notes = self.notes.lock();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let line = notes.unfinished(stream);
            let room = (LONGEST_LINE + 1).saturating_sub(line.len());
            line.extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                notes.finish_line(stream);
            }
        }
    }

    /// Records that the guest was refused something, and what its grant would need.
    pub(crate) fn deny(&self, cause: &str, needs: &Grant) {
        self.footprint.lacked(cause, needs, &self.bounds.grant);
        self.deny_with(cause, Some(&format!("to allow it, {}", (self.bounds.remedy)(needs))));
    }

    /// Like [`deny`](Self::deny), for what no grant would allow.
    pub(crate) fn deny_with(&self, cause: &str, remedy: Option<&str>) {
        self.footprint.denied(cause);
        let hint = remedy.map_or_else(|| cause.into(), |remedy| format!("{cause}; {remedy}"));
        let mut notes = self.notes.lock();
        if notes.hint.as_ref() != Some(&hint) {
            notes.push(LogLevel::Warn, &hint);
            notes.hint = Some(hint);
        }
    }

    pub(crate) fn note_unseen(&self, unseen: Unseen) {
        self.unseen.get_or_init(|| unseen);
    }

    /// For a call that fails with no better hint.
    pub(crate) fn guess(&self, failure: &str) -> Option<String> {
        let (condition, needs) = match self.unseen.get()? {
            Unseen::Dotenv => (
                "the folder may hold `.env*` files, which are hidden; to reach them",
                Grant { dotenv: true, ..Grant::default() },
            ),
            // Some language runtimes ask for the folder whatever the tool does.
            Unseen::Folder if !is_about_files(failure) => return None,
            Unseen::Folder => (
                "the plugin has no folder; if it needs one",
                Grant { files: Some(Access::Write), ..Grant::default() },
            ),
        };
        Some(format!("{condition}, {}", (self.bounds.remedy)(&needs)))
    }

    pub(crate) fn charge_write(&self, bytes: u64) -> Result<(), WriteLimitReached> {
        let limit = self.bounds.grant.writes();
        let mut notes = self.notes.lock();
        let wanted = notes.written.saturating_add(bytes);
        if wanted <= limit {
            notes.written = wanted;
            return Ok(());
        }
        drop(notes);
        let needs = Grant { write_bytes: Some(limit.max(KIB) * 2), ..Grant::default() };
        self.deny(
            &format!("the call tried to write more than its limit of {}", size(limit)),
            &needs,
        );
        Err(WriteLimitReached)
    }

    /// Takes from the workspace's quota.
    pub(crate) async fn charge_storage(&self, bytes: u64) -> Result<(), WriteLimitReached> {
        let storage = self.bounds.tenant.storage.as_ref().ok_or(WriteLimitReached)?;
        storage.take(bytes).await.map_err(|error| {
            self.deny_with(&error.message, error.hint.as_deref());
            WriteLimitReached
        })
    }

    /// Both of those, for a guest that can be told why not.
    pub(crate) async fn charge(&self, written: u64, stored: u64) -> tenon_types::Result<()> {
        let refusal = |cause: &str| Error::new(Code::TooLarge, cause);
        self.charge_write(written)
            .map_err(|_| refusal("the call has reached its limit on writes"))?;
        self.charge_storage(stored).await.map_err(|_| refusal("the workspace's storage is full"))
    }

    /// Like [`charge_storage`](Self::charge_storage), where that needs no waiting.
    pub(crate) fn try_charge_storage(&self, bytes: u64) -> bool {
        self.bounds.tenant.storage.as_ref().is_some_and(|storage| storage.try_take(bytes))
    }

    /// The call's logs, and the hint for its failure.
    pub(crate) fn close(&self) -> (Vec<LogLine>, Option<String>) {
        let mut notes = std::mem::take(&mut *self.notes.lock());
        for stream in [LogLevel::Stdout, LogLevel::Stderr] {
            if !notes.unfinished(stream).is_empty() {
                notes.finish_line(stream);
            }
        }
        if notes.dropped_lines > 0 {
            let (dropped, kept) = (notes.dropped_lines, size(LOG_BYTES as u64));
            let message = format!(
                "{dropped} earlier lines were dropped: a call keeps its last {kept} of logs"
            );
            notes.lines.push_front(LogLine { level: LogLevel::Warn, message });
        }
        (notes.lines.into(), notes.hint)
    }
}

fn is_about_files(failure: &str) -> bool {
    let failure = failure.to_lowercase();
    ["file", "folder", "director", "workspace", "os error"].iter().any(|it| failure.contains(it))
}

impl Notes {
    fn unfinished(&mut self, stream: LogLevel) -> &mut Vec<u8> {
        if stream == LogLevel::Stdout {
            &mut self.unfinished_stdout
        } else {
            &mut self.unfinished_stderr
        }
    }

    fn finish_line(&mut self, stream: LogLevel) {
        let line = std::mem::take(self.unfinished(stream));
        self.push(stream, String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
    }

    fn push(&mut self, level: LogLevel, message: &str) {
        let message = truncate(message, LONGEST_LINE).into_owned();
        self.log_bytes += message.len() + LINE_OVERHEAD;
        self.lines.push_back(LogLine { level, message });
        while self.log_bytes > LOG_BYTES
            && let Some(oldest) = self.lines.pop_front()
        {
            self.log_bytes -= oldest.message.len() + LINE_OVERHEAD;
            self.dropped_lines += 1;
        }
    }
}
