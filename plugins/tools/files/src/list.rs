//! `files_list`: the entries of a folder.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::Workspace;
use tenon_plugin::{Reply, Result, tool};

use crate::tree::{Entry, Gaps, Kind, Walk};

const DEFAULT_ENTRIES: usize = 500;
const MOST_ENTRIES: usize = 10_000;

/// Lists a folder's files and folders by name, with their sizes.
///
/// What `.gitignore` covers is listed and marked, but such folders are not entered.
#[tool(read_only)]
fn list(#[arguments] list: List) -> Result<Reply<Listing>> {
    list.run(&crate::workspace()?).map(Reply::displayed)
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// The folder, from the workspace's root. Default: the root.
    path: Option<String>,
    /// How many levels to list. Default: 1.
    #[schemars(range(min = 1))]
    depth: Option<usize>,
    /// Also enters `.git` and the folders that `.gitignore` covers.
    #[serde(default)]
    include_ignored: bool,
    /// The most entries to give. Default: 500.
    #[schemars(range(min = 1, max = MOST_ENTRIES))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct Listing {
    entries: Vec<Described>,
    #[serde(flatten)]
    gaps: Gaps,
}

#[derive(Serialize, JsonSchema)]
struct Described {
    /// From the workspace's root.
    path: String,
    kind: Kind,
    /// Of a file, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    /// Of a file, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    modified: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    ignored: bool,
}

impl List {
    fn run(self, workspace: &Workspace) -> Result<Listing> {
        let folder = workspace.resolve(&self.path.unwrap_or_default())?;
        let limit = self.limit.unwrap_or(DEFAULT_ENTRIES);
        let mut walk = Walk::new(&folder, self.include_ignored)?.down_to(self.depth.unwrap_or(1));
        let (mut entries, mut gaps) = (Vec::new(), Gaps::default());
        while let Some(entry) = walk.next_patiently(&mut gaps) {
            if entries.len() == limit {
                gaps.stopped(format!("Stopped at {limit} entries. Raise `limit`, or list less."));
                break;
            }
            entries.push(entry.into());
        }
        Ok(Listing { entries, gaps })
    }
}

impl From<Entry> for Described {
    fn from(Entry { location, kind, is_ignored }: Entry) -> Self {
        let file = (kind == Kind::File).then(|| location.path().metadata().ok()).flatten();
        let modified =
            file.as_ref().and_then(|file| Timestamp::try_from(file.modified().ok()?).ok());
        Self {
            path: location.to_string(),
            kind,
            size: file.map(|file| file.len()),
            modified: modified.map(|time| format!("{time:.0}")),
            ignored: is_ignored,
        }
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.entries.is_empty() {
            writeln!(f, "[The folder is empty.]")?;
        }
        for Described { path, kind, size, ignored, .. } in &self.entries {
            match (kind, size) {
                (Kind::Folder, _) => write!(f, "{path}/")?,
                (Kind::Link, _) => write!(f, "{path}\tlink")?,
                (_, Some(size)) => write!(f, "{path}\t{size} B")?,
                (_, None) => write!(f, "{path}")?,
            }
            writeln!(f, "{}", if *ignored { "\tignored" } else { "" })?;
        }
        self.gaps.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::project::{Project, arguments};

    #[test]
    fn an_ignored_folder_is_shown_but_not_entered() {
        let project = Project::with(&[(".gitignore", "out"), ("out/a", ""), ("src/b/c", "")]);
        let listing = arguments::<List>(json!({"depth": 2})).run(&project).unwrap();
        assert_eq!(listing.to_string(), ".gitignore\t3 B\nout/\tignored\nsrc/\nsrc/b/\n");
    }

    #[test]
    fn a_mistyped_name_is_offered_the_right_one() {
        let project = Project::with(&[("docs/README.md", "")]);
        let error = arguments::<List>(json!({"path": "docs/readme"})).run(&project).err().unwrap();
        assert!(error.to_string().ends_with("did you mean `docs/README.md`?"), "{error}");
    }
}
