//! `files_delete`: removes a file or a folder.

use std::fs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Explain, Location, Workspace};
use tenon_plugin::{Result, ensure, invalid, tool};

use crate::tree::{self, Entry, Kind, Walk};

/// Deletes a file or a folder for good. Of a link, only the link is deleted.
#[tool(idempotent)]
fn delete(#[arguments] delete: Delete) -> Result<Deleted> {
    delete.run(&crate::workspace()?)
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// From the workspace's root, as in `src/old.rs`.
    path: String,
    /// Needed for a folder that is not empty: deletes all that it holds.
    #[serde(default)]
    recursive: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Deleted {
    path: String,
    /// How many files and folders are gone.
    deleted: usize,
}

impl Delete {
    fn run(self, workspace: &Workspace) -> Result<Deleted> {
        let target = workspace.resolve(&self.path)?;
        ensure!(!target.is_root(), invalid!("the workspace's root cannot be deleted"));
        let kind = tree::kind_of(&target)?;
        let mut doomed = if kind == Kind::Folder { self.content_of(&target)? } else { Vec::new() };
        doomed.push(Entry { location: target.clone(), kind, is_ignored: false });

        for (gone, Entry { location, kind, .. }) in doomed.iter().enumerate() {
            let remove = if *kind == Kind::Folder { fs::remove_dir } else { fs::remove_file };
            remove(location).explain("delete", location).map_err(|error| match gone {
                0 => error,
                _ => error.context(format!("stopped after deleting {gone} of {}", doomed.len())),
            })?;
        }
        Ok(Deleted { path: target.to_string(), deleted: doomed.len() })
    }

    /// In an order in which it can be deleted.
    fn content_of(&self, folder: &Location) -> Result<Vec<Entry>> {
        let mut walk = Walk::new(folder, true)?.peekable();
        ensure!(
            self.recursive || walk.peek().is_none(),
            "`{folder}` is not empty; set `recursive` to delete it with all that it holds"
        );
        let mut entries = walk.collect::<Result<Vec<Entry>>>()?;
        entries.reverse();
        // The host may protect `.git`. Its refusal should come while the rest is still there.
        entries
            .sort_by_key(|entry| !entry.location.relative().split('/').any(|name| name == ".git"));
        Ok(entries)
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::project::Project;

    fn delete(project: &Project, path: &str, recursive: bool) -> Result<Deleted> {
        Delete { path: path.into(), recursive }.run(project)
    }

    #[test]
    fn a_full_folder_goes_only_when_asked_and_the_root_never() {
        let project = Project::with(&[("a/b/c", ""), ("a/.git/config", "")]);
        assert!(delete(&project, "a", false).unwrap_err().to_string().contains("set `recursive`"));
        assert!(delete(&project, "a/..", true).is_err() && project.has("a/b/c"));
        assert_eq!(delete(&project, "a", true).unwrap().deleted, 5);
        assert!(!project.has("a"));
    }

    #[test]
    fn what_a_link_leads_to_stays() {
        let project = Project::with(&[("kept/file", ""), ("a/file", "")]);
        symlink("../kept", project.resolve("a/link").unwrap()).unwrap();
        symlink("kept", project.resolve("link").unwrap()).unwrap();
        delete(&project, "a", true).unwrap();
        delete(&project, "link/", true).unwrap();
        assert!(project.has("kept/file") && !project.has("link"));
    }
}
