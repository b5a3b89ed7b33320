//! The accessibility tree as text: a line for each node that tells something.

use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde_json::value::RawValue;

const LONGEST_TEXT: usize = 2000;
const LONGEST_URL: usize = 200;
const DEEPEST_INDENT: usize = 16;
/// Without a name, these only group or style their children.
const PLAIN: [&str; 10] = [
    "generic",
    "none",
    "paragraph",
    "strong",
    "emphasis",
    "code",
    "LabelText",
    "MenuListPopup",
    "LayoutTableRow",
    "LayoutTable",
];
const SILENT: [&str; 3] = ["InlineTextBox", "LineBreak", "ListMarker"];
const USABLE: [&str; 7] = ["button", "link", "option", "tab", "menuitem", "checkbox", "treeitem"];
const STATES: [&str; 6] = ["checked", "pressed", "selected", "expanded", "disabled", "required"];

/// Chromium's numbers for nodes begin again in each process, so a ref also names its document.
pub(crate) struct Ref {
    pub(crate) document: u64,
    pub(crate) node: u64,
}

impl Ref {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (document, node) = text.strip_prefix('p')?.split_once('e')?;
        Some(Self { document: document.parse().ok()?, node: node.parse().ok()? })
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "p{}e{}", self.document, self.node)
    }
}

#[derive(Deserialize)]
pub(crate) struct Tree {
    /// The root comes first.
    nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    node_id: String,
    ignored: bool,
    role: Field,
    name: Field,
    value: Field,
    properties: Vec<Property>,
    child_ids: Vec<String>,
    #[serde(rename = "backendDOMNodeId")]
    element: Option<u64>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Field,
}

/// Raw, since it may be of any type, or hold half of a surrogate pair.
#[derive(Default, Deserialize)]
struct Field {
    value: Option<Box<RawValue>>,
}

impl Field {
    fn text(&self) -> String {
        let raw = self.value.as_ref().map_or("", |raw| raw.get());
        let text: String =
            serde_json::from_str(raw).unwrap_or_else(|_| raw.trim_matches('"').into());
        Vec::from_iter(text.split_whitespace()).join(" ")
    }
}

impl Tree {
    pub(crate) fn lines(&self, document: u64) -> Vec<String> {
        let mut unseen: HashMap<_, _> = self.nodes.iter().map(|it| (&it.node_id, it)).collect();
        let top = self.nodes.first().into_iter().flat_map(|root| root.child_ids.iter().rev());
        // Each with its depth, and the nearest ancestor that has a line.
        let mut waiting: Vec<_> = top.map(|id| (id, 0_usize, None::<&Node>)).collect();
        let mut lines = Vec::new();
        while let Some((id, mut depth, mut above)) = waiting.pop() {
            let Some(node) = unseen.remove(id) else {
                continue;
            };
            if SILENT.contains(&&*node.role.text()) {
                continue;
            }
            if let Some(line) = node.line(document, above) {
                lines.push(format!("{}{line}", "  ".repeat(depth.min(DEEPEST_INDENT))));
                (depth, above) = (depth + 1, Some(node));
            }
            // What is within a field repeats its value.
            if node.property("editable").is_none_or(|kind| kind != "plaintext") {
                waiting.extend(node.child_ids.iter().rev().map(|id| (id, depth, above)));
            }
        }
        lines
    }
}

impl Node {
    fn property(&self, name: &str) -> Option<String> {
        self.properties.iter().find(|it| it.name == name).map(|it| it.value.text())
    }

    fn line(&self, document: u64, above: Option<&Self>) -> Option<String> {
        let (role, name, value) = (self.role.text(), self.name.text(), self.value.text());
        let is_usable = USABLE.contains(&&*role) || self.property("focusable").is_some();
        let is_plain = name.is_empty() && PLAIN.contains(&&*role) || role == "LayoutTableCell";
        if self.ignored || is_plain && !is_usable {
            return None;
        }
        if role == "StaticText" {
            let is_told = name.is_empty() || above.is_some_and(|it| it.name.text().contains(&name));
            return (!is_told).then(|| format!("{:?}", clip(&name, LONGEST_TEXT)));
        }
        let mut words = vec![role.clone()];
        words.extend((!name.is_empty()).then(|| format!("{:?}", clip(&name, LONGEST_TEXT))));
        let node = self.element.filter(|_| is_usable);
        words.extend(node.map(|node| format!("[{}]", Ref { document, node })));
        words.extend((!value.is_empty()).then(|| format!("= {:?}", clip(&value, LONGEST_TEXT))));
        words.extend(STATES.iter().filter_map(|state| match &*self.property(state)? {
            "true" => Some((*state).into()),
            "mixed" => Some(format!("partly {state}")),
            _ => None,
        }));
        let url = self.property("url").filter(|_| role == "link");
        words.extend(url.map(|url| clip(&url, LONGEST_URL)));
        Some(words.join(" "))
    }
}

pub(crate) fn clip(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.into() }
}
