//! What is stored of a skill. These types are a stored format.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::{Context, Result, not_found};
use tenon_plugin_service::{Collection, blobs};

pub(crate) const SKILLS: Collection<Skill> = Collection::new("skills");
/// By [`Version::key`].
pub(crate) const VERSIONS: Collection<Version> = Collection::new("versions");

pub(crate) const INSTRUCTIONS: &str = "SKILL.md";

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Skill {
    pub(crate) name: String,
    /// What it does, and when to use it.
    pub(crate) description: String,
    /// The one that agents get.
    pub(crate) version: u32,
    pub(crate) latest: u32,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Version {
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) description: String,
    pub(crate) license: Option<String>,
    /// What it needs of its surroundings.
    pub(crate) compatibility: Option<String>,
    /// By their paths.
    pub(crate) files: BTreeMap<String, File>,
    pub(crate) added_by: String,
    pub(crate) added_at: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct File {
    pub(crate) size: u64,
    pub(crate) sha256: String,
    pub(crate) executable: bool,
}

/// As people and models type it.
pub(crate) fn tidy_name(name: &str) -> String {
    name.trim().to_lowercase()
}

pub(crate) fn no_skill(name: &str) -> tenon_plugin::Error {
    not_found!("there is no skill `{name}`; `list` gives their names")
}

impl Version {
    pub(crate) fn key(name: &str, version: u32) -> String {
        format!("{name}/{version:08}")
    }

    /// With `None`, the one that agents get.
    pub(crate) fn of(name: &str, version: Option<u32>) -> Result<Self> {
        let name = &tidy_name(name);
        let version = version.unwrap_or(SKILLS.get(name)?.ok_or_else(|| no_skill(name))?.version);
        VERSIONS
            .get(&Self::key(name, version))?
            .ok_or_else(|| not_found!("`{name}` has no version {version}"))
    }

    /// Files with the same bytes take their room once, whichever versions have them.
    pub(crate) fn blob_name(&self, path: &str) -> String {
        format!("{}/{path}", Self::key(&self.name, self.version))
    }

    /// Gives the path as the skill has it.
    pub(crate) fn find<'a>(&'a self, path: &str) -> Result<&'a str> {
        let wanted = path.trim().replace('\\', "/");
        let wanted = wanted.trim_start_matches("./");
        let paths = || self.files.keys().map(String::as_str);
        let found = paths()
            .find(|own| *own == wanted)
            .or_else(|| paths().find(|own| own.eq_ignore_ascii_case(wanted)));
        found.ok_or_else(|| {
            not_found!("`{}` has no file `{path}`; `load` lists its files", self.name)
        })
    }

    pub(crate) fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        blobs::open(&self.blob_name(path))?.context("the skill has just been removed")?.bytes()
    }
}
