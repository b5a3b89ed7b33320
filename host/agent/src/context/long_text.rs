//! Results and files that are too long to show. They go to the thread's blobs, and the model pages
//! through them.

use serde::Deserialize;
use serde_json::{Value, json};
use tenon_types::agent::Piece;
use tenon_types::model::{Content, Media, Tool};
use tenon_types::{Error, Result};

use super::Window;
use crate::run::Outcome;
use crate::slot::Slot;

pub(crate) const READ_MORE: &str = "read-more";
/// However small the context.
pub(super) const ALWAYS_SHOWN: usize = 512;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    message: u64,
    #[serde(default)]
    part: usize,
    #[serde(default)]
    offset: usize,
}

pub(super) fn tool() -> Tool {
    let number = json!({ "type": "integer", "minimum": 0 });
    let schema = json!({
        "type": "object",
        "properties": { "message": number, "part": number, "offset": number },
        "required": ["message", "offset"],
    });
    Tool {
        name: READ_MORE.into(),
        description: "Reads on in a result or a file that was cut short. The note at the cut gives the arguments.".into(),
        schema: schema.to_string(),
        strict: false,
    }
}

pub(crate) fn is_long_text(piece: &Piece) -> bool {
    match piece {
        Piece::ToolResult { blob, .. } => blob.is_some(),
        Piece::File { mime_type, size, .. } => {
            !super::prompt::is_media(mime_type) && *size > ALWAYS_SHOWN as u64
        }
        _ => false,
    }
}

pub(super) fn note(message: u64, part: usize, offset: usize) -> String {
    let arguments = json!({ "message": message, "part": part, "offset": offset });
    format!("\n[Cut short. For more, call {READ_MORE} with {arguments}]")
}

/// From `offset` on, with a note if there is more.
pub(super) fn page(text: &str, window: Window, [message, part, offset]: [u64; 3]) -> String {
    let start = text.floor_char_boundary(offset as usize);
    let end = text.floor_char_boundary(start + window.inline_bytes());
    let more = (end < text.len()).then(|| note(message, part as usize, end));
    format!("{}{}", &text[start..end], more.unwrap_or_default())
}

pub(crate) async fn fit(
    slot: &Slot,
    project: &str,
    context: Option<u32>,
    mut outcome: Outcome,
) -> Outcome {
    let shown = outcome.text.floor_char_boundary(Window::new(context).inline_bytes());
    if shown < outcome.text.len() {
        let start = outcome.text[..shown].into();
        let whole = std::mem::replace(&mut outcome.text, start);
        match slot.place.keep(&slot.place.blobs(project, &slot.id), whole.into()).await {
            Ok(blob) => outcome.blob = Some(blob),
            Err(error) => outcome.text += &format!("\n[The rest could not be kept: {error}]"),
        }
    }
    outcome
}

/// It reaches only this thread's log and blobs.
pub(crate) async fn read_more(
    slot: &Slot,
    project: &str,
    window: Window,
    arguments: Value,
) -> Result<String> {
    let Arguments { message, part, offset } = crate::builder::read_arguments(arguments)?;
    let entry = slot.log().entry(message).await?;
    let (Some(Piece::ToolResult { blob: Some(blob), .. }) | Some(Piece::File { blob, .. })) =
        entry.message().and_then(|it| it.parts.get(part))
    else {
        return Err(Error::invalid(format!("part {part} of message {message} was not cut short")));
    };
    let bytes = slot.place.blobs(project, &slot.id).get(*blob).await?;
    let text =
        super::prompt::as_text(&bytes).ok_or_else(|| Error::invalid("that file is not text"))?;
    if offset >= text.len() {
        return Err(Error::invalid(format!(
            "`offset` is past the end, which is at {}",
            text.len()
        )));
    }
    Ok(page(&text, window, [message, part as u64, offset as u64]))
}

impl Slot {
    /// A file goes to a blob. If there is no room for it, a text says so.
    pub(crate) async fn piece_of(&self, project: &str, content: Content) -> Piece {
        match content {
            Content::Text(text) | Content::ImageUrl(text) => Piece::Text { text },
            Content::Reasoning(text) => Piece::Reasoning { text },
            Content::Refusal(text) => Piece::Refusal { text },
            Content::ToolCall(it) => {
                Piece::ToolCall { id: it.id, name: it.name, arguments: it.arguments }
            }
            Content::ToolResult(result) => Piece::Text { text: result.text },
            Content::Media(media) => match self.keep_file(project, media).await {
                Ok(file) => file,
                Err(error) => Piece::Text { text: format!("[A file could not be kept: {error}]") },
            },
        }
    }

    pub(crate) async fn keep_file(
        &self,
        project: &str,
        Media { mime_type, data, name }: Media,
    ) -> Result<Piece> {
        let size = data.len() as u64;
        let blob = self.place.keep(&self.place.blobs(project, &self.id), data.into()).await?;
        Ok(Piece::File { blob, name, mime_type, size })
    }
}
