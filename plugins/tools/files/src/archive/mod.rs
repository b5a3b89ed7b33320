//! `files_zip` and `files_unzip`, and the bounds that they share.

mod inspect;
#[cfg(test)]
mod tests;
mod unzip;
mod zip;

use tenon_plugin::{Result, ensure};

use crate::{KIB, MIB};

const MOST_ENTRIES: usize = 20_000;
/// Of all files together, uncompressed.
const LARGEST_CONTENT: u64 = 512 * MIB as u64;
const CHUNK: usize = 64 * KIB;

fn check_bounds(entries: usize, content: u64) -> Result<()> {
    ensure!(entries <= MOST_ENTRIES, "an archive may have at most {MOST_ENTRIES} entries");
    ensure!(
        content <= LARGEST_CONTENT,
        "an archive may hold at most {} MiB, uncompressed",
        LARGEST_CONTENT / MIB as u64
    );
    Ok(())
}
