//! What a service is told of a run that has ended: the data of `host:run.finished`.

use std::collections::VecDeque;

use serde_json::{Value, json};
use tenon_types::Result;
use tenon_types::agent::{Author, Happening, Piece, ThreadMessage};
use tenon_types::text::truncate;

use crate::head::Head;
use crate::slot::Slot;

const LONGEST_TEXT: usize = 8 * 1024;
/// Of a call's arguments, and of its result.
const LONGEST_DETAIL: usize = 1024;
/// Past this, the middle of the run is left out.
const ALL_TEXT: usize = 96 * 1024;

impl Slot {
    /// `first` is the event that began the run, and `last` the one that ended it.
    pub(crate) async fn report(&self, [first, last]: [u64; 2]) -> Result<Option<Value>> {
        let head = self.place.documents.get::<Head>(&self.id).await?;
        let Some(head) = head.filter(|head| !head.is_deleted) else { return Ok(None) };
        // The message that began it is the event before.
        let (mut place, mut ended) = (first.saturating_sub(2), None);
        let (mut messages, mut bytes) = (VecDeque::new(), 0);
        while place < last {
            let entries = self.log().after(place).await?;
            place = entries.last().map_or(last, |entry| entry.event.id);
            for entry in entries.iter().filter(|entry| entry.event.id <= last) {
                match &entry.event.what {
                    Happening::RunEnded { run } if run.id == first => ended = Some(run.clone()),
                    Happening::Message { message } => {
                        for said in lines_of(message) {
                            let size = said.to_string().len();
                            messages.push_back((said, size));
                            bytes += size;
                        }
                        while bytes > ALL_TEXT
                            && let Some((_, size)) = messages.remove(1)
                        {
                            bytes -= size;
                        }
                    }
                    _ => {}
                }
            }
        }
        let Some(run) = ended else { return Ok(None) };
        let agent = &head.origin.agent;
        Ok(Some(json!({
            "thread": head.id,
            "run": run.id,
            "agent": agent,
            "model": self.place.playbook(agent).ok().map(|it| it.definition.model.clone()),
            "status": run.status,
            "messages": Vec::from_iter(messages.into_iter().map(|(said, _)| said)),
        })))
    }
}

/// Without reasoning and files.
fn lines_of(message: &ThreadMessage) -> impl Iterator<Item = Value> {
    let role = if message.role == Author::User { "user" } else { "assistant" };
    message.parts.iter().filter_map(move |piece| match piece {
        Piece::Text { text } | Piece::Refusal { text } => {
            Some(json!({ "role": role, "text": truncate(text, LONGEST_TEXT) }))
        }
        Piece::ToolCall { name, arguments, .. } => Some(
            json!({ "role": "call", "tool": name, "text": truncate(arguments, LONGEST_DETAIL) }),
        ),
        Piece::ToolResult { name, status, text, .. } => {
            let text = truncate(text, LONGEST_DETAIL);
            Some(json!({ "role": "result", "tool": name, "status": status, "text": text }))
        }
        Piece::Reasoning { .. } | Piece::File { .. } => None,
    })
}
