//! The data folder's own files: its format, its lock, and what a client needs to find the host.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tenon_types::{Error, Result, WorkspaceId};

use crate::migrations::FORMAT;

const FORMAT_FILE: &str = "format";
const ADDRESS_FILE: &str = "host.json";
const SOCKET_FILE: &str = "host.sock";
const ADMIN_TOKEN_FILE: &str = "admin.token";

#[derive(Clone, Debug)]
pub struct DataFolder(PathBuf);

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
        Self(std::path::absolute(path).unwrap_or_else(|_| path.into()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Says why [`lock`](Self::lock) would fail, and changes nothing.
    pub fn check(&self) -> Result<()> {
        self.check_format()?;
        if self.is_locked() { Err(self.in_use()) } else { Ok(()) }
    }

    /// Creates the folder if need be, and takes it for this process.
    pub fn lock(&self) -> Result<Lock> {
        self.check_format()?;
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
        File::open(self.0.join("lock"))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The running host's address. One that a killed host left behind does not count.
    pub fn address(&self) -> Option<Address> {
        let address = serde_json::from_slice(&fs::read(self.0.join(ADDRESS_FILE)).ok()?).ok()?;
        self.is_locked().then_some(address)
    }

    /// Where the running host takes over the streams of `tenon mcp`.
    pub fn socket_path(&self) -> PathBuf {
        self.0.join(SOCKET_FILE)
    }

    /// Where the master key is, unless the operator keeps it elsewhere.
    pub fn master_key_path(&self) -> PathBuf {
        self.0.join("master.key")
    }

    pub fn admin_token_path(&self) -> PathBuf {
        self.0.join(ADMIN_TOKEN_FILE)
    }

    pub fn admin_token(&self) -> Result<Option<String>> {
        self.read_line(ADMIN_TOKEN_FILE)
    }

    pub fn save_admin_token(&self, token: &str) -> Result<()> {
        self.save(ADMIN_TOKEN_FILE, format!("{token}\n").as_bytes())
    }

    /// Where the files of `workspace` are. It is made when first needed.
    pub fn workspace(&self, workspace: &WorkspaceId) -> PathBuf {
        self.0.join("workspaces").join(&**workspace)
    }

    /// Beside the workspace's own folder, which all who have a role in it can read.
    pub fn projects(&self, workspace: &WorkspaceId) -> PathBuf {
        self.0.join("projects").join(&**workspace)
    }

    pub fn project_files(&self, workspace: &WorkspaceId, project: &str) -> PathBuf {
        self.projects(workspace).join(project).join("files")
    }

    /// Each sandbox has a folder there for as long as it lasts.
    pub fn sandboxes(&self) -> PathBuf {
        self.0.join("sandboxes")
    }

    pub(crate) fn subfolder(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        create_private(&path).map_err(|cause| self.unusable(cause))?;
        Ok(path)
    }

    pub(crate) fn mark_format(&self) -> Result<()> {
        if self.read_line(FORMAT_FILE)? != Some(FORMAT.to_string()) {
            self.save(FORMAT_FILE, format!("{FORMAT}\n").as_bytes())?;
        }
        self.subfolder("workspaces").map(drop)
    }

    fn check_format(&self) -> Result<()> {
        let path = self.0.display();
        let (cause, hint) = match self.read_line(FORMAT_FILE)?.map(|text| text.parse::<usize>()) {
            Some(Ok(format)) if format <= FORMAT => return Ok(()),
            None if !self.0.join("db").exists() => return Ok(()),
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
            let _ = fs::remove_file(self.0.join(name));
        }
    }

    fn in_use(&self) -> Error {
        let holder = match self.address() {
            Some(Address { url, pid }) => format!("the host at {url} (process {pid})"),
            None => "another host".into(),
        };
        Error::conflict(format!(
            "the data folder {} is locked: it is in use by {holder}",
            self.0.display()
        ))
        .hint("use that host, stop it, or choose another folder with --data")
    }

    fn open_lock_file(&self, name: &str) -> Result<File> {
        create_private(&self.0)
            .and_then(|()| File::options().create(true).append(true).open(self.0.join(name)))
            .map_err(|cause| self.unusable(cause))
    }

    fn read_line(&self, name: &str) -> Result<Option<String>> {
        match fs::read(self.0.join(name)) {
            Ok(bytes) => Ok(Some(
                String::from_utf8_lossy(tenon_types::json::without_bom(&bytes)).trim().into(),
            )),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.unusable(cause)),
        }
    }

    fn save(&self, name: &str, bytes: &[u8]) -> Result<()> {
        save_whole(&self.0, name, bytes).map_err(|cause| self.unusable(cause))
    }

    fn unusable(&self, cause: io::Error) -> Error {
        Error::internal(format_args!("use the data folder {}", self.0.display()), cause)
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
