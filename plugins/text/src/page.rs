//! Cuts a long text into pages.

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Result, ensure, invalid};

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Page {
    pub content: String,
    /// Of all pages together.
    pub total_characters: usize,
    /// The `offset` of the next page. Absent on the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
}

impl Page {
    /// Counts in characters, and ends with a whole line where one ends near the limit.
    pub fn of(text: &str, offset: usize, limit: usize) -> Result<Self> {
        let total_characters = text.chars().count();
        ensure!(
            offset == 0 || offset < total_characters,
            invalid!("`offset` is past the end: the content has {total_characters} characters")
        );
        let rest = &text[position(text, offset)..];
        let mut end = position(rest, limit);
        if end < rest.len()
            && let Some(line_end) = rest[..end].rfind('\n').filter(|found| *found >= end / 2)
        {
            end = line_end + 1;
        }
        let content = rest[..end].to_owned();
        let next_offset = (end < rest.len()).then(|| offset + content.chars().count());
        Ok(Self { content, total_characters, next_offset })
    }
}

fn position(text: &str, characters: usize) -> usize {
    text.char_indices().nth(characters).map_or(text.len(), |(index, _)| index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_stay_within_the_limit_and_join_to_the_whole() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..1000 {
            let (length, limit) = (random.usize(..60), random.usize(1..20));
            let text: String =
                (0..length).map(|_| random.choice(['a', 'é', '🦀', '\n']).unwrap()).collect();
            let (mut joined, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let page = Page::of(&text, offset, limit).unwrap();
                assert!(page.content.chars().count() <= limit);
                joined += &page.content;
                next = page.next_offset;
            }
            assert_eq!(joined, text);
        }
    }

    #[test]
    fn a_page_ends_with_a_whole_line() {
        assert_eq!(Page::of("one two\nthree", 0, 10).unwrap().content, "one two\n");
    }
}
