//! A workspace's own folder, as its clients reach it. Guests write there too, so every path goes
//! through cap-std, which cannot be led out of the folder.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;
use tenon_runtime::Storage;
use tenon_types::limits::{DEEPEST_PATH, FILE_OVERHEAD, LONGEST_PATH};
use tenon_types::text::excerpt;
use tenon_types::view::{FileEntry, FileKind};
use tenon_types::{Access, Code, Error, Result};
use tokio::fs::File;
use tokio::io::AsyncWriteExt;

use crate::storage::Meter;
use crate::{Action, Kernel, Principal, blocking, random};

const LONGEST_LISTING: usize = 100_000;
pub(crate) const DRAFT_PREFIX: &str = ".tenon-upload-";

pub struct Files {
    root: Arc<Dir>,
    access: Access,
    storage: Arc<Meter>,
}

pub enum Entry {
    File { file: File, size: u64 },
    Folder(Vec<FileEntry>),
}

/// A file on its way in. What is at its path stays until [`finish`](Self::finish).
pub struct Draft {
    file: File,
    root: Arc<Dir>,
    temporary: String,
    path: PathBuf,
    storage: Arc<Meter>,
}

impl Kernel {
    pub async fn files(
        &self,
        principal: &Principal,
        workspace: &str,
        access: Access,
    ) -> Result<Files> {
        let action = if access == Access::Write { Action::WriteFiles } else { Action::View };
        let workspace = self.snapshot.load().authorise(principal, workspace, action)?.clone();
        let (record, storage) = (&workspace.record, workspace.live.storage.clone());
        // A mount has files that are hidden, and these methods know nothing of that.
        if let Some(mount) = &record.mount {
            return Err(Error::conflict(format!(
                "the files of this workspace are in {}",
                mount.path.display()
            ))
            .hint("use that folder directly"));
        }
        Files::in_folder(self.store.folder().workspace(&record.id), access, storage).await
    }
}

impl Files {
    pub(crate) async fn in_folder(
        folder: PathBuf,
        access: Access,
        storage: Arc<Meter>,
    ) -> Result<Self> {
        blocking(move || {
            let root = std::fs::create_dir_all(&folder)
                .and_then(|()| Dir::open_ambient_dir(folder, ambient_authority()));
            let root = root.map_err(|cause| Error::internal("open the folder", cause))?;
            Ok(Self { root: Arc::new(root), access, storage })
        })
        .await
    }

    pub async fn open(&self, path: &str) -> Result<Entry> {
        at(&self.root, relative(path)?, |root, path| {
            // A pipe would otherwise keep this thread waiting for a writer.
            let file = root.open_with(
                path,
                OpenOptions::new().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32),
            )?;
            let metadata = file.metadata()?;
            match kind(&metadata) {
                FileKind::File => {
                    Ok(Entry::File { file: file.into_std().into(), size: metadata.len() })
                }
                FileKind::Folder => list(&Dir::from_std_file(file.into_std())).map(Entry::Folder),
                FileKind::Other => Err(ErrorKind::PermissionDenied.into()),
            }
        })
        .await
    }

    pub async fn draft(&self, path: &str) -> Result<Draft> {
        let (path, root) = (self.changeable(path)?, self.root.clone());
        let storage = self.storage.clone();
        storage.take(FILE_OVERHEAD * path.components().count() as u64).await?;
        let temporary = format!("{DRAFT_PREFIX}{}", hex::encode(random::<8>()?));
        at(&self.root, path, move |_, path| {
            match root.metadata(path) {
                Ok(existing) if existing.is_dir() => return Err(ErrorKind::IsADirectory.into()),
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
            let file =
                root.open_with(&temporary, OpenOptions::new().write(true).create_new(true))?;
            Ok(Draft { file: file.into_std().into(), root, temporary, path: path.into(), storage })
        })
        .await
    }

    /// A folder has to be empty, unless `recursive`.
    pub async fn delete(&self, path: &str, recursive: bool) -> Result<()> {
        at(&self.root, self.changeable(path)?, move |root, path| {
            match root.symlink_metadata(path)?.is_dir() {
                true if recursive => tenon_sandbox::delete_within(root, path),
                true => root.remove_dir(path),
                false => root.remove_file(path),
            }?;
            root.open(parent(path))?.sync_all()
        })
        .await
    }

    fn changeable(&self, path: &str) -> Result<PathBuf> {
        match relative(path)? {
            _ if self.access < Access::Write => {
                Err(Error::forbidden("the folder was opened for reading"))
            }
            path if path == Path::new(".") => {
                Err(Error::invalid("the path names the workspace's folder itself"))
            }
            path => Ok(path),
        }
    }
}

impl Draft {
    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.storage.take(bytes.len() as u64).await?;
        // Flushed, so that a measurement finds all that has been charged.
        let written = async { self.file.write_all(bytes).await.and(self.file.flush().await) };
        written.await.map_err(|cause| explain(&self.path, &cause))
    }

    pub async fn finish(self) -> Result<FileEntry> {
        self.file.sync_all().await.map_err(|cause| explain(&self.path, &cause))?;
        let _moving = self.storage.begin_move().await;
        let temporary = self.temporary.clone();
        at(&self.root, self.path.clone(), move |root, path| {
            let folder = parent(path);
            root.create_dir_all(&folder)?;
            root.rename(temporary, root, path)?;
            // Any of them may be new.
            for folder in folder.ancestors().filter(|folder| !folder.as_os_str().is_empty()) {
                root.open(folder)?.sync_all()?;
            }
            Ok(describe(
                path.file_name().unwrap_or_default().to_string_lossy().into(),
                &root.metadata(path)?,
            ))
        })
        .await
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // After `finish` there is nothing left under this name.
        let _ = self.root.remove_file(&self.temporary);
    }
}

async fn at<T: Send + 'static>(
    root: &Arc<Dir>,
    path: PathBuf,
    work: impl FnOnce(&Dir, &Path) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let root = root.clone();
    blocking(move || work(&root, &path).map_err(|cause| explain(&path, &cause))).await
}

fn parent(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(Path::new("")))
}

/// Slashes at either end make no difference. The folder itself is `.`.
fn relative(path: &str) -> Result<PathBuf> {
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if path.len() > LONGEST_PATH || parts.len() > DEEPEST_PATH {
        return Err(Error::invalid(format!(
            "a path may have {LONGEST_PATH} bytes and {DEEPEST_PATH} levels"
        )));
    }
    if parts.contains(&"..") || path.contains('\0') {
        return Err(Error::invalid("a path may hold no `..` and no NUL character"));
    }
    Ok(if parts.is_empty() { ".".into() } else { parts.into_iter().collect() })
}

fn list(folder: &Dir) -> io::Result<Vec<FileEntry>> {
    let mut entries = Vec::new();
    for entry in folder.entries()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entries.len() == LONGEST_LISTING {
            return Err(ErrorKind::FileTooLarge.into());
        }
        // An entry may be deleted while the folder is read.
        if let Some(metadata) = entry.metadata().ok().filter(|_| !name.starts_with(DRAFT_PREFIX)) {
            entries.push(describe(name, &metadata));
        }
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(entries)
}

fn kind(metadata: &Metadata) -> FileKind {
    match metadata.file_type() {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Folder,
        _ => FileKind::Other,
    }
}

fn describe(name: String, metadata: &Metadata) -> FileEntry {
    /// The last second of the year 9999. A guest can set any time, and RFC 3339 ends there.
    const LATEST: u64 = 253_402_300_799;
    let modified = metadata.modified().ok().map(|time| time.into_std());
    let modified = modified.filter(|time| {
        time.duration_since(std::time::UNIX_EPOCH).is_ok_and(|age| age.as_secs() <= LATEST)
    });
    FileEntry {
        name,
        kind: kind(metadata),
        size: if metadata.is_file() { metadata.len() } else { 0 },
        modified_at: modified.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
    }
}

fn explain(path: &Path, cause: &io::Error) -> Error {
    let path = path.to_string_lossy();
    let path = excerpt(&path);
    match cause.kind() {
        ErrorKind::NotFound => {
            Error::not_found(format!("there is no file `{path}`")).hint("see `tenon files ls`")
        }
        ErrorKind::IsADirectory => Error::conflict(format!("`{path}` is a folder")),
        ErrorKind::NotADirectory | ErrorKind::AlreadyExists => {
            Error::conflict(format!("`{path}` leads through a file as if it were a folder"))
        }
        ErrorKind::DirectoryNotEmpty => {
            Error::conflict(format!("the folder `{path}` is not empty"))
                .hint("delete it with `recursive`")
        }
        ErrorKind::PermissionDenied => {
            Error::forbidden(format!("`{path}` is not a file within the workspace's folder"))
        }
        ErrorKind::InvalidFilename => {
            Error::invalid(format!("`{path}`, or a name in it, is too long for the file system"))
        }
        ErrorKind::FileTooLarge => {
            Error::new(Code::TooLarge, format!("`{path}` has more than {LONGEST_LISTING} entries"))
        }
        _ => Error::internal(format_args!("use `{path}`"), cause),
    }
}
