//! Who may grant what, and which folders can be granted at all.

use std::path::{Path, PathBuf};

use tenon_store::WorkspaceRecord;
use tenon_types::{Error, Folder, Grant, Mount, Place, Result};

use crate::binding::Binding;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal};

impl Kernel {
    /// Adds `more` to `grant`, if `principal` may give it.
    pub(crate) fn widen(
        &self,
        snapshot: &Snapshot,
        principal: &Principal,
        workspace: &WorkspaceRecord,
        grant: &mut Grant,
        mut more: Grant,
    ) -> Result<()> {
        if let Some(mount) = &workspace.mount {
            place_in(mount, grant, &mut more)?;
        }
        // Wider access to a folder that is already mounted is as privileged as the mount.
        if (more.files > grant.files || more.dotenv || more.git_write) && more.folder.is_none() {
            more.folder = grant.folder.clone();
        }
        if let Some(part) = more.privileged_part() {
            snapshot
                .authorise_host(principal, Action::GrantPrivileged)
                .map_err(|error| error.context(format_args!("cannot grant {part}")))?;
        }
        if let Some(Folder::Mount(path)) = &mut more.folder {
            *path = self.check_mount(path)?;
        }
        grant.extend(more);
        grant.validate()
    }

    pub(crate) fn checked(&self, mount: Option<Mount>) -> Result<Option<Mount>> {
        mount.map(|mount| Ok(Mount { path: self.check_mount(&mount.path)?, ..mount })).transpose()
    }

    fn check_mount(&self, path: &Path) -> Result<PathBuf> {
        let refused = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("cannot mount {}: {cause}", path.display()))
        };
        if path.is_relative() {
            return Err(refused(&"the path is not absolute"));
        }
        let real = path
            .canonicalize()
            .map_err(|cause| refused(&cause).hint("name a folder on the host's machine"))?;
        if !real.is_dir() {
            return Err(refused(&"it is not a folder"));
        }
        if real.to_str().is_none() {
            return Err(refused(&"its path is not UTF-8"));
        }
        for (own, what) in &self.private_paths {
            let own = own.canonicalize().unwrap_or_else(|_| own.clone());
            if own.starts_with(&real) || real.starts_with(&own) {
                return Err(refused(&format_args!(
                    "it overlaps Tenon's own {what}, {}",
                    own.display()
                ))
                .hint("choose a narrower folder, such as one project's"));
            }
        }
        Ok(real)
    }
}

impl Snapshot {
    /// A local driver's settings are all that keeps its sandboxes from using up the host's machine.
    pub(crate) fn check_share_of_machine(
        &self,
        principal: &Principal,
        workspace: &Workspace,
        binding: &Binding,
    ) -> Result<()> {
        let Some(driver) = binding.driver.as_ref().filter(|it| it.traits.place == Place::Local)
        else {
            return Ok(());
        };
        let before = workspace.bindings.get(&binding.record.name).and_then(|it| it.driver.as_ref());
        match driver.settings.raised_over(before.map(|it| &*it.settings))? {
            Some(setting) => self
                .authorise_host(principal, Action::GrantPrivileged)
                .map_err(|error| error.context(format_args!("cannot raise `{setting}`"))),
            None => Ok(()),
        }
    }
}

/// Where the workspace's folder is a mount, a grant of files means that mount.
fn place_in(mount: &Mount, grant: &Grant, more: &mut Grant) -> Result<()> {
    if more.files > Some(mount.access) {
        return Err(Error::forbidden("this workspace is read-only")
            .hint("run `tenon mcp --dir` without --read-only, which has a workspace of its own"));
    }
    match &more.folder {
        Some(Folder::Subfolder(path)) => more.folder = Some(Folder::Mount(mount.path.join(path))),
        None if more.files.is_some() && grant.folder.is_none() => {
            more.folder = Some(Folder::Mount(mount.path.clone()))
        }
        _ => {}
    }
    Ok(())
}
