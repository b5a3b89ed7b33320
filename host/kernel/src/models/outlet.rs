//! What a provider pushes: counted, held to a size, and passed on.

use std::time::Instant;

use parking_lot::Mutex;
use tenon_runtime::Sink;
use tenon_types::model::{Answer, Content, Event, Tokens};
use tenon_types::text::size;
use tenon_types::{Error, Reason, Result};

use super::EventSink;
use super::history::Renamed;

/// Sound is larger than text.
const AUDIO_ALLOWANCE: u64 = 16;

/// Between a request's attempts and its caller.
pub(super) struct Outlet {
    events: Option<EventSink>,
    renamed: Renamed,
    largest: u64,
    seen: Mutex<Seen>,
}

/// Of the attempt that is running.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen {
    pub(super) tokens: Option<Tokens>,
    pub(super) text_bytes: usize,
    audio_bytes: usize,
    pub(super) first_output: Option<Instant>,
}

impl Seen {
    pub(super) fn is_silent(&self) -> bool {
        self.text_bytes + self.audio_bytes == 0
    }
}

impl Outlet {
    pub(super) fn new(events: Option<EventSink>, renamed: Renamed, largest: u64) -> Self {
        Self { events, renamed, largest, seen: Mutex::default() }
    }

    pub(super) fn has_sent(&self) -> bool {
        self.is_streamed() && !self.seen().is_silent()
    }

    pub(super) fn is_streamed(&self) -> bool {
        self.events.is_some()
    }

    pub(super) fn seen(&self) -> Seen {
        *self.seen.lock()
    }

    pub(super) fn begin_attempt(&self) {
        *self.seen.lock() = Seen::default();
    }

    /// Sends the answer of a provider that pushed nothing. Gives the last count of tokens.
    pub(super) async fn finish(
        &self,
        answer: &mut Answer,
        tokens: Option<Tokens>,
    ) -> Result<Option<Tokens>> {
        match (self.seen().is_silent(), self.is_streamed()) {
            (true, true) => self.push(answer.events()).await?,
            (true, false) => self.note(|seen| seen.text_bytes = answer.size())?,
            (false, _) => {}
        }
        self.note(|seen| seen.tokens = tokens.or(seen.tokens))?;
        if let Answer::Chat(reply) = answer {
            for part in &mut reply.parts {
                if let Content::ToolCall(call) = &mut part.content {
                    self.renamed.restore(&mut call.name);
                }
            }
        }
        Ok(self.seen().tokens)
    }

    fn count(&self, events: &mut Vec<Event>) -> Result<()> {
        self.note(|seen| {
            events.retain_mut(|event| {
                let bytes = event.size();
                match event {
                    Event::Usage(tokens) => seen.tokens = Some(*tokens),
                    Event::Audio(_) => seen.audio_bytes += bytes,
                    Event::CallStart { name, .. } => {
                        self.renamed.restore(name);
                        seen.text_bytes += bytes;
                    }
                    _ => seen.text_bytes += bytes,
                }
                bytes > 0
            });
            if !events.is_empty() {
                seen.first_output.get_or_insert_with(Instant::now);
            }
        })
    }

    fn note(&self, change: impl FnOnce(&mut Seen)) -> Result<()> {
        let mut seen = self.seen.lock();
        change(&mut seen);
        if seen.text_bytes as u64 + seen.audio_bytes as u64 / AUDIO_ALLOWANCE > self.largest {
            let message = format!("the reply is larger than the limit of {}", size(self.largest));
            return Err(Error::tool_failed(Reason::ResultTooLarge, message));
        }
        Ok(())
    }
}

#[async_trait::async_trait]
impl Sink for Outlet {
    async fn push(&self, mut events: Vec<Event>) -> Result<()> {
        self.count(&mut events)?;
        if let Some(sink) = self.events.as_ref().filter(|_| !events.is_empty()) {
            // A reader that leaves also drops the request.
            let _ = sink.send(events).await;
        }
        Ok(())
    }
}
