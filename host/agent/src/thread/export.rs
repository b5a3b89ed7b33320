//! A whole thread as a file, a piece at a time.

use serde_json::json;
use tenon_kernel::{Place, Principal};
use tenon_types::Result;
use tenon_types::agent::{Author, Event, Happening, Piece, Thread};

use crate::Agents;
use crate::log::Log;

pub struct Export {
    place: Place,
    thread: Thread,
    is_markdown: bool,
    /// The last event that it has written. Absent before the start.
    written: Option<u64>,
    has_ended: bool,
}

impl Agents {
    /// A `Transcript` in JSON, or the conversation in Markdown.
    pub async fn export(
        &self,
        who: &Principal,
        workspace: &str,
        id: &str,
        is_markdown: bool,
    ) -> Result<Export> {
        let (place, head) = self.read(who, workspace, id).await?;
        Ok(Export { place, thread: head.view(), is_markdown, written: None, has_ended: false })
    }
}

impl Export {
    pub async fn next(&mut self) -> Result<Option<String>> {
        let Some(written) = self.written else {
            self.written = Some(0);
            return Ok(Some(match self.is_markdown {
                true => format!("# {}\n", escape(&self.thread.title)),
                false => format!(r#"{{"thread":{},"events":["#, json!(self.thread)),
            }));
        };
        if written >= self.thread.last_event {
            let is_first = !std::mem::replace(&mut self.has_ended, true);
            return Ok((is_first && !self.is_markdown).then(|| "]}\n".into()));
        }
        let mut entries =
            Log { place: &self.place, thread: &self.thread.id }.after(written).await?;
        entries.retain(|entry| entry.event.id <= self.thread.last_event);
        self.written =
            Some(entries.last().ok_or_else(|| crate::slot::no_thread(&self.thread.id))?.event.id);
        let write = |event: &Event| match self.is_markdown {
            true => markdown(event),
            false => format!("{}{}", if event.id == 1 { "" } else { "," }, json!(event)),
        };
        Ok(Some(entries.iter().map(|entry| write(&entry.event)).collect()))
    }
}

/// What was said is quoted and the rest is fenced, so that nothing can pass for another's words.
fn markdown(event: &Event) -> String {
    let message = match &event.what {
        Happening::Message { message } => message,
        Happening::RunEnded { run } if let Some(error) = &run.error => {
            return format!("\nThe run failed:\n{}", fenced(&error.message));
        }
        _ => return String::new(),
    };
    let by = escape(message.by.as_deref().unwrap_or(if message.role == Author::User {
        "User"
    } else {
        "Assistant"
    }));
    let heading = (message.role != Author::Tool)
        .then(|| format!("\n## {by}, {}\n", message.at.to_the_second()));
    let pieces = message.parts.iter().map(|piece| match piece {
        Piece::Text { text } | Piece::Refusal { text } => {
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            format!("\n{}", String::from_iter(text.lines().map(|line| format!("> {line}\n"))))
        }
        Piece::ToolCall { name, arguments, .. } => {
            format!("\nCall of {}:\n{}", escape(name), fenced(arguments))
        }
        Piece::ToolResult { name, text, status, .. } => {
            format!(
                "\nResult of {} ({}):\n{}",
                escape(name),
                tenon_types::json::variant_name(status),
                fenced(text)
            )
        }
        Piece::File { name, blob, .. } => {
            format!("\nFile {} ({blob})\n", escape(name.as_deref().unwrap_or_default()))
        }
        Piece::Reasoning { .. } => String::new(),
    });
    heading.into_iter().chain(pieces).collect()
}

fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}\n{text}\n{fence}\n")
}

fn escape(line: &str) -> String {
    let marked = |c: char| "\\`*[]<>&".contains(c).then_some('\\').into_iter().chain([c]);
    line.replace(char::is_control, " ").chars().flat_map(marked).collect()
}
