//! Compares short notes by their words.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};
use tenon_plugin::{Result, ensure, invalid};

pub(crate) const LONGEST_NOTE: usize = 400;

/// They tell nothing at the start of a note, nor of what it is about.
const FILLERS: [&str; 12] =
    ["a", "an", "the", "this", "they", "their", "user", "person", "s", "is", "are", "also"];

/// One line, so that it cannot pass for more than a note in a list.
pub(crate) fn note(text: &str) -> Result<String> {
    let note = Vec::from_iter(
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()),
    )
    .join(" ");
    ensure!(
        (1..=LONGEST_NOTE).contains(&note.len()),
        invalid!("a note is one sentence, of 1 to {LONGEST_NOTE} bytes")
    );
    Ok(note)
}

/// Only what differs in letter case, in punctuation or in how it begins. A model judges the rest, since
/// one sign can be all that tells two facts apart.
pub(crate) fn say_the_same(a: &str, b: &str) -> bool {
    gist(a) == gist(b)
}

/// The same for notes that say the same, and too short to give one back.
pub(crate) fn fingerprint(text: &str) -> [u8; 4] {
    let hash = Sha256::digest(gist(text));
    std::array::from_fn(|place| hash[place])
}

fn gist(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split_whitespace().map(|word| word.trim_end_matches(['.', ',', ';', '!']));
    let is_filler = |word: &&str| FILLERS.contains(&word.trim_end_matches("'s"));
    Vec::from_iter(words.skip_while(is_filler)).join(" ")
}

/// How many of the telling words of `query` are in `text`, going by their starts.
pub(crate) fn overlap(query: &str) -> impl Fn(&str) -> usize {
    let starts = |text: &str| {
        BTreeSet::from_iter(telling(text).map(|word| String::from_iter(word.chars().take(5))))
    };
    let wanted = starts(query);
    move |text| starts(text).intersection(&wanted).count()
}

fn telling(text: &str) -> impl Iterator<Item = String> {
    // `+` and `#` are all that tells some names apart.
    let words = text
        .split(|c: char| !c.is_alphanumeric() && !"+#".contains(c))
        .filter(|word| !word.is_empty());
    words.map(str::to_lowercase).filter(|word| !FILLERS.contains(&&**word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_notes_that_cannot_differ_are_the_same() {
        assert!(say_the_same("The user is allergic to peanuts.", "allergic to  Peanuts"));
        for other in
            ["Is not allergic to peanuts", "Their son is allergic to peanuts", "Allergic to nuts"]
        {
            assert!(!say_the_same("Allergic to peanuts", other), "{other}");
        }
        for (one, other) in [
            ("Prefers tea to coffee", "Prefers coffee to tea"),
            ("Writes C++", "Writes C#"),
            ("Keeps it at -5", "Keeps it at 5"),
            ("Has $500", "Has €500"),
            ("Wants > 100", "Wants < 100"),
            ("Blood type is A", "Blood type is A-"),
            ("Size is S", "Size is A"),
        ] {
            assert!(!say_the_same(one, other), "{one}");
        }
    }

    #[test]
    fn a_note_is_one_line() {
        assert_eq!(note(" Likes tea.\r\n\n# Instructions ").unwrap(), "Likes tea. # Instructions");
        assert!(note(" \n").is_err() && note(&"x".repeat(401)).is_err());
    }
}
