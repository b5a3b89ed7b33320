//! Collects the matching lines of one file after another.

use std::collections::VecDeque;
use std::fmt;

use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::Result;
use tenon_plugin::workspace::Location;

use crate::KIB;
use crate::text::{Lines, without_line_end};

/// In bytes. One line of minified code could otherwise fill a model's context.
const LONGEST_EXCERPT: usize = 400;
/// The bytes between two looks at the clock, each of which is a call to the host.
const STRETCH: usize = 64 * KIB;

#[derive(Serialize, JsonSchema)]
pub(super) struct Line {
    /// From the workspace's root.
    path: String,
    /// Counted from 1.
    line: u64,
    /// A long line is cut, which `…` marks.
    text: String,
    /// The line does not match, and is shown for the sake of one nearby.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    context: bool,
}

pub(super) struct Search {
    regex: Regex,
    context: usize,
    most_per_file: usize,
    limit: usize,
    matches: usize,
    lines: Vec<Line>,
}

impl Search {
    pub(super) fn new(regex: Regex, context: usize, first_only: bool, limit: usize) -> Self {
        let most_per_file = if first_only { 1 } else { usize::MAX };
        Self { regex, context, most_per_file, limit, matches: 0, lines: Vec::new() }
    }

    /// Leaves the rest of the file once `is_overdue`, since one file can outlast the call.
    pub(super) fn through(&mut self, file: &Location, is_overdue: impl Fn() -> bool) -> Result<()> {
        let Some(mut lines) = Lines::open(file)? else { return Ok(()) };
        let mut before = VecDeque::new();
        let (mut number, mut in_file, mut still_after, mut stretch) = (0, 0, 0, 0);
        while (in_file < self.most_per_file || still_after > 0)
            && let Some(line) = lines.next()?
        {
            if stretch >= STRETCH {
                if is_overdue() {
                    break;
                }
                stretch = 0;
            }
            stretch += line.len();
            number += 1;
            let text = without_line_end(&line);
            let shown = |focus, context| Line {
                path: file.to_string(),
                line: number,
                text: excerpt(text, focus),
                context,
            };
            if let Some(found) = self.regex.find(text) {
                in_file += 1;
                self.matches += usize::from(in_file <= self.most_per_file);
                if in_file > self.most_per_file || self.has_overflowed() {
                    break;
                }
                self.lines.extend(before.drain(..));
                self.lines.push(shown(found.start(), false));
                still_after = self.context;
            } else if still_after > 0 {
                self.lines.push(shown(0, true));
                still_after -= 1;
            } else if self.context > 0 {
                if before.len() == self.context {
                    before.pop_front();
                }
                before.push_back(shown(0, true));
            }
        }
        Ok(())
    }

    /// Whether there was a match beyond the limit.
    pub(super) fn has_overflowed(&self) -> bool {
        self.matches > self.limit
    }

    pub(super) fn into_lines(self) -> Vec<Line> {
        self.lines
    }
}

fn excerpt(line: &str, focus: usize) -> String {
    let latest_start = line.len().saturating_sub(LONGEST_EXCERPT);
    let start =
        line.floor_char_boundary(focus.saturating_sub(LONGEST_EXCERPT / 4).min(latest_start));
    let end = line.ceil_char_boundary(start + LONGEST_EXCERPT);
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    [ellipsis(start > 0), &line[start..end], ellipsis(end < line.len())].concat()
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.context { '-' } else { ':' };
        write!(f, "{}{separator}{}{separator}{}", self.path, self.line, self.text)
    }
}
