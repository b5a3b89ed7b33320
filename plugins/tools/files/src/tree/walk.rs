//! Visits what lies under a folder, in order of name, without following links.

use std::fs::{self, FileType};
use std::mem;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::workspace::{Explain, Location};
use tenon_plugin::{Result, anyhow};

use super::ignores::Ignores;
use super::{Gaps, Pattern, listing};

/// Two thirds of a call's default time, so that a search ends with results and not with a timeout.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    File,
    Folder,
    Link,
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

pub(crate) struct Entry {
    pub(crate) location: Location,
    pub(crate) kind: Kind,
    /// Such a folder is not entered.
    pub(crate) is_ignored: bool,
}

/// A folder that the walk is in.
struct Level {
    /// Last name first.
    unvisited: Vec<(String, Kind)>,
    /// It has entries that cannot be named, and that has not been reported yet.
    has_nameless: bool,
    folder: Location,
    ignores: Option<Ignores>,
}

/// Yields each folder before its content. A folder that cannot be read is an error, not the end.
pub(crate) struct Walk {
    start: Location,
    /// Set when the walk starts at a file, which is then all that it yields.
    lone_file: Option<Entry>,
    levels: Vec<Level>,
    /// Yielded, and to be entered next.
    pending: Option<Location>,
    deepest: usize,
    pattern: Option<Pattern>,
    started: Instant,
}

impl Walk {
    /// `start` itself is never ignored: whoever names it wants it.
    pub(crate) fn new(start: &Location, include_ignored: bool) -> Result<Self> {
        let kind = Kind::from(super::existing(start, fs::metadata(start))?.file_type());
        let (lone_file, levels) = if kind == Kind::Folder {
            let ignores = (!include_ignored).then(|| Ignores::above(start));
            (None, vec![Level::enter(start.clone(), ignores)?])
        } else {
            (Some(Entry { location: start.clone(), kind, is_ignored: false }), Vec::new())
        };
        Ok(Self {
            start: start.clone(),
            lone_file,
            levels,
            pending: None,
            deepest: usize::MAX,
            pattern: None,
            started: Instant::now(),
        })
    }

    /// At depth 1 are the entries of the start.
    pub(crate) fn down_to(self, deepest: usize) -> Self {
        Self { deepest, ..self }
    }

    pub(crate) fn matching(self, pattern: Option<Pattern>) -> Self {
        Self { pattern, ..self }
    }

    pub(crate) fn is_overdue(&self) -> bool {
        self.started.elapsed() >= PATIENCE
    }

    /// Stops early if it has taken long, and says so in `gaps`, as it does for unreadable folders.
    pub(crate) fn next_patiently(&mut self, gaps: &mut Gaps) -> Option<Entry> {
        while !self.is_overdue() {
            match self.next()? {
                Ok(entry) => return Some(entry),
                Err(error) => gaps.unreadable(&error),
            }
        }
        gaps.stopped(format!("Stopped after {PATIENCE:?}. Give a `path` that holds less."));
        None
    }
}

impl Iterator for Walk {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(file) = self.lone_file.take() {
            return Some(Ok(file));
        }
        loop {
            if let Some(folder) = self.pending.take() {
                match Level::enter(folder, self.levels.last()?.ignores.clone()) {
                    Ok(level) => self.levels.push(level),
                    Err(error) => return Some(Err(error)),
                }
            }
            let level = self.levels.last_mut()?;
            if mem::take(&mut level.has_nameless) {
                return Some(Err(anyhow!("a name in `{}` is not UTF-8", level.folder)));
            }
            let Some(entry) = level.next() else {
                self.levels.pop();
                continue;
            };
            let (path, pattern) = (entry.location.within(&self.start)?, self.pattern.as_ref());
            if entry.kind == Kind::Folder
                && !entry.is_ignored
                && self.levels.len() < self.deepest
                && pattern.is_none_or(|pattern| pattern.may_match_in(path))
            {
                self.pending = Some(entry.location.clone());
            }
            // Folders come regardless, so that a walk which finds nothing can still be stopped.
            if entry.kind == Kind::Folder || pattern.is_none_or(|pattern| pattern.matches(path)) {
                return Some(Ok(entry));
            }
        }
    }
}

impl Level {
    fn enter(folder: Location, inherited: Option<Ignores>) -> Result<Self> {
        let listing = listing::of(&folder).explain("list", &folder)?;
        let has_nameless = listing.contains(&None);
        let mut unvisited: Vec<(String, Kind)> = listing.into_iter().flatten().collect();
        unvisited.sort_unstable_by(|(one, _), (other, _)| other.cmp(one));
        let has = |wanted: &str| unvisited.iter().any(|(name, _)| name == wanted);
        let ignores = inherited.map(|ignores| ignores.with_rules_of(&folder, has));
        Ok(Self { unvisited, has_nameless, folder, ignores })
    }

    fn next(&mut self) -> Option<Entry> {
        let (name, kind) = self.unvisited.pop()?;
        let location = self.folder.child(&name);
        let covers = |ignores: &Ignores| ignores.covers(&location, kind == Kind::Folder);
        Some(Entry { is_ignored: self.ignores.as_ref().is_some_and(covers), location, kind })
    }
}
