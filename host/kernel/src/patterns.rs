//! Glob patterns for the names of tools.

use globset::{Glob, GlobSet};
use tenon_types::{Error, Result};

const MOST: usize = 256;
const LONGEST: usize = 256;

pub(crate) fn globs<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Result<GlobSet> {
    let mut globs = Vec::new();
    for pattern in patterns {
        if !(1..=LONGEST).contains(&pattern.len()) || globs.len() == MOST {
            return Err(Error::invalid(format!(
                "there may be {MOST} patterns for tools, each of 1 to {LONGEST} bytes"
            )));
        }
        globs.push(Glob::new(pattern).map_err(|cause| Error::invalid(cause.to_string()))?);
    }
    GlobSet::new(globs).map_err(|cause| Error::invalid(cause.to_string()))
}
