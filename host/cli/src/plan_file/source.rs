//! The file's text, and the way from an error back to its line. No error quotes a line, since that
//! might be one where a secret was pasted.

use std::path::{Path, PathBuf};

use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::{nearest, quoted};
use tenon_types::{Error, Result};
use toml::de::DeTable;

use super::format::File;
use crate::input;

const LIMIT: SizeLimit = SizeLimit { what: "the file to apply", bytes: 8 * MIB, flag: None };

pub(crate) struct Source {
    name: String,
    /// What the paths in it start from.
    pub(super) folder: PathBuf,
    text: String,
}

impl Source {
    /// `-` is standard input.
    pub(crate) fn load(path: &str) -> Result<Self> {
        let (name, folder) = match path {
            "-" => ("standard input", Path::new("")),
            _ => (path, Path::new(path).parent().unwrap_or(Path::new(""))),
        };
        Ok(Self { name: name.into(), folder: folder.into(), text: input::text(path, LIMIT)? })
    }

    pub(super) fn parse(&self) -> Result<File> {
        toml::from_str(&self.text).map_err(|fault| {
            let error = unknown_key(fault.message())
                .unwrap_or_else(|| Error::invalid(in_plain_words(fault.message())));
            self.place(error, fault.span().map(|span| span.start))
        })
    }

    /// Names the line of the deepest key of the error's path that the file has.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let (Some(path), Ok(root)) = (&error.path, DeTable::parse(&self.text)) else {
            return error;
        };
        let (mut table, mut offset) = (Some(root.get_ref()), None);
        for wanted in path {
            let find = |is_same: fn(&str, &str) -> bool| {
                table?.iter().find(|(key, _)| is_same(key.get_ref(), wanted))
            };
            let Some((key, value)) = find(str::eq).or_else(|| find(str::eq_ignore_ascii_case))
            else {
                break;
            };
            (table, offset) = (value.get_ref().as_table(), Some(key.span().start));
        }
        self.place(error, offset)
    }

    fn place(&self, error: Error, offset: Option<usize>) -> Error {
        match offset.and_then(|offset| self.text.get(..offset)) {
            Some(before) => {
                error.context(format_args!("{}:{}", self.name, before.matches('\n').count() + 1))
            }
            None => error.context(&self.name),
        }
    }
}

fn in_plain_words(message: &str) -> String {
    let words = [
        ("invalid type: ", "found "),
        ("usize", "a whole number"),
        ("a sequence", "a list in [ ]"),
        ("found sequence", "found a list"),
        ("found map", "found a table (a key with a dot in it needs quotes)"),
        ("a map", "a table"),
    ];
    words.iter().fold(message.into(), |message, (serde, plain)| message.replace(serde, plain))
}

/// serde says ``unknown field `a`, expected one of `b`, `c` ``.
fn unknown_key(message: &str) -> Option<Error> {
    let (key, known) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    let (known, lower) =
        (known.split('`').skip(1).step_by(2), key.to_lowercase().replace('-', "_"));
    let alike = || known.clone().find(|it| it.contains(&lower) || lower.contains(it));
    let hint = match nearest(&lower, known.clone()).or_else(alike) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys here are {}", quoted(known)),
    };
    Some(Error::invalid(format!("there is no key `{key}` here")).hint(hint))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "[workspaces.team]\nquota.calls = 2\n\n[workspaces.team.plugins.fetch]\n\
        allow_hosts = [\"é.example\"]\nconfig = { pages = 3 }\n";

    fn source(text: String) -> Source {
        Source { name: "tenon.toml".into(), folder: PathBuf::new(), text }
    }

    #[test]
    fn a_wrong_key_gets_its_line_and_the_nearest_right_one() {
        for typo in ["allow_host", "Allow-Hosts", "hosts", "alow_hosts"] {
            let error = source(TEXT.replace("allow_hosts", typo)).parse().err().unwrap();
            let expected = format!(
                "tenon.toml:5: there is no key `{typo}` here\nhint: did you mean `allow_hosts`?"
            );
            assert_eq!(error.with_hint(), expected);
        }
    }

    #[test]
    fn damage_anywhere_gives_a_file_or_an_error_with_a_line() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let mut letters: Vec<char> = TEXT.chars().collect();
            let at = random.usize(..letters.len());
            letters[at] =
                random.choice(['"', '[', ']', '=', '.', '\n', '`', 'é', '{', '7', '\0']).unwrap();
            if let Err(error) = source(String::from_iter(letters)).parse() {
                assert!(
                    error.message.split(':').nth(1).unwrap().parse::<usize>().is_ok(),
                    "{error}"
                );
            }
        }
    }
}
