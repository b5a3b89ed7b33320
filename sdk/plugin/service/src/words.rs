//! What people type as names and labels.

use std::time::Duration;

use tenon_plugin::{Result, ensure, invalid};

const LONGEST_NAME: usize = 64;

/// One that is safe in a key or a path: letters, digits, `-`, `_` and `.`. It gives it in lower case.
pub fn name(what: &str, given: &str) -> Result<String> {
    let name = given.trim().to_ascii_lowercase();
    let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it));
    ensure!(
        is_plain
            && name.len() <= LONGEST_NAME
            && name.starts_with(|it: char| it.is_ascii_alphanumeric()),
        invalid!(
            "{what} has up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`, and begins with a letter or a digit"
        )
    );
    Ok(name)
}

/// Any text that is not empty, as one line.
pub fn label(what: &str, given: &str, most_letters: usize) -> Result<String> {
    let words = given.split(|it: char| it.is_whitespace() || it.is_control());
    let line = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    ensure!(
        (1..=most_letters).contains(&line.chars().count()),
        invalid!("{what} has 1 to {most_letters} letters")
    );
    Ok(line)
}

/// As in `90s`, `15m` or `30D`. Capitals do not matter, except that `M` is a month and `m` a minute.
pub fn length_of_time(given: &str) -> Option<Duration> {
    humantime::parse_duration(given.trim())
        .or_else(|_| humantime::parse_duration(&given.trim().to_lowercase()))
        .ok()
}
