//! Gathers what a paragraph says from its runs, links, fields, pictures and equations.

use roxmltree::Node;
use tenon_plugin::Result;
use tenon_text::html;

use super::references::{Links, Notes};
use super::spans::{Emphasis, Spans};
use super::styles::Styles;
use super::xml::{Element, within};
use crate::document::check_length;
use crate::markdown;

pub(super) struct Paragraph<'p, 'a> {
    styles: &'p Styles<'a>,
    links: &'p Links,
    notes: &'p mut Notes,
    spans: Spans,
    /// Those that have begun and not ended, the innermost last.
    fields: Vec<Field>,
    text_boxes: Vec<Node<'a, 'a>>,
    /// Of all targets: many links can repeat a long one.
    link_bytes: usize,
}

#[derive(Default)]
struct Field {
    instruction: String,
    /// Where its result begins.
    mark: Option<usize>,
}

impl<'p, 'a> Paragraph<'p, 'a> {
    pub(super) fn new(styles: &'p Styles<'a>, links: &'p Links, notes: &'p mut Notes) -> Self {
        let (spans, fields, text_boxes) = Default::default();
        Self { styles, links, notes, spans, fields, text_boxes, link_bytes: 0 }
    }

    /// Returns the inline Markdown, and the text boxes that are anchored in it.
    pub(super) fn read(mut self, node: Node<'a, 'a>) -> Result<(String, Vec<Node<'a, 'a>>)> {
        self.children(node, Emphasis::default())?;
        Ok((self.spans.render().trim().into(), self.text_boxes))
    }

    fn children(&mut self, node: Node<'a, 'a>, emphasis: Emphasis) -> Result<()> {
        let mut kept = node.children().filter(|child| !child.is_left_out());
        kept.try_for_each(|child| self.element(child, emphasis))
    }

    fn element(&mut self, node: Node<'a, 'a>, emphasis: Emphasis) -> Result<()> {
        match node.name() {
            "pPr" | "rPr" | "sdtPr" | "rt" => {}
            "r" => self.styles.emphasis(node).map_or(Ok(()), |own| self.children(node, own))?,
            "t" => self.spans.text(&node.text().unwrap_or_default().replace('\n', " "), emphasis),
            "br" if matches!(node.get("type"), Some("page" | "column")) => {
                self.spans.text(" ", emphasis)
            }
            "br" | "cr" => self.spans.text("\n", emphasis),
            "tab" | "ptab" => self.spans.text(" ", emphasis),
            "noBreakHyphen" => self.spans.text("-", emphasis),
            "hyperlink" | "fldSimple" => {
                let mark = self.spans.mark();
                self.children(node, emphasis)?;
                let target = node.get("instr").and_then(hyperlink_of_field).map(String::from);
                self.link(mark, target.or_else(|| self.links.target(node)).as_deref())?;
            }
            "instrText" => {
                if let Some(field) = self.fields.last_mut() {
                    field.instruction += node.text().unwrap_or_default();
                }
            }
            "fldChar" => self.field_boundary(node)?,
            "footnoteReference" | "endnoteReference" | "commentReference" => {
                self.spans.markup(format!("[^{}]", self.notes.refer(node)));
            }
            "drawing" | "pict" => self.drawing(node),
            "num" | "d" => self.bracketed("(", node)?,
            "den" => self.bracketed("/(", node)?,
            "sup" => self.bracketed("^(", node)?,
            "sub" => self.bracketed("_(", node)?,
            "rad" => self.bracketed("√(", node)?,
            _ => self.children(node, emphasis)?,
        }
        Ok(())
    }

    /// The parts of an equation would run together, and a half would read as 12.
    fn bracketed(&mut self, opening: &str, node: Node<'a, 'a>) -> Result<()> {
        self.spans.text(opening, Emphasis::default());
        self.children(node, Emphasis::default())?;
        self.spans.text(")", Emphasis::default());
        Ok(())
    }

    fn field_boundary(&mut self, node: Node<'a, 'a>) -> Result<()> {
        match (node.get("fldCharType"), self.fields.last_mut()) {
            (Some("begin"), _) => self.fields.push(Field::default()),
            (Some("separate"), Some(field)) => field.mark = Some(self.spans.mark()),
            _ => {
                if let Some(Field { instruction, mark: Some(mark) }) = self.fields.pop() {
                    self.link(mark, hyperlink_of_field(&instruction))?;
                }
            }
        }
        Ok(())
    }

    fn link(&mut self, mark: usize, target: Option<&str>) -> Result<()> {
        if let Some(target) = target.and_then(|target| html::destination(target, None)) {
            self.link_bytes += target.len();
            check_length(self.link_bytes)?;
            self.spans.link(mark, &target.replace('|', "%7C").replace('\\', "%5C"));
        }
        Ok(())
    }

    /// A picture without a description is decoration.
    fn drawing(&mut self, node: Node<'a, 'a>) {
        let description = within(node, &["docPr"]).first().and_then(|found| found.get("descr"));
        if let Some(description) = description.filter(|text| !text.trim().is_empty()) {
            self.spans.markup(format!("![{}]()", markdown::inline(description.trim())));
        }
        self.text_boxes.extend(within(node, &["txbxContent"]));
    }
}

/// Of `HYPERLINK "…"`. With `\l` first, it leads to a place in the same document.
fn hyperlink_of_field(instruction: &str) -> Option<&str> {
    instruction.trim().strip_prefix("HYPERLINK")?.trim_start().strip_prefix('"')?.split('"').next()
}
