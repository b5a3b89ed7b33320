use std::fs;
use std::iter::successors;

use anyhow::Result;

use super::{Explain, Location};

/// The folders that were made to hold something. Unless they are kept, they are removed again.
#[derive(Debug)]
#[must_use]
pub struct NewFolders {
    innermost_first: Vec<Location>,
}

impl NewFolders {
    /// Creates the missing parents of `location`.
    pub fn above(location: &Location) -> Result<Self> {
        let parents = successors(location.parent(), Location::parent);
        let missing: Vec<Location> = parents.take_while(|folder| !folder.exists()).collect();
        let folders = Self { innermost_first: missing };
        if let Some(parent) = folders.innermost_first.first() {
            fs::create_dir_all(parent).explain("create the folder", parent)?;
        }
        Ok(folders)
    }

    pub fn keep(mut self) {
        self.innermost_first.clear();
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in &self.innermost_first {
            // This fails, as it should, if another call has put something there.
            let _ = fs::remove_dir(folder);
        }
    }
}
