//! What a conversion gives: Markdown of a bounded size, and facts about the file.

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Result, ensure};

use crate::MIB;

/// A small file can ask for far more, by repeating what it holds once.
const LONGEST: usize = 32 * MIB;

#[derive(Default)]
pub(crate) struct Document {
    markdown: String,
    pub(crate) details: Details,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Details {
    /// Of an HTML page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    /// Of the whole PDF.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) total_pages: Option<usize>,
    /// All that the workbook has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) sheets: Vec<String>,
    /// That a CSV file was read with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) separator: Option<char>,
    /// What `content` leaves out, or may have wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) notes: Vec<String>,
}

impl Document {
    pub(crate) fn markdown(&self) -> &str {
        &self.markdown
    }

    /// Adds a block below an empty line.
    pub(crate) fn block(&mut self, markdown: &str) -> Result<()> {
        self.append("\n\n", markdown)
    }

    /// Continues the last block on a new line.
    pub(crate) fn line(&mut self, markdown: &str) -> Result<()> {
        self.append("\n", markdown)
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.details.notes.push(note.into());
    }

    fn append(&mut self, gap: &str, markdown: &str) -> Result<()> {
        let gap = if self.markdown.is_empty() || markdown.is_empty() { "" } else { gap };
        let length = self.markdown.len() + gap.len() + markdown.len();
        check_length(length)?;
        if length > self.markdown.capacity() {
            // Doubling from any other size would overshoot the limit.
            self.markdown.reserve_exact(length.next_power_of_two() - self.markdown.len());
        }
        self.markdown.extend([gap, markdown]);
        Ok(())
    }
}

/// For text on its way into a document.
pub(crate) fn check_length(bytes: usize) -> Result<()> {
    ensure!(bytes <= LONGEST, "it comes to over {} MiB of Markdown", LONGEST / MIB);
    Ok(())
}
