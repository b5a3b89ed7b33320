//! `documents_read`: a file as a page of Markdown.

use std::fmt;
use std::fs::File;
use std::io::Read;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Explain, Location, Workspace};
use tenon_plugin::{Context, Reply, Result, config, ensure, invalid, tool};
use tenon_text::Page;

use crate::document::{Details, Document};
use crate::format::Format;
use crate::{MIB, csv, docx, pdf, text, xlsx};

const LARGEST_FILE: usize = 64 * MIB;
const DEFAULT_CHARACTERS: usize = 20_000;
const MOST_CHARACTERS: usize = 1_000_000;

/// Reads a PDF, Word (DOCX), Excel (XLSX), CSV or HTML file as Markdown.
///
/// The format, and a text's encoding and separator, are found from the content. Long content comes
/// in pages. Text in pictures, and so in scans, is not recognised.
#[tool(read_only)]
fn read(#[arguments] request: Request) -> Result<Reply<Reading>> {
    let Request { path, offset, limit, options } = request;
    let workspace = Workspace::open()?.also_known_as(config::get("host_path")?);
    let file = workspace.resolve_file(&path)?;
    let (format, document) = convert(file.name(), load(&file)?, &options)
        .with_context(|| format!("cannot read `{file}`"))?;
    let page = Page::of(document.markdown(), offset, limit.unwrap_or(DEFAULT_CHARACTERS))?;
    Ok(Reply::displayed(Reading { format, page, details: document.details }))
}

#[derive(Deserialize, JsonSchema)]
struct Request {
    /// From the workspace's root.
    path: String,
    /// The character to start at, as `next_offset` gives it. Keep the other arguments the same.
    #[serde(default)]
    offset: usize,
    /// The most characters to give. Default: 20,000.
    #[schemars(range(min = 1, max = MOST_CHARACTERS))]
    limit: Option<usize>,
    #[serde(flatten)]
    options: Options,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Options {
    /// PDF: the pages to read, as in `3` or `1-5,9,20-`. Default: all.
    pages: Option<String>,
    /// PDF: the password that opens it.
    password: Option<String>,
    /// XLSX: the name of the sheet to read. Default: all that are not hidden.
    sheet: Option<String>,
    /// CSV and XLSX: the row that names the columns, counted from 1, or 0 for none. Default: the
    /// first below any titles.
    header_row: Option<u32>,
    /// CSV: the character between cells, if the guess is wrong.
    separator: Option<char>,
    /// CSV and HTML: such as `windows-1251` or `shift_jis`, if the guess is wrong.
    encoding: Option<String>,
    /// If the guess is wrong.
    format: Option<Format>,
}

#[derive(Serialize, JsonSchema)]
struct Reading {
    format: Format,
    #[serde(flatten)]
    page: Page,
    #[serde(flatten)]
    details: Details,
}

fn load(file: &Location) -> Result<Vec<u8>> {
    let opened = File::open(file).explain("read", file)?;
    let size = opened.metadata().explain("read", file)?.len();
    ensure!(size <= LARGEST_FILE as u64, "`{file}` is over {} MiB", LARGEST_FILE / MIB);
    let mut bytes = Vec::with_capacity(size as usize);
    opened.take(size).read_to_end(&mut bytes).explain("read", file)?;
    Ok(bytes)
}

pub(crate) fn convert(name: &str, bytes: Vec<u8>, options: &Options) -> Result<(Format, Document)> {
    let Options { pages, password, sheet, header_row, separator, encoding, format } = options;
    let format = match format {
        Some(format) => *format,
        None => Format::of(name, &bytes, separator.is_some())?,
    };
    options.check_against(format)?;
    let document = match format {
        Format::Pdf => pdf::convert(bytes, pages.as_deref(), password.clone()),
        Format::Docx => docx::convert(&bytes),
        Format::Xlsx => xlsx::convert(&bytes, sheet.as_deref(), *header_row),
        Format::Csv => csv::convert(&bytes, encoding.as_deref(), *separator, *header_row),
        Format::Html => text::convert_html(&bytes, encoding.as_deref()),
    };
    Ok((format, document?))
}

impl Options {
    /// An option that was ignored would let the whole pass for the part that was asked for.
    fn check_against(&self, format: Format) -> Result<()> {
        use Format::{Csv, Html, Pdf, Xlsx};
        for (name, is_given, formats) in [
            ("pages", self.pages.is_some(), &[Pdf][..]),
            ("password", self.password.is_some(), &[Pdf]),
            ("sheet", self.sheet.is_some(), &[Xlsx]),
            ("header_row", self.header_row.is_some(), &[Csv, Xlsx]),
            ("separator", self.separator.is_some(), &[Csv]),
            ("encoding", self.encoding.is_some(), &[Csv, Html]),
        ] {
            ensure!(
                !is_given || formats.contains(&format),
                invalid!("it is {format}, to which `{name}` does not apply")
            );
        }
        Ok(())
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Page { content, total_characters, next_offset } = &self.page;
        let Details { title, total_pages, sheets, notes, .. } = &self.details;
        title.iter().try_for_each(|title| writeln!(f, "title: {title}\n"))?;
        writeln!(f, "{}", if content.is_empty() { "[No text.]" } else { content.trim_end() })?;
        total_pages.iter().try_for_each(|total| writeln!(f, "[Pages in the PDF: {total}.]"))?;
        if sheets.len() > 1 {
            writeln!(f, "[Sheets: {}.]", sheets.join(", "))?;
        }
        notes.iter().try_for_each(|note| writeln!(f, "[{note}]"))?;
        next_offset.iter().try_for_each(|next| {
            writeln!(
                f,
                "[The content has {total_characters} characters. Continue with offset {next}.]"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::samples::{markdown, refusal};

    #[test]
    fn an_option_of_another_format_is_refused() {
        let refusal = refusal("a.csv", "a,b", json!({"pages": "1"}));
        assert_eq!(refusal, "it is CSV, to which `pages` does not apply");
    }

    #[test]
    fn the_format_can_be_named() {
        assert_eq!(markdown("a.csv", "so <b>it</b>", json!({"format": "html"})), "so **it**");
    }
}
