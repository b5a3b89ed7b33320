//! Large values, each named by its hash: files in a folder, or a cluster's objects in a bucket.

mod bucket;

use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use bytes::Bytes;
use tempfile::NamedTempFile;
use tenon_types::{Digest, Error, Result};

pub(crate) use self::bucket::Bucket;
use crate::folder::delete_folder;

/// The folders, or a bucket's prefixes.
pub(crate) const PLUGINS: &str = "blobs";
pub(crate) const WORKFLOWS: &str = "workflows";
pub(crate) const SERVICES: &str = "services/blobs";
/// Messages that are too long for NATS.
pub(crate) const PARCELS: &str = "parcels";

#[derive(Clone)]
pub struct Blobs(Place);

#[derive(Clone)]
enum Place {
    Folder(PathBuf),
    Bucket(Bucket),
}

pub(crate) struct Listed {
    /// That of a draft begins with a dot.
    pub(crate) name: String,
    pub(crate) size: u64,
    modified: SystemTime,
}

/// One that is open for reading.
pub(crate) enum Source {
    File(Arc<fs::File>),
    Object(Bucket, String),
}

impl Listed {
    pub(crate) fn digest(&self) -> Option<Digest> {
        format!("sha256:{}", self.name).parse().ok()
    }

    pub(crate) fn is_older_than(&self, age: Duration) -> bool {
        self.modified + age < SystemTime::now()
    }
}

impl Blobs {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self(Place::Folder(folder))
    }

    pub(crate) fn within(&self, name: &str) -> Self {
        match &self.0 {
            Place::Folder(folder) => Self::new(folder.join(name)),
            Place::Bucket(bucket) => bucket.blobs(name),
        }
    }

    /// Replaces one of the same name, which mends one that was damaged.
    pub async fn put(&self, digest: Digest, bytes: Bytes) -> Result<()> {
        self.put_as(&digest.hex(), bytes).await
    }

    pub async fn get(&self, digest: Digest) -> Result<Bytes> {
        self.read(&digest.hex()).await
    }

    pub async fn digests(&self) -> Result<HashSet<Digest>> {
        Ok(self.list().await?.iter().filter_map(Listed::digest).collect())
    }

    pub async fn delete_all(&self) -> Result<()> {
        if let Place::Folder(folder) = &self.0 {
            return delete_folder(folder).await;
        }
        for Listed { name, .. } in self.list().await? {
            self.delete(&name).await?;
        }
        Ok(())
    }

    pub(crate) async fn put_as(&self, name: &str, bytes: Bytes) -> Result<()> {
        match &self.0 {
            Place::Folder(folder) => {
                let draft = self.draft().await?;
                let write = move || draft.as_file().write_all(&bytes).map(|()| draft);
                self.keep(on_disk("write to", folder, write).await?, name).await
            }
            Place::Bucket(bucket) => bucket.write(name, bytes).await,
        }
    }

    pub(crate) async fn read(&self, name: &str) -> Result<Bytes> {
        match &self.0 {
            Place::Folder(folder) => {
                let path = folder.join(name);
                on_disk("read", &path.clone(), || fs::read(path)).await.map(Bytes::from)
            }
            Place::Bucket(bucket) => bucket.read(name).await?.ok_or_else(|| gone(name)),
        }
    }

    /// A file to fill, and then to [`keep`](Self::keep).
    pub(crate) async fn draft(&self) -> Result<NamedTempFile> {
        let folder = match &self.0 {
            Place::Folder(folder) => folder.clone(),
            Place::Bucket(_) => std::env::temp_dir(),
        };
        let shown = folder.clone();
        let create = move || create_durably(&folder).and_then(|()| NamedTempFile::new_in(folder));
        on_disk("write to", &shown, create).await
    }

    pub(crate) async fn keep(&self, draft: NamedTempFile, name: &str) -> Result<()> {
        match &self.0 {
            Place::Folder(folder) => {
                let (parent, path) = (folder.clone(), folder.join(name));
                on_disk("write to", folder, move || {
                    draft.as_file().sync_all()?;
                    draft.persist(path)?;
                    fs::File::open(parent)?.sync_all()
                })
                .await
            }
            Place::Bucket(bucket) => bucket.upload(name, draft.path()).await,
        }
    }

    /// With its size. `None` where there is none.
    pub(crate) async fn open(&self, name: &str) -> Result<Option<(u64, Source)>> {
        match &self.0 {
            Place::Folder(folder) => {
                let path = folder.join(name);
                let open = move || {
                    let file = fs::File::open(path)?;
                    Ok((file.metadata()?.len(), Source::File(file.into())))
                };
                on_disk("read from", folder, move || unless_gone(open())).await
            }
            Place::Bucket(bucket) => {
                let found = bucket.describe(name).await?;
                Ok(found.map(|it| (it.size, Source::Object(bucket.clone(), name.into()))))
            }
        }
    }

    pub(crate) async fn list(&self) -> Result<Vec<Listed>> {
        let folder = match &self.0 {
            Place::Folder(folder) => folder.clone(),
            Place::Bucket(bucket) => return bucket.list().await,
        };
        let described = |entry: fs::DirEntry| {
            let (name, facts) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
            Some(Listed { name, size: facts.len(), modified: facts.modified().ok()? })
        };
        let shown = folder.clone();
        let list = move || {
            let entries = unless_gone(folder.read_dir())?.into_iter().flatten();
            Ok(entries.flatten().filter_map(described).collect())
        };
        on_disk("read from", &shown, list).await
    }

    pub(crate) async fn delete(&self, name: &str) -> Result<()> {
        match &self.0 {
            Place::Folder(folder) => {
                let path = folder.join(name);
                on_disk("delete from", folder, || unless_gone(fs::remove_file(path)).map(drop))
                    .await
            }
            Place::Bucket(bucket) => bucket.delete(name).await,
        }
    }

    /// Spares one that another node has stored again since it was listed, and so is about to use.
    pub(crate) async fn delete_if_older(&self, name: &str, age: Duration) -> Result<()> {
        if let Place::Bucket(bucket) = &self.0
            && !bucket.describe(name).await?.is_some_and(|it| it.is_older_than(age))
        {
            return Ok(());
        }
        self.delete(name).await
    }
}

impl Source {
    pub(crate) async fn read(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        match self {
            _ if length == 0 => Ok(Vec::new()),
            Self::File(file) => {
                let (file, mut bytes) = (file.clone(), vec![0; length as usize]);
                let read = move || file.read_exact_at(&mut bytes, offset).map(|()| bytes);
                on_disk("read", Path::new("a blob"), read).await
            }
            Self::Object(bucket, name) => bucket.read_range(name, offset..offset + length).await,
        }
    }
}

pub(crate) fn gone(name: &str) -> Error {
    Error::internal(format_args!("read the blob {name}"), "it is missing")
}

pub(crate) async fn on_disk<T: Send + 'static>(
    action: &str,
    path: &Path,
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    done.map_err(|cause| Error::internal(format_args!("{action} {}", path.display()), cause))
}

pub(crate) fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn create_durably(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    create_durably(parent)?;
    fs::create_dir_all(folder)?;
    fs::File::open(parent)?.sync_all()
}
