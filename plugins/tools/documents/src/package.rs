//! The ZIP archive that holds the parts of an Office file.

use std::io::{self, Cursor, Read};

use tenon_plugin::{Context, Result, anyhow, ensure};
use zip::ZipArchive;

use crate::MIB;

const MOST_ENTRIES: usize = 10_000;
/// Of all entries together, pictures included.
const MOST_INFLATED: usize = 128 * MIB;
/// Of a part that is held in memory, as all but worksheets are.
const LARGEST_PART: usize = 32 * MIB;

pub(crate) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
}

impl<'a> Package<'a> {
    /// Reads only the list of entries.
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|cause| anyhow!("its ZIP archive is damaged or cut short ({cause})"))?;
        ensure!(archive.len() <= MOST_ENTRIES, "its archive has over {MOST_ENTRIES} entries");
        Ok(Self { archive })
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.index_of(name).is_some()
    }

    pub(crate) fn has_folder(&self, folder: &str) -> bool {
        self.names().any(|name| name.starts_with(folder))
    }

    /// Inflates every entry and keeps none, since the sizes that an archive states may be false.
    pub(crate) fn verify(&mut self) -> Result<()> {
        let mut left = MOST_INFLATED as u64;
        for (index, name) in self.names().collect::<Vec<_>>().iter().enumerate() {
            ensure!(!self.archive.by_index_data(index)?.encrypted(), "its archive is encrypted");
            let size = self
                .inflate(index, left, &mut io::sink())
                .with_context(|| format!("its part `{name}` is damaged"))?;
            left = left.checked_sub(size).with_context(|| {
                format!("it inflates to over {} MiB, as a ZIP bomb does", MOST_INFLATED / MIB)
            })?;
            ensure!(
                size <= LARGEST_PART as u64 || !is_held_in_memory(name),
                "its part `{name}` inflates to over {} MiB",
                LARGEST_PART / MIB
            );
        }
        Ok(())
    }

    /// `None` if there is no such part.
    pub(crate) fn text(&mut self, name: &str) -> Result<Option<String>> {
        let Some(index) = self.index_of(name) else { return Ok(None) };
        let mut bytes = Vec::new();
        let size = self.inflate(index, LARGEST_PART as u64, &mut bytes)?;
        ensure!(size <= LARGEST_PART as u64, "its part `{name}` is too large");
        Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into()))
    }

    /// Stops one byte past `limit`.
    fn inflate(&mut self, index: usize, limit: u64, to: &mut impl io::Write) -> Result<u64> {
        Ok(io::copy(&mut self.archive.by_index(index)?.take(limit + 1), to)?)
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.names().position(|found| found.eq_ignore_ascii_case(name))
    }

    /// Letter case does not count in a package, and some programs write backslashes.
    fn names(&self) -> impl Iterator<Item = String> {
        let names = self.archive.file_names_raw().map(String::from_utf8_lossy);
        names.map(|name| name.to_ascii_lowercase().replace('\\', "/"))
    }
}

fn is_held_in_memory(name: &str) -> bool {
    name.ends_with(".xml") && !name.starts_with("xl/worksheets/") && !name.starts_with("xl/pivot")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::zip;

    fn refusal(bytes: &[u8]) -> String {
        format!("{:#}", Package::open(bytes).unwrap().verify().unwrap_err())
    }

    #[test]
    fn entries_count_together() {
        let spaces = " ".repeat(MOST_INFLATED / 2 + 1);
        assert!(refusal(&zip(&[("a", &spaces), ("b", &spaces)])).contains("over 128 MiB"));
    }

    #[test]
    fn a_false_size_does_not_get_a_part_through() {
        let mut bytes = zip(&[("a.xml", &" ".repeat(LARGEST_PART + 1))]);
        let size = (LARGEST_PART as u32 + 1).to_le_bytes();
        while let Some(start) = bytes.windows(4).position(|found| found == size) {
            bytes[start..start + 4].copy_from_slice(&100_u32.to_le_bytes());
        }
        assert!(refusal(&bytes).starts_with("its part `a.xml`"));
    }
}
