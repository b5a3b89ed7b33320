//! Tables of data that mark no header, as spreadsheets and reports export them.
//!
//! The converter takes every such table for a page's layout, and makes a paragraph of each cell.

use std::iter::{repeat_n, successors};

use htmd::Element;
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;

use crate::html::descendants;

/// With one of these in it, a table is layout, or one that the converter knows.
const NOT_PLAIN: [&str; 11] =
    ["table", "thead", "th", "caption", "h1", "h2", "h3", "ul", "ol", "pre", "form"];
const MOST_COLUMNS: usize = 256;

pub(crate) fn convert(handlers: &dyn Handlers, table: &Element) -> Option<HandlerResult> {
    let Some(rows) = plain_rows(table.node).filter(|_| !table.context.literal) else {
        return handlers.fallback(table);
    };
    let width = rows.iter().map(|row| row.iter().map(span).sum()).max().unwrap_or(0);
    if rows.len() < 2 || !(2..=MOST_COLUMNS).contains(&width) {
        return handlers.fallback(table);
    }
    let mut markdown = String::from("\n\n");
    for (index, row) in rows.iter().enumerate() {
        let mut cells = Vec::new();
        for cell in row {
            cells.push(in_one_cell(&handlers.walk_children_content(cell, table.context)));
            cells.extend(repeat_n(String::new(), span(cell) - 1));
        }
        // Markdown fills up the other rows by itself.
        if index == 0 {
            cells.resize(width, String::new());
            markdown += &format!("| {} |\n|{}\n", cells.join(" | "), " --- |".repeat(width));
        } else if !cells.is_empty() {
            markdown += &format!("| {} |\n", cells.join(" | "));
        }
    }
    Some((markdown + "\n").into())
}

/// The cells of each row.
fn plain_rows<'a>(table: &Node<'a>) -> Option<Vec<Vec<Node<'a>>>> {
    let mut rows = Vec::new();
    for (node, _) in descendants(table) {
        match node.tag_name() {
            Some(tag) if NOT_PLAIN.contains(&tag) => return None,
            Some("tr") => {
                let children = successors(node.first_child(), Node::next_sibling);
                rows.push(children.filter(|child| child.tag_name() == Some("td")).collect());
            }
            _ => {}
        }
    }
    Some(rows)
}

fn span(cell: &Node<'_>) -> usize {
    let stated = cell.attr("colspan").and_then(|columns| columns.trim().parse().ok());
    stated.unwrap_or(1).clamp(1, MOST_COLUMNS)
}

fn in_one_cell(markdown: &str) -> String {
    let lines = markdown.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("<br>").replace("\\|", "|").replace('|', "\\|")
}

#[cfg(test)]
mod tests {
    use crate::html;

    fn markdown(html: &str) -> String {
        html::convert(html, None, false).unwrap().markdown
    }

    #[test]
    fn data_without_a_header_keeps_its_rows() {
        assert_eq!(
            markdown("<table><tr><td colspan=2>a|b<td>c<tr><td>1<br>2<td><b>3</b><td>4</table>"),
            "| a\\|b |  | c |\n| --- | --- | --- |\n| 1<br>2 | **3** | 4 |"
        );
    }

    #[test]
    fn layout_stays_text() {
        assert_eq!(markdown("<table><tr><td>a<td><h1>b</h1><tr><td>c</table>"), "a\n\nb\n\nc");
    }
}
