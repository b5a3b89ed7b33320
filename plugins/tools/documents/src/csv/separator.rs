//! Finds the character between the cells.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use csv::StringRecord;

use super::reader;
use crate::KIB;

/// A later one wins a tie, since commas are the likeliest to be part of a value.
const CANDIDATES: [u8; 4] = *b",|;\t";
/// One that files lack, for a single column whose commas are decimal.
const ABSENT: u8 = b';';
const SAMPLED_ROWS: usize = 100;
const SAMPLED_BYTES: usize = 256 * KIB;

/// Takes off the line `sep=;`, which Excel obeys.
pub(super) fn split_declaration(text: &str) -> (Option<u8>, &str) {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    match first.trim_matches('"').as_bytes().split_at_checked(4) {
        Some((key, [separator, padding @ ..]))
            if key.eq_ignore_ascii_case(b"sep=")
                && padding.iter().all(|b| CANDIDATES.contains(b)) =>
        {
            (Some(*separator), rest)
        }
        _ => (None, text),
    }
}

pub(super) fn guess(text: &str) -> u8 {
    let trials = CANDIDATES.map(|separator| Trial::new(text, separator));
    match trials.iter().filter(|trial| trial.is_plausible()).max_by_key(|trial| trial.score()) {
        Some(best) if best.cuts_numbers_in_two() => ABSENT,
        Some(best) => best.separator,
        None => b',',
    }
}

/// Stricter than [`guess`], for text whose name does not say that it is CSV.
pub(crate) fn is_table(text: &str) -> bool {
    let trial = Trial::new(text, guess(text));
    trial.regular > 1 && trial.regular * 2 > trial.rows.len() && !text.starts_with(['{', '['])
}

/// The first rows, as one separator cuts them.
struct Trial {
    separator: u8,
    rows: Vec<StringRecord>,
    /// How many have several cells.
    split: usize,
    /// How many of those have the most common width.
    regular: usize,
}

impl Trial {
    fn new(text: &str, separator: u8) -> Self {
        let text = &text[..text.floor_char_boundary(SAMPLED_BYTES)];
        let rows: Vec<_> =
            reader(text, separator).into_records().take(SAMPLED_ROWS).flatten().collect();
        let mut widths = BTreeMap::new();
        for row in rows.iter().filter(|row| row.len() > 1) {
            *widths.entry(row.len()).or_insert(0) += 1;
        }
        let (split, regular) = (widths.values().sum(), widths.into_values().max().unwrap_or(0));
        Self { separator, rows, split, regular }
    }

    fn is_plausible(&self) -> bool {
        self.split > 0 && self.split * 4 >= self.rows.len()
    }

    /// The wrong separator leaves the quotes around cells in them, which settles a tie.
    fn score(&self) -> (usize, Reverse<usize>) {
        let quotes = self.rows.iter().map(|row| row.as_slice().matches('"').count()).sum();
        (self.split + self.regular, Reverse(quotes))
    }

    /// As in `price`, `1,5`, `2,25`.
    fn cuts_numbers_in_two(&self) -> bool {
        let is_number = |row: &StringRecord| {
            row.len() <= 2
                && row.as_slice().bytes().all(|b| b.is_ascii_digit() || b"-. ".contains(&b))
        };
        let [header, body @ ..] = &self.rows[..] else { return false };
        self.separator == b',' && header.len() == 1 && body.iter().all(is_number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_within_values_do_not_mislead() {
        for (text, separator) in [
            ("a;b\n1,5;2,5\n3,5;4", ';'),
            ("1,5;2,5\n3,5;4,5", ';'),
            ("Sales, by town\na\tb\nParis, TX\t2", '\t'),
            ("a,b\n1,x;y\n2,x;y", ','),
            ("a,b,c\n1,2\n1,2,3,x|y", ','),
            ("price\n1,5\n-2,25", ';'),
            ("name\nAda\nBo\nCy\nDi|Ed", ','),
        ] {
            assert_eq!(char::from(guess(text)), separator, "{text:?}");
        }
    }
}
