//! `wasi:filesystem`: the one granted folder.
//!
//! wasmtime-wasi does the I/O, but never sees a guest's path. [`walk`] resolves each one to a folder
//! and a single name, under the rules of the grant, and [`metered`] charges what is written.

mod descriptor;
mod metered;
mod target;
mod temporary;
mod walk;

use std::fs::{self, File};
use std::io;
use std::path::Path;

use cap_std::ambient_authority;
use tenon_types::{Access, Folder};
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::filesystem::{Descriptor, Dir};
use wasmtime_wasi::p2::bindings::filesystem::{preopens, types};
use wasmtime_wasi::{FsPerms, OpenMode};

pub(crate) use self::temporary::Temporaries;
use crate::Bounds;
use crate::instance::State;
use crate::ledger::Unseen;

pub(super) const MOUNT_POINT: &str = "/workspace";

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    preopens::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    types::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl preopens::Host for State {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Resource<Descriptor>, String)>> {
        let (permissions, mode) = match self.ledger.bounds.grant.files {
            Some(Access::Write) => (FsPerms::ReadWrite, OpenMode::READ | OpenMode::WRITE),
            Some(Access::Read) => (FsPerms::ReadOnly, OpenMode::READ),
            None => {
                self.ledger.note_unseen(Unseen::Folder);
                return Ok(Vec::new());
            }
        };
        let own = self.host.as_ref().and_then(|host| host.folder());
        let folder = open(&self.ledger.bounds, own.as_deref())
            .map_err(|cause| wasmtime::format_err!("its folder cannot be opened: {cause}"))?;
        let root = self.table.push(Descriptor::Dir(Dir::new(folder, permissions, mode, false)))?;
        Ok(vec![(root, MOUNT_POINT.into())])
    }
}

/// Opened for each call, so that a folder which was removed and made again is still found.
fn open(bounds: &Bounds, own: Option<&Path>) -> io::Result<File> {
    let subfolder = match &bounds.grant.folder {
        Some(Folder::Mount(path)) => return walk::open_mount(path),
        Some(Folder::Subfolder(path)) => path,
        None => ".",
    };
    let root = own.unwrap_or(&bounds.tenant.folder);
    fs::create_dir_all(root)?;
    let workspace = cap_std::fs::Dir::open_ambient_dir(root, ambient_authority())?;
    workspace.create_dir_all(subfolder)?;
    Ok(workspace.open(subfolder)?.into_std())
}
