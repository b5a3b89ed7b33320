//! Makes a data folder, or fills an empty cluster, from a backup that has been verified.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use surrealdb::types::{SurrealValue, Value};
use tenon_types::{Digest, Error, Result, Timestamp};
use tokio::runtime::Handle;

use super::archive::{Entry, damaged, unpack};
use super::{Contents, DEPOT_RECORD, DEPOTS, RECORDS, TREES, files, rows};
use crate::blobs::{PLUGINS, SERVICES, WORKFLOWS, unless_gone};
use crate::folder::{FORMAT_FILE, MASTER_KEY_FILE};
use crate::migrations::{self, FORMAT};
use crate::{ClusterSettings, DataFolder, Depot, Store, TURN};

/// All of a data folder that a backup replaces. Keys, tokens and compiled code stay.
const PARTS: [&str; 6] = ["db", "services", PLUGINS, WORKFLOWS, TREES[0], TREES[1]];
/// What a restore that was cut off has left there is deleted, so it is no name that a person would use.
const STAGE: &str = ".tenon-restoring";

/// Makes the last writes to what has been restored, before anyone can use it. It may block.
type Finish<'a> = &'a dyn Fn(&Store) -> Result<()>;

pub struct Restoration {
    pub archive: PathBuf,
    pub folder: DataFolder,
    pub cluster: Option<ClusterSettings>,
    /// Lets it set aside what the folder holds.
    pub replaces: bool,
}

impl Restoration {
    /// `contents` is what [`verify_backup`](super::verify_backup) has given. It blocks, and gives the
    /// folder that holds what it has replaced.
    pub fn run(self, contents: &Contents, finish: Finish<'_>) -> Result<Option<PathBuf>> {
        let (runtime, lock) = (Handle::current(), self.folder.lock_unchecked()?);
        let format = contents.manifest.format;
        if let Some(cluster) = &self.cluster {
            let store = runtime.block_on(Store::open_at(lock, Some(cluster), format))?;
            let filled = runtime.block_on(store.begin_restore(contents)).and_then(|()| {
                self.fill(&store, contents, finish)?;
                runtime.block_on(
                    store.database.insist::<Value>("DELETE cluster:restoring", Vec::new()),
                )
            });
            return filled.and(runtime.block_on(store.close())).map(|()| None);
        }
        let (data, unusable) = (self.folder.path(), |cause| self.folder.unusable(cause));
        let is_used = PARTS.iter().any(|part| data.join(part).exists());
        if is_used && !self.replaces {
            return Err(Error::conflict(format!("{} holds data already", data.display()))
                .hint("give --replace, which keeps that data in a folder beside the new"));
        }
        let stage = DataFolder::new(&data.join(STAGE));
        unless_gone(fs::remove_dir_all(stage.path())).map_err(unusable)?;
        let staged = runtime.block_on(Store::open_at(stage.lock()?, None, format));
        let filled = staged.and_then(|store| {
            self.fill(&store, contents, finish).and(runtime.block_on(store.close()))
        });
        let moment = Timestamp::now().to_string().replace(':', "");
        let aside = is_used.then(|| data.join(format!("replaced-{moment}")));
        let swapped = filled.and_then(|()| self.swap(stage.path(), aside.as_deref()));
        let _ = fs::remove_dir_all(stage.path());
        swapped.map(|()| aside)
    }

    fn swap(&self, stage: &Path, aside: Option<&Path>) -> Result<()> {
        match aside {
            Some(aside) => self.set_aside(aside)?,
            None => self.folder.mark_restoring()?,
        }
        for part in PARTS {
            let moved = unless_gone(fs::rename(stage.join(part), self.folder.path().join(part)));
            moved.map_err(|cause| self.folder.unusable(cause))?;
        }
        self.folder.mark_format()
    }

    /// `aside` becomes a data folder of its own. If a part cannot be moved, all go back.
    fn set_aside(&self, aside: &Path) -> Result<()> {
        let (data, unusable) = (self.folder.path(), |cause| self.folder.unusable(cause));
        let shift = |name: &str, from: &Path, to: &Path| {
            unless_gone(fs::rename(from.join(name), to.join(name)))
        };
        fs::create_dir(aside).map_err(unusable)?;
        // The key, since the backup's may be put in its place.
        for name in [FORMAT_FILE, MASTER_KEY_FILE] {
            unless_gone(fs::copy(data.join(name), aside.join(name))).map_err(unusable)?;
        }
        self.folder.mark_restoring()?;
        let failure = PARTS.iter().find_map(|part| Some((part, shift(part, data, aside).err()?)));
        let Some((part, cause)) = failure else { return Ok(()) };
        let undo = || {
            PARTS.iter().try_for_each(|part| shift(part, aside, data).map(drop))?;
            if shift(FORMAT_FILE, aside, data)?.is_none() {
                fs::remove_file(data.join(FORMAT_FILE))?;
            }
            fs::remove_dir_all(aside)
        };
        let hint = match undo() {
            Ok(()) => {
                "nothing has changed; if it is a mount, restore elsewhere, and then mount it".into()
            }
            Err(_) => format!("some of the earlier data is now in {}", aside.display()),
        };
        Err(Error::internal(format_args!("move {}", data.join(part).display()), cause).hint(hint))
    }

    fn fill(&self, store: &Store, expected: &Contents, finish: Finish<'_>) -> Result<()> {
        let (runtime, mut depot) = (Handle::current(), None);
        let found =
            unpack(&self.archive, |entry| runtime.block_on(store.restore(entry, &mut depot)))?;
        if found.summary.sha256 != expected.summary.sha256 {
            return Err(damaged("it has changed since it was verified"));
        }
        runtime.block_on(migrations::run(&store.database, FORMAT))?;
        runtime.block_on(store.records())?;
        finish(store)?;
        // Once, and not for each of very many files.
        rustix::fs::sync();
        Ok(())
    }
}

impl Store {
    pub(crate) async fn check_whole(&self) -> Result<()> {
        let check = "cluster:restoring.document IS NOT NONE";
        match self.cluster.is_some() && self.database.run(check, Vec::new()).await? {
            true => {
                Err(Error::conflict("a restore into this cluster is under way, or was cut off")
                    .hint("wait for it, or run `tenon restore` again with the same backup"))
            }
            false => Ok(()),
        }
    }

    /// Nothing could undo a restore over a cluster's data, so it never replaces any.
    async fn begin_restore(&self, contents: &Contents) -> Result<()> {
        const BEGIN: &str = "LET $begun = cluster:restoring.document;
            IF $begun = $backup OR $begun IS NONE AND !(SELECT id FROM plugin LIMIT 1) {
                UPSERT cluster:restoring SET document = $backup; true
            } ELSE { false }";
        let Some(cluster) = &self.cluster else { return Ok(()) };
        let (_turn, backup) = (cluster.claim(TURN).await?, contents.summary.sha256.clone());
        match self.database.insist(BEGIN, vec![("backup", backup.into_value())]).await? {
            true => Ok(()),
            false => Err(Error::conflict("this cluster holds data already").hint(
                "restore into a namespace, a prefix and a mount that no node has started on",
            )),
        }
    }

    /// `depot` is the one whose record has come last.
    async fn restore(&self, entry: &mut Entry<'_>, depot: &mut Option<Arc<Depot>>) -> Result<()> {
        let path = entry.path;
        let unwritten = |cause| Error::internal(format_args!("restore {}", path.display()), cause);
        if let Some((tree, inner)) =
            TREES.iter().find_map(|it| Some((it, path.strip_prefix(it).ok()?)))
        {
            return files::unpack_into(&self.folder().common().join(tree), inner, entry)
                .map_err(unwritten);
        }
        let stray = || damaged(format_args!("{} has no place in it", path.display()));
        let (folder, name) = path.to_str().and_then(|it| it.rsplit_once('/')).ok_or_else(stray)?;
        let is_blobs = |depot: &Option<Arc<Depot>>| {
            let own = depot.as_ref().map(|it| format!("{SERVICES}/{}", it.record.id()));
            [PLUGINS, WORKFLOWS].contains(&folder) || own.as_deref() == Some(folder)
        };
        match Vec::from_iter(folder.split('/'))[..] {
            [RECORDS, table] => rows::write(&self.database, table, entry.rows()?).await,
            [DEPOTS, _] if name == DEPOT_RECORD => {
                *depot = Some(self.depot(&entry.json()?));
                Ok(())
            }
            [DEPOTS, _, collection] => {
                depot.as_ref().ok_or_else(stray)?.import(collection, entry.rows()?).await
            }
            _ if is_blobs(depot) && format!("sha256:{name}").parse::<Digest>().is_ok() => {
                let blobs = self.root.within(folder);
                let mut draft = blobs.draft().await?;
                io::copy(entry.content, &mut draft).map_err(unwritten)?;
                blobs.keep(draft, name).await
            }
            _ => Err(stray()),
        }
    }
}
