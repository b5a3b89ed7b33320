//! What a model is shown of a thread. The log itself is never shortened.

mod long_text;
mod prompt;

use std::sync::Arc;

use tenon_types::Result;
use tenon_types::agent::{AGENT_TOOL_PREFIX, Author, BUILDER, Happening, Piece, ThreadMessage};
use tenon_types::model::{BYTES_PER_TOKEN, Chat, Content, Message, Speaker};

pub(crate) use self::long_text::{READ_MORE, fit, is_long_text, read_more};
pub(crate) use self::prompt::Prompt;
use crate::builder;
use crate::head::Head;
use crate::log::{Entry, Log};

/// For a model whose settings give none.
const USUAL_WINDOW: u32 = 128_000;
const IMAGE_BYTES: usize = 1500 * BYTES_PER_TOKEN;

/// A model's context, in bytes of text.
#[derive(Clone, Copy)]
pub(crate) struct Window(usize);

impl Window {
    pub(crate) fn new(tokens: Option<u32>) -> Self {
        Self(tokens.unwrap_or(USUAL_WINDOW) as usize * BYTES_PER_TOKEN)
    }

    /// Of one result or attachment.
    fn inline_bytes(self) -> usize {
        (self.0 / 8).clamp(long_text::ALWAYS_SHOWN, 32 * 1024)
    }

    /// Of a transcript that is summarised in one request.
    pub(crate) fn piece_bytes(self) -> usize {
        (self.0 / 2).max(1024)
    }

    pub(crate) fn summary_tokens(self) -> u32 {
        (self.0 / BYTES_PER_TOKEN / 8).clamp(64, 4096) as u32
    }
}

/// The last summary, and the messages after those that it stands for.
#[derive(Clone, Default)]
pub(crate) struct Conversation {
    summary: Option<Arc<Entry>>,
    messages: Vec<Arc<Entry>>,
}

impl Conversation {
    /// It reads nothing before `summarised`, so its cost does not grow with the thread.
    pub(crate) async fn read(log: Log<'_>, summarised: u64, end: u64) -> Result<Self> {
        let (mut conversation, mut place) = (Self::default(), summarised);
        while place < end {
            let entries = log.after(place).await?;
            place = entries.last().map_or(end, |last| last.event.id);
            conversation.extend(&entries);
        }
        Ok(conversation)
    }

    pub(crate) fn extend(&mut self, entries: &[Arc<Entry>]) {
        for entry in entries {
            match entry.event.what {
                Happening::Message { .. } => self.messages.push(entry.clone()),
                Happening::Summary { through, .. } => {
                    self.messages.retain(|message| message.event.id > through);
                    self.summary = Some(entry.clone());
                }
                Happening::Heard { message, ref text } => self.cut_to_heard(message, text),
                _ => {}
            }
        }
    }

    /// Its provider's own data goes too, since that may be signed over the whole text.
    fn cut_to_heard(&mut self, id: u64, heard: &str) {
        let Some(place) = self.messages.iter().rposition(|it| it.event.id == id) else { return };
        let mut event = self.messages.remove(place).event.clone();
        if let Happening::Message { message } = &mut event.what {
            message.cut_to(heard);
            if !message.parts.is_empty() {
                self.messages.insert(place, Arc::new(Entry { event, opaque: Vec::new() }));
            }
        }
    }

    pub(crate) fn summary(&self) -> Option<&str> {
        match &self.summary.as_ref()?.event.what {
            Happening::Summary { text, .. } => Some(text),
            _ => None,
        }
    }

    fn messages(&self) -> impl DoubleEndedIterator<Item = &ThreadMessage> {
        self.messages.iter().filter_map(|entry| entry.message())
    }

    /// Ids may repeat from one reply to the next, so it is the last of that id.
    pub(crate) fn arguments_of(&self, call: &str) -> Option<&str> {
        self.messages().rev().flat_map(|message| &message.parts).find_map(|piece| match piece {
            Piece::ToolCall { id, arguments, .. } if id == call => Some(arguments.as_str()),
            _ => None,
        })
    }

    pub(crate) fn last_words_of_person(&self) -> String {
        self.messages().rfind(|it| it.role == Author::User).map(|it| it.text()).unwrap_or_default()
    }

    pub(crate) fn has_media(&self) -> bool {
        let mut pieces = self.messages().flat_map(|message| &message.parts);
        pieces.any(|it| matches!(it, Piece::File { mime_type, .. } if prompt::is_media(mime_type)))
    }

    /// Where to cut once `chat` fills three quarters of the window, so that one quarter is kept.
    pub(crate) fn cut_if_crowded(
        &self,
        window: Window,
        chat: &Chat,
        measured: Option<(u64, u64)>,
    ) -> Option<usize> {
        let since = |id| self.messages().filter(|it| it.id > id).map(weight).sum::<usize>();
        let counted = measured.map_or(0, |(id, tokens)| {
            (tokens as usize).saturating_mul(BYTES_PER_TOKEN).saturating_add(since(id))
        });
        let cut = self
            .cut(window.0 / 4)
            .filter(|_| counted.max(size_of_chat(chat)) > window.0 / 4 * 3)?;
        // Where instructions and tools fill it, a summary at each step would gain nothing.
        (self.messages().take(cut).map(weight).sum::<usize>() > window.0 / 16).then_some(cut)
    }

    /// The window is smaller than it was thought to be.
    pub(crate) fn cut_after_overflow(&self) -> Option<usize> {
        self.cut(self.messages().map(weight).sum::<usize>() / 3)
    }

    /// The place of the first message to keep. It is never a result, so calls stay with theirs.
    fn cut(&self, kept_bytes: usize) -> Option<usize> {
        let (mut kept, mut cut) = (0, None);
        for (place, message) in
            Vec::from_iter(self.messages()).into_iter().enumerate().skip(1).rev()
        {
            kept += weight(message);
            if kept > kept_bytes && cut.is_some() {
                break;
            }
            if message.role != Author::Tool {
                cut = Some(place);
            }
        }
        cut
    }

    /// Of the messages before `cut`, with the id of the last.
    pub(crate) fn transcript(&self, cut: usize) -> (String, u64) {
        let (mut text, mut through) = (String::new(), 0);
        for message in self.messages().take(cut) {
            through = message.id;
            let speaker = if message.role == Author::User { "Person" } else { "Assistant" };
            text.extend(message.parts.iter().map(|piece| match piece {
                Piece::Text { text } | Piece::Refusal { text } => format!("{speaker}: {text}\n"),
                Piece::ToolCall { name, arguments, .. } => {
                    format!("Assistant calls {name}: {arguments}\n")
                }
                Piece::ToolResult { name, text, .. } => {
                    format!("Result {through} of {name}: {text}\n")
                }
                Piece::File { name, .. } => {
                    format!("[file {} in message {through}]\n", name.as_deref().unwrap_or_default())
                }
                Piece::Reasoning { .. } => String::new(),
            }));
        }
        (text, through)
    }
}

/// In bytes of text that would take as much of a context.
fn weight(message: &ThreadMessage) -> usize {
    let of_piece = |piece: &Piece| match piece {
        Piece::Text { text } | Piece::Reasoning { text } | Piece::Refusal { text } => text.len(),
        Piece::ToolCall { name, arguments: text, .. } | Piece::ToolResult { name, text, .. } => {
            name.len() + text.len()
        }
        Piece::File { mime_type, size, .. } if mime_type.starts_with("text/") => {
            (*size as usize).min(32 * 1024)
        }
        Piece::File { .. } => IMAGE_BYTES,
    };
    message.parts.iter().map(of_piece).sum::<usize>() + 16
}

fn size_of_chat(chat: &Chat) -> usize {
    let tools = chat.tools.iter().map(|it| it.name.len() + it.description.len() + it.schema.len());
    let parts =
        chat.messages.iter().flat_map(|message| &message.parts).map(|part| match &part.content {
            Content::Text(text) | Content::Reasoning(text) | Content::Refusal(text) => text.len(),
            Content::ToolCall(call) => call.name.len() + call.arguments.len(),
            Content::ToolResult(result) => result.text.len() + result.media.len() * IMAGE_BYTES,
            Content::Media(_) | Content::ImageUrl(_) => IMAGE_BYTES,
        });
    tools.chain(parts).map(|bytes| bytes + 16).sum()
}

/// A request of the host's own.
pub(crate) fn brief(instructions: &str, text: String) -> Chat {
    let message = |speaker, text| Message { speaker, parts: vec![Content::Text(text).into()] };
    let messages =
        vec![message(Speaker::System, instructions.into()), message(Speaker::User, text)];
    Chat { messages, ..Chat::default() }
}

/// Whether the host itself answers it in this thread.
pub(crate) fn is_own_tool(head: &Head, name: &str) -> bool {
    name == READ_MORE || *head.origin.agent == *BUILDER && builder::has_tool(name)
}

/// Whether a workflow may give a tool this name.
pub(crate) fn is_free_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        && name != READ_MORE
        && !name.starts_with(AGENT_TOOL_PREFIX)
}

#[cfg(test)]
mod tests {
    use tenon_types::Timestamp;
    use tenon_types::agent::Event;

    use super::*;

    #[test]
    fn a_cut_never_parts_a_result_from_its_call_and_keeps_the_last_message() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let (count, at) = (random.u64(1..12), Timestamp::now());
            let entry = |id| {
                let role = random.choice([Author::User, Author::Assistant, Author::Tool]).unwrap();
                let parts = vec![Piece::Text { text: "x".repeat(random.usize(..400)) }];
                let message = ThreadMessage { id, at, role, by: None, parts, queued_as: None };
                Arc::new(Entry {
                    event: Event { id, at, what: Happening::Message { message } },
                    opaque: vec![],
                })
            };
            let conversation =
                Conversation { summary: None, messages: (1..=count).map(entry).collect() };
            let roles: Vec<_> = conversation.messages().map(|it| it.role).collect();
            match conversation.cut(random.usize(..2000)) {
                Some(cut) => assert!(cut > 0 && roles[cut] != Author::Tool),
                None => assert!(roles[1..].iter().all(|role| *role == Author::Tool)),
            }
        }
    }
}
