//! What the host holds for one sandbox, and its folder on disk, which tells of it after a crash.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::{Access, CommandTemplate, Error, Hole, Place, PluginName, Result, WorkspaceId};

use crate::gate::{Gate, Tenancy};
use crate::keeper::{Keeper, Limits};
use crate::{Template, blocking, process};

const RECORD: &str = "record.json";
const HANDLE: SizeLimit = SizeLimit { what: "a sandbox's handle", bytes: 4 * KIB, flag: None };

pub struct Site {
    pub id: String,
    pub(crate) template: Arc<Template>,
    pub(crate) gate: Arc<Gate>,
    own: PathBuf,
    handle: OnceLock<String>,
    keeper: Mutex<Option<Arc<Keeper>>>,
}

/// Stored, so a new field needs a default.
#[derive(Serialize, Deserialize)]
pub struct Orphan {
    pub workspace: WorkspaceId,
    pub driver: PluginName,
    pub(crate) plugin: PluginName,
    pub(crate) place: Place,
    pub(crate) id: String,
    pub(crate) handle: String,
}

impl Site {
    pub(crate) fn new(yard: &Path, id: String, template: &Arc<Template>) -> Arc<Self> {
        Arc::new(Self {
            own: yard.join(&id),
            id,
            template: template.clone(),
            gate: Gate::new(Tenancy::new(template.permit.clone(), None)),
            handle: OnceLock::new(),
            keeper: Mutex::default(),
        })
    }

    /// Empty until its driver has made it.
    pub fn handle(&self) -> &str {
        self.handle.get().map_or("", String::as_str)
    }

    pub(crate) fn set_handle(&self, handle: String) -> Result<()> {
        HANDLE.check(handle.len() as u64).map(|()| drop(self.handle.set(handle)))
    }

    pub(crate) fn keeper(&self) -> Option<Arc<Keeper>> {
        self.keeper.lock().clone()
    }

    /// `tenon:sandbox/process.keep`.
    pub async fn keep(&self, command: &CommandTemplate, arguments: Vec<String>) -> Result<()> {
        self.stop_keeper().await;
        let (tenancy, limits) = (self.gate.tenancy(), self.template.settings.limits);
        // With none, it can still delete whatever hinders the measuring.
        let room = tenancy.permit.grantor.room().await.unwrap_or_default();
        let limits = Limits { disk: limits.disk.min(room), room, ..limits };
        let filled = process::fill(command, arguments, Some(self))?;
        let private = tenancy.permit.grantor.private_paths().iter();
        let private = private.filter_map(|(path, _)| path.canonicalize().ok()).collect();
        let keeper = Keeper::start(filled, command, (limits, private), self.gate.clone()).await?;
        *self.keeper.lock() = Some(Arc::new(keeper));
        Ok(())
    }

    pub(crate) async fn stop_keeper(&self) {
        let Some(keeper) = self.keeper.lock().take() else { return };
        keeper.stop().await;
    }

    pub(crate) fn path_for(&self, hole: Hole) -> Result<PathBuf> {
        let path = match (hole, &self.gate.tenancy().folder) {
            (Hole::Keeper, _) => {
                return self.own_program().map_err(|it| Error::internal("find the keeper", it));
            }
            (Hole::FolderToWrite, Some(folder)) if folder.access == Access::Read => {
                return Ok(self.own.join("nothing"));
            }
            (Hole::FolderToRead | Hole::FolderToWrite, Some(folder)) => folder.path.clone(),
            (Hole::FolderToRead | Hole::FolderToWrite, None) => self.own.join("work"),
            _ => self.own.join("home"),
        };
        let made = fs::create_dir_all(&path).and_then(|()| path.canonicalize());
        made.map_err(|cause| Error::internal("make the sandbox's folder", cause))
    }

    /// After an upgrade the running program has no name left, and the new one may speak otherwise.
    fn own_program(&self) -> std::io::Result<PathBuf> {
        let (usual, copy) = (std::env::current_exe()?, self.own.join("keeper"));
        if usual.exists() {
            return Ok(usual);
        }
        if !copy.exists() {
            fs::copy("/proc/self/exe", &copy)?;
        }
        copy.canonicalize()
    }

    pub(crate) async fn record(&self) -> Result<()> {
        let Template { workspace, name, plugin, traits, .. } = &*self.template;
        let record = serde_json::json!(Orphan {
            workspace: workspace.clone(),
            driver: name.clone(),
            plugin: plugin.clone(),
            place: traits.place,
            id: self.id.clone(),
            handle: self.handle().into(),
        });
        let (own, outlives_a_power_cut) = (self.own.clone(), traits.place != Place::Local);
        let save = move || {
            let draft = own.join("draft");
            fs::create_dir_all(&own)?;
            fs::write(&draft, record.to_string())?;
            if outlives_a_power_cut {
                fs::File::open(&draft)?.sync_all()?;
            }
            fs::rename(draft, own.join(RECORD))
        };
        blocking("record the sandbox", save).await
    }

    pub(crate) async fn erase(&self) -> Result<()> {
        crate::delete_folder(&self.own).await
    }
}

/// Each folder of the yard, with its record if that was ever written.
pub(crate) fn survey(yard: &Path) -> Vec<(PathBuf, Option<Orphan>)> {
    let record = |own: &Path| serde_json::from_slice(&fs::read(own.join(RECORD)).ok()?).ok();
    let folders = fs::read_dir(yard).into_iter().flatten().flatten().map(|entry| entry.path());
    folders.map(|own| (own.clone(), record(&own))).collect()
}
