//! The commands that a grant lets a plugin run: fixed words, and holes of known types.

use std::fmt;
use std::str::FromStr;

use crate::text::{excerpt, quoted};
use crate::{Error, Result};

const LONGEST: usize = 8192;
const SOCKET: &str = "unix:";

/// Words with white space between them, and no quoting. Or `unix:/path`, for a socket.
#[derive(Clone, Debug, PartialEq)]
pub enum CommandTemplate {
    Program { program: String, words: Vec<Word> },
    Socket(String),
}

crate::as_text!(CommandTemplate);

#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    Fixed(String),
    Hole(Hole),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hole {
    /// The lease's folder.
    FolderToRead,
    /// The same if the grant allows writing, and otherwise a path where nothing is.
    FolderToWrite,
    /// A folder that lasts as long as the sandbox.
    Home,
    /// The host's own program.
    Keeper,
    /// One argument from the plugin, which is neither a flag nor a path.
    Word,
    /// The rest of the plugin's arguments, after `--`.
    Command,
    /// The rest of them, wherever it stands.
    Any,
}

const HOLES: [(&str, Hole); 7] = [
    ("{folder:read}", Hole::FolderToRead),
    ("{folder:write}", Hole::FolderToWrite),
    ("{home}", Hole::Home),
    ("{keeper}", Hole::Keeper),
    ("{word}", Hole::Word),
    ("{command}", Hole::Command),
    ("{any}", Hole::Any),
];

impl CommandTemplate {
    /// The program or the socket.
    pub fn target(&self) -> &str {
        match self {
            Self::Program { program: target, .. } | Self::Socket(target) => target,
        }
    }

    pub fn gives_full_control(&self) -> bool {
        match self {
            Self::Program { words, .. } => words.contains(&Word::Hole(Hole::Any)),
            Self::Socket(_) => true,
        }
    }
}

impl FromStr for CommandTemplate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = |fault: &str| Err(Error::invalid(format!("a command {fault}")));
        if text.len() > LONGEST || text.contains('\0') {
            return invalid(&format!("may have {LONGEST} bytes, and no NUL character"));
        }
        if let Some(path) = text.trim().strip_prefix(SOCKET) {
            return match path.starts_with('/') {
                true => Ok(Self::Socket(path.into())),
                false => invalid("names a socket as unix:/absolute/path"),
            };
        }
        let mut words = text.split_whitespace().map(word).collect::<Result<Vec<_>>>()?.into_iter();
        let Some(Word::Fixed(program)) = words.next() else {
            return invalid("begins with a program");
        };
        let words: Vec<Word> = words.collect();
        let takes_rest = |word: &Word| matches!(word, Word::Hole(Hole::Command | Hole::Any));
        if program.contains('/') && !program.starts_with('/') {
            return invalid("names its program alone, or by an absolute path");
        }
        if words.iter().rev().skip(1).any(takes_rest) {
            return invalid("has {command} or {any} only as its last word");
        }
        let last_two = [Word::Fixed("--".into()), Word::Hole(Hole::Command)];
        if words.last() == last_two.last() && !words.ends_with(&last_two) {
            return invalid("has {command} only after `--`");
        }
        Ok(Self::Program { program, words })
    }
}

fn word(text: &str) -> Result<Word> {
    match HOLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        Some((_, hole)) => Ok(Word::Hole(*hole)),
        None if text.contains(['{', '}']) => Err(Error::invalid(format!(
            "`{}` is no hole: a hole is a whole word, and one of {}",
            excerpt(text),
            quoted(HOLES.map(|(name, _)| name))
        ))),
        None => Ok(Word::Fixed(text.into())),
    }
}

impl fmt::Display for CommandTemplate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Socket(path) => write!(f, "{SOCKET}{path}"),
            Self::Program { program, words } => {
                f.write_str(program)?;
                words.iter().try_for_each(|word| match word {
                    Word::Fixed(text) => write!(f, " {text}"),
                    Word::Hole(hole) => write!(f, " {hole}"),
                })
            }
        }
    }
}

impl fmt::Display for Hole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        HOLES.iter().filter(|(_, hole)| hole == self).try_for_each(|(name, _)| f.write_str(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_arguments_cannot_pass_for_a_fixed_command() {
        for text in ["{word} a", "sh {command}", "a {any} b", "a --x={word}", "./a", "unix:a", ""] {
            assert!(text.parse::<CommandTemplate>().is_err(), "{text}");
        }
        let is_free = |text: &str| text.parse::<CommandTemplate>().unwrap().gives_full_control();
        assert!(is_free("a {any}") && is_free("unix:/a") && !is_free("a {word} -- {command}"));
    }

    #[test]
    fn whatever_parses_is_printed_as_itself() {
        let mut random = fastrand::Rng::with_seed(8);
        let pieces =
            ["a", "/b", " ", "\r\n", "--", " {word}", " {ANY}", " {command}", "unix:", "}"];
        for _ in 0..5000 {
            let text: String = (0..random.usize(..7)).flat_map(|_| random.choice(pieces)).collect();
            if let Ok(template) = text.parse::<CommandTemplate>() {
                assert_eq!(template.to_string().parse::<CommandTemplate>().unwrap(), template);
            }
        }
    }
}
