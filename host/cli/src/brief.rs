//! One line for each part of a message that is not words.

use tenon_types::agent::{CallStatus, Piece};
use tenon_types::text::{size, truncate};

const LONGEST: usize = 160;

pub(crate) fn piece(piece: &Piece) -> Option<String> {
    match piece {
        Piece::ToolCall { name, arguments, .. } => Some(call(name, arguments)),
        Piece::ToolResult { name, status, text, .. } => {
            let (mark, outcome) = match status {
                CallStatus::Ok => ('✓', ""),
                CallStatus::Failed => ('✗', " failed"),
                CallStatus::Denied => ('✗', " was denied"),
                CallStatus::Unknown => ('?', " was cut off"),
                CallStatus::NotRun => ('✗', " did not run"),
            };
            Some(line(&format!("{mark} {name}{outcome}: {text}")))
        }
        Piece::File { name, mime_type, size: bytes, .. } => {
            let name = name.as_deref().unwrap_or("a file");
            Some(line(&format!("+ {name} ({mime_type}, {})", size(*bytes))))
        }
        Piece::Text { .. } | Piece::Reasoning { .. } | Piece::Refusal { .. } => None,
    }
}

pub(crate) fn call(name: &str, arguments: &str) -> String {
    line(&format!("→ {name} {arguments}"))
}

/// The start of `text`, on one line.
pub(crate) fn line(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().take(LONGEST).collect();
    truncate(&words.join(" "), LONGEST).into()
}
