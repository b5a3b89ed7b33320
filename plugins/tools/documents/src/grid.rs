//! The cells of a spreadsheet, and the table that a reader sees in them.
//!
//! Only cells with text are kept, so the distance between them costs nothing.

use std::collections::BTreeSet;
use std::ops::Range;

use tenon_plugin::{Result, ensure};

use crate::document::{Document, check_length};
use crate::markdown;

const MOST_CELLS: usize = 2_000_000;
/// The header is looked for among this many rows.
const TOP_ROWS: usize = 30;

#[derive(Default)]
pub(crate) struct Grid {
    cells: Vec<Cell>,
    /// Of all cells, one after the other: a string for each would take several times the memory.
    text: String,
}

struct Cell {
    row: u32,
    column: u32,
    text: Range<u32>,
}

impl Grid {
    /// Rows and columns count from 0.
    pub(crate) fn set(&mut self, row: u32, column: u32, text: &str) -> Result<()> {
        let text = text.trim();
        if !text.is_empty() {
            ensure!(self.cells.len() < MOST_CELLS, "it has over {MOST_CELLS} filled cells");
            check_length(self.text.len() + text.len())?;
            let start = self.text.len() as u32;
            self.text += text;
            self.cells.push(Cell { row, column, text: start..self.text.len() as u32 });
        }
        Ok(())
    }

    /// Writes titles as paragraphs and the rest as a table, without empty rows and columns.
    ///
    /// `header_row` counts from 1, so that 0 is above every row.
    pub(crate) fn write(mut self, header_row: Option<u32>, document: &mut Document) -> Result<()> {
        self.cells.sort_unstable_by_key(|cell| (cell.row, cell.column));
        let header_row = header_row.unwrap_or_else(|| guess_header_row(&self.cells));
        let start = self.cells.partition_point(|cell| cell.row < header_row.saturating_sub(1));
        let (titles, table) = self.cells.split_at(start);
        let (header, body) = table.split_at(table.partition_point(|cell| cell.row < header_row));

        for title in rows(titles) {
            let texts: Vec<&str> = title.iter().map(|cell| self.text_of(cell)).collect();
            document.block(&markdown::line(&texts.join(" · ")))?;
        }
        let mut columns = BTreeSet::new();
        columns.extend(table.iter().map(|cell| cell.column));
        if !columns.is_empty() {
            document.block(&self.table_row(header, &columns))?;
            document.line(&markdown::rule(columns.len()))?;
        }
        rows(body).try_for_each(|row| document.line(&self.table_row(row, &columns)))
    }

    fn table_row(&self, row: &[Cell], columns: &BTreeSet<u32>) -> String {
        markdown::row(columns.iter().map(|column| {
            let found = row.binary_search_by_key(column, |cell| cell.column);
            markdown::inline(found.map_or("", |index| self.text_of(&row[index])))
        }))
    }

    fn text_of(&self, cell: &Cell) -> &str {
        &self.text[cell.text.start as usize..cell.text.end as usize]
    }
}

fn rows(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|a, b| a.row == b.row)
}

/// A title is narrower than the table: by far, or by a little and with an empty row below it.
fn guess_header_row(cells: &[Cell]) -> u32 {
    let top: Vec<&[Cell]> = rows(cells).take(TOP_ROWS).collect();
    let mut widths: Vec<usize> = top.iter().map(|row| row.len()).filter(|n| *n > 1).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() / 2).copied().unwrap_or(1);

    let is_title = |row: &[Cell], next: &[Cell]| {
        let is_set_apart = next[0].row - row[0].row > 1;
        // A lone cell further right heads a table whose corner is empty.
        let is_lone = row.len() == 1 && row[0].column <= next[0].column;
        row.len() * 2 < width || row.len() < width && (is_set_apart || is_lone)
    };
    let titles = top.windows(2).take_while(|pair| is_title(pair[0], pair[1])).count();
    top.get(titles).map_or(0, |header| header[0].row.saturating_add(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(lines: &str, header_row: Option<u32>) -> String {
        let (mut grid, mut document) = (Grid::default(), Document::default());
        for (row, line) in (0..).zip(lines.lines()) {
            (0..).zip(line.split(',')).for_each(|(at, text)| grid.set(row, at, text).unwrap());
        }
        grid.write(header_row, &mut document).unwrap();
        document.markdown().into()
    }

    #[test]
    fn titles_stand_above_the_table_and_gaps_close() {
        assert_eq!(
            written("Sales\nAs of,May\n\n,a,,b,c\n,1,,2,3\n\n,4,,,6", None),
            "Sales\n\nAs of · May\n\n| a | b | c |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n| 4 |  | 6 |"
        );
    }

    #[test]
    fn a_narrow_header_is_not_a_title() {
        assert_eq!(written(",a\nx,1", None), "|  | a |\n| --- | --- |\n| x | 1 |");
        assert_eq!(written("a\n\nb", None), "| a |\n| --- |\n| b |");
        assert!(written("a,b\n1,2,3", None).starts_with("| a | b |  |"));
    }

    #[test]
    fn the_header_can_be_named_or_denied() {
        assert_eq!(written("a\nb\nc", Some(2)), "a\n\n| b |\n| --- |\n| c |");
        assert_eq!(written("a", Some(0)), "|  |\n| --- |\n| a |");
    }

    #[test]
    fn a_diagonal_is_refused_before_it_fills_the_memory() {
        let mut grid = Grid::default();
        (0..16_000).for_each(|at| grid.set(at, at, "x").unwrap());
        let refusal = grid.write(None, &mut Document::default()).unwrap_err();
        assert_eq!(refusal.to_string(), "it comes to over 32 MiB of Markdown");
    }
}
