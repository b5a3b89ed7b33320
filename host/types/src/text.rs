//! Small pieces of wording for messages.

use std::borrow::Cow;

use bytesize::ByteSize;

/// The start of `text`, so that a message which quotes its input stays short.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    truncate(text, 80)
}

/// At most `bytes` bytes of `text`, with an ellipsis after a cut.
pub fn truncate(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
}

/// Text that begins with the mark of UTF-16, as what PowerShell's `>` writes does.
pub fn from_utf16(bytes: &[u8]) -> Option<String> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return None,
    };
    char::decode_utf16(bytes.as_chunks().0.iter().copied().skip(1).map(unit))
        .collect::<Result<_, _>>()
        .ok()
}

/// Lower-case letters and digits, with one `-` for each run of anything else between them.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}

/// `64 MiB`, `1.5 GiB`.
pub fn size(bytes: u64) -> String {
    ByteSize(bytes).display().iec().to_string().replace(".0 ", " ")
}

/// `64MiB`, `1500KiB`, `1000001`: a size that reads back as the same number of bytes.
pub fn exact_size(bytes: u64) -> String {
    let units = [(40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.into_iter().find(|(shift, _)| bytes > 0 && bytes.trailing_zeros() >= *shift) {
        Some((shift, unit)) => format!("{}{unit}", bytes >> shift),
        None => bytes.to_string(),
    }
}

/// `` `a`, `b`, `c` ``.
pub fn quoted<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("`{}`", item.as_ref())).collect::<Vec<_>>().join(", ")
}

/// The candidate that `wanted` is most likely a misspelling of.
pub fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = excerpt(wanted);
    candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&wanted, candidate), candidate))
        .filter(|(likeness, _)| *likeness >= 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// `word` as one argument of a command that a person will paste into a shell.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_from_a_plugin_stays_one_shell_argument() {
        assert_eq!(shell_word("example.com:443"), "example.com:443");
        assert_eq!(shell_word("*"), "'*'");
        assert_eq!(shell_word("a'; $(id)"), r"'a'\''; $(id)'");
    }

    #[test]
    fn a_cut_falls_between_characters() {
        assert_eq!(truncate("aéé", 2), "a…");
    }
}
