//! The data folder's own files: its format, its lock, and what a client needs to find the host.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tenon_types::{Error, Result, WorkspaceId};

use crate::migrations::FORMAT;

pub(crate) const FORMAT_FILE: &str = "format";
pub(crate) const MASTER_KEY_FILE: &str = "master.key";
const ADDRESS_FILE: &str = "host.json";
const SOCKET_FILE: &str = "host.sock";
const ADMIN_TOKEN_FILE: &str = "admin.token";
const SHARED: &str = "shared";
const CLUSTER_KEY_FILE: &str = "cluster.key";
/// The format, while a restore moves folders about.
const RESTORING: &str = "restoring";

#[derive(Clone, Debug)]
pub struct DataFolder {
    path: PathBuf,
    /// Holds the files and the keys. That is the folder itself, or a cluster's mount within it.
    common: PathBuf,
}

/// The sole right to change a data folder. The system frees it however the process ends.
pub struct Lock {
    folder: DataFolder,
    _held: File,
}

/// Where the host that holds a folder listens.
#[derive(Debug, Serialize, Deserialize)]
pub struct Address {
    pub url: String,
    pub pid: u32,
}

impl DataFolder {
    pub fn new(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let shared = Some(path.join(SHARED)).filter(|it| it.join(CLUSTER_KEY_FILE).exists());
        Self { common: shared.unwrap_or_else(|| path.clone()), path }
    }

    /// Refuses a folder that has been used the other way.
    pub fn used_by(self, is_node: bool) -> Result<Self> {
        let shown = self.path.display();
        match is_node {
            true if self.path.join("db").exists() => {
                Err(Error::conflict(format!("{shown} holds the data of a single machine")).hint(
                    "give a node a folder of its own; `tenon backup` and `tenon restore` move the data in",
                ))
            }
            true => Ok(Self { common: self.path.join(SHARED), ..self }),
            false if self.common != self.path => {
                Err(Error::conflict(format!("{shown} is the folder of a cluster's node"))
                    .hint("give --database, --nats and --blobs, or choose another with --data"))
            }
            false => Ok(self),
        }
    }

    pub fn common(&self) -> &Path {
        &self.common
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Says why [`lock`](Self::lock) would fail, and changes nothing.
    pub fn check(&self) -> Result<()> {
        self.check_format()?;
        if self.is_locked() { Err(self.in_use()) } else { Ok(()) }
    }

    /// Creates the folder if need be, and takes it for this process.
    pub fn lock(&self) -> Result<Lock> {
        self.check_format()?;
        self.lock_unchecked()
    }

    /// Also one that is damaged, and about to be replaced.
    pub(crate) fn lock_unchecked(&self) -> Result<Lock> {
        let file = self.open_lock_file("lock")?;
        // A client's `is_locked` holds it for an instant.
        for _ in 0..20 {
            match file.try_lock() {
                Ok(()) => {
                    self.forget_host();
                    return Ok(Lock { folder: self.clone(), _held: file });
                }
                Err(TryLockError::WouldBlock) => {
                    std::thread::sleep(std::time::Duration::from_millis(5))
                }
                Err(TryLockError::Error(cause)) => return Err(self.unusable(cause)),
            }
        }
        Err(self.in_use())
    }

    /// Waits until no other client is starting a host here, and keeps them waiting until dropped.
    pub fn lock_for_launch(&self) -> Result<File> {
        let file = self.open_lock_file("launch.lock")?;
        file.lock().map_err(|cause| self.unusable(cause))?;
        Ok(file)
    }

    /// Whether a running host holds this folder.
    pub fn is_locked(&self) -> bool {
        File::open(self.path.join("lock"))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The running host's address. One that a killed host left behind does not count.
    pub fn address(&self) -> Option<Address> {
        let address = serde_json::from_slice(&fs::read(self.path.join(ADDRESS_FILE)).ok()?).ok()?;
        self.is_locked().then_some(address)
    }

    /// Where the running host takes over the streams of `tenon mcp`.
    pub fn socket_path(&self) -> PathBuf {
        self.path.join(SOCKET_FILE)
    }

    /// Where the master key is, unless the operator keeps it elsewhere.
    pub fn master_key_path(&self) -> PathBuf {
        self.common.join(MASTER_KEY_FILE)
    }

    pub fn admin_token_path(&self) -> PathBuf {
        self.common.join(ADMIN_TOKEN_FILE)
    }

    pub fn admin_token(&self) -> Result<Option<String>> {
        self.read_line(self.admin_token_path())
    }

    pub fn save_admin_token(&self, token: &str) -> Result<()> {
        self.save_common(ADMIN_TOKEN_FILE, token)
    }

    pub(crate) fn cluster_key(&self) -> Result<Option<String>> {
        self.read_line(self.common.join(CLUSTER_KEY_FILE))
    }

    pub(crate) fn save_cluster_key(&self, key: &str) -> Result<()> {
        self.save_common(CLUSTER_KEY_FILE, key)
    }

    /// Where the files of `workspace` are. It is made when first needed.
    pub fn workspace(&self, workspace: &WorkspaceId) -> PathBuf {
        self.common.join("workspaces").join(&**workspace)
    }

    /// Beside the workspace's own folder, which all who have a role in it can read.
    pub fn projects(&self, workspace: &WorkspaceId) -> PathBuf {
        self.common.join("projects").join(&**workspace)
    }

    pub fn project_files(&self, workspace: &WorkspaceId, project: &str) -> PathBuf {
        self.projects(workspace).join(project).join("files")
    }

    /// Each sandbox has a folder there for as long as it lasts.
    pub fn sandboxes(&self) -> PathBuf {
        self.path.join("sandboxes")
    }

    pub(crate) fn subfolder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        create_private(&path).map_err(|cause| self.unusable(cause))?;
        Ok(path)
    }

    pub(crate) fn mark_format(&self) -> Result<()> {
        if self.read_line(FORMAT_FILE)? != Some(FORMAT.to_string()) {
            self.save(FORMAT_FILE, format!("{FORMAT}\n").as_bytes())?;
        }
        Ok(())
    }

    /// No host opens it until its format is marked again.
    pub(crate) fn mark_restoring(&self) -> Result<()> {
        self.save(FORMAT_FILE, RESTORING.as_bytes())
    }

    pub(crate) fn prepare(&self) -> Result<()> {
        create_private(&self.common.join("workspaces")).map_err(|cause| self.unusable(cause))
    }

    fn check_format(&self) -> Result<()> {
        let path = self.path.display();
        let marked = self.read_line(FORMAT_FILE)?;
        let (cause, hint) = match marked.as_ref().map(|text| text.parse::<usize>()) {
            Some(_) if marked.as_deref() == Some(RESTORING) => {
                (format!("a restore into {path} was cut off"), "run it again, with --replace")
            }
            Some(Ok(format)) if format <= FORMAT => return Ok(()),
            None if !self.path.join("db").exists() => return Ok(()),
            Some(Ok(format)) => (
                format!(
                    "a newer Tenon wrote the data folder {path}: it has format {format}, and this one reads up to {FORMAT}"
                ),
                "upgrade Tenon, or choose another folder with --data",
            ),
            Some(Err(_)) | None => (
                format!(
                    "{path} is not a Tenon data folder, or its `{FORMAT_FILE}` file is damaged"
                ),
                "restore the folder from a backup, or choose another with --data",
            ),
        };
        Err(Error::conflict(cause).hint(hint))
    }

    fn forget_host(&self) {
        for name in [ADDRESS_FILE, SOCKET_FILE] {
            let _ = fs::remove_file(self.path.join(name));
        }
    }

    fn in_use(&self) -> Error {
        let holder = match self.address() {
            Some(Address { url, pid }) => format!("the host at {url} (process {pid})"),
            None => "another host".into(),
        };
        Error::conflict(format!(
            "the data folder {} is locked: it is in use by {holder}",
            self.path.display()
        ))
        .hint("use that host, stop it, or choose another folder with --data")
    }

    fn open_lock_file(&self, name: &str) -> Result<File> {
        create_private(&self.path)
            .and_then(|()| File::options().create(true).append(true).open(self.path.join(name)))
            .map_err(|cause| self.unusable(cause))
    }

    fn read_line(&self, name: impl AsRef<Path>) -> Result<Option<String>> {
        match fs::read(self.path.join(name)) {
            Ok(bytes) => Ok(Some(
                String::from_utf8_lossy(tenon_types::json::without_bom(&bytes)).trim().into(),
            )),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.unusable(cause)),
        }
    }

    fn save(&self, name: &str, bytes: &[u8]) -> Result<()> {
        save_whole(&self.path, name, bytes).map_err(|cause| self.unusable(cause))
    }

    fn save_common(&self, name: &str, line: &str) -> Result<()> {
        create_private(&self.common)
            .and_then(|()| save_whole(&self.common, name, format!("{line}\n").as_bytes()))
            .map_err(|cause| self.unusable(cause))
    }

    pub(crate) fn unusable(&self, cause: io::Error) -> Error {
        Error::internal(format_args!("use the data folder {}", self.path.display()), cause)
            .hint("check its permissions and free space, or choose another folder with --data")
    }
}

impl Lock {
    pub fn folder(&self) -> &DataFolder {
        &self.folder
    }

    pub(crate) fn announce(&self, url: &str) -> Result<()> {
        let address = serde_json::json!(Address { url: url.into(), pid: std::process::id() });
        self.folder.save(ADDRESS_FILE, format!("{address}\n").as_bytes())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.folder.forget_host();
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Writes a file that only its owner can read. After a crash it is either complete or as before.
pub fn save_whole(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(folder.join(name))?;
    File::open(folder)?.sync_all()
}

/// With all that it holds, if it is there.
pub(crate) async fn delete_folder(folder: &Path) -> Result<()> {
    match tokio::fs::remove_dir_all(folder).await {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::internal("delete the files", cause))
        }
        _ => Ok(()),
    }
}
