//! The text of a paragraph with its emphasis and links, and the Markdown for that.

use crate::markdown;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Emphasis {
    pub(super) bold: bool,
    pub(super) italic: bool,
    pub(super) struck: bool,
    pub(super) raised: bool,
    pub(super) lowered: bool,
}

#[derive(Default)]
pub(super) struct Spans(Vec<Span>);

enum Span {
    Text(String, Emphasis),
    Markup(String),
}

impl Spans {
    /// Word cuts text into runs wherever it was edited, so like runs are joined again.
    pub(super) fn text(&mut self, text: &str, emphasis: Emphasis) {
        match self.0.last_mut() {
            Some(Span::Text(last, same)) if *same == emphasis => *last += text,
            _ if text.is_empty() => {}
            _ => self.0.push(Span::Text(text.into(), emphasis)),
        }
    }

    pub(super) fn markup(&mut self, markdown: String) {
        self.0.push(Span::Markup(markdown));
    }

    /// Makes what is added from now on stand apart, for [`link`](Self::link).
    pub(super) fn mark(&mut self) -> usize {
        self.markup(String::new());
        self.0.len()
    }

    /// Makes a link of all that was added since `mark`.
    pub(super) fn link(&mut self, mark: usize, target: &str) {
        let text = Self(self.0.split_off(mark.min(self.0.len()))).render();
        let (before, words, after) = split_space(&text);
        self.markup(if words.is_empty() {
            text
        } else {
            format!("{before}[{words}]({target}){after}")
        });
    }

    pub(super) fn render(mut self) -> String {
        self.0.retain(|span| !matches!(span, Span::Markup(markup) if markup.is_empty()));
        let mut line = String::new();
        for (index, span) in self.0.iter().enumerate() {
            match span {
                Span::Markup(markup) => {
                    if markup.starts_with('[') && line.ends_with('!') {
                        line.insert(line.len() - 1, '\\');
                    }
                    line += markup;
                }
                Span::Text(text, emphasis) => {
                    let text = markdown::inline(text);
                    let (before, words, after) = split_space(&text);
                    line += before;
                    let is_free = (line.is_empty() || line.ends_with([' ', '(']))
                        && (!after.is_empty()
                            || self.0.get(index + 1).is_none_or(Span::ends_a_word));
                    line += &emphasis.around(words, is_free);
                    line += after;
                }
            }
        }
        line
    }
}

impl Span {
    fn ends_a_word(&self) -> bool {
        match self {
            Self::Text(text, emphasis) if *emphasis == Emphasis::default() => {
                text.starts_with([' ', '\t', '\n', '.', ',', ':', ';', '!', '?', ')'])
            }
            Self::Text(text, _) => text.starts_with(' '),
            Self::Markup(markup) => markup.starts_with([' ', '[']),
        }
    }
}

impl Emphasis {
    /// Markdown's own marks are reliable only where they stand free of other words and marks.
    fn around(self, words: &str, is_free: bool) -> String {
        let kinds = [
            (self.raised, "sup", None),
            (self.lowered, "sub", None),
            (self.italic, "i", Some("*")),
            (self.bold, "b", Some("**")),
            (self.struck, "s", Some("~~")),
        ];
        let present = kinds.into_iter().filter(|(is_on, ..)| *is_on && !words.is_empty());
        present.fold(words.into(), |inner, (_, tag, mark)| match mark.filter(|_| is_free) {
            Some(mark) => format!("{mark}{inner}{mark}"),
            None => format!("<{tag}>{inner}</{tag}>"),
        })
    }
}

fn split_space(text: &str) -> (&str, &str, &str) {
    let (before, rest) = text.split_at(text.len() - text.trim_start().len());
    let (words, after) = rest.split_at(rest.trim_end().len());
    (before, words, after)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{awkward_text, rendered};

    #[test]
    fn no_mix_of_emphasis_changes_the_text() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let (mut spans, mut whole) = (Spans::default(), String::from("a"));
            spans.text("a", Emphasis::default());
            for _ in 0..3 {
                let text =
                    random.choice(["", " "]).unwrap().to_owned() + &awkward_text(&mut random);
                let [bold, italic, struck, is_link] = [(); 4].map(|()| random.u8(..3) == 0);
                let mark = is_link.then(|| spans.mark());
                spans.text(&text, Emphasis { bold, italic, struck, ..Emphasis::default() });
                mark.into_iter().for_each(|mark| spans.link(mark, "x"));
                whole += &text;
            }
            let markdown = spans.render();
            assert_eq!(rendered(&markdown), [whole], "{markdown}");
        }
    }
}
