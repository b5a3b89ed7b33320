//! Writes text so that Markdown takes it for text, with no more backslashes than that needs.

/// For the inside of a line: a heading, a cell or a part of a paragraph.
pub(crate) fn inline(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + character.len_utf8()..]);
        match character {
            '\r' if after.starts_with('\n') => {}
            '\r' | '\n' => markdown += "<br>",
            _ if character.is_control() => markdown.push(' '),
            _ if is_markup(before, character, after) => markdown.extend(['\\', character]),
            _ => markdown.push(character),
        }
    }
    markdown
}

fn is_markup(before: &str, character: char, after: &str) -> bool {
    match character {
        '\\' | '`' | '*' | '[' | ']' | '|' | '~' => true,
        '_' => {
            !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
        }
        '<' => !after.starts_with(' '),
        '&' => after
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
            .starts_with(';'),
        _ => false,
    }
}

/// For a line of its own.
pub(crate) fn line(text: &str) -> String {
    unmarked(&inline(text))
}

/// Keeps inline `markdown` from starting a heading, a list, a quotation or a rule.
pub(crate) fn unmarked(markdown: &str) -> String {
    let markdown = markdown.trim();
    let rest = markdown.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = &markdown[..markdown.len() - rest.len()];
    let is_marker = match rest.as_bytes() {
        [b'.' | b')'] | [b'.' | b')', b' ', ..] => !number.is_empty(),
        [b'#' | b'>' | b'=', ..] | [b'-' | b'+'] | [b'-' | b'+', b' ' | b'-', ..] => {
            number.is_empty()
        }
        _ => false,
    };
    if is_marker { format!("{number}\\{rest}") } else { markdown.into() }
}

/// Of cells that are Markdown already.
pub(crate) fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    cells.into_iter().fold("|".into(), |row, cell| row + " " + cell.as_ref() + " |")
}

/// What stands below a table's header.
pub(crate) fn rule(columns: usize) -> String {
    row(std::iter::repeat_n("---", columns))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{awkward_text, rendered};

    #[test]
    fn any_text_renders_as_itself() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text = awkward_text(&mut random);
            assert_eq!(rendered(&line(&text)), [text.as_str()]);
            let table = [row(["h"]), rule(1), row([inline(&text)])].join("\n");
            assert_eq!(rendered(&table), ["h", &text]);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in ["max_size", "R&D", "a < b", "-5", "1.5 kg", "$5 (50%)", "2024-01-02"] {
            assert_eq!(line(text), text);
        }
    }
}
