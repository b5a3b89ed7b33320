//! Excel workbooks: a heading and a table for each sheet.

mod value;

use std::io::Cursor;

use calamine::{DataRef, Reader, Sheet, SheetType, SheetVisible, Xlsx, XlsxError};
use tenon_plugin::{Context, Error, Result, anyhow, invalid};

use crate::document::Document;
use crate::grid::Grid;
use crate::markdown;
use crate::package::Package;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(crate) fn convert(
    bytes: &[u8],
    sheet: Option<&str>,
    header_row: Option<u32>,
) -> Result<Document> {
    Package::open(bytes)?.verify()?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);

    let mut document = Document::default();
    document.details.sheets = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    for name in choose(&sheets, sheet, &mut document)? {
        document.block(&format!("## {}", markdown::inline(name)))?;
        read_sheet(&mut workbook, name, &mut document)
            .and_then(|grid| grid.write(header_row, &mut document))
            .with_context(|| format!("in the sheet `{name}`"))?;
    }
    Ok(document)
}

fn choose<'a>(
    sheets: &'a [Sheet],
    wanted: Option<&str>,
    document: &mut Document,
) -> Result<Vec<&'a str>> {
    if let Some(wanted) = wanted {
        let plain = |name: &str| name.trim().to_lowercase();
        let exact = sheets.iter().find(|sheet| sheet.name == wanted);
        let found =
            exact.or_else(|| sheets.iter().find(|sheet| plain(&sheet.name) == plain(wanted)));
        let found = found.ok_or_else(|| {
            invalid!("it has no sheet `{wanted}`, only `{}`", document.details.sheets.join("`, `"))
        })?;
        return Ok(vec![&found.name]);
    }
    let (shown, hidden): (Vec<_>, Vec<_>) =
        sheets.iter().partition(|sheet| sheet.visible == SheetVisible::Visible);
    for Sheet { name, .. } in hidden {
        document.note(format!("The sheet `{name}` is hidden. Name it in `sheet` to read it."));
    }
    Ok(shown.iter().map(|sheet| sheet.name.as_str()).collect())
}

/// Cell by cell, since the library's ranges allocate the whole rectangle around them.
fn read_sheet(workbook: &mut Workbook<'_>, name: &str, document: &mut Document) -> Result<Grid> {
    let (mut grid, mut has_blanks) = (Grid::default(), false);
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = value::text(cell.get_value(), format.map_or("", |format| &format.format_code));
        let (row, column) = cell.get_position();
        grid.set(row, column, &text)?;
        has_blanks |= *cell.get_value() == DataRef::Empty;
    }
    drop(cells);
    if has_blanks && add_uncalculated_formulas(workbook, name, &mut grid)? {
        document.note(format!(
            "`{name}` has formulas without saved values. They are shown as written."
        ));
    }
    Ok(grid)
}

/// Libraries write formulas that only a spreadsheet program would calculate. Tells if there are any.
fn add_uncalculated_formulas(
    workbook: &mut Workbook<'_>,
    name: &str,
    grid: &mut Grid,
) -> Result<bool> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut is_any = false;
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        if let (DataRef::Empty, Some(formula)) = (cell.value, cell.formula) {
            grid.set(cell.pos.0, cell.pos.1, &format!("={formula}"))?;
            is_any = true;
        }
    }
    Ok(is_any)
}

fn damaged(cause: XlsxError) -> Error {
    anyhow!("the workbook is damaged ({cause})")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::samples::{document, markdown, refusal, zip};

    /// With `cells` on the sheet `Sales`, and a hidden sheet `Old`.
    fn workbook(cells: &str) -> Vec<u8> {
        let sheet =
            |cells| format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>");
        let types = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let link =
            |id, kind, to| format!("<Relationship Id='{id}' Type='{types}/{kind}' Target='{to}'/>");
        let links = |links: &[String]| format!("<Relationships>{}</Relationships>", links.concat());
        let sheets = [
            link("a", "worksheet", "worksheets/a.xml"),
            link("b", "worksheet", "worksheets/b.xml"),
        ];
        let index = format!(
            "<workbook xmlns:r='{types}'><sheets><sheet name='Sales' r:id='a'/>
             <sheet name='Old' state='hidden' r:id='b'/></sheets></workbook>"
        );
        zip(&[
            ("_rels/.rels", &links(&[link("w", "officeDocument", "xl/workbook.xml")])),
            ("xl/workbook.xml", &index),
            ("xl/_rels/workbook.xml.rels", &links(&sheets)),
            (
                "xl/styles.xml",
                "<styleSheet><cellXfs><xf/><xf numFmtId='14'/></cellXfs></styleSheet>",
            ),
            ("xl/worksheets/a.xml", &sheet(cells)),
            ("xl/worksheets/b.xml", &sheet("<c><v>7</v></c>")),
        ])
    }

    #[test]
    fn dates_and_formulas_show_their_values() {
        let cells = "<c s='1'><v>45351</v></c><c><f>1+1</f><v>2</v></c><c><f>B1+1</f><v/></c>";
        let read = document("a", workbook(cells), json!({})).unwrap();
        assert_eq!(read.markdown(), "## Sales\n\n| 2024-02-29 | 2 | =B1+1 |\n| --- | --- | --- |");
        assert!(read.details.notes[1].contains("without saved values"));
    }

    #[test]
    fn opposite_corners_make_a_small_table() {
        let bytes = workbook("<c r='A1'><v>1</v></c><c r='XFD1048576'><v>2</v></c>");
        assert!(markdown("a", bytes, json!({})).ends_with("| 1 |  |\n| --- | --- |\n|  | 2 |"));
    }

    #[test]
    fn a_hidden_sheet_is_read_only_by_name() {
        let bytes = workbook("");
        assert_eq!(markdown("a", &bytes, json!({})), "## Sales");
        assert_eq!(markdown("a", &bytes, json!({"sheet": "old"})), "## Old\n\n| 7 |\n| --- |");
        assert!(refusal("a", &bytes, json!({"sheet": "x"})).ends_with("only `Sales`, `Old`"));
    }
}
