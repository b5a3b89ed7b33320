//! The files that are text: their decoding, and HTML, which needs little more.

use std::borrow::Cow;

use tenon_plugin::{Context, Result, ensure, invalid};
use tenon_text::{Encoding, charset, html};

use crate::MIB;
use crate::document::Document;

/// Parsed HTML takes many times its size in memory.
const LARGEST_HTML: usize = 8 * MIB;

/// Notes in `document` what it had to guess or replace.
pub(crate) fn decode<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
    document: &mut Document,
) -> Result<Cow<'a, str>> {
    let codec = match label {
        Some(label) => encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| invalid!("`{label}` is not an encoding; try one like `windows-1250`"))?,
        None => {
            let encoding = Encoding::of(bytes).context("it is not text")?;
            if encoding == Encoding::Latin1 {
                document.note("Read as Windows-1252. If letters look wrong, set `encoding`.");
            }
            encoding.codec()
        }
    };
    let (text, codec, is_damaged) = codec.decode(bytes);
    if is_damaged {
        document.note(format!("Bytes that are not valid {} are shown as \u{fffd}.", codec.name()));
    }
    Ok(text)
}

pub(crate) fn convert_html(bytes: &[u8], label: Option<&str>) -> Result<Document> {
    ensure!(bytes.len() <= LARGEST_HTML, "it is over {} MiB of HTML", LARGEST_HTML / MIB);
    let mut document = Document::default();
    let text = match label.is_none().then(|| charset::decode(bytes, None)).flatten() {
        Some(text) => text,
        None => decode(bytes, label, &mut document)?,
    };
    let page = html::convert(&text, None, false)?;
    document.block(&page.markdown)?;
    document.details.title = page.title;
    Ok(document)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::samples::{markdown, refusal};

    #[test]
    fn html_is_decoded_as_it_declares_unless_told_otherwise() {
        let page = b"<meta charset=koi8-r><h1>\xd1</h1>";
        assert_eq!(markdown("a.html", page, json!({})), "# я");
        assert_eq!(markdown("a.html", page, json!({"encoding": "latin1"})), "# Ñ");
        assert!(refusal("a.html", page, json!({"encoding": "x"})).contains("not an encoding"));
    }
}
