//! Cuts text into the terms of a full-text index. This is a stored format.
//!
//! The host does it, and not the database's analyzer, so that a term has a bounded length, needs no
//! escaping, and can be counted by itself.

use rust_stemmers::{Algorithm, Stemmer};
use tenon_types::service::Language;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer ones are cut.
const LONGEST_TERM: usize = 48;

/// In order, and with repeats.
pub(super) fn terms(text: &str, language: Language) -> Vec<String> {
    let stemmer = algorithm(language).map(Stemmer::create);
    let text: String = text.nfkc().flat_map(char::to_lowercase).collect();
    let letters: Vec<char> = text.chars().collect();
    let mut terms = Vec::new();
    for run in letters.chunk_by(|a, b| Kind::of(*a) == Kind::of(*b)) {
        match Kind::of(run[0]) {
            Kind::Gap => {}
            Kind::Unspaced => terms.extend(run.windows(run.len().min(2)).map(String::from_iter)),
            Kind::Spaced => {
                let word = String::from_iter(run.iter().take(LONGEST_TERM));
                let stem = stemmer.as_ref().map_or((&*word).into(), |it| it.stem(&word));
                let is_accent = |letter: &char| matches!(letter, '\u{300}'..='\u{36f}');
                let mut term: String = stem.nfd().filter(|it| !is_accent(it)).nfc().collect();
                term.truncate(term.floor_char_boundary(LONGEST_TERM));
                terms.extend(Some(term).filter(|term| !term.is_empty()));
            }
        }
    }
    terms
}

#[derive(PartialEq)]
enum Kind {
    Gap,
    Spaced,
    /// Of a script with no spaces between its words. Each two letters are a term.
    Unspaced,
}

impl Kind {
    fn of(letter: char) -> Self {
        match letter {
            _ if !letter.is_alphanumeric() && !is_combining_mark(letter) => Self::Gap,
            '\u{e00}'..='\u{eff}'
            | '\u{3040}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}'
            | '\u{ac00}'..='\u{d7af}'
            | '\u{20000}'..='\u{3134f}' => Self::Unspaced,
            _ => Self::Spaced,
        }
    }
}

fn algorithm(language: Language) -> Option<Algorithm> {
    Some(match language {
        Language::None => return None,
        Language::Arabic => Algorithm::Arabic,
        Language::Danish => Algorithm::Danish,
        Language::Dutch => Algorithm::Dutch,
        Language::English => Algorithm::English,
        Language::Finnish => Algorithm::Finnish,
        Language::French => Algorithm::French,
        Language::German => Algorithm::German,
        Language::Greek => Algorithm::Greek,
        Language::Hungarian => Algorithm::Hungarian,
        Language::Italian => Algorithm::Italian,
        Language::Norwegian => Algorithm::Norwegian,
        Language::Portuguese => Algorithm::Portuguese,
        Language::Romanian => Algorithm::Romanian,
        Language::Russian => Algorithm::Russian,
        Language::Spanish => Algorithm::Spanish,
        Language::Swedish => Algorithm::Swedish,
        Language::Tamil => Algorithm::Tamil,
        Language::Turkish => Algorithm::Turkish,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_endings_and_accents_are_passed_over() {
        let cut = |text| terms(text, Language::English).join(" ");
        assert_eq!(cut("The CAFÉS were ﬁlling; error E-42!"), "the cafe were fill error e 42");
        assert_eq!(cut("cafe\u{301} 東京都に猫"), "cafe 東京 京都 都に に猫");
        assert_eq!(terms("Filling", Language::None), ["filling"]);
    }

    #[test]
    fn any_text_gives_short_terms_that_need_no_escaping() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let end = random.choice(['\u{80}', '\u{500}', '\u{ffff}']).unwrap();
            let text: String = (0..200).map(|_| random.char(..end)).collect();
            for term in terms(&text, random.choice([Language::English, Language::Turkish]).unwrap())
            {
                assert!((1..=LONGEST_TERM).contains(&term.len()), "{term}");
                assert!(term.chars().all(|it| Kind::of(it) != Kind::Gap), "{term:?}");
            }
        }
    }
}
