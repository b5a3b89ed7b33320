//! Makes a message of the command line, its files and standard input.

use std::io::{self, IsTerminal};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::fs::{FileType, fstat};
use tenon_types::Result;
use tenon_types::agent::{Attachment, SendMode};
use tenon_types::limits::{MIB, SizeLimit};

use crate::input;

/// The host has limits of its own. These keep a wrong pipe or path from filling memory.
const TEXT: SizeLimit = SizeLimit { what: "a message", bytes: 16 * MIB, flag: None };
const FILE: SizeLimit = SizeLimit { what: "an attachment", bytes: 128 * MIB, flag: None };

pub(super) fn text(given: Option<String>) -> Result<String> {
    let kind = fstat(io::stdin()).map(|it| FileType::from_raw_mode(it.st_mode));
    let has_input = match given {
        // Whatever else a parent process leaves there may never end.
        Some(_) => matches!(kind, Ok(FileType::Fifo | FileType::RegularFile)),
        None => !io::stdin().is_terminal(),
    };
    let piped = has_input.then(|| input::text("-", TEXT)).transpose()?;
    let parts = given.iter().chain(&piped).map(|part| part.trim_end());
    Ok(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"))
}

pub(super) fn attachment(path: &str) -> Result<Attachment> {
    Ok(Attachment {
        name: Path::new(path).file_name().unwrap_or_default().to_string_lossy().into(),
        mime_type: None,
        data: BASE64_STANDARD.encode(input::file_within(path, FILE)?),
    })
}

pub(super) fn mode(text: &str) -> Result<SendMode, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "write queue, steer or interrupt")
}
