//! As much of a text file as a model can take at once.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::workspace::Location;
use tenon_plugin::{Context, Result, ensure, invalid};

use crate::MIB;
use crate::text::Lines;

const DEFAULT_LINES: u64 = 2000;
const MOST_CHARACTERS: usize = 50_000;
/// Beyond this, counting the lines would take longer than reading the page.
const LARGEST_COUNTED: u64 = 64 * MIB as u64;

#[derive(Clone, Copy)]
pub(super) struct Window {
    offset: i64,
    lines: u64,
    column: usize,
}

impl Window {
    pub(super) fn new(offset: Option<i64>, limit: Option<u64>, column: Option<usize>) -> Self {
        Self {
            offset: offset.unwrap_or(1),
            lines: limit.unwrap_or(DEFAULT_LINES),
            column: column.unwrap_or(1).max(1),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Page {
    /// With the file's own line ends.
    content: String,
    /// That of the file. `content` is decoded already.
    encoding: String,
    first_line: u64,
    /// Absent for a very large file that was not read to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    total_lines: Option<u64>,
    /// The arguments that continue where this page stops. Absent at the end of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Position>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Position {
    offset: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
}

impl Page {
    pub(super) fn read(file: &Location, size: u64, window: Window) -> Result<Self> {
        let open = || {
            Lines::open(file)?.with_context(|| {
                format!("`{file}` is a binary file of {size} bytes; give `bytes` to read it raw")
            })
        };
        let before = match window.offset {
            ..0 => open()?.skip(u64::MAX)?.saturating_sub(window.offset.unsigned_abs()),
            offset => offset.unsigned_abs().saturating_sub(1),
        };
        let mut lines = open()?;
        let skipped = lines.skip(before)?;
        let first_line = before + 1;
        ensure!(
            before == 0 || !lines.is_at_end()?,
            invalid!("there is no line {first_line}: `{file}` ends at line {skipped}")
        );

        let mut content = String::new();
        let (consumed, next) = fill(&mut content, &mut lines, first_line, window)?;
        let is_counted = next.is_none() || size <= LARGEST_COUNTED;
        let rest = is_counted.then(|| lines.skip(u64::MAX)).transpose()?;
        let total_lines = rest.map(|rest| before + consumed + rest);
        Ok(Self { content, encoding: lines.encoding().to_string(), first_line, total_lines, next })
    }
}

/// Returns how many lines it took from `lines`, and where the next page starts.
fn fill(
    content: &mut String,
    lines: &mut Lines,
    first_line: u64,
    window: Window,
) -> Result<(u64, Option<Position>)> {
    let (mut taken, mut room) = (0, MOST_CHARACTERS);
    while taken < window.lines
        && let Some(line) = lines.next()?
    {
        let (offset, is_first) = (first_line + taken, taken == 0);
        taken += 1;
        let (_, line) = split_after(&line, if is_first { window.column - 1 } else { 0 });
        match split_after(line, room) {
            (whole, "") => {
                room -= whole.chars().count();
                content.push_str(whole);
            }
            // Only a line that is longer than a page is cut.
            (part, _) if is_first => {
                content.push_str(part);
                return Ok((taken, Some(Position { offset, column: Some(window.column + room) })));
            }
            _ => return Ok((taken, Some(Position { offset, column: None }))),
        }
    }
    let next = Position { offset: first_line + taken, column: None };
    Ok((taken, (!lines.is_at_end()?).then_some(next)))
}

fn split_after(text: &str, characters: usize) -> (&str, &str) {
    text.split_at(text.char_indices().nth(characters).map_or(text.len(), |(index, _)| index))
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.total_lines == Some(0) {
            return f.write_str("[The file is empty.]");
        }
        for (number, line) in (self.first_line..).zip(self.content.lines()) {
            writeln!(f, "{number}\t{line}")?;
        }
        let Some(Position { offset, column }) = &self.next else { return Ok(()) };
        match self.total_lines {
            Some(total) => write!(f, "[The file ends at line {total}.")?,
            None => write!(f, "[The file goes on.")?,
        }
        match column {
            Some(column) => write!(f, " Continue with offset {offset} and column {column}.]"),
            None => write!(f, " Continue with offset {offset}.]"),
        }
    }
}
