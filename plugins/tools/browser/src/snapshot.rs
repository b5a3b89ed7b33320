//! What the tools tell of the page, at a length that suits a model.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tenon_plugin::{Reply, Result};

use crate::loading::Document;
use crate::page::Page;
use crate::tree::Tree;

const LONGEST_TREE: usize = 16 * 1024;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Snapshot {
    url: String,
    title: String,
    /// That of HTTP.
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u64>,
    /// What else has happened, such as a dialog.
    remarks: Vec<String>,
    tree: String,
    /// The `from_line` that gives the rest of the tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_line: Option<usize>,
}

impl Page {
    pub(crate) fn snapshot(mut self, from_line: usize) -> Result<Reply<Snapshot>> {
        let Document { url, title, status } = self.document()?;
        let whole: Tree = self.ask("Accessibility.getFullAXTree", json!({}))?;
        let (mut tree, mut next_line) = (String::new(), None);
        let lines = whole.lines(self.chromium.note.document);
        for (number, line) in lines.iter().enumerate().skip(from_line) {
            if !tree.is_empty() && tree.len() + line.len() >= LONGEST_TREE {
                next_line = Some(number);
                break;
            }
            tree.extend([line.as_str(), "\n"]);
        }
        let remarks = self.remarks;
        Ok(Reply::displayed(Snapshot { url, title, status, remarks, tree, next_line }))
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?} at {}", self.title, self.url)?;
        if let Some(status @ 400..) = self.status {
            writeln!(f, "The server answered with {status}.")?;
        }
        self.remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        write!(f, "\n{}", self.tree)?;
        match self.next_line {
            Some(line) => write!(f, "[For the rest, take a snapshot with from_line {line}.]"),
            None => Ok(()),
        }
    }
}
