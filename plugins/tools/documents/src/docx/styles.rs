//! What a paragraph or a run is, by its own properties and those of its styles.

use std::collections::HashMap;
use std::iter::successors;

use roxmltree::Node;

use super::spans::Emphasis;
use super::xml::Element;

/// Of styles that are based on each other, which may do so in a circle.
const LONGEST_CHAIN: usize = 16;
const BODY_OUTLINE_LEVEL: usize = 9;

pub(super) struct Styles<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl<'a> Styles<'a> {
    pub(super) fn new(root: Node<'a, 'a>) -> Self {
        Self(root.all("style").filter_map(|style| Some((style.get("styleId")?, style))).collect())
    }

    /// From 1 to 6. A style's id is in the author's language, but its name is in English.
    pub(super) fn heading_level(&self, paragraph: Node<'a, 'a>) -> Option<usize> {
        let own = paragraph.child("pPr")?;
        let by_style = |style: Node<'a, 'a>| {
            let by_name = match style.value("name").unwrap_or_default().to_lowercase().as_str() {
                "title" => Some(0),
                name => name
                    .strip_prefix("heading ")
                    .and_then(|n| n.parse::<usize>().ok()?.checked_sub(1)),
            };
            by_name.or_else(|| style.child("pPr")?.number("outlineLvl"))
        };
        let level = own
            .number("outlineLvl")
            .or_else(|| self.chain(own.value("pStyle")).find_map(by_style))?;
        (level < BODY_OUTLINE_LEVEL).then(|| level.min(5) + 1)
    }

    /// The list's id, and the level in it.
    pub(super) fn list(&self, paragraph: Node<'a, 'a>) -> Option<(&'a str, usize)> {
        let lists =
            || self.layers(paragraph, "pPr", "pStyle").filter_map(|layer| layer.child("numPr"));
        let id = lists().find_map(|list| list.value("numId"))?;
        Some((id, lists().find_map(|list| list.number("ilvl")).unwrap_or(0)))
    }

    /// Styles such as "List Bullet 2" nest by their name, each at the top of a list of its own.
    pub(super) fn nesting(&self, paragraph: Node<'a, 'a>) -> Option<usize> {
        let style = self.chain(paragraph.child("pPr")?.value("pStyle")).next()?;
        let (_, depth) = style.value("name")?.strip_prefix("List ")?.rsplit_once(' ')?;
        depth.parse::<usize>().ok()?.checked_sub(1)
    }

    /// `None` for hidden text.
    pub(super) fn emphasis(&self, run: Node<'a, 'a>) -> Option<Emphasis> {
        let layers = || self.layers(run, "rPr", "rStyle");
        let is = |name| layers().find_map(|layer| layer.switch(name)).unwrap_or(false);
        let position = layers().find_map(|layer| layer.value("vertAlign"));
        (!is("vanish")).then(|| Emphasis {
            bold: is("b"),
            italic: is("i"),
            struck: is("strike") || is("dstrike"),
            raised: position == Some("superscript"),
            lowered: position == Some("subscript"),
        })
    }

    /// The `properties` of `node` and then of its styles, the strongest first.
    fn layers(
        &self,
        node: Node<'a, 'a>,
        properties: &'static str,
        style: &'static str,
    ) -> impl Iterator<Item = Node<'a, 'a>> {
        let own = node.child(properties);
        let styles = self.chain(own.and_then(|own| own.value(style)));
        own.into_iter().chain(styles.filter_map(move |style| style.child(properties)))
    }

    fn chain(&self, id: Option<&str>) -> impl Iterator<Item = Node<'a, 'a>> {
        let find = |id: Option<&str>| self.0.get(id?).copied();
        successors(find(id), move |style| find(style.value("basedOn"))).take(LONGEST_CHAIN)
    }
}
