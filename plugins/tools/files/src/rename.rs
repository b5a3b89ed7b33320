//! `files_move`: a new name or place for a file or folder.

use std::fs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Explain, NewFolders, Workspace};
use tenon_plugin::{Context, Result, ensure, invalid, tool};

use crate::tree;

/// Moves or renames a file or a folder. Missing folders are created.
#[tool(name = "move")]
fn rename(#[arguments] rename: Rename) -> Result<Moved> {
    rename.run(&crate::workspace()?)
}

#[derive(Deserialize, JsonSchema)]
struct Rename {
    /// From the workspace's root, as in `src/old.rs`.
    from: String,
    /// The whole new path, name included, as in `src/new.rs`.
    to: String,
    /// Replaces a file at `to`. A folder is never replaced.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Moved {
    from: String,
    to: String,
}

impl Rename {
    fn run(self, workspace: &Workspace) -> Result<Moved> {
        let (from, to) = (workspace.resolve(&self.from)?, workspace.resolve(&self.to)?);
        let is_folder = tree::kind_of(&from)? == tree::Kind::Folder;
        ensure!(to.within(&from).is_none(), invalid!("`{from}` cannot be moved into itself"));
        ensure!(
            !to.path().is_dir() && (is_folder || !self.to.ends_with('/')),
            invalid!("`{to}` names a folder; to move into it, give `{}`", to.child(from.name()))
        );
        ensure!(!to.exists() || self.overwrite, "`{to}` exists; set `overwrite` to replace it");
        let folders = NewFolders::above(&to)?;
        let moved = fs::rename(&from, &to).explain("move", &from);
        moved.with_context(|| format!("nothing was moved to `{to}`"))?;
        folders.keep();
        Ok(Moved { from: from.to_string(), to: to.to_string() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;

    fn rename(project: &Project, from: &str, to: &str, overwrite: bool) -> Result<Moved> {
        Rename { from: from.into(), to: to.into(), overwrite }.run(project)
    }

    #[test]
    fn folders_move_and_files_replace_when_asked() {
        let project = Project::with(&[("a/one", "1"), ("two", "2")]);
        rename(&project, "a", "b/c", false).unwrap();
        rename(&project, "two", "b/c/one", true).unwrap();
        assert_eq!(project.bytes("b/c/one"), b"2");
        assert!(!project.has("a") && !project.has("two"));
    }

    #[test]
    fn a_move_that_would_lose_something_is_refused() {
        let project = Project::with(&[("a/one", "1"), ("two", "2")]);
        for (from, to, cause) in [
            ("two", "a/one", "set `overwrite`"),
            ("two", "a", "give `a/two`"),
            ("two", "new/", "give `new/two`"),
            ("a", "a/b", "into itself"),
            (".", "b", "into itself"),
            ("three", "b", "does not exist"),
        ] {
            let error = rename(&project, from, to, false).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!([project.bytes("a/one"), project.bytes("two")], [b"1", b"2"]);
    }
}
