//! Takes a backup while the host goes on serving.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use tenon_types::limits::MIB;
use tenon_types::service::Page;
use tenon_types::{Digest, Result, Timestamp};
use tokio::runtime::Handle;

use super::archive::Packer;
use super::{DEPOT_RECORD, DEPOTS, Manifest, RECORDS, SoleBackup, TREES, files, rows};
use crate::blobs::{PLUGINS, SERVICES, Source, WORKFLOWS};
use crate::database::Database;
use crate::depot::Depots;
use crate::migrations::FORMAT;
use crate::{Blobs, DepotRecord, Documents, Records, Store, cluster};

/// The databases at one moment. Blobs stay in place for as long as it lasts.
pub struct Backup {
    taken_at: Timestamp,
    database: Database,
    depots: Option<Arc<Depots>>,
    root: Blobs,
    files: PathBuf,
    runtime: Handle,
    _sole: SoleBackup,
}

struct BlobReader<'a> {
    source: Source,
    runtime: &'a Handle,
    left: std::ops::Range<u64>,
}

impl Store {
    pub async fn reserve_backup(&self) -> Result<SoleBackup> {
        self.depots.truce.call().await
    }

    /// Its caller keeps changes to the set-up waiting meanwhile, so that no depot is replaced.
    pub async fn begin_backup(&self, sole: SoleBackup) -> Result<Backup> {
        // First, so that an event which was being passed on is repeated, and not lost.
        let depots = if self.depots.may_exist() { Some(self.depots.freeze().await?) } else { None };
        Ok(Backup {
            taken_at: Timestamp::now(),
            database: self.database.freeze().await?,
            depots,
            root: self.root.clone(),
            files: self.folder().common().into(),
            runtime: Handle::current(),
            _sole: sole,
        })
    }
}

impl Backup {
    /// It blocks, and so needs a thread of its own.
    pub fn write_to(self, out: impl Write) -> Result<()> {
        let records = self.runtime.block_on(Records::read(&self.database))?;
        let (version, master_keys) = (env!("CARGO_PKG_VERSION").into(), records.master_keys());
        let manifest = Manifest { format: FORMAT, version, taken_at: self.taken_at, master_keys };
        let mut packer = Packer::new(out, &manifest)?;
        for table in self.runtime.block_on(self.database.tables())? {
            if !cluster::TABLES.contains(&&*table) {
                self.pack_table(&mut packer, &table)?;
            }
        }
        for workspace in &records.workspaces {
            let (documents, mut depots) =
                (Documents::new(self.database.clone(), &workspace.id), Vec::new());
            self.runtime.block_on(documents.each(|_, record| depots.push(record)))?;
            depots.iter().try_for_each(|record| self.pack_depot(&mut packer, record))?;
        }
        [PLUGINS, WORKFLOWS].into_iter().try_for_each(|name| self.pack_blobs(&mut packer, name))?;
        // The databases need not keep old versions for as long as the files take.
        drop((self.database, self.depots));
        TREES.into_iter().try_for_each(|name| files::pack_tree(&mut packer, &self.files, name))?;
        packer.finish()
    }

    fn pack_table(&self, packer: &mut Packer<impl Write>, table: &str) -> Result<()> {
        let mut after = None;
        loop {
            let page = self.runtime.block_on(rows::read(&self.database, table, &mut after))?;
            if page.is_empty() {
                return Ok(());
            }
            packer.summary.records += page.len() as u64;
            packer.add_rows(&format!("{RECORDS}/{table}"), &page)?;
        }
    }

    fn pack_depot(&self, packer: &mut Packer<impl Write>, record: &DepotRecord) -> Result<()> {
        let Some(depot) = self.depots.as_ref().map(|all| all.get(record)) else { return Ok(()) };
        if !self.runtime.block_on(depot.exists())? {
            return Ok(());
        }
        let folder = format!("{DEPOTS}/{}", record.id());
        packer.add_json(&format!("{folder}/{DEPOT_RECORD}"), record)?;
        for collection in depot.collections() {
            let mut after = None;
            loop {
                let Page { items, next } =
                    self.runtime.block_on(depot.export(collection, after.as_deref()))?;
                packer.summary.documents += items.len() as u64;
                packer.add_rows(&format!("{folder}/{collection}"), &items)?;
                after = next;
                if after.is_none() {
                    break;
                }
            }
        }
        self.pack_blobs(packer, &format!("{SERVICES}/{}", record.id()))
    }

    fn pack_blobs(&self, packer: &mut Packer<impl Write>, folder: &str) -> Result<()> {
        let (blobs, runtime) = (self.root.within(folder), &self.runtime);
        for name in runtime.block_on(blobs.digests())?.iter().map(Digest::hex) {
            if let Some((size, source)) = runtime.block_on(blobs.open(&name))? {
                let reader = BlobReader { source, runtime, left: 0..size };
                let content = io::BufReader::with_capacity(size.min(4 * MIB) as usize, reader);
                packer.add_own(&format!("{folder}/{name}"), size, content)?;
                packer.summary.blobs += 1;
            }
        }
        Ok(())
    }
}

impl Read for BlobReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (self.left.end - self.left.start).min(buffer.len() as u64);
        let bytes = self.runtime.block_on(self.source.read(self.left.start, length));
        let length = bytes.map_err(io::Error::other)?.as_slice().read(buffer)?;
        self.left.start += length as u64;
        Ok(length)
    }
}
