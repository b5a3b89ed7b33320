//! All that a host has stored, as a `.tar.gz` that depends on no database's own files. docs/backup.md
//! has its layout, which is a stored format.

mod archive;
mod files;
mod restore;
mod rows;
mod take;
mod truce;

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tenon_types::{Result, Timestamp};

pub use self::restore::Restoration;
pub use self::take::Backup;
pub use self::truce::SoleBackup;
pub(crate) use self::truce::Truce;

const RECORDS: &str = "records";
const DEPOTS: &str = "depots";
const DEPOT_RECORD: &str = "depot.json";
/// The folders that are copied as they are.
const TREES: [&str; 2] = ["workspaces", "projects"];

/// The archive's first entry.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub format: usize,
    /// Of the Tenon that has written it.
    pub version: String,
    pub taken_at: Timestamp,
    /// The ids of those that its secrets are sealed under. The keys themselves are not in it.
    pub master_keys: BTreeSet<String>,
}

/// Its last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    /// Of all the entries before.
    pub sha256: String,
    pub records: u64,
    /// Services'.
    pub documents: u64,
    pub blobs: u64,
    pub files: u64,
    /// How many files are missing, or were being written.
    pub flawed: u64,
    /// The first few of those, each with the reason.
    pub flaws: Vec<String>,
}

#[derive(Serialize)]
pub struct Contents {
    #[serde(flatten)]
    pub manifest: Manifest,
    #[serde(flatten)]
    pub summary: Summary,
}

/// Reads all of it, and blocks meanwhile.
pub fn verify_backup(path: &Path) -> Result<Contents> {
    archive::unpack(path, |_| Ok(()))
}
