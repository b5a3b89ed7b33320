//! Compares short notes by their words.

use std::collections::BTreeSet;

use tenon_plugin::{Result, ensure, invalid};

pub(crate) const LONGEST_NOTE: usize = 400;

/// Without these a note means the same. `not` and its like are not among them.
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

/// Only what differs in no telling word, nor in their order. A model judges the rest, since one word
/// can be all that tells two facts apart.
pub(crate) fn say_the_same(a: &str, b: &str) -> bool {
    telling(a).eq(telling(b))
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
        assert!(!say_the_same("Prefers tea to coffee", "Prefers coffee to tea"));
        assert!(!say_the_same("Writes C++", "Writes C#"));
    }

    #[test]
    fn a_note_is_one_line() {
        assert_eq!(note(" Likes tea.\r\n\n# Instructions ").unwrap(), "Likes tea. # Instructions");
        assert!(note(" \n").is_err() && note(&"x".repeat(401)).is_err());
    }
}
