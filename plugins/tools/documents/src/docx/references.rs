//! What a paragraph points to in other parts: the targets of links, and notes.

use std::collections::HashMap;

use roxmltree::Node;

use super::xml::Element;

/// The targets of one part's relationships, by id.
pub(super) struct Links(HashMap<String, String>);

impl Links {
    pub(super) fn new(root: Node<'_, '_>) -> Self {
        let entry = |link: Node<'_, '_>| Some((link.get("Id")?.into(), link.get("Target")?.into()));
        Self(root.children().filter_map(entry).collect())
    }

    pub(super) fn target(&self, hyperlink: Node<'_, '_>) -> Option<String> {
        let address = self.0.get(hyperlink.get("id")?)?;
        Some(
            hyperlink.get("anchor").map_or(address.clone(), |anchor| format!("{address}#{anchor}")),
        )
    }
}

/// The numbers of footnotes, endnotes and comments, in the order of their first mention.
#[derive(Default)]
pub(super) struct Notes(HashMap<(String, String), usize>);

impl Notes {
    pub(super) fn refer(&mut self, reference: Node<'_, '_>) -> usize {
        let next = self.0.len() + 1;
        *self.0.entry(key(reference)).or_insert(next)
    }

    /// `None` if the text does not mention it.
    pub(super) fn number_of(&self, note: Node<'_, '_>) -> Option<usize> {
        self.0.get(&key(note)).copied()
    }
}

/// The same for a `footnoteReference` and its `footnote`.
fn key(node: Node<'_, '_>) -> (String, String) {
    (node.name().trim_end_matches("Reference").into(), node.get("id").unwrap_or_default().into())
}
