//! Keeps a remote sandbox's folder and the host's alike. Each side is compared with what both last
//! had, and where both have changed a file, the host's wins.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cap_std::fs::{Dir, Metadata, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};
use futures::{StreamExt, stream};
use rustix::fs::OFlags;
use tenon_types::limits::MIB;
use tenon_types::text::{excerpt, size};
use tenon_types::{Code, Digest, Error, Reason, Result};

use crate::command::stays_inside;
use crate::{Site, Stamp, blocking, new_id};

/// Each side makes its own.
const SKIPPED: [&str; 3] = ["node_modules", ".venv", "__pycache__"];
const MOST_FILES: usize = 10_000;
const LARGEST_FILE: u64 = 16 * MIB;
const AT_ONCE: usize = 8;
const ACTION: &str = "sync the sandbox's folder";

#[derive(Default)]
pub(crate) struct Mirror {
    /// What both sides last had.
    common: HashMap<String, Stamp>,
    scanned: Scan,
}

/// The host's files. One that is too large has no stamp.
type Scan = HashMap<String, (Option<SystemTime>, u64, Option<Stamp>)>;

impl Mirror {
    /// Gives a remark for each file that is left out.
    pub(crate) async fn push(&mut self, site: &Arc<Site>, folder: &Path) -> Result<Vec<String>> {
        let (root, driver) = (self.scan(folder).await?, &site.template.driver);
        let own = self.scanned.iter().filter_map(|(path, (.., stamp))| Some((path, (*stamp)?)));
        let changed = own.filter(|(path, stamp)| self.common.get(*path) != Some(stamp));
        let gone = self.common.keys().filter(|path| !self.scanned.contains_key(*path));
        let gone: Vec<String> = gone.cloned().collect();
        let changed: Vec<_> = changed.map(|(path, stamp)| (path.clone(), stamp)).collect();

        // These first, since a folder may have taken a file's name.
        for path in gone {
            driver.remove_file(site, path.clone()).await?;
            self.common.remove(&path);
        }
        let send = |(path, Stamp { is_executable, .. }): (String, Stamp)| {
            let root = root.clone();
            async move {
                let (path, bytes) =
                    blocking(ACTION, move || read(&root, &path).map(|it| (path, it))).await?;
                let stamp = Stamp { digest: Digest::of(&bytes), is_executable };
                driver
                    .write_file(site, path.clone(), bytes, is_executable)
                    .await
                    .map(|()| (path, stamp))
            }
        };
        let mut sent = stream::iter(changed).map(send).buffer_unordered(AT_ONCE);
        while let Some(outcome) = sent.next().await {
            self.common.extend([outcome?]);
        }
        let too_large = self.scanned.iter().filter(|(_, (.., stamp))| stamp.is_none());
        Ok(too_large.map(|(path, _)| left_out(path)).collect())
    }

    pub(crate) async fn pull(&mut self, site: &Arc<Site>, folder: &Path) -> Result<Vec<String>> {
        let driver = &site.template.driver;
        let listed = driver.list_files(site, SKIPPED.map(String::from).into()).await?;
        if listed.len() > MOST_FILES {
            return Err(Error::internal(ACTION, too_many()));
        }
        let is_ours_to_keep = |path: &str| {
            stays_inside(path)
                && path.split('/').all(|it| !SKIPPED.contains(&it) && !matches!(it, "" | "."))
        };
        let theirs: HashMap<String, Stamp> =
            listed.into_iter().filter(|(path, _)| is_ours_to_keep(path)).collect();
        let (root, mut remarks) = (self.scan(folder).await?, Vec::new());
        let is_untouched = |path: &String| {
            self.scanned.get(path).map(|(.., stamp)| *stamp)
                == self.common.get(path).map(|it| Some(*it))
        };
        let gone = self.common.keys().filter(|path| !theirs.contains_key(*path));
        let gone: Vec<_> = gone.map(|path| (path.clone(), is_untouched(path))).collect();
        let changed = theirs.iter().filter(|(path, stamp)| self.common.get(*path) != Some(stamp));
        let changed = changed.filter(|(path, _)| is_untouched(path));
        let changed: Vec<_> = changed.map(|(path, stamp)| (path.clone(), *stamp)).collect();

        for (path, is_untouched) in gone {
            self.common.remove(&path);
            if is_untouched {
                let root = root.clone();
                blocking(ACTION, move || remove(&root, path.as_ref())).await?;
            }
        }
        if changed.is_empty() {
            return Ok(remarks);
        }
        let mut room = site.gate.tenancy().permit.grantor.room().await?;
        let fetch = |(path, stamp): (String, Stamp)| async move {
            (driver.read_file(site, path.clone()).await, path, stamp.is_executable)
        };
        let mut fetched = stream::iter(changed).map(fetch).buffer_unordered(AT_ONCE);
        while let Some((bytes, path, is_executable)) = fetched.next().await {
            let bytes = match bytes {
                Ok(bytes) if bytes.len() as u64 <= LARGEST_FILE => bytes,
                Err(error) if !is_about_size(&error) => return Err(error),
                _ => {
                    remarks.push(left_out(&path));
                    continue;
                }
            };
            room = room.checked_sub(bytes.len() as u64).ok_or_else(|| {
                Error::new(Code::TooLarge, "the sandbox's files would pass the workspace's storage")
            })?;
            let (stamp, draft) = (Stamp { digest: Digest::of(&bytes), is_executable }, new_id()?);
            let (root, to) = (root.clone(), PathBuf::from(&path));
            let scanned = self.scanned.get(&path).map(|(time, length, _)| (*time, *length));
            let save = move || {
                let now = root.symlink_metadata(&to).ok().filter(Metadata::is_file);
                if now.as_ref().map(time_and_length) != scanned {
                    return Ok(false);
                }
                write(&root, &to, &draft, &bytes, is_executable).map(|()| true)
            };
            match blocking(ACTION, save).await {
                Ok(is_saved) => self.common.extend(is_saved.then_some((path, stamp))),
                Err(error) => remarks.push(format!("`{}`: {error}", excerpt(&path))),
            }
        }
        Ok(remarks)
    }

    async fn scan(&mut self, folder: &Path) -> Result<Arc<Dir>> {
        let (folder, before) = (folder.to_owned(), std::mem::take(&mut self.scanned));
        let scan = move || {
            std::fs::create_dir_all(&folder)?;
            let root = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
            Ok((scan(&root, &before)?, Arc::new(root)))
        };
        let root;
        (self.scanned, root) = blocking(ACTION, scan).await?;
        Ok(root)
    }
}

fn scan(root: &Dir, before: &Scan) -> io::Result<Scan> {
    let (mut found, mut waiting) = (Scan::new(), vec![String::new()]);
    while let Some(folder) = waiting.pop() {
        for entry in root.read_dir(format!("./{folder}"))? {
            let entry = entry?;
            let (Ok(name), metadata) = (entry.file_name().into_string(), entry.metadata()?) else {
                continue;
            };
            let path = format!("{folder}{name}");
            if metadata.is_dir() && !SKIPPED.contains(&&*name) {
                waiting.push(path + "/");
            } else if metadata.is_file() {
                let (time, length) = time_and_length(&metadata);
                let digest = match before.get(&path) {
                    Some((then, was, stamp)) if (*then, *was) == (time, length) => {
                        stamp.map(|stamp| stamp.digest)
                    }
                    _ if length > LARGEST_FILE => None,
                    _ => Some(Digest::of(read(root, &path)?)),
                };
                let is_executable = metadata.permissions().mode() & 0o100 != 0;
                found.insert(
                    path,
                    (time, length, digest.map(|digest| Stamp { digest, is_executable })),
                );
            }
            if found.len() + waiting.len() > MOST_FILES {
                return Err(too_many());
            }
        }
    }
    Ok(found)
}

fn time_and_length(file: &Metadata) -> (Option<SystemTime>, u64) {
    (file.modified().ok().map(|it| it.into_std()), file.len())
}

/// With the folders that it leaves empty, since a file may have taken the name of one.
fn remove(root: &Dir, path: &Path) -> io::Result<()> {
    root.remove_file(path)?;
    let _ = path.ancestors().skip(1).try_for_each(|folder| root.remove_dir(folder));
    Ok(())
}

fn read(root: &Dir, path: &str) -> io::Result<Vec<u8>> {
    // A pipe may have taken the file's place.
    let (flags, mut bytes) = (OFlags::NONBLOCK.bits() as i32, Vec::new());
    let file = root.open_with(path, OpenOptions::new().read(true).custom_flags(flags))?;
    file.take(LARGEST_FILE).read_to_end(&mut bytes).map(|_| bytes)
}

fn write(root: &Dir, path: &Path, id: &str, bytes: &[u8], is_executable: bool) -> io::Result<()> {
    let draft = format!(".tenon-upload-{id}");
    root.create_dir_all(Path::new(".").join(path.parent().unwrap_or(Path::new(""))))?;
    let mode = Permissions::from_mode(if is_executable { 0o755 } else { 0o644 });
    let placed = (root.write(&draft, bytes))
        .and_then(|()| root.set_permissions(&draft, mode))
        .and_then(|()| root.rename(&draft, root, path));
    placed.inspect_err(|_| drop(root.remove_file(&draft)))
}

/// A driver says so with `invalid`, unless the runtime has stopped it first.
fn is_about_size(error: &Error) -> bool {
    error.code == Code::InvalidArguments
        || matches!(error.reason, Some(Reason::ResultTooLarge | Reason::Memory))
}

fn left_out(path: &str) -> String {
    format!("`{}` is not synced: a file may be {}", excerpt(path), size(LARGEST_FILE))
}

fn too_many() -> io::Error {
    io::Error::other(format!("it has more than {MOST_FILES} files"))
}
