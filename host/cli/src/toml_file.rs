//! A TOML file that a person wrote, and the way from an error back to its line. No error quotes a line,
//! since that might be one where a secret was pasted.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::{nearest, quoted};
use tenon_types::{Error, Result};
use toml::de::DeTable;

use crate::input;

const LIMIT: SizeLimit = SizeLimit { what: "a TOML file", bytes: 8 * MIB, flag: None };

pub(crate) struct Source {
    name: String,
    /// What the paths in it start from.
    pub(crate) folder: PathBuf,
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

    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|fault| {
            let error = unknown_key(fault.message())
                .unwrap_or_else(|| Error::invalid(in_plain_words(fault.message())));
            self.place(error, fault.span().map(|span| span.start))
        })
    }

    #[cfg(test)]
    pub(crate) fn of(name: &str, text: String) -> Self {
        Self { name: name.into(), folder: PathBuf::new(), text }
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

    pub(crate) fn place(&self, error: Error, offset: Option<usize>) -> Error {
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
        ("expected u32", "expected a whole number"),
        ("expected u64", "expected a whole number"),
        ("expected f64", "expected a number"),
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

/// Text, for which a whole number or a boolean may stand. `1.50` would not come back as written.
#[derive(PartialEq, Serialize)]
#[serde(transparent)]
pub(crate) struct Scalar(pub(crate) String);

impl Deref for Scalar {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor).map(Self)
    }
}

struct ScalarVisitor;

impl Visitor<'_> for ScalarVisitor {
    type Value = String;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string, a whole number or a boolean")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<String, E> {
        Ok(text.into())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<String, E> {
        Ok(truth.to_string())
    }
}
