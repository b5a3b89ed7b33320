//! Tells which encoding a file has, and converts without loss in both directions.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::KIB;

/// How much of a file decides whether it is text. Git looks as far.
const HEAD: usize = 8 * KIB;

const BOM: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8 {
        bom: bool,
    },
    Utf16 {
        big_endian: bool,
        bom: bool,
    },
    /// Read as Windows-1252, its superset, in which every byte is a character.
    Latin1,
}

impl Encoding {
    const UTF_8: Self = Self::Utf8 { bom: false };

    /// Judges by the first bytes, so Latin-1 passes for UTF-8. `None` is a binary file.
    pub fn sniff(bytes: &[u8]) -> Option<Self> {
        match &bytes[..bytes.len().min(HEAD)] {
            // UTF-32, whose mark begins with that of UTF-16.
            [0xff, 0xfe, 0, 0, ..] => None,
            [0xff, 0xfe, ..] => Some(Self::Utf16 { big_endian: false, bom: true }),
            [0xfe, 0xff, ..] => Some(Self::Utf16 { big_endian: true, bom: true }),
            [0xef, 0xbb, 0xbf, ..] => Some(Self::Utf8 { bom: true }),
            head if !head.contains(&0) => Some(Self::UTF_8),
            head => [false, true]
                .into_iter()
                .find(|big_endian| is_mostly_ascii_in_utf16(head, *big_endian))
                .map(|big_endian| Self::Utf16 { big_endian, bom: false }),
        }
    }

    /// Judges by the whole file. `None` is a binary file.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match Self::sniff(bytes)? {
            Self::UTF_8 if str::from_utf8(bytes).is_err() => Some(Self::Latin1),
            sniffed => Some(sniffed),
        }
    }

    /// `None` if the bytes are damaged, so that [`encode`](Self::encode) would not restore them.
    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        self.codec()
            .decode_without_bom_handling_and_without_replacement(&bytes[self.bom_length()..])
    }

    /// Fails with the first character that this encoding lacks.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        let bom = if self.bom_length() > 0 { BOM.to_string() } else { String::new() };
        match self {
            Self::Utf8 { .. } => Ok((bom + text).into_bytes()),
            Self::Utf16 { big_endian, .. } => {
                let to_bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Ok(bom.encode_utf16().chain(text.encode_utf16()).flat_map(to_bytes).collect())
            }
            Self::Latin1 => match WINDOWS_1252.encode(text) {
                (bytes, _, false) => Ok(bytes.into_owned()),
                _ => Err(text.chars().find(|c| !is_latin_1(*c)).unwrap_or_default()),
            },
        }
    }

    pub fn codec(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::Utf8 { .. } => encoding_rs::UTF_8,
            Self::Utf16 { big_endian: true, .. } => UTF_16BE,
            Self::Utf16 { big_endian: false, .. } => UTF_16LE,
            Self::Latin1 => WINDOWS_1252,
        }
    }

    pub fn bom_length(self) -> usize {
        match self {
            Self::Utf8 { bom: true } => 3,
            Self::Utf16 { bom: true, .. } => 2,
            _ => 0,
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Utf8 { bom: false } => "utf-8",
            Self::Utf8 { bom: true } => "utf-8-bom",
            Self::Utf16 { big_endian: true, .. } => "utf-16be",
            Self::Utf16 { big_endian: false, .. } => "utf-16le",
            Self::Latin1 => "latin-1",
        })
    }
}

fn is_latin_1(character: char) -> bool {
    let (_, _, is_unmappable) = WINDOWS_1252.encode(character.encode_utf8(&mut [0; 4]));
    !is_unmappable
}

/// Without a mark, UTF-16 shows in the zero byte of each ASCII character, and in having no controls.
fn is_mostly_ascii_in_utf16(head: &[u8], big_endian: bool) -> bool {
    let from_bytes = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let units = || head.as_chunks().0.iter().copied().map(from_bytes);
    let is_control = |unit: u16| unit < 0x20 && !matches!(unit as u8, b'\t' | b'\n' | b'\r');
    units().filter(|unit| *unit < 0x80).count() * 2 > units().count() && !units().any(is_control)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_encoding_is_recognised_and_survives_a_round_trip() {
        let text = "café €5\r\nnaïve\n";
        let utf16 = |big_endian, bom| Encoding::Utf16 { big_endian, bom };
        for encoding in [
            Encoding::UTF_8,
            Encoding::Utf8 { bom: true },
            utf16(false, false),
            utf16(false, true),
            utf16(true, false),
            utf16(true, true),
            Encoding::Latin1,
        ] {
            let bytes = encoding.encode(text).unwrap();
            assert_eq!(Encoding::of(&bytes), Some(encoding));
            assert_eq!(encoding.decode(&bytes).unwrap(), text);
        }
    }

    #[test]
    fn whatever_decodes_encodes_to_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        let marks: [&[u8]; 4] = [b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
        let mut decoded = 0;
        for _ in 0..5000 {
            let mut bytes = random.choice(marks).unwrap().to_vec();
            bytes.extend((0..random.usize(..12)).map(|_| random.u8(..)));
            if let Some(encoding) = Encoding::of(&bytes)
                && let Some(text) = encoding.decode(&bytes)
            {
                assert_eq!(encoding.encode(&text).unwrap(), bytes);
                decoded += 1;
            }
        }
        assert!(decoded > 2000, "{decoded}");
    }

    #[test]
    fn binary_files_are_not_text() {
        for bytes in [&b"\0asm\x01\0\0\0"[..], b"\x01\0\x02\0\x03\0", b"\xff\xfe\0\0a\0\0\0"] {
            assert_eq!(Encoding::of(bytes), None, "{bytes:?}");
        }
    }
}
