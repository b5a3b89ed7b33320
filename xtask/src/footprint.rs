//! The memory and processor time that a child has used.

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{Background, CommandExt as _};

impl Background {
    pub(crate) fn resident_bytes(&self) -> Result<u64> {
        let kib = Command::new("ps").args(["-o", "rss=", "-p", &self.pid()]).read()?;
        Ok(kib.parse::<u64>()? * 1024)
    }

    /// Its PSS, which counts a shared page in part. Only Linux keeps that figure.
    pub(crate) fn proportional_bytes(&self) -> Result<u64> {
        self.bytes_in("smaps_rollup", "Pss:")
    }

    pub(crate) fn anonymous_bytes(&self) -> Result<u64> {
        self.bytes_in("status", "RssAnon:")
    }

    /// The most that has been resident since [`reset_peak`](Self::reset_peak).
    pub(crate) fn peak_bytes(&self) -> Result<u64> {
        self.bytes_in("status", "VmHWM:")
    }

    /// Gives what is resident now.
    pub(crate) fn reset_peak(&self) -> Result<u64> {
        fs::write(format!("/proc/{}/clear_refs", self.pid()), "5")?;
        self.peak_bytes()
    }

    /// How many files with that ending it has in its memory.
    pub(crate) fn mapped_files(&self, ending: &str) -> Result<usize> {
        let maps = fs::read_to_string(format!("/proc/{}/maps", self.pid()))?;
        let paths = maps.split_whitespace().filter(|word| word.ends_with(ending));
        Ok(paths.collect::<HashSet<_>>().len())
    }

    fn bytes_in(&self, file: &str, field: &str) -> Result<u64> {
        let path = format!("/proc/{}/{file}", self.pid());
        let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
        let kib = text.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
        Ok(kib.with_context(|| format!("no {field} in {path}"))?.trim().parse::<u64>()? * 1024)
    }

    /// The processor time that it has used, in hundredths of a second. Only Linux keeps it so.
    pub(crate) fn ticks(&self) -> Result<u64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid()))?;
        let fields = stat.rsplit_once(") ").context("no name in a process's stat")?.1.split(' ');
        fields.skip(11).take(2).map(|ticks| Ok(ticks.parse::<u64>()?)).sum()
    }
}
