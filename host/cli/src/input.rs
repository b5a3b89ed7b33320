//! Reads what a command line points to: a component, or a call's arguments.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::Bytes;
use tenon_types::limits::{GIB, SizeLimit};
use tenon_types::{Error, Result};
use url::Url;

use crate::terminal::Spinner;

/// The host has limits of its own. This one keeps a wrong path, such as a device, from filling memory.
const LIMIT: SizeLimit =
    SizeLimit { what: "a file given on the command line", bytes: GIB, flag: None };

pub(crate) struct ComponentFile {
    pub(crate) name: String,
    pub(crate) bytes: Bytes,
}

/// `source` is a path, or an `http` or `https` URL.
pub(crate) async fn component(source: &str) -> Result<ComponentFile> {
    let name =
        |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
    match Url::parse(source).ok().filter(|_| source.contains("://")) {
        None => Ok(ComponentFile { name: name(source), bytes: file(source)?.into() }),
        Some(url) if matches!(url.scheme(), "http" | "https") => {
            let name = name(url.path());
            let _spinner = Spinner::start(format!("Downloading {name}"));
            let bytes = tenon_egress::download(url, LIMIT.bytes).await;
            let bytes = bytes
                .map_err(|cause| Error::invalid(format!("cannot download {source}: {cause}")))?;
            Ok(ComponentFile { name, bytes })
        }
        Some(url) => Err(Error::invalid(format!(
            "cannot get a component from a `{}:` address",
            url.scheme()
        ))
        .hint("give a file, or an http or https URL")),
    }
}

/// JSON itself, `@FILE`, or `-` for standard input.
pub(crate) fn arguments(given: Option<String>) -> Result<Vec<u8>> {
    let text = given.unwrap_or_default();
    let bytes = match text.strip_prefix('@') {
        Some(path) => file(path)?,
        None if text == "-" => bounded("standard input", io::stdin())?,
        None => text.into_bytes(),
    };
    Ok(utf16(&bytes).map_or(bytes, String::into_bytes))
}

/// What PowerShell's `>` writes.
fn utf16(bytes: &[u8]) -> Option<String> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return None,
    };
    char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}

fn file(path: &str) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|cause| unreadable(path, &cause))?;
    LIMIT.check(file.metadata().map_or(0, |metadata| metadata.len()))?;
    bounded(path, file)
}

fn bounded(name: &str, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(LIMIT.bytes + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, &cause))?;
    LIMIT.check(bytes.len() as u64).map(|()| bytes)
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
