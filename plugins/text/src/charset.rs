//! Decodes a body by the rules of a browser: its mark, its header, its own word, and last a guess.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use mime::Mime;

use crate::KIB;

/// Browsers look at 1 KiB and start again if a declaration comes later.
const HEAD: usize = 8 * KIB;

/// `None` for a body that is not text.
pub fn decode<'a>(body: &'a [u8], content_type: Option<&Mime>) -> Option<Cow<'a, str>> {
    let head = &body[..body.len().min(HEAD)];
    let label = content_type.and_then(|mime| mime.get_param(mime::CHARSET));
    let declared = Encoding::for_bom(body)
        .map(|(encoding, _)| encoding)
        .or_else(|| Encoding::for_label_no_replacement(label?.as_str().as_bytes()))
        .or_else(|| declared_in_markup(head, content_type));
    let encoding = match declared {
        Some(wide) if !wide.is_ascii_compatible() => wide,
        _ if head.contains(&0) || head.starts_with(b"%PDF-") => return None,
        Some(declared) => declared,
        None if str::from_utf8(body).is_ok() => UTF_8,
        None if content_type.is_none_or(is_textual) => WINDOWS_1252,
        None => return None,
    };
    Some(encoding.decode_with_bom_removal(body).0)
}

fn is_textual(mime: &Mime) -> bool {
    mime.type_() == mime::TEXT || is_markup(mime) || mime.subtype() == mime::JSON
}

fn is_markup(mime: &Mime) -> bool {
    [mime::HTML, mime::XML].contains(&mime.subtype()) || mime.suffix() == Some(mime::XML)
}

/// Reads `<meta charset=…>`, its older `http-equiv` form, and `<?xml encoding=…?>`.
fn declared_in_markup(head: &[u8], content_type: Option<&Mime>) -> Option<&'static Encoding> {
    if !content_type.is_none_or(is_markup) {
        return None;
    }
    let head = String::from_utf8_lossy(head).to_ascii_lowercase();
    let declared = head.split('<').find_map(|tag| {
        let (name, attributes) = tag.split('>').next()?.split_once(char::is_whitespace)?;
        let (_, rest) = match name {
            "meta" => attributes.split_once("charset")?,
            "?xml" => attributes.split_once("encoding")?,
            _ => return None,
        };
        let value = rest.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
        Encoding::for_label_no_replacement(
            value.split([' ', '"', '\'', ';', '/']).next()?.as_bytes(),
        )
    });
    // A page that could be read this far as ASCII is not UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(content_type: &str, body: &[u8]) -> Option<String> {
        decode(body, content_type.parse().ok().as_ref()).map(Into::into)
    }

    #[test]
    fn each_way_to_declare_a_charset_is_obeyed_in_its_turn() {
        for (content_type, body, end) in [
            ("text/plain; charset=latin1", &b"\xef\xbb\xbf\xc3\xa9"[..], "é"),
            ("", b"\xff\xfe\xe9\0", "é"),
            ("text/plain; charset=utf-16be", b"\0\xe9", "é"),
            ("text/html; charset=\"Shift_JIS\"", b"<meta charset=utf-8>\x93\xfa", "日"),
            ("text/html", b"<META CHARSET = 'koi8-r'>\xd1", "я"),
            ("text/html", b"<meta content=\"text/html; charset=gbk\" />\xd6\xd0", "中"),
            ("text/html", b"<meta charset=utf-16>\xc3\xa9", "é"),
            ("application/rss+xml", b"<?xml version='1.0' encoding='iso-8859-2'?>\xb3", "ł"),
            ("text/plain", b"<meta charset=koi8-r>\xc3\xa9", "é"),
            ("text/plain; charset=unheard-of", b"\xe9", "é"),
        ] {
            assert!(text(content_type, body).unwrap().ends_with(end), "{content_type} {body:?}");
        }
    }

    #[test]
    fn binary_data_is_not_text_whatever_its_type_says() {
        assert_eq!(text("text/plain; charset=utf-8", b"PK\x03\x04\0\0"), None);
        assert_eq!(text("application/octet-stream", b"\x80\x81"), None);
        assert_eq!(text("application/octet-stream", b"words").unwrap(), "words");
    }
}
