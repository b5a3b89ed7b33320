//! Assembles a reply from its pieces, and notes the events that tell of them.

mod finish;

use std::hash::{BuildHasher, RandomState};
use std::mem;
use std::time::SystemTime;

use serde_json::Value;

use crate::chat::{Content, Part, ToolCall};
use crate::{CallPiece, CallStart, Event, Failure, Result, Usage};

const LARGEST_ANSWER: usize = 32 << 20;
const MOST_PARTS: usize = 4096;

/// A reply while it arrives.
pub struct Answer {
    parts: Vec<Part>,
    /// The place of each call among the parts.
    calls: Vec<Slot>,
    usage: Option<Usage>,
    events: Vec<Event>,
    streamed: bool,
    size: usize,
    /// Keeps the ids that are made up here apart from those of other replies.
    pub(crate) salt: Option<u64>,
}

/// One part of the [`Answer`] that gave it.
#[derive(Clone, Copy, PartialEq)]
pub struct Slot(usize);

impl Answer {
    /// Unless it is `streamed`, its only events are usage and audio.
    pub fn new(streamed: bool) -> Self {
        let (parts, calls, events) = Default::default();
        Self { parts, calls, usage: None, events, streamed, size: 0, salt: None }
    }

    /// Continues the last part if that is text with nothing kept, or else begins one.
    pub fn text(&mut self, piece: &str) -> Option<Slot> {
        self.continue_last(Content::Text(String::new()), piece)
    }

    /// Like [`text`](Self::text).
    pub fn reasoning(&mut self, piece: &str) -> Option<Slot> {
        self.continue_last(Content::Reasoning(String::new()), piece)
    }

    /// Like [`text`](Self::text).
    pub fn refusal(&mut self, piece: &str) -> Option<Slot> {
        self.continue_last(Content::Refusal(String::new()), piece)
    }

    /// Begins a part, with no event. Text that stays empty is left out, unless something is kept.
    pub fn open(&mut self, content: Content) -> Slot {
        if let Content::Media(media) = &content {
            self.hold(media.data.len());
        }
        self.parts.push(content.into());
        Slot(self.parts.len() - 1)
    }

    /// Begins a call. An id that is empty or taken is replaced.
    pub fn call(&mut self, id: &str, name: &str) -> Slot {
        let index = self.calls.len() as u32;
        let has_id = |part: &Part| matches!(&part.content, Content::ToolCall(it) if it.id == id);
        let id = if id.is_empty() || self.parts.iter().any(has_id) {
            let salt =
                self.salt.get_or_insert_with(|| RandomState::new().hash_one(SystemTime::now()));
            format!("call_{salt:016x}_{index}")
        } else {
            id.to_owned()
        };
        self.hold(id.len() + name.len());
        if self.streamed {
            self.events.push(Event::CallStart(CallStart {
                index,
                id: id.clone(),
                name: name.into(),
            }));
        }
        let call = ToolCall { id, name: name.into(), arguments: String::new() };
        let slot = self.open(Content::ToolCall(call));
        self.calls.push(slot);
        slot
    }

    /// Adds to a part's text, or to a call's arguments.
    pub fn append(&mut self, slot: Slot, piece: &str) {
        let call = self.calls.iter().position(|call| *call == slot);
        let Some(text) = self.written(slot) else { return };
        // Groq gives `null` to a tool with no parameters.
        if piece.is_empty() || (call.is_some() && text.is_empty() && piece == "null") {
            return;
        }
        text.push_str(piece);
        self.hold(piece.len());
        if self.streamed {
            let piece = piece.to_owned();
            self.events.push(match (call, &self.parts[slot.0].content) {
                (Some(index), _) => {
                    Event::CallArguments(CallPiece { index: index as u32, arguments: piece })
                }
                (_, Content::Reasoning(_)) => Event::Reasoning(piece),
                (_, Content::Refusal(_)) => Event::Refusal(piece),
                _ => Event::Text(piece),
            });
        }
    }

    /// Takes the vendor's final word on a part. What the pieces left out becomes one more.
    pub fn settle(&mut self, slot: Slot, whole: &str) {
        let Some(text) = self.written(slot).filter(|_| !whole.is_empty()) else { return };
        match whole.strip_prefix(text.as_str()) {
            Some(rest) => self.append(slot, rest),
            None => {
                whole.clone_into(text);
                self.hold(whole.len());
            }
        }
    }

    /// Sets what the vendor needs back with a part.
    pub fn keep(&mut self, slot: Slot, opaque: &Value) {
        let opaque = opaque.to_string();
        self.hold(opaque.len());
        self.parts[slot.0].opaque = Some(opaque);
    }

    /// Leaves a part out of the reply.
    pub fn discard(&mut self, slot: Slot) {
        self.parts[slot.0] = Content::Text(String::new()).into();
    }

    /// Counts bytes that a decoder holds itself toward the limit on an answer.
    pub fn hold(&mut self, bytes: usize) {
        self.size = self.size.saturating_add(bytes);
    }

    /// Replaces the usage so far.
    pub fn usage(&mut self, usage: Usage) {
        if self.usage.as_ref() != Some(&usage) {
            self.events.push(Event::Usage(usage.clone()));
            self.usage = Some(usage);
        }
    }

    /// Passes sound on, and does not keep it.
    pub fn audio(&mut self, sound: Vec<u8>) {
        self.events.push(Event::Audio(sound));
    }

    pub(crate) fn flush(&mut self, push: &mut dyn FnMut(&[Event])) {
        if !self.events.is_empty() {
            push(&self.events);
            self.events.clear();
        }
    }

    pub(crate) fn check_limits(&self) -> Result<()> {
        if self.size > LARGEST_ANSWER {
            return Err(Failure::too_large("the answer", LARGEST_ANSWER));
        }
        if self.parts.len() > MOST_PARTS {
            return Err(Failure::over_limit(format!("the answer has over {MOST_PARTS} parts")));
        }
        Ok(())
    }

    fn continue_last(&mut self, blank: Content, piece: &str) -> Option<Slot> {
        if piece.is_empty() {
            return None;
        }
        let continues = self.parts.last().is_some_and(|last| {
            last.opaque.is_none() && mem::discriminant(&last.content) == mem::discriminant(&blank)
        });
        let slot = if continues { Slot(self.parts.len() - 1) } else { self.open(blank) };
        self.append(slot, piece);
        Some(slot)
    }

    fn written(&mut self, slot: Slot) -> Option<&mut String> {
        text_of(&mut self.parts[slot.0].content)
    }
}

fn text_of(content: &mut Content) -> Option<&mut String> {
    match content {
        Content::Text(text) | Content::Reasoning(text) | Content::Refusal(text) => Some(text),
        Content::ToolCall(call) => Some(&mut call.arguments),
        Content::Media(_) | Content::ImageUrl(_) | Content::ToolResult(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chat::Finish;

    #[test]
    fn an_answer_has_limits_on_its_size_and_its_parts() {
        let mut long = Answer::new(false);
        long.text(&"x".repeat(LARGEST_ANSWER));
        assert!(long.check_limits().is_ok());
        long.text("x");
        assert_eq!(long.check_limits().unwrap_err().should_retry, Some(false));

        let mut many = Answer::new(false);
        for _ in 0..=MOST_PARTS {
            many.open(Content::Text(String::new()));
        }
        assert!(many.check_limits().is_err());
    }

    #[test]
    fn made_up_ids_differ_between_replies() {
        let parts = || {
            let mut answer = Answer::new(false);
            answer.call("", "look");
            answer.finish(Finish::Stop).unwrap().parts
        };
        assert_ne!(parts(), parts());
    }
}
