//! The grant that a sandbox runs under.

use std::path::{Path, PathBuf};

use tenon_types::{Access, Error, Folder, Grant, Result};

#[async_trait::async_trait]
pub trait Grantor: Send + Sync {
    /// As it is now. `None` once it has been withdrawn.
    fn grant(&self) -> Option<Grant>;

    /// As in ``run `tenon enable …` ``.
    fn remedy(&self, needs: &Grant) -> String;

    /// What is left of the workspace's storage.
    async fn room(&self) -> Result<u64>;

    /// What no sandbox may see.
    fn private_paths(&self) -> &[(PathBuf, &'static str)];

    /// Files may have been written, and nobody has counted them.
    fn may_have_written(&self);
}

pub struct Permit {
    /// As it was when the sandbox was asked for.
    pub grant: Grant,
    pub grantor: Box<dyn Grantor>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct SharedFolder {
    pub(crate) path: PathBuf,
    pub(crate) access: Access,
}

impl Permit {
    /// A running sandbox can be given more hosts, and nothing else that it was made with.
    pub(crate) fn holds(&self) -> bool {
        self.grantor.grant().is_some_and(|now| {
            let Grant { hosts, tools, models, only, timeout_ms, .. } = self.grant.clone();
            hosts.iter().all(|host| now.hosts.contains(host))
                && self.grant == Grant { hosts, tools, models, only, timeout_ms, ..now }
        })
    }

    /// `usual` is the project's or the workspace's.
    pub(crate) fn folder(&self, usual: &Path) -> Result<Option<SharedFolder>> {
        let Grant { files: Some(access), folder, dotenv, git_write, .. } = &self.grant else {
            return Ok(None);
        };
        let (access, is_writable) = (*access, *access == Access::Write);
        match folder {
            None => Ok(Some(SharedFolder { path: usual.into(), access })),
            // A guest could put a link in its place.
            Some(Folder::Subfolder(_)) => {
                Err(Error::invalid("a sandbox takes a whole folder, and no --subfolder"))
            }
            Some(Folder::Mount(path)) if *dotenv && (*git_write || !is_writable) => {
                Ok(Some(SharedFolder { path: path.clone(), access }))
            }
            Some(Folder::Mount(_)) => {
                let needs = Grant { dotenv: true, git_write: is_writable, ..Grant::default() };
                Err(Error::invalid("a sandbox cannot hide `.env*` or protect `.git` in a mount")
                    .hint(format!("to accept that, {}", self.grantor.remedy(&needs))))
            }
        }
    }
}
