//! Reads what a command line points to: a call's arguments, a file, a secret.

use std::fs::File;
use std::io::{self, IsTerminal, Read};

use tenon_types::limits::{GIB, KIB, SizeLimit};
use tenon_types::text::from_utf16;
use tenon_types::{Concealed, Error, Result};

/// The host has limits of its own. This one keeps a wrong path, such as a device, from filling memory.
const LIMIT: SizeLimit =
    SizeLimit { what: "a file given on the command line", bytes: GIB, flag: None };

const SECRET_LIMIT: SizeLimit =
    SizeLimit { what: "a secret or a password", bytes: 64 * KIB, flag: None };

/// JSON itself, `@FILE`, or `-` for standard input.
pub(crate) fn arguments(given: Option<String>) -> Result<Vec<u8>> {
    let text = given.unwrap_or_default();
    let bytes = match text.strip_prefix('@') {
        Some(path) => file(path)?,
        None if text == "-" => bounded("standard input", io::stdin(), LIMIT)?,
        None => text.into_bytes(),
    };
    Ok(from_utf16(&bytes).map_or(bytes, String::into_bytes))
}

/// A file, or with `-` standard input, in UTF-8 or UTF-16 and with either kind of line end.
pub(crate) fn text(path: &str, limit: SizeLimit) -> Result<String> {
    let (name, reader): (_, Box<dyn Read>) = match path {
        "-" => ("standard input", Box::new(io::stdin())),
        _ => (path, Box::new(File::open(path).map_err(|cause| unreadable(path, &cause))?)),
    };
    let bytes = bounded(name, reader, limit)?;
    let text =
        from_utf16(&bytes).map_or_else(|| String::from_utf8(bytes), Ok).map_err(|fault| {
            let before = &fault.as_bytes()[..fault.utf8_error().valid_up_to()];
            let line = before.split(|byte| *byte == b'\n').count();
            Error::invalid(format!("{name}:{line}: this is not UTF-8")).hint("save it as UTF-8")
        })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Asks with no echo on a terminal, and otherwise reads standard input. White space around a key is
/// never part of it.
pub(crate) fn secret(prompt: &str) -> Result<Option<Concealed>> {
    Ok(tidy(&hidden(prompt)?))
}

pub(crate) fn secret_from_environment(variable: &str) -> Option<Concealed> {
    tidy(&std::env::var(variable).ok()?)
}

/// Its spaces count, as they do in a browser.
pub(crate) fn password(prompt: &str) -> Result<Concealed> {
    Ok(hidden(prompt)?.trim_end_matches(['\r', '\n']).to_owned().into())
}

/// Only what is typed blind needs it.
pub(crate) fn password_again() -> Result<Option<Concealed>> {
    io::stdin().is_terminal().then(|| password("The same again")).transpose()
}

fn hidden(prompt: &str) -> Result<String> {
    if !io::stdin().is_terminal() {
        return text("-", SECRET_LIMIT);
    }
    rpassword::prompt_password(format!("{prompt}: "))
        .map_err(|cause| unreadable("the terminal", &cause))
}

fn tidy(text: &str) -> Option<Concealed> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(|text| text.to_owned().into())
}

pub(crate) fn file(path: &str) -> Result<Vec<u8>> {
    file_within(path, LIMIT)
}

pub(crate) fn file_within(path: &str, limit: SizeLimit) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|cause| unreadable(path, &cause))?;
    limit.check(file.metadata().map_or(0, |metadata| metadata.len()))?;
    bounded(path, file, limit)
}

fn bounded(name: &str, reader: impl Read, limit: SizeLimit) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(limit.bytes + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, &cause))?;
    limit.check(bytes.len() as u64).map(|()| bytes)
}

pub(crate) fn unreadable(name: &str, cause: &io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => {
            Error::not_found(format!("there is no file {name}")).hint("check the path")
        }
        io::ErrorKind::IsADirectory => {
            Error::invalid(format!("{name} is a folder")).hint("name a file")
        }
        _ => Error::invalid(format!("cannot read {name}: {cause}")),
    }
}
