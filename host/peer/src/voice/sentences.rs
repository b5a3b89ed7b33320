//! Cuts a reply into what is spoken in one request, while it is still arriving.

/// In bytes, so that its caption fits the smallest frame.
const LONGEST: usize = 220;
/// A full stop after these ends nothing.
const TITLES: [&str; 9] = ["mr", "mrs", "ms", "dr", "prof", "st", "vs", "e.g", "i.e"];

#[derive(Debug, PartialEq)]
pub(super) struct Sentence {
    pub(super) text: String,
    /// Where it begins in all that the agent has said in the run, in bytes.
    pub(super) start: usize,
}

#[derive(Default)]
pub(super) struct Cutter {
    rest: String,
    start: usize,
}

impl Sentence {
    /// Without Markdown's marks, which a speaker would read out. `None` where that leaves no word.
    pub(super) fn spoken(&self) -> Option<String> {
        let text = self.text.replace(['*', '#', '`'], "");
        let text = text.trim().trim_start_matches("- ");
        text.contains(char::is_alphanumeric).then(|| text.into())
    }
}

impl Cutter {
    pub(super) fn at(start: usize) -> Self {
        Self { rest: String::new(), start }
    }

    pub(super) fn push(&mut self, text: &str) -> Vec<Sentence> {
        self.rest += text;
        std::iter::from_fn(|| Some(self.take(end_of_first(&self.rest)?))).collect()
    }

    /// With the end of its message.
    pub(super) fn finish(&mut self, text: &str) -> Vec<Sentence> {
        let mut sentences = self.push(text);
        sentences.extend((!self.rest.is_empty()).then(|| self.take(self.rest.len())));
        sentences
    }

    fn take(&mut self, length: usize) -> Sentence {
        let sentence = Sentence { text: self.rest.drain(..length).collect(), start: self.start };
        self.start += length;
        sentence
    }
}

fn end_of_first(text: &str) -> Option<usize> {
    let room = &text[..text.floor_char_boundary(LONGEST)];
    let ends_here = |(place, letter): (usize, char)| {
        let before = room[..place].trim_end_matches(['"', '\'', ')', '*', '”', '’']);
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_end = match letter {
            '\n' | '。' | '！' | '？' | '।' => true,
            ' ' if word.ends_with('.') => {
                let word = word.trim_end_matches('.');
                let is_number_of_item =
                    word.parse::<u8>().is_ok() && before.trim_start().len() == word.len() + 1;
                let is_initial = word.chars().count() == 1 && word.chars().all(char::is_uppercase);
                !is_number_of_item && !is_initial && !TITLES.contains(&&*word.to_lowercase())
            }
            ' ' => word.ends_with(['!', '?', '…', '؟']),
            _ => false,
        };
        is_end.then_some(place + letter.len_utf8())
    };
    let at_a_seam = || {
        let seam =
            [", ", "; ", "，", " "].iter().find_map(|seam| Some(room.rfind(seam)? + seam.len()));
        seam.unwrap_or(room.len())
    };
    room.char_indices().find_map(ends_here).or_else(|| (room.len() < text.len()).then(at_a_seam))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_ends_where_a_listener_would_hear_it_end() {
        let text =
            "Dr. J. Smith paid 3.50, e.g. cash. **Really?** Yes!\n\n1. Tea\n- 東京です。はい";
        let spoken =
            Vec::from_iter(Cutter::default().finish(text).iter().filter_map(Sentence::spoken));
        assert_eq!(
            spoken,
            [
                "Dr. J. Smith paid 3.50, e.g. cash.",
                "Really?",
                "Yes!",
                "1. Tea",
                "東京です。",
                "はい"
            ]
        );
    }

    #[test]
    fn however_it_arrives_nothing_is_lost_and_none_is_too_long() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let marks = ["word", "é", " ", ", ", ". ", "\n", "。"];
            let few = &marks[..random.usize(1..=marks.len())];
            let pieces =
                Vec::from_iter((0..random.usize(..300)).map(|_| *random.choice(few).unwrap()));
            let (mut cutter, mut whole) = (Cutter::default(), String::new());
            let mut sentences = Vec::from_iter(pieces.iter().flat_map(|piece| cutter.push(piece)));
            sentences.extend(cutter.finish(""));
            assert_eq!(sentences, Cutter::default().finish(&pieces.concat()));
            for Sentence { text, start } in sentences {
                assert!(start == whole.len() && (1..=LONGEST).contains(&text.len()));
                whole += &text;
            }
            assert_eq!(whole, pieces.concat());
        }
    }
}
