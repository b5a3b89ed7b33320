//! A file that holds the seed of an Ed25519 key, in hex. Firmware can read that with no parser.

use std::io;
use std::path::Path;

use aws_lc_rs::signature::Ed25519KeyPair;
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::{Error, Result, random};

use crate::{input, keys};

/// It never replaces one.
pub(crate) fn create(path: &Path) -> io::Result<()> {
    keys::write_new(
        path,
        &format!("{}\n", hex::encode(random::<32>().map_err(io::Error::other)?)),
        0o600,
    )
}

pub(crate) fn open(path: &Path, what: &'static str) -> Result<Ed25519KeyPair> {
    let shown = path.to_string_lossy();
    let text = input::text(&shown, SizeLimit { what, bytes: KIB, flag: None })?;
    let seed = hex::decode(text.trim()).ok().filter(|seed| seed.len() == 32);
    let pair = seed.and_then(|seed| Ed25519KeyPair::from_seed_unchecked(&seed).ok());
    pair.ok_or_else(|| Error::invalid(format!("{shown} is not {what}, which is 64 hex digits")))
}
