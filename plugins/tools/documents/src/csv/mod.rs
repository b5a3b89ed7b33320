//! CSV, with whichever separator and line ends it was saved. Values are never reinterpreted.

mod separator;

use std::borrow::Cow;

use csv::{Reader, ReaderBuilder, StringRecord};
use tenon_plugin::{Result, ensure, invalid};

pub(crate) use self::separator::is_table;
use crate::document::Document;
use crate::grid::Grid;
use crate::{MIB, text};

const LARGEST: usize = 16 * MIB;
/// The reader takes memory for each cell of a row, even an empty one.
const LONGEST_LINE: usize = 4 * MIB;

pub(crate) fn convert(
    bytes: &[u8],
    encoding: Option<&str>,
    separator: Option<char>,
    header_row: Option<u32>,
) -> Result<Document> {
    ensure!(bytes.len() <= LARGEST, "it is over {} MiB of CSV; read it as a file", LARGEST / MIB);
    let mut document = Document::default();
    let text = with_plain_line_ends(text::decode(bytes, encoding, &mut document)?);
    let is_short = |line: &str| line.len() <= LONGEST_LINE;
    ensure!(text.lines().all(is_short), "it has a line of over {} MiB", LONGEST_LINE / MIB);
    let (declared, text) = separator::split_declaration(&text);
    let separator = match separator {
        Some(chosen) if chosen.is_ascii() && !"\"\r\n".contains(chosen) => chosen as u8,
        Some(_) => return Err(invalid!("`separator` must be ASCII, and no quote or line end")),
        None => declared.unwrap_or_else(|| separator::guess(text)),
    };
    document.details.separator = Some(separator.into());

    let text = without_space_before_quotes(text, separator.into());
    let (mut reader, mut record) = (reader(&text, separator), StringRecord::new());
    let (mut grid, mut row, mut start, mut open_quote) = (Grid::default(), 0, 0, None);
    while reader.read_record(&mut record)? {
        let end = reader.position().byte() as usize;
        // The reader passes over empty lines, which a spreadsheet counts as rows.
        let source = text[start..end].trim_start_matches('\n');
        row += (end - start - source.len()) as u32;
        (0..).zip(&record).try_for_each(|(column, cell)| grid.set(row, column, cell))?;
        (row, start) = (row + 1, end);
        if record.as_slice().contains('\n') && source.matches('"').count() % 2 == 1 {
            open_quote.get_or_insert(row);
        }
    }
    if let Some(row) = open_quote {
        document
            .note(format!("A quote in row {row} is not closed, so later rows may be in its cell."));
    }
    grid.write(header_row, &mut document)?;
    Ok(document)
}

fn reader(text: &str, separator: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn with_plain_line_ends(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// People type `a, "b, c"`, and the reader knows a quote only right after the separator.
fn without_space_before_quotes(text: &str, separator: char) -> String {
    let (mut tight, mut is_quoted) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        let before = piece.strip_suffix('"').map(|before| before.trim_end_matches(' '));
        let opening = before.filter(|before| !is_quoted && before.ends_with([separator, '\n']));
        tight.extend(opening.map_or([piece, ""], |before| [before, "\""]));
        // A quote alone begins the text, or is the second of a doubled one.
        is_quoted = opening.is_some() || !is_quoted && piece == "\"";
    }
    tight
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenon_text::Encoding;

    use crate::samples::{awkward_text, document, markdown, rendered};

    #[test]
    fn a_table_reads_the_same_however_it_was_saved() {
        let mut random = fastrand::Rng::with_seed(2);
        let utf16 = |big_endian, bom| Encoding::Utf16 { big_endian, bom };
        let encodings = [
            Encoding::Utf8 { bom: true },
            utf16(false, true),
            utf16(true, false),
            Encoding::Latin1,
        ];
        for _ in 0..2000 {
            let (width, height) = (random.usize(2..5), random.usize(1..6));
            let mut cells: Vec<String> = (0..width).map(|at| format!("é{at}")).collect();
            cells.extend((0..width * height).map(|_| awkward_text(&mut random)));
            let separator = random.choice([",", ";", "\t", "|"]).unwrap();
            let end = random.choice(["\n", "\r\n", "\r", "\n\n"]).unwrap();
            let quote = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
            let line = |row: &[String]| row.iter().map(quote).collect::<Vec<_>>().join(separator);
            let text = cells.chunks(width).map(line).collect::<Vec<_>>().join(end);
            let bytes = random.choice(encodings).unwrap().encode(&text).unwrap();
            assert_eq!(rendered(&markdown("a.csv", bytes, json!({}))), cells, "{text:?}");
        }
    }

    #[test]
    fn rows_are_counted_as_a_spreadsheet_shows_them() {
        let text = "sep=:\r\n\"x\r\ny\":z\r\n\r\na:b\r\n1:2";
        assert_eq!(
            markdown("a.csv", text, json!({"header_row": 3})),
            "x<br>y · z\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"
        );
    }

    #[test]
    fn a_quote_may_follow_a_space() {
        let text = "a, b\n\"c, \"\"d\"\", \", \"e, f\"\n5\", \"g, h\"";
        let cells = ["a", "b", "c, \"d\",", "e, f", "5\"", "g, h"];
        assert_eq!(rendered(&markdown("a.csv", text, json!({}))), cells);
    }

    #[test]
    fn doubts_are_noted() {
        let notes = document("a.csv", b"a,b\n\xe9,\"2\n3,4\n", json!({})).unwrap().details.notes;
        assert!(notes[0].contains("Windows-1252") && notes[1].contains("row 2"), "{notes:?}");
    }
}
