//! Word's XML, by local names: the strict and the transitional format differ only in namespaces.

use roxmltree::{Document, Node, ParsingOptions};
use tenon_plugin::{Error, Result, anyhow, ensure};

/// Each takes some 50 bytes in the tree.
const MOST_MARKUP: usize = 2_000_000;
/// The conversion recurses, and a guest's stack is small.
const DEEPEST: usize = 128;

/// Bounds all the parts of a document together.
#[derive(Default)]
pub(super) struct Parser {
    markup: usize,
}

impl Parser {
    pub(super) fn parse<'a>(&mut self, text: &'a str) -> Result<Document<'a>> {
        let count = |mark| text.bytes().filter(|byte| *byte == mark).count();
        let tags = count(b'<');
        self.markup += tags + count(b'=');
        ensure!(self.markup <= MOST_MARKUP, too_crowded());
        // The parser reserves a node for each tag, and doubles that if texts outnumber end tags.
        let nodes_limit = tags.max(MOST_MARKUP / 2) as u32;
        let options = ParsingOptions { nodes_limit, ..ParsingOptions::default() };
        let tree = Document::parse_with_options(text, options).map_err(|cause| match cause {
            roxmltree::Error::NodesLimitReached => too_crowded(),
            _ => anyhow!("its XML is damaged ({cause})"),
        })?;
        let is_too_deep = |node: Node<'_, '_>| node.ancestors().nth(DEEPEST).is_some();
        ensure!(!tree.descendants().any(is_too_deep), "its XML is nested over {DEEPEST} deep");
        Ok(tree)
    }
}

fn too_crowded() -> Error {
    anyhow!("it has too many tags and attributes: the limit is {MOST_MARKUP}")
}

pub(super) trait Element<'a>: Copy {
    fn name(self) -> &'a str;

    fn get(self, attribute: &str) -> Option<&'a str>;

    fn all(self, name: &str) -> impl Iterator<Item = Self>;

    fn child(self, name: &str) -> Option<Self> {
        self.all(name).next()
    }

    /// Of the property `<name val="…"/>`.
    fn value(self, name: &str) -> Option<&'a str> {
        self.child(name)?.get("val")
    }

    fn number(self, name: &str) -> Option<usize> {
        self.value(name)?.parse().ok()
    }

    /// `None` leaves it to the style.
    fn switch(self, name: &str) -> Option<bool> {
        Some(!matches!(self.child(name)?.get("val"), Some("0" | "false" | "off")))
    }

    /// Removed by a tracked change, or a second copy for older programs.
    fn is_left_out(self) -> bool {
        matches!(self.name(), "del" | "moveFrom" | "Fallback")
    }
}

impl<'a> Element<'a> for Node<'a, '_> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.attributes().find(|found| found.name() == attribute).map(|found| found.value())
    }

    fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }
}

/// The outermost elements below `node` with one of `names`, through wrappers such as content controls.
pub(super) fn within<'a, 'x>(node: Node<'a, 'x>, names: &[&str]) -> Vec<Node<'a, 'x>> {
    let kept = node.children().filter(|child| child.is_element() && !child.is_left_out());
    kept.flat_map(
        |child| if names.contains(&child.name()) { vec![child] } else { within(child, names) },
    )
    .collect()
}
