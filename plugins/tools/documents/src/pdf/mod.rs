//! The text of a PDF, under a heading for each page.
//!
//! The library's own extraction knows no positions, so it runs words and lines together.

mod content;
mod font;
mod layout;
mod objects;
mod selection;
mod state;
#[cfg(test)]
mod tests;

use lopdf::{Dictionary, LoadOptions, Object, ObjectId};
use tenon_plugin::{Context, Result, bail, ensure, invalid};

use self::content::Interpreter;
use self::objects::{LARGEST_STREAM, explain};
use crate::document::Document;
use crate::markdown;

pub(crate) fn convert(
    bytes: Vec<u8>,
    pages: Option<&str>,
    password: Option<String>,
) -> Result<Document> {
    let pdf = load(bytes, password)?;
    let ids: Vec<ObjectId> = pdf.page_iter().collect();
    if ids.is_empty() {
        // The library sees encryption only where the trailer refers to it, and not where it holds it.
        ensure!(!pdf.trailer.has(b"Encrypt"), "it is encrypted; save a copy without a password");
        bail!("the PDF is damaged or cut short (it has no pages)");
    }

    let (mut document, mut interpreter) = (Document::default(), Interpreter::new(&pdf));
    let (mut blank, mut garbled) = (Vec::new(), Vec::new());
    for page in selection::parse(pages.unwrap_or("1-"), ids.len())? {
        let text = interpreter.text_of(ids[page - 1]).with_context(|| format!("on page {page}"))?;
        blank.extend(text.is_empty().then_some(page));
        garbled.extend(text.contains(font::UNKNOWN).then_some(page));

        document.block(&format!("## Page {page}"))?;
        for paragraph in text.split("\n\n") {
            document
                .block(&paragraph.lines().map(markdown::line).collect::<Vec<_>>().join("\n"))?;
        }
        let annotations = pdf.get_page_annotations(ids[page - 1]).unwrap_or_default();
        for (name, value) in annotations.into_iter().filter_map(|found| filled_field(&pdf, found)) {
            document.block(&markdown::line(&format!("{name}: {value}")))?;
        }
    }
    for (pages, remark) in [
        (blank, "Pages without text, which may be scans and need OCR"),
        (garbled, "Pages with characters that their font does not name, shown as \u{fffd}"),
    ] {
        if !pages.is_empty() {
            document.note(format!("{remark}: {}.", selection::spell(&pages)));
        }
    }
    document.details.total_pages = Some(ids.len());
    Ok(document)
}

/// Takes the bytes to free them, since the library copies what it needs.
fn load(bytes: Vec<u8>, password: Option<String>) -> Result<lopdf::Document> {
    let options =
        LoadOptions { password, ..LoadOptions::with_max_decompressed_size(LARGEST_STREAM) };
    let pdf = lopdf::Document::load_mem_with_options(&bytes, options).map_err(explain)?;
    ensure!(!pdf.is_encrypted(), invalid!("it is encrypted; give its `password`"));
    Ok(pdf)
}

/// What was entered in a form is not part of the page's content.
fn filled_field(pdf: &lopdf::Document, widget: &Dictionary) -> Option<(String, String)> {
    let field =
        if widget.has(b"V") { widget } else { pdf.get_dict_in_dict(widget, b"Parent").ok()? };
    let text = |key: &[u8]| match field.get_deref(key, pdf).ok()? {
        Object::Name(choice) => Some(String::from_utf8_lossy(choice).into()),
        text => lopdf::decode_text_string(text).ok().filter(|text| !text.is_empty()),
    };
    // Each of a group's radio buttons has the group's value, but only one is on.
    let is_off = widget.get(b"AS").and_then(Object::as_name).is_ok_and(|state| state == b"Off");
    Some((text(b"TU").or_else(|| text(b"T"))?, text(b"V").filter(|_| !is_off)?))
}
