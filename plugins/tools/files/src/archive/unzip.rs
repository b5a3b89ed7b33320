use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufReader, ErrorKind};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::workspace::{Draft, Explain, FileError, Location, Workspace};
use tenon_plugin::{Error, Result, ensure, progress, tool};

use super::CHUNK;
use super::inspect::{Archive, Member, inspect};
use crate::tree::Kind;

/// Unpacks a ZIP archive into a folder.
///
/// Nothing is written if the archive is damaged, has a path that leads out of the folder, or holds
/// more than 20,000 entries or 512 MiB. Links and protected paths are skipped, and named.
#[tool(idempotent)]
fn unzip(#[arguments] unzip: Unzip) -> Result<Unpacked> {
    unzip.run(&crate::workspace()?, |done, total| progress::report(done, Some(total), None))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Unzip {
    /// The archive, from the workspace's root.
    path: String,
    /// The folder to unpack into. Default: the archive's path without `.zip`.
    to: Option<String>,
    /// Replaces files that exist.
    #[serde(default)]
    overwrite: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Unpacked {
    /// The folder.
    path: String,
    pub(super) files: usize,
    /// Links, and paths that the host protects, such as `.git` and `.env`.
    pub(super) skipped: Vec<String>,
}

impl Unzip {
    pub(super) fn run(self, workspace: &Workspace, report: impl Fn(u64, u64)) -> Result<Unpacked> {
        let file = workspace.resolve(&self.path)?;
        let folder = workspace.resolve(&self.to.clone().unwrap_or_else(|| beside(&file)))?;
        let (mut archive, members) = inspect(&file, &folder)?;
        self.check_room_for(&members)?;

        let (mut files, mut skipped, mut refusal) = (0, Vec::new(), None);
        for (done, member) in (1..).zip(&members) {
            let Member { destination, kind, .. } = member;
            let outcome = match kind {
                Kind::File => extract(&mut archive, member).map(|()| files += 1),
                Kind::Folder => fs::create_dir_all(destination).explain("create", destination),
                Kind::Link | Kind::Other => {
                    skipped.push(destination.to_string());
                    continue;
                }
            };
            match outcome {
                Ok(()) => report(done, members.len() as u64),
                Err(error) if is_refusal(&error) => {
                    skipped.push(destination.to_string());
                    refusal.get_or_insert(error);
                }
                Err(error) => return Err(error.context(format!("stopped after {files} files"))),
            }
        }
        match refusal {
            Some(error) if files == 0 => Err(error),
            _ => Ok(Unpacked { path: folder.to_string(), files, skipped }),
        }
    }

    fn check_room_for(&self, members: &[Member]) -> Result<()> {
        for folder in members.iter().flat_map(Member::folders).collect::<BTreeSet<_>>() {
            ensure!(!folder.path().is_file(), "`{folder}` is a file, where a folder must go");
        }
        let files = members.iter().filter(|member| member.kind == Kind::File);
        for file in files.map(|member| &member.destination).filter(|file| file.exists()) {
            ensure!(!file.path().is_dir(), "`{file}` is a folder, where a file must go");
            ensure!(self.overwrite, "`{file}` exists; set `overwrite`, or give another `to`");
        }
        Ok(())
    }
}

fn beside(archive: &Location) -> String {
    match (archive.path().extension(), archive.relative().rsplit_once('.')) {
        (Some(_), Some((stem, _))) => stem.into(),
        _ => format!("{archive}-unzipped"),
    }
}

fn extract(archive: &mut Archive, member: &Member) -> Result<()> {
    let mut draft = Draft::create(&member.destination)?;
    let mut content = BufReader::with_capacity(CHUNK, archive.by_index(member.index)?);
    io::copy(&mut content, draft.file()).explain("write", &member.destination)?;
    draft.commit()
}

fn is_refusal(error: &Error) -> bool {
    let file_error = error.downcast_ref::<FileError>();
    file_error.is_some_and(|error| error.cause.kind() == ErrorKind::PermissionDenied)
}
