//! Tells what a file is. Its content decides, and its name only where that is text.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Result, bail, ensure};
use tenon_text::Encoding;

use crate::package::Package;
use crate::{KIB, csv};

/// Enough of a text to judge it by.
const HEAD: usize = 64 * KIB;
/// The container of Office's old formats, and of its encrypted files.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Pdf,
    Docx,
    Xlsx,
    Csv,
    Html,
}

impl Format {
    /// With `has_separator`, the caller expects text to be CSV.
    pub(crate) fn of(name: &str, bytes: &[u8], has_separator: bool) -> Result<Self> {
        let extension = name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        let head = &bytes[..bytes.len().min(HEAD)];
        ensure!(!bytes.is_empty(), "it is empty");
        ensure!(!head.starts_with(COMPOUND_FILE), why_compound_file_is_refused(bytes));
        ensure!(!head.starts_with(br"{\rtf"), "it is RTF; save it as DOCX");
        if head.starts_with(b"PK\x03\x04") {
            return Self::of_package(&Package::open(bytes)?);
        }
        // Viewers accept a PDF that begins a little way into its file.
        let is_late_pdf = || contains(&head[..head.len().min(KIB)], b"%PDF-");
        if head.starts_with(b"%PDF-") || extension == "pdf" && is_late_pdf() {
            return Ok(Self::Pdf);
        }
        let Some(encoding) = Encoding::sniff(head) else {
            bail!("it is not PDF, DOCX, XLSX, CSV or HTML, or it is damaged");
        };
        let (text, _) = encoding.codec().decode_with_bom_removal(head);
        match extension.as_str() {
            _ if has_separator => Ok(Self::Csv),
            _ if begins_as_html(&text) => Ok(Self::Html),
            "html" | "htm" | "xhtml" => Ok(Self::Html),
            "csv" | "tsv" | "tab" => Ok(Self::Csv),
            _ if csv::is_table(&text) => Ok(Self::Csv),
            "pdf" | "docx" | "xlsx" => bail!("it is damaged, or plain text under a wrong name"),
            _ => bail!("it is plain text; read it as a file, or set `format` to `csv` or `html`"),
        }
    }

    fn of_package(package: &Package<'_>) -> Result<Self> {
        if package.has_folder("word/") {
            Ok(Self::Docx)
        } else if package.has("xl/workbook.bin") {
            bail!("it is a binary workbook (.xlsb); save it as XLSX")
        } else if package.has_folder("xl/") {
            Ok(Self::Xlsx)
        } else if package.has_folder("ppt/") {
            bail!("it is a PowerPoint presentation; save it as PDF")
        } else if package.has("content.xml") {
            bail!("it is an OpenDocument file; save it as DOCX, XLSX or PDF")
        } else {
            bail!("it is a ZIP archive, but not DOCX or XLSX; unpack it first")
        }
    }
}

/// The names of its streams tell, and those are in UTF-16.
fn why_compound_file_is_refused(bytes: &[u8]) -> &'static str {
    let has = |stream: &str| {
        contains(bytes, &stream.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
    };
    if has("EncryptedPackage") {
        "it is protected by a password; save a copy without one"
    } else if has("WordDocument") {
        "it is in Word's old format (.doc); save it as DOCX"
    } else if has("Workbook") {
        "it is in Excel's old format (.xls); save it as XLSX"
    } else {
        "it is in an old Office format; save it as DOCX, XLSX or PDF"
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window[0] == part[0] && window == part)
}

/// Many programs export an HTML table under the name `.xls`.
fn begins_as_html(text: &str) -> bool {
    let text = text.trim_start().to_ascii_lowercase();
    let tags = ["<!doctype html", "<html", "<head", "<meta", "<body", "<table"];
    text.starts_with('<') && tags.iter().any(|tag| text.contains(tag))
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_uppercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::zip;

    #[test]
    fn content_counts_for_more_than_the_name() {
        for (name, bytes, format) in [
            ("a.csv", &b"%PDF-1.7"[..], Format::Pdf),
            ("A.PDF", b"\r\n%PDF-1.7", Format::Pdf),
            ("a.doc", &zip(&[("word/document.xml", "")]), Format::Docx),
            ("a", &zip(&[("xl/workbook.xml", "")]), Format::Xlsx),
            ("a.xls", b"\xef\xbb\xbf <TABLE>", Format::Html),
            ("a.xls", b"a\tb\r1\t2\r", Format::Csv),
            ("A.CSV", b"one cell", Format::Csv),
            ("a.Htm", b"words", Format::Html),
        ] {
            assert_eq!(Format::of(name, bytes, false).unwrap(), format, "{name}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_named() {
        let compound = |stream: &str| -> Vec<u8> {
            let name = stream.encode_utf16().flat_map(u16::to_le_bytes);
            COMPOUND_FILE.iter().copied().chain(name).collect()
        };
        for (bytes, cause) in [
            (compound("EncryptedPackage"), "password"),
            (compound("WordDocument"), "(.doc)"),
            (compound("Workbook"), "(.xls)"),
            (zip(&[("ppt/presentation.xml", "")]), "PowerPoint"),
            (zip(&[("a.txt", "")]), "unpack it"),
            (zip(&[("word/document.xml", "")])[..40].into(), "cut short"),
            (b"Dear Ada,\nthank you.\nYours\n".into(), "plain text"),
            (b"\x89PNG\0\0\0\x01".into(), "not PDF"),
            (Vec::new(), "empty"),
        ] {
            let refusal = Format::of("a.docx", &bytes, false).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
