//! `tenon.lock`: the file that each URL, reference and range gave when it was first applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenon_types::{Digest, Error, PluginName, Result};

use crate::project;
use crate::toml_file::Source;

const FORMAT: u32 = 1;
const HEADING: &str =
    "# Written by `tenon apply`. Commit it, and renew it with `tenon apply --upgrade`.\n";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Locking {
    /// Keeps what it has, and adds what it lacks.
    Follow,
    Frozen,
    Renew,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    #[serde(default)]
    plugins: BTreeMap<PluginName, Pin>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pin {
    /// As the plan's file has it. Another source drops the pin.
    pub(super) source: String,
    /// Where the file still is once `source` leads to a newer one.
    pub(super) exact: Option<String>,
    pub(super) digest: Digest,
}

pub(crate) struct Lock {
    /// Absent for a plan on standard input.
    path: Option<PathBuf>,
    locking: Locking,
    old: BTreeMap<PluginName, Pin>,
    new: BTreeMap<PluginName, Pin>,
}

impl Lock {
    pub(crate) fn beside(plan: &str, locking: Locking) -> Result<Self> {
        let path = Path::new(plan).is_file().then(|| Path::new(plan).with_extension("lock"));
        let old = match path.as_ref().filter(|path| path.exists()) {
            // Renewing is also the way out of a damaged lock, or of a merge's conflict.
            Some(path) if locking == Locking::Renew => read(path).unwrap_or_default(),
            Some(path) => read(path)?,
            None => BTreeMap::new(),
        };
        Ok(Self { path, locking, old, new: BTreeMap::new() })
    }

    pub(super) fn pin(&self, name: &PluginName, source: &str) -> Result<Option<Pin>> {
        match (self.old.get(name).filter(|pin| pin.source == source), self.locking) {
            (None, Locking::Frozen) => {
                Err(Error::conflict("the lock file does not pin this source")
                    .hint("run `tenon apply` without --locked, and commit the lock file"))
            }
            (_, Locking::Renew) => Ok(None),
            (pin, _) => Ok(pin.cloned()),
        }
    }

    pub(super) fn keep(&mut self, name: &PluginName, pin: Pin) {
        self.new.insert(name.clone(), pin);
    }

    /// Gives its path, if it has changed.
    pub(crate) fn save(self) -> Result<Option<PathBuf>> {
        let is_changed = self.old != self.new && self.locking != Locking::Frozen;
        let Some(path) = self.path.filter(|_| is_changed) else { return Ok(None) };
        let text = toml::to_string(&File { format: FORMAT, plugins: self.new });
        let text = text.map_err(|cause| Error::internal("write the lock file", cause))?;
        project::save(&path, format!("{HEADING}{text}").as_bytes()).map(|()| Some(path))
    }
}

fn read(path: &Path) -> Result<BTreeMap<PluginName, Pin>> {
    let file: Result<File> = Source::load(&path.to_string_lossy()).and_then(|it| it.parse());
    match file.map_err(|error| error.hint("`tenon apply --upgrade` writes it anew"))? {
        File { format: FORMAT, plugins } => Ok(plugins),
        File { format, .. } => {
            Err(Error::invalid(format!("{} is in format {format}", path.display()))
                .hint(format!("this Tenon reads format {FORMAT}: upgrade it")))
        }
    }
}
