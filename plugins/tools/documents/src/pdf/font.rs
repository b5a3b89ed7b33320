//! What the codes of a font say, and how far each moves the pen.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};
use tenon_plugin::Result;

use super::objects::{LARGEST_STREAM, elements, explain, number};

pub(super) const UNKNOWN: &str = "\u{fffd}";

pub(super) struct Font<'a> {
    /// `None` if the font does not tell which characters it draws.
    encoding: Option<Encoding<'a>>,
    /// Its codes have two bytes.
    is_composite: bool,
    /// By the first code of a range: the last code, and the width.
    widths: BTreeMap<u32, (u32, f32)>,
    /// `None` for the standard fonts, whose widths a PDF need not state.
    default_width: Option<f32>,
    /// Of widths, in ems.
    unit: f32,
}

pub(super) struct Glyph {
    pub(super) text: String,
    /// In ems.
    pub(super) width: f32,
    /// Word spacing applies to it.
    pub(super) is_space: bool,
}

impl<'a> Font<'a> {
    pub(super) fn new(pdf: &'a Document, font: &'a Dictionary) -> Result<Self> {
        let get = |dictionary: &'a Dictionary, key: &[u8]| dictionary.get_deref(key, pdf).ok();
        let array = |dictionary, key: &[u8]| elements(pdf, get(dictionary, key));
        let descendant =
            array(font, b"DescendantFonts").first().and_then(|first| first.as_dict().ok());

        let encoding = match font.get_font_encoding_with_limit(pdf, LARGEST_STREAM) {
            Err(cause @ lopdf::Error::Decompress(_)) => return Err(explain(cause)),
            // The library's fallback, which would make letters of mere glyph numbers.
            Ok(Encoding::OneByteEncoding(_)) if descendant.is_some() => None,
            encoding => encoding.ok(),
        };
        let mut widths = BTreeMap::new();
        let default_width = if let Some(descendant) = descendant {
            add_composite_widths(pdf, &array(descendant, b"W"), &mut widths);
            get(descendant, b"DW").and_then(number).or(Some(1000.0))
        } else {
            add_widths(
                get(font, b"FirstChar").and_then(number),
                &array(font, b"Widths"),
                &mut widths,
            );
            let name = get(font, b"BaseFont").and_then(|name| name.as_name().ok());
            name.filter(|name| name.starts_with(b"Courier")).map(|_| 600.0)
        };
        let unit = array(font, b"FontMatrix").first().copied().and_then(number).unwrap_or(0.001);
        Ok(Self { encoding, is_composite: descendant.is_some(), widths, default_width, unit })
    }

    pub(super) fn glyphs(&self, codes: &[u8]) -> impl Iterator<Item = Glyph> {
        codes.chunks(if self.is_composite { 2 } else { 1 }).map(|bytes| {
            let text = self.encoding.as_ref().and_then(|found| found.bytes_to_string(bytes).ok());
            // The library drops a one-byte code that it does not know, and the loss would not show.
            let text = text.filter(|text| self.is_composite || !text.is_empty());
            let text = text.map_or(UNKNOWN.into(), without_ligature);
            let code = bytes.iter().fold(0, |code, byte| code << 8 | u32::from(*byte));
            let stated =
                self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
            let width = stated.map(|(_, (_, width))| *width).or(self.default_width);
            let width = width.map_or_else(|| typical_width(&text), |width| width * self.unit);
            Glyph { text, width, is_space: bytes == b" " }
        })
    }
}

fn add_widths(first: Option<f32>, each: &[&Object], widths: &mut BTreeMap<u32, (u32, f32)>) {
    let codes = first.unwrap_or(0.0) as u32..=u16::MAX.into();
    widths.extend(codes.zip(each).filter_map(|(code, width)| Some((code, (code, number(width)?)))));
}

/// The list mixes `first [width …]` and `first last width`.
fn add_composite_widths(
    pdf: &Document,
    mut list: &[&Object],
    widths: &mut BTreeMap<u32, (u32, f32)>,
) {
    loop {
        list = match list {
            [first, each @ Object::Array(_), rest @ ..] => {
                add_widths(number(first), &elements(pdf, Some(each)), widths);
                rest
            }
            [first, last, width, rest @ ..] => {
                if let [Some(first), Some(last), Some(width)] =
                    [first, last, width].map(|n| number(n))
                {
                    widths.insert(first as u32, (last as u32, width));
                }
                rest
            }
            _ => return,
        };
    }
}

/// Between Helvetica and Times, which is close enough to find the gaps between words.
fn typical_width(text: &str) -> f32 {
    match text.chars().next() {
        Some('i' | 'j' | 'l' | '\'') => 0.25,
        Some(' ' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '!' | '/') => 0.28,
        Some('r' | '-' | '(' | ')') => 0.33,
        Some('m' | 'M' | 'W' | '%') => 0.84,
        Some('w' | 'A'..='Z') => 0.69,
        _ => 0.52,
    }
}

/// So that a search for "file" finds it.
fn without_ligature(text: String) -> String {
    match text.as_str() {
        "ﬀ" => "ff".into(),
        "ﬁ" => "fi".into(),
        "ﬂ" => "fl".into(),
        "ﬃ" => "ffi".into(),
        "ﬄ" => "ffl".into(),
        _ => text,
    }
}
