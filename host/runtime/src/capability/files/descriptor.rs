//! Each function of `wasi:filesystem/types`: checked, then passed on to wasmtime-wasi.

use rustix::fs::FileType;
use tenon_types::limits::FILE_OVERHEAD;
use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::{Descriptor, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::filesystem::types::{
    self, Advice, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry,
    DirectoryEntryStream, ErrorCode, HostDescriptor, HostDirectoryEntryStream, MetadataHashValue,
    NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};

use super::metered::{self, Metered};
use super::target::{Handle, Intent};
use super::temporary::{inherit_permissions, is_temporary};
use super::walk::Rules;
use crate::instance::State;
use crate::ledger::{Unseen, WriteLimitReached};

impl State {
    async fn charge(&mut self, bytes: u64) -> FsResult<()> {
        metered::charge(&self.ledger, bytes).await.map_err(no_space)
    }

    /// How far `offset` lies past the file's end. A hole costs no disk, but whoever downloads or zips
    /// the file gets all of its zeros.
    fn hole(&self, file: &Handle, offset: u64) -> FsResult<u64> {
        match self.table.get(file)? {
            Descriptor::File(file) if offset > 0 => {
                Ok(offset.saturating_sub(file.file.metadata()?.len()))
            }
            _ => Ok(0),
        }
    }

    fn meter(
        &mut self,
        stream: Resource<DynOutputStream>,
        hole: u64,
    ) -> FsResult<Resource<DynOutputStream>> {
        let metered = Metered::new(self.table.delete(stream)?, self.ledger.clone(), hole);
        Ok(self.table.push(Box::new(metered) as DynOutputStream)?)
    }
}

fn no_space(_: WriteLimitReached) -> FsError {
    ErrorCode::InsufficientSpace.into()
}

/// Lends each folder to wasmtime-wasi as a handle, for the length of one of its functions.
macro_rules! within {
    ($state:ident, $($handle:ident = $folder:expr),+ => $function:ident($($argument:expr),*)) => {{
        $(let $handle = $state.table.push(Descriptor::Dir($folder))?;)+
        let result = {
            $(let $handle = Handle::new_borrow($handle.rep());)+
            $state.filesystem().$function($($argument),*).await
        };
        $($state.table.delete($handle)?;)+
        result
    }};
}

/// Functions that take no path and write no bytes.
macro_rules! unchanged {
    ($($function:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        async fn $function(&mut self, handle: Handle, $($argument: $type),*) -> $output {
            self.filesystem().$function(handle, $($argument),*).await
        }
    )*};
}

impl HostDescriptor for State {
    unchanged! {
        advise(offset: u64, length: u64, advice: Advice) -> FsResult<()>;
        get_flags() -> FsResult<DescriptorFlags>;
        get_type() -> FsResult<DescriptorType>;
        is_same_object(other: Handle) -> wasmtime::Result<bool>;
        metadata_hash() -> FsResult<MetadataHashValue>;
        read(length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)>;
        read_directory() -> FsResult<Resource<DirectoryEntryStream>>;
        set_times(accessed: NewTimestamp, modified: NewTimestamp) -> FsResult<()>;
        stat() -> FsResult<DescriptorStat>;
        sync() -> FsResult<()>;
        sync_data() -> FsResult<()>;
    }

    fn read_via_stream(&mut self, file: Handle, offset: u64) -> FsResult<Resource<DynInputStream>> {
        self.filesystem().read_via_stream(file, offset)
    }

    fn write_via_stream(
        &mut self,
        file: Handle,
        offset: u64,
    ) -> FsResult<Resource<DynOutputStream>> {
        let hole = self.hole(&file, offset)?;
        let stream = self.filesystem().write_via_stream(file, offset)?;
        self.meter(stream, hole)
    }

    fn append_via_stream(&mut self, file: Handle) -> FsResult<Resource<DynOutputStream>> {
        let stream = self.filesystem().append_via_stream(file)?;
        self.meter(stream, 0)
    }

    async fn write(&mut self, file: Handle, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        if !bytes.is_empty() {
            self.charge(self.hole(&file, offset)?.saturating_add(bytes.len() as u64)).await?;
        }
        self.filesystem().write(file, bytes, offset).await
    }

    async fn set_size(&mut self, file: Handle, size: u64) -> FsResult<()> {
        self.charge(self.hole(&file, size)?).await?;
        self.filesystem().set_size(file, size).await
    }

    async fn open_at(
        &mut self,
        base: Handle,
        path_flags: PathFlags,
        path: String,
        mut how: OpenFlags,
        access: DescriptorFlags,
    ) -> FsResult<Handle> {
        let changes = how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE)
            || access.contains(DescriptorFlags::WRITE);
        let intent = if changes { Intent::Change } else { Intent::Read };
        let is_new = how.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE);
        let path_flags = if is_new { PathFlags::empty() } else { path_flags };
        let target = self.resolve(&base, path_flags, path, intent).await?;
        if target.must_be_folder && how.contains(OpenFlags::CREATE) {
            return Err(ErrorCode::IsDirectory.into());
        }
        match target.kind {
            None if how.contains(OpenFlags::CREATE) => self.charge(FILE_OVERHEAD).await?,
            None | Some(FileType::RegularFile | FileType::Directory | FileType::Symlink) => {}
            // A pipe would hold a thread for ever, and a device is more than a file.
            Some(_) => return Err(ErrorCode::NotPermitted.into()),
        }
        if is_new && !how.contains(OpenFlags::DIRECTORY) && is_temporary(&target.name) {
            if self.temporaries.is_full() {
                return Err(ErrorCode::Quota.into());
            }
            self.temporaries.create(&target.folder.dir, &target.name)?;
            how ^= OpenFlags::EXCLUSIVE;
        }
        within!(self, folder = target.folder => open_at(folder, PathFlags::empty(), target.name, how, access))
    }

    async fn stat_at(
        &mut self,
        base: Handle,
        flags: PathFlags,
        path: String,
    ) -> FsResult<DescriptorStat> {
        let target = self.resolve(&base, flags, path, Intent::Read).await?;
        within!(self, folder = target.folder => stat_at(folder, PathFlags::empty(), target.name))
    }

    async fn metadata_hash_at(
        &mut self,
        base: Handle,
        flags: PathFlags,
        path: String,
    ) -> FsResult<MetadataHashValue> {
        let target = self.resolve(&base, flags, path, Intent::Read).await?;
        within!(self, folder = target.folder => metadata_hash_at(folder, PathFlags::empty(), target.name))
    }

    async fn readlink_at(&mut self, base: Handle, path: String) -> FsResult<String> {
        let target = self.resolve(&base, PathFlags::empty(), path, Intent::Read).await?;
        within!(self, folder = target.folder => readlink_at(folder, target.name))
    }

    async fn set_times_at(
        &mut self,
        base: Handle,
        flags: PathFlags,
        path: String,
        accessed: NewTimestamp,
        modified: NewTimestamp,
    ) -> FsResult<()> {
        let target = self.resolve(&base, flags, path, Intent::Change).await?;
        within!(self, folder = target.folder => set_times_at(folder, PathFlags::empty(), target.name, accessed, modified))
    }

    async fn create_directory_at(&mut self, base: Handle, path: String) -> FsResult<()> {
        let target = self.resolve_entry(&base, &path).await?;
        if target.kind.is_none() {
            self.charge(FILE_OVERHEAD).await?;
        }
        within!(self, folder = target.folder => create_directory_at(folder, target.name))
    }

    async fn remove_directory_at(&mut self, base: Handle, path: String) -> FsResult<()> {
        let target = self.resolve_entry(&base, &path).await?;
        let removed =
            within!(self, folder = target.folder => remove_directory_at(folder, target.name));
        let is_not_empty = |error: &FsError| error.downcast_ref() == Some(&ErrorCode::NotEmpty);
        if removed.as_ref().is_err_and(is_not_empty)
            && Rules::of(&self.ledger.bounds.grant).hides(".env")
        {
            self.ledger.note_unseen(Unseen::Dotenv);
        }
        removed
    }

    async fn unlink_file_at(&mut self, base: Handle, path: String) -> FsResult<()> {
        let target = self.resolve_entry(&base, &path).await?;
        if target.must_be_folder && target.is_no_folder() {
            return Err(ErrorCode::NotDirectory.into());
        }
        if is_temporary(&target.name) {
            return Ok(self.temporaries.delete(&target.folder.dir, &target.name)?);
        }
        within!(self, folder = target.folder => unlink_file_at(folder, target.name))
    }

    async fn rename_at(
        &mut self,
        base: Handle,
        path: String,
        new_base: Handle,
        new_path: String,
    ) -> FsResult<()> {
        let from = self.resolve_entry(&base, &path).await?;
        let to = self.resolve_entry(&new_base, &new_path).await?;
        if (from.must_be_folder || to.must_be_folder) && from.is_no_folder() {
            return Err(ErrorCode::NotDirectory.into());
        }
        let (old_folder, old_name) = (from.folder.dir.clone(), from.name.clone());
        if is_temporary(&old_name) && from.kind == Some(FileType::RegularFile) && to.kind.is_some()
        {
            // Some file systems have no modes, and the content matters more.
            let _ = inherit_permissions((&old_folder, &old_name), (&to.folder.dir, &to.name));
        }
        let _moving = match &self.ledger.bounds.tenant.storage {
            Some(storage) => Some(storage.begin_move().await),
            None => None,
        };
        within!(self, old = from.folder, new = to.folder => rename_at(old, from.name, new, to.name))?;
        self.temporaries.forget(&old_folder, &old_name);
        Ok(())
    }

    // A link that a guest made would be followed by programs that have far more rights than it.
    async fn symlink_at(&mut self, _: Handle, _: String, _: String) -> FsResult<()> {
        self.ledger.footprint.denied("a plugin cannot make links");
        Err(ErrorCode::NotPermitted.into())
    }

    async fn link_at(
        &mut self,
        _: Handle,
        _: PathFlags,
        _: String,
        _: Handle,
        _: String,
    ) -> FsResult<()> {
        self.ledger.footprint.denied("a plugin cannot make links");
        Err(ErrorCode::NotPermitted.into())
    }

    fn drop(&mut self, handle: Handle) -> wasmtime::Result<()> {
        HostDescriptor::drop(&mut self.filesystem(), handle)
    }
}

impl HostDirectoryEntryStream for State {
    async fn read_directory_entry(
        &mut self,
        entries: Resource<DirectoryEntryStream>,
    ) -> FsResult<Option<DirectoryEntry>> {
        let rules = Rules::of(&self.ledger.bounds.grant);
        loop {
            let stream = Resource::new_borrow(entries.rep());
            match self.filesystem().read_directory_entry(stream).await {
                Ok(Some(entry)) if rules.hides(&entry.name) => {}
                // wasmtime-wasi looks at each name after it has read it, when it may be gone.
                Err(error) if error.downcast_ref() == Some(&ErrorCode::NoEntry) => {}
                visible => return visible,
            }
        }
    }

    fn drop(&mut self, entries: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        HostDirectoryEntryStream::drop(&mut self.filesystem(), entries)
    }
}

impl types::Host for State {
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<ErrorCode> {
        self.filesystem().convert_error_code(error)
    }

    fn filesystem_error_code(
        &mut self,
        error: Resource<wasmtime::Error>,
    ) -> wasmtime::Result<Option<ErrorCode>> {
        self.filesystem().filesystem_error_code(error)
    }
}
