//! Cuts Markdown into passages. None spans two sections, and each knows the headings above it.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

/// In bytes. Small embedding models read about this much, and pass over the rest.
const LONGEST: usize = 1200;
const LONGEST_HEADING: usize = 200;
/// Where a block that is too long is cut, best first.
const SEAMS: [&str; 6] = ["\n\n", ".\n", "\n", ". ", "。", " "];

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub(crate) headings: Vec<String>,
    pub(crate) text: String,
}

#[derive(Default)]
pub(crate) struct Outline {
    /// Its first heading, if that is of the top level and comes before any text.
    pub(crate) title: Option<String>,
    pub(crate) pieces: Vec<Piece>,
    above: Vec<(HeadingLevel, String)>,
    /// Whether the last piece is of the present section.
    is_open: bool,
}

pub(crate) fn cut(markdown: &str) -> Outline {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let (mut outline, mut depth, mut words) = (Outline::default(), 0, String::new());
    // What is no block to the parser, such as a link's definition, goes with the next one.
    let mut done = 0;
    for (event, Range { start, end }) in Parser::new_ext(markdown, options).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 && matches!(tag, Tag::Heading { .. }) {
                    words.clear();
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth -= 1;
                let block = markdown.get(done..end).unwrap_or_default();
                match tag {
                    _ if depth > 0 => continue,
                    TagEnd::Heading(level) => {
                        outline.add(markdown.get(done..start).unwrap_or_default());
                        outline.begin_section(level, &words);
                        // Or the end of it would be lost.
                        if words.len() >= LONGEST_HEADING {
                            outline.add(&markdown[start..end]);
                        }
                    }
                    TagEnd::Table => outline.add_table(block.trim()),
                    _ => outline.add(block),
                }
                done = done.max(end);
            }
            Event::Text(text) | Event::Code(text) if words.len() < LONGEST_HEADING => {
                words += &text
            }
            Event::SoftBreak if words.len() < LONGEST_HEADING => words.push(' '),
            Event::Rule if depth == 0 => {
                outline.add(markdown.get(done..start).unwrap_or_default());
                done = done.max(end);
            }
            _ => {}
        }
    }
    outline.add(&markdown[done..]);
    outline.keep_bare_heading();
    outline
}

impl Outline {
    fn begin_section(&mut self, level: HeadingLevel, words: &str) {
        let heading = words[..words.floor_char_boundary(LONGEST_HEADING)].trim().to_owned();
        let has_no_text = self.pieces.iter().all(|piece| piece.text.starts_with("---"));
        if level == HeadingLevel::H1 && self.above.is_empty() && has_no_text && !heading.is_empty()
        {
            self.title = Some(heading.clone());
        }
        if self.above.last().is_some_and(|(last, _)| *last >= level) {
            self.keep_bare_heading();
        }
        self.above.retain(|(above, _)| *above < level);
        self.above.push((level, heading));
        self.is_open = false;
    }

    /// One with nothing beneath it would be in no passage.
    fn keep_bare_heading(&mut self) {
        let bare = self.above.iter().rev().map(|(_, it)| it.clone()).find(|it| !it.is_empty());
        bare.filter(|_| !self.is_open).inspect(|heading| self.add(heading));
    }

    fn add(&mut self, block: &str) {
        for part in split(block, LONGEST) {
            match self
                .pieces
                .last_mut()
                .filter(|last| self.is_open && last.text.len() + part.len() + 2 <= LONGEST)
            {
                Some(last) => last.text.extend(["\n\n", part]),
                None => {
                    let headings =
                        self.above.iter().map(|(_, it)| it.clone()).filter(|it| !it.is_empty());
                    self.pieces.push(Piece { headings: headings.collect(), text: part.into() });
                }
            }
            self.is_open = true;
        }
    }

    /// Each part repeats the names of the columns, without which its rows mean nothing.
    fn add_table(&mut self, table: &str) {
        let head = table.match_indices('\n').nth(1).map(|(end, _)| end + 1);
        let Some((head, rows)) =
            head.filter(|length| *length < LONGEST / 2).map(|length| table.split_at(length))
        else {
            return self.add(table);
        };
        split(rows, LONGEST - head.len()).for_each(|rows| self.add(&format!("{head}{rows}")));
    }
}

/// Into parts of at most `longest` bytes, none of them blank.
fn split(mut rest: &str, longest: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('\n');
        let room = &rest[..rest.floor_char_boundary(longest)];
        let seam =
            |seam: &&str| Some(room.rfind(seam)? + seam.len()).filter(|end| *end > longest / 3);
        let end =
            SEAMS.iter().find_map(seam).filter(|_| room.len() < rest.len()).unwrap_or(room.len());
        let part;
        (part, rest) = rest.split_at(end);
        (!part.is_empty()).then_some(part.trim_end())
    })
    .filter(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(markdown: &str) -> Vec<String> {
        cut(markdown)
            .pieces
            .iter()
            .map(|it| format!("{}: {}", it.headings.join(" > "), it.text))
            .collect()
    }

    #[test]
    fn passages_follow_headings() {
        let markdown = "# Guide\n\nHello.\n\nAgain.\n\n## *Empty*\n### `Deep`\nOne\n\n```sh\n# no heading\n```\n\nNext\n----\nTwo\n";
        let expected = [
            "Guide: Hello.\n\nAgain.",
            "Guide > Empty > Deep: One\n\n```sh\n# no heading\n```",
            "Guide > Next: Two",
        ];
        assert_eq!(described(markdown), expected);
        assert_eq!(cut(markdown).title.as_deref(), Some("Guide"));
        assert_eq!(cut("Words first.\n\n# Later").title, None);
    }

    #[test]
    fn what_is_no_paragraph_can_still_be_found() {
        let long = "long ".repeat(60) + "tail";
        let markdown =
            format!("# one\n# two\n\n[a]: /three\n\n## four\n\n{long}\n---\n\n[b]: /five\n\n# six");
        let all = described(&markdown).join("\n");
        for word in ["one", "two", "three", "four", "tail", "five", "six"] {
            assert!(all.contains(word), "{word} in {all}");
        }
    }

    #[test]
    fn a_long_heading_still_begins_a_section() {
        let pieces = cut(&format!("# One\nA\n# {}\nB", "long ".repeat(60))).pieces;
        assert_eq!(pieces[0].text, "A");
        assert!(pieces[1].headings[0].starts_with("long") && pieces[1].text.ends_with('B'));
    }

    #[test]
    fn each_part_of_a_long_table_has_its_head() {
        let pieces =
            cut(&format!("| name | price |\n|---|---|\n{}", "| tea | 3 |\n".repeat(500))).pieces;
        assert!(
            pieces.len() > 4
                && pieces
                    .iter()
                    .all(|it| it.text.starts_with("| name | price |\n|---|---|\n| tea"))
        );
        assert_eq!(
            pieces.iter().map(|it| it.text.matches("| tea | 3 |").count()).sum::<usize>(),
            500
        );
    }

    #[test]
    fn no_word_is_lost_and_no_passage_is_too_long() {
        let mut random = fastrand::Rng::with_seed(4);
        let others = [
            "\n\n",
            "\n",
            ". ",
            "\n\n## h\n\n",
            // An empty item would underline a heading, whose words are not in the text.
            "\n- i",
            "\n> ",
            "\n```\n",
            "é",
            "長",
            "   ",
            "\n\n***\n\n",
        ];
        for _ in 0..300 {
            let (rarity, length) = (random.usize(2..300), random.usize(..3000));
            let piece = |_| {
                if random.usize(..rarity) == 0 { others[random.usize(..others.len())] } else { "w" }
            };
            let markdown: String = (0..length).map(piece).collect();
            let pieces = cut(&markdown).pieces;
            assert!(pieces.iter().all(|it| !it.text.trim().is_empty() && it.text.len() <= LONGEST));
            let kept: usize = pieces.iter().map(|it| it.text.matches('w').count()).sum();
            assert_eq!(kept, markdown.matches('w').count(), "{markdown:?}");
        }
    }
}
