//! Where the master key comes from.

use std::path::PathBuf;

use tenon_kernel::KeySource;
use tenon_types::{Error, Result};

/// `None` is the file in the data folder.
pub(crate) fn source(file: Option<PathBuf>) -> Result<Option<KeySource>> {
    let file = file.map(|path| std::path::absolute(&path).unwrap_or(path));
    match (crate::input::secret_from_environment("TENON_MASTER_KEY"), file) {
        (Some(_), Some(_)) => {
            Err(Error::invalid("give TENON_MASTER_KEY or a key's file, not both"))
        }
        (given, file) => Ok(given.map(KeySource::Given).or(file.map(KeySource::File))),
    }
}
