//! Finds known values, and only those: guessing at what looks like a key would spoil honest content.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use bytes::Bytes;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tenon_types::{Concealed, Error, Result};

use super::inject::QUERY_VALUE;

const REDACTED: &str = "[redacted]";
/// A shorter one would match ordinary text all the time.
const SHORTEST: usize = 4;
const LONGEST: usize = 16 * 1024;

/// A secret's value, and the means to find it.
pub struct SecretValue {
    value: Concealed,
    /// Made on first use: most secrets of a host that has just started are not in use.
    finder: OnceLock<AhoCorasick>,
}

/// Removes some values from text. The default removes none.
#[derive(Clone, Default)]
pub struct Scrubber(Vec<Arc<SecretValue>>);

/// Scrubs bytes that come in pieces.
pub struct Sieve {
    scrubber: Scrubber,
    /// As it came, with any values in it.
    held: Vec<u8>,
    /// For each value, how much of `held` is the end of one that has been replaced.
    search_from: Vec<usize>,
}

impl SecretValue {
    pub fn new(value: Concealed) -> Result<Arc<Self>> {
        let text = value.reveal();
        if !(SHORTEST..=LONGEST).contains(&text.len()) {
            return Err(Error::invalid(format!(
                "a secret's value is {SHORTEST} to {LONGEST} bytes long, and this one is {}",
                text.len()
            )));
        }
        if text.contains(char::is_control) {
            return Err(Error::invalid(
                "a secret's value goes in a header or a URL, so it must be one line of text",
            ));
        }
        Ok(Arc::new(Self { value, finder: OnceLock::new() }))
    }

    pub fn concealed(&self) -> &Concealed {
        &self.value
    }

    fn finder(&self) -> &AhoCorasick {
        self.finder.get_or_init(|| {
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostLongest)
                .ascii_case_insensitive(true)
                // The default, a DFA, would take megabytes for one access token.
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .build(spellings(self.value.reveal()))
                .expect("a value's length is bounded")
        })
    }
}

/// The value as it is, and as servers commonly repeat it.
fn spellings(value: &str) -> Vec<String> {
    let json = Value::from(value).to_string();
    let json = &json[1..json.len() - 1];
    let in_query = utf8_percent_encode(value, QUERY_VALUE).to_string();
    let html = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    let mut all = vec![
        value.into(),
        json.into(),
        json.replace('/', "\\/"),
        escape_for_json(json, |c| !c.is_ascii()),
        escape_for_json(json, |c| "<>&".contains(c)),
        html.iter().fold(value.to_owned(), |text, (from, to)| text.replace(from, to)),
        in_query.replace("%20", "+"),
        in_query.replace("%2F", "/"),
        in_query.replace('%', "%25"),
        in_query,
        utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
        hex::encode(value),
    ];
    for base64 in (0..3).flat_map(|offset| in_base64(value, offset)) {
        let url_safe = base64.replace('+', "-").replace('/', "_");
        all.extend([url_safe, base64.replace('/', "\\/"), base64]);
    }
    all.sort();
    all.dedup();
    all
}

fn escape_for_json(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let escape = |c: char| match is_escaped(c) {
        true => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        false => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// The digits that `value` alone decides when `offset` bytes come before it, as a user's name does
/// in Basic authentication: with more after it, and at the end of the text.
fn in_base64(value: &str, offset: usize) -> [String; 2] {
    let bytes = [&[0, 0][..offset], value.as_bytes()].concat();
    let digits = BASE64_STANDARD_NO_PAD.encode(&bytes);
    let first = (offset * 8).div_ceil(6);
    [digits[first..bytes.len() * 8 / 6].into(), digits[first..].into()]
}

impl Scrubber {
    pub fn add(&mut self, value: &Arc<SecretValue>) {
        if !self.0.iter().any(|known| Arc::ptr_eq(known, value)) {
            self.0.push(value.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        // All are found before any is replaced, since one value may overlap another.
        let found = self.0.iter().flat_map(|value| value.finder().find_iter(bytes));
        redact(bytes, found.map(|it| (it.start(), it.end())).collect(), 0)
    }

    pub fn text(&self, text: &mut String) {
        if let Cow::Owned(clean) = self.bytes(text.as_bytes()) {
            *text = String::from_utf8_lossy(&clean).into();
        }
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => {
                for (mut key, mut value) in std::mem::take(fields) {
                    self.text(&mut key);
                    self.json(&mut value);
                    fields.insert(key, value);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

/// The bytes before `copied` are the end of a value that has been replaced already. What is `found`
/// starts within `bytes`, and may end after them.
fn redact(bytes: &[u8], mut found: Vec<(usize, usize)>, mut copied: usize) -> Cow<'_, [u8]> {
    if found.is_empty() && copied == 0 {
        return bytes.into();
    }
    found.sort_unstable();
    let mut clean = Vec::with_capacity(bytes.len());
    for (start, end) in found {
        if start >= copied {
            clean.extend([&bytes[copied..start], REDACTED.as_bytes()].concat());
        }
        copied = copied.max(end);
    }
    clean.extend(&bytes[copied.min(bytes.len())..]);
    clean.into()
}

impl Sieve {
    pub fn new(scrubber: Scrubber) -> Self {
        Self { search_from: vec![0; scrubber.0.len()], scrubber, held: Vec::new() }
    }

    /// Gives what can no longer be part of a value.
    ///
    /// What is held back must not depend on whether it looks like the start of one, or a guest
    /// could guess a value letter by letter from where the pieces end. No value has a line break, so
    /// whole lines, and with them server-sent events, pass at once.
    pub fn pour(&mut self, piece: &[u8]) -> Bytes {
        self.held.extend(piece);
        let lengths = self.scrubber.0.iter().map(|value| value.finder().max_pattern_len());
        let in_doubt = self.held.iter().rev().take(lengths.max().unwrap_or(1) - 1);
        let in_doubt = in_doubt.take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
        self.release(self.held.len() - in_doubt)
    }

    /// Gives all that is left, with the last piece.
    pub fn finish(&mut self, piece: &[u8]) -> Bytes {
        self.held.extend(piece);
        self.release(self.held.len())
    }

    /// A value that starts later is left as it is, since it may prove to be a part of a longer one.
    fn release(&mut self, length: usize) -> Bytes {
        let replaced = self.search_from.iter().copied().max().unwrap_or(0);
        let mut found = Vec::new();
        for (value, search_from) in self.scrubber.0.iter().zip(&mut self.search_from) {
            let from = *search_from;
            let all = value.finder().find_iter(&self.held[from..]);
            for it in all.take_while(|it| from + it.start() < length) {
                found.push((from + it.start(), from + it.end()));
                *search_from = from + it.end();
            }
            *search_from = search_from.saturating_sub(length);
        }
        let rest = self.held.split_off(length);
        let released = std::mem::replace(&mut self.held, rest);
        match redact(&released, found, replaced) {
            Cow::Owned(clean) => clean.into(),
            Cow::Borrowed(_) => released.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};

    use super::*;

    const KEY: &str = "sk/Live+7Qé x\"9=";

    fn scrubber(values: &[&str]) -> Scrubber {
        Scrubber(values.iter().map(|it| SecretValue::new(it.to_string().into()).unwrap()).collect())
    }

    fn scrub(values: &[&str], text: &str) -> String {
        String::from_utf8(scrubber(values).bytes(text.as_bytes()).into()).unwrap()
    }

    #[test]
    fn the_usual_spellings_are_found() {
        for text in [
            KEY,
            r#"sk\/Live+7Qé x\"9="#,
            r#"sk/Live+7Q\u00e9 x\"9="#,
            "sk%2fLive%2b7Q%c3%a9+x%229%3d",
            "sk/Live+7Qé x&quot;9=",
            &hex::encode_upper(KEY),
        ] {
            assert_eq!(scrub(&[KEY], &format!("a {text} b")), "a [redacted] b", "{text}");
        }
    }

    #[test]
    fn base64_is_found_whatever_surrounds_the_value() {
        for (before, after) in (0..4).flat_map(|before| (0..4).map(move |after| (before, after))) {
            let text = ["u".repeat(before), KEY.into(), "p".repeat(after)].concat();
            for encoded in [BASE64_STANDARD.encode(&text), BASE64_URL_SAFE.encode(&text)] {
                let left = scrub(&[KEY], &encoded).replace(REDACTED, "").replace('=', "");
                assert!(left.len() <= (before + after) * 4 / 3 + 3, "{encoded} left {left}");
            }
        }
    }

    #[test]
    fn a_value_inside_another_leaves_nothing_of_either() {
        assert_eq!(scrub(&["abcd", "xx-abcd-yy"], "(xx-abcd-yy)"), "([redacted])");
    }

    #[test]
    fn what_only_looks_like_a_key_stays() {
        let honest = "sk/Live+7Qé x\"9 ghp_Zx81kQp0Lm3vB7nT5yH2cW9dF4sJ6aE0uR1o";
        assert_eq!(scrub(&[KEY], honest), honest);
    }

    #[test]
    fn pieces_of_any_size_give_what_the_whole_does() {
        let mut random = fastrand::Rng::with_seed(9);
        let parts = [KEY, "sk/", "\n", "é", "honest words ", "sk%2FLive%2B7Q%C3%A9%20x%229%3D"];
        let scrubber = scrubber(&[KEY]);
        for _ in 0..500 {
            let text: String = (0..12).map(|_| parts[random.usize(..parts.len())]).collect();
            let mut sieve = Sieve::new(scrubber.clone());
            let pieces = text.as_bytes().chunks(random.usize(1..40));
            let mut poured: Vec<u8> = pieces.flat_map(|piece| sieve.pour(piece)).collect();
            poured.extend(sieve.finish(&[]));
            assert_eq!(poured, *scrubber.bytes(text.as_bytes()));
        }
    }

    #[test]
    fn a_cut_shows_nothing_of_a_value_that_holds_another() {
        let scrubber = scrubber(&["abcd", "xx-abcd-yy", "redacted"]);
        let text = format!("(xx-abcd-yy){}(xx-abcd-yy)", ".".repeat(40));
        for size in 1..text.len() {
            let mut sieve = Sieve::new(scrubber.clone());
            let pieces = text.as_bytes().chunks(size);
            let mut poured: Vec<u8> = pieces.flat_map(|piece| sieve.pour(piece)).collect();
            poured.extend(sieve.finish(&[]));
            assert_eq!(String::from_utf8(poured).unwrap(), text.replace("xx-abcd-yy", REDACTED));
        }
    }

    #[test]
    fn where_a_piece_ends_tells_nothing_of_the_value_and_lines_never_wait() {
        let passed = |text: &str| Sieve::new(scrubber(&[KEY])).pour(text.as_bytes()).len();
        assert_eq!(passed("guess: sk/L"), passed("guess: zz/z"));
        assert_eq!(passed("data: sk/\n\n"), 11);
    }
}
