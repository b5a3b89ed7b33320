//! Resolves a guest's path, and refuses what its grant does not allow there.

use rustix::fs::FileType;
use tenon_types::{Access, Grant};
use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::{Descriptor, Dir};
use wasmtime_wasi::p2::bindings::filesystem::types::{ErrorCode, PathFlags};
use wasmtime_wasi::p2::{FsError, FsResult};
use wasmtime_wasi::{FsPerms, OpenMode};

use super::walk::{Place, Refusal, Rules, walk};
use crate::instance::State;

pub(super) type Handle = Resource<Descriptor>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    Read,
    Change,
}

/// A [`Place`] whose folder wasmtime-wasi can act in.
pub(super) struct Target {
    pub(super) folder: Dir,
    pub(super) name: String,
    pub(super) kind: Option<FileType>,
    pub(super) must_be_folder: bool,
}

impl Target {
    /// Something other than a folder has the name.
    pub(super) fn is_no_folder(&self) -> bool {
        self.kind.is_some_and(|kind| kind != FileType::Directory)
    }
}

impl State {
    pub(super) async fn resolve(
        &mut self,
        base: &Handle,
        flags: PathFlags,
        path: String,
        intent: Intent,
    ) -> FsResult<Target> {
        let Descriptor::Dir(base) = self.table.get(base)? else {
            return Err(ErrorCode::NotDirectory.into());
        };
        let (start, base_permissions) = (base.dir.clone(), base.perms);
        let grant = &self.ledger.bounds.grant;
        let (rules, follow) = (Rules::of(grant), flags.contains(PathFlags::SYMLINK_FOLLOW));
        let walked =
            wasmtime_wasi::runtime::spawn_blocking(move || walk(start, &path, follow, rules)).await;

        let Place { folder, name, kind, is_protected, must_be_folder } =
            walked.map_err(|refusal| match refusal {
                Refusal::Hidden => {
                    self.ledger.deny(
                        "`.env*` is hidden in a mounted folder",
                        &Grant { dotenv: true, ..Grant::default() },
                    );
                    FsError::from(if intent == Intent::Read {
                        ErrorCode::NoEntry
                    } else {
                        ErrorCode::NotPermitted
                    })
                }
                Refusal::Outside => {
                    self.ledger.footprint.denied("a path led out of the plugin's folder");
                    ErrorCode::NotPermitted.into()
                }
                Refusal::Io(cause) => cause.into(),
            })?;
        // Whatever is opened in a read-only folder is read-only in turn.
        let permissions = if is_protected { FsPerms::ReadOnly } else { base_permissions };
        if intent == Intent::Change && permissions == FsPerms::ReadOnly {
            let (cause, needs) = match grant.files {
                Some(Access::Write) => (
                    "`.git` is read-only in a mounted folder",
                    Grant { git_write: true, ..Grant::default() },
                ),
                _ => (
                    "the folder is read-only",
                    Grant { files: Some(Access::Write), ..Grant::default() },
                ),
            };
            self.ledger.deny(cause, &needs);
            return Err(ErrorCode::NotPermitted.into());
        }
        let file = match std::sync::Arc::try_unwrap(folder) {
            Ok(only_ours) => only_ours,
            Err(shared) => shared.try_clone()?,
        };
        Ok(Target {
            folder: Dir::new(file, permissions, OpenMode::READ, false),
            name,
            kind,
            must_be_folder,
        })
    }

    /// For what makes, removes or renames a name. A slash after a link does not lead through it here.
    pub(super) async fn resolve_entry(&mut self, base: &Handle, path: &str) -> FsResult<Target> {
        let bare = match path.trim_end_matches('/') {
            "" => path,
            bare => bare,
        };
        let target = self.resolve(base, PathFlags::empty(), bare.into(), Intent::Change).await?;
        Ok(Target { must_be_folder: path.ends_with('/'), ..target })
    }
}
