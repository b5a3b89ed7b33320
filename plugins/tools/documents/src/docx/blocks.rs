//! Writes paragraphs, headings, lists and tables.

use std::iter::repeat_n;

use roxmltree::Node;
use tenon_plugin::Result;

use super::numbering::{Marker, Numbering};
use super::paragraph::Paragraph;
use super::references::{Links, Notes};
use super::styles::Styles;
use super::xml::{Element, within};
use crate::document::{Document, check_length};
use crate::markdown;

/// As many as Word allows.
const MOST_COLUMNS: usize = 63;

pub(super) struct Blocks<'a> {
    pub(super) styles: Styles<'a>,
    pub(super) numbering: Numbering<'a>,
    /// Of the part that is being read.
    pub(super) links: Links,
    pub(super) notes: Notes,
}

impl<'a> Blocks<'a> {
    pub(super) fn write(&mut self, container: Node<'a, 'a>, document: &mut Document) -> Result<()> {
        // The levels of the list items that the next one may be nested in.
        let mut open_levels: Vec<usize> = Vec::new();
        for node in within(container, &["p", "tbl"]) {
            if node.name() == "tbl" {
                open_levels.clear();
                self.table(node, document)?;
                continue;
            }
            let (text, text_boxes) = self.read(node)?;
            match (self.styles.heading_level(node), self.marker(node)) {
                _ if text.is_empty() => {}
                (None, Some((marker, level))) => {
                    let add = if open_levels.is_empty() { Document::block } else { Document::line };
                    open_levels.retain(|open| *open < level);
                    add(document, &("    ".repeat(open_levels.len()) + &item(&marker, &text)))?;
                    open_levels.push(level);
                }
                (Some(level), marker) => {
                    open_levels.clear();
                    document.block(&format!(
                        "{} {}",
                        "#".repeat(level),
                        labelled(marker, &text)
                    ))?;
                }
                (None, None) => {
                    open_levels.clear();
                    document.block(&markdown::unmarked(&text))?;
                }
            }
            text_boxes.into_iter().try_for_each(|text_box| self.write(text_box, document))?;
        }
        Ok(())
    }

    /// For a cell or a note, which cannot hold blocks.
    pub(super) fn one_line(&mut self, container: Node<'a, 'a>) -> Result<String> {
        let mut line = String::new();
        for node in within(container, &["p", "tr"]) {
            let (text, nested, gap) = if node.name() == "tr" {
                (String::new(), within(node, &["tc"]), " · ")
            } else {
                let (text, text_boxes) = self.read(node)?;
                (labelled(self.marker(node), &text), text_boxes, "<br>")
            };
            let mut whole = text;
            for inner in nested {
                join(&mut whole, gap, &self.one_line(inner)?)?;
            }
            join(&mut line, "<br>", &whole)?;
        }
        Ok(line)
    }

    fn table(&mut self, table: Node<'a, 'a>, document: &mut Document) -> Result<()> {
        let (mut rows, mut length) = (Vec::new(), 0);
        for row in within(table, &["tr"]) {
            let cells = self.cells(row)?;
            length += cells.iter().map(|cell| cell.len() + " | ".len()).sum::<usize>();
            check_length(length)?;
            if cells.iter().any(|cell| !cell.is_empty()) {
                rows.push((cells.len(), markdown::row(cells)));
            }
        }
        let width = rows.iter().map(|(width, _)| *width).max().unwrap_or(0);
        let mut lines = rows.into_iter().map(|(own, row)| row + &"  |".repeat(width - own));
        if let Some(header) = lines.next() {
            document.block(&header)?;
            document.line(&markdown::rule(width))?;
        }
        lines.try_for_each(|line| document.line(&line))
    }

    /// A merged cell has its text in its first column, and leaves the others empty.
    fn cells(&mut self, row: Node<'a, 'a>) -> Result<Vec<String>> {
        if row.child("trPr").is_some_and(|properties| properties.child("del").is_some()) {
            return Ok(Vec::new());
        }
        let columns = |node: Node<'a, 'a>, properties, name| {
            node.child(properties)
                .and_then(|found| found.number(name))
                .unwrap_or(0)
                .min(MOST_COLUMNS)
        };
        let mut cells = vec![String::new(); columns(row, "trPr", "gridBefore")];
        for cell in within(row, &["tc"]) {
            cells.push(self.one_line(cell)?);
            cells.extend(repeat_n(
                String::new(),
                columns(cell, "tcPr", "gridSpan").saturating_sub(1),
            ));
        }
        Ok(cells)
    }

    fn read(&mut self, paragraph: Node<'a, 'a>) -> Result<(String, Vec<Node<'a, 'a>>)> {
        Paragraph::new(&self.styles, &self.links, &mut self.notes).read(paragraph)
    }

    /// With its level. A paragraph that a tracked change deletes is not counted.
    fn marker(&mut self, paragraph: Node<'a, 'a>) -> Option<(Marker, usize)> {
        let end_mark = paragraph.child("pPr")?.child("rPr");
        let is_deleted = end_mark.is_some_and(|mark| mark.children().any(Element::is_left_out));
        let (list, level) = self.styles.list(paragraph).filter(|_| !is_deleted)?;
        Some((
            self.numbering.next(list, level)?,
            level.max(self.styles.nesting(paragraph).unwrap_or(0)),
        ))
    }
}

/// Markdown numbers only in digits, so another label follows a bullet.
fn item(marker: &Marker, text: &str) -> String {
    let is_number =
        |label: &str| label.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u16>().is_ok());
    match marker {
        Marker::Bullet => format!("- {}", markdown::unmarked(text)),
        Marker::Label(label) if is_number(label) => format!("{label} {}", markdown::unmarked(text)),
        Marker::Label(label) => format!("- {} {text}", markdown::line(label)),
    }
}

fn labelled(marker: Option<(Marker, usize)>, text: &str) -> String {
    match marker.filter(|_| !text.is_empty()) {
        Some((Marker::Bullet, _)) => format!("• {text}"),
        Some((Marker::Label(label), _)) => format!("{} {text}", markdown::inline(&label)),
        None => text.into(),
    }
}

fn join(line: &mut String, gap: &str, more: &str) -> Result<()> {
    line.extend([if line.is_empty() || more.is_empty() { "" } else { gap }, more]);
    check_length(line.len())
}
