//! Devices, and the peers that are connected: devices, and pages that hold a token.
//!
//! A workspace may have very many, so its devices are kept beside the snapshot and not in it. They
//! change as all else does, in a [`Change`].

mod joining;
mod manage;
mod pairing;
mod presence;
mod sightings;
mod tools;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use tenon_store::{DeviceRecord, Store};
use tenon_types::text::{excerpt, nearest};
use tenon_types::{DeviceName, Error, Result, WorkspaceId};

pub use self::joining::Admission;
use self::pairing::Pairings;
pub use self::pairing::Waiting;
pub use self::presence::Presence;
use self::presence::Present;
pub(crate) use self::sightings::{PeerCall, Sightings};
pub use self::tools::Remote;
pub(crate) use self::tools::is_peer_tool;
use crate::change::Change;
use crate::live::Live;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal};

/// One workspace's.
#[derive(Default)]
pub(crate) struct Fleet {
    known: RwLock<Known>,
    present: Mutex<Present>,
    pairings: Mutex<Pairings>,
}

#[derive(Default)]
struct Known {
    by_id: HashMap<String, Arc<DeviceRecord>>,
    by_name: BTreeMap<DeviceName, Arc<DeviceRecord>>,
    names_by_owner: HashMap<String, BTreeSet<DeviceName>>,
}

pub(crate) struct DeviceEdit {
    live: Arc<Live>,
    id: String,
    /// `None` removes it.
    record: Option<DeviceRecord>,
}

impl Fleet {
    fn get(&self, id: &str) -> Option<Arc<DeviceRecord>> {
        self.known.read().by_id.get(id).cloned()
    }

    fn named(&self, name: &str) -> Option<Arc<DeviceRecord>> {
        self.known.read().by_name.get(name).cloned()
    }

    /// By their names.
    fn owned_by(&self, owner: &str) -> Vec<Arc<DeviceRecord>> {
        let known = self.known.read();
        let names = known.names_by_owner.get(owner).into_iter().flatten();
        names.filter_map(|name| known.by_name.get(name).cloned()).collect()
    }

    /// By its id or its name. With an `owner`, someone else's is like one that is not there.
    fn find(&self, given: &str, owner: Option<&str>) -> Result<Arc<DeviceRecord>> {
        let wanted = given.trim().trim_start_matches("device:").to_ascii_lowercase();
        let found = self.get(&wanted).or_else(|| self.named(&wanted));
        found.filter(|it| owner.is_none() || it.terms.owner.as_deref() == owner).ok_or_else(|| {
            let own = owner.map(|owner| self.owned_by(owner)).unwrap_or_default();
            let hint = match nearest(&wanted, own.iter().map(|it| &*it.name)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "see `tenon device list`".into(),
            };
            Error::not_found(format!("there is no device `{}`", excerpt(given))).hint(hint)
        })
    }
}

impl Known {
    fn remove(&mut self, id: &str) {
        let Some(old) = self.by_id.remove(id) else { return };
        self.by_name.remove(&old.name);
        if let Some(owner) = &old.terms.owner
            && let Some(names) = self.names_by_owner.get_mut(owner)
            && names.remove(&old.name)
            && names.is_empty()
        {
            self.names_by_owner.remove(owner);
        }
    }

    fn insert(&mut self, record: DeviceRecord) {
        let record = Arc::new(record);
        if let Some(owner) = &record.terms.owner {
            self.names_by_owner.entry(owner.clone()).or_default().insert(record.name.clone());
        }
        self.by_name.insert(record.name.clone(), record.clone());
        self.by_id.insert(record.key.id(), record);
    }
}

impl DeviceEdit {
    pub(crate) fn new(workspace: &Workspace, id: &str, record: Option<DeviceRecord>) -> Self {
        Self { live: workspace.live.clone(), id: id.into(), record }
    }

    pub(crate) fn take_effect(self) {
        let fleet = &self.live.fleet;
        let mut known = fleet.known.write();
        known.remove(&self.id);
        self.record.iter().for_each(|record| known.insert(record.clone()));
        drop(known);
        match self.record {
            Some(record) => fleet.pairings.lock().approve(record),
            None => fleet.forget_last_seen(&self.id),
        }
    }
}

pub(crate) async fn restore(
    store: &Store,
    workspaces: &HashMap<WorkspaceId, Workspace>,
) -> Result<()> {
    let insert = |_, record: DeviceRecord| {
        if let Some(workspace) = workspaces.get(&record.workspace) {
            workspace.live.fleet.known.write().insert(record);
        }
    };
    store.documents(None).each(insert).await
}

impl Snapshot {
    /// Fails once it has been blocked, removed or given other terms.
    pub(crate) fn working_device(
        &self,
        workspace: &WorkspaceId,
        id: &str,
        revision: u64,
    ) -> Result<Arc<DeviceRecord>> {
        let workspace = self.still(workspace)?;
        let device = workspace.live.fleet.get(id);
        let device = device.ok_or_else(|| Error::unauthorized("this device has been removed"))?;
        if device.blocked_by.is_some() {
            return Err(Error::forbidden("this device is blocked"));
        }
        if device.revision != revision {
            return Err(
                Error::conflict("this device has been given other terms").hint("connect again")
            );
        }
        if let Some(sponsor) = &device.sponsor {
            let check =
                |it| self.standing(&it, Some(workspace))?.check(&it, Some(workspace), Action::Chat);
            let lapsed =
                |_| Error::forbidden("whoever claimed this device may no longer use the workspace");
            self.resume(sponsor).and_then(check).map_err(lapsed)?;
        }
        Ok(device)
    }
}

impl Kernel {
    /// Also where the principal is that of one of its runs.
    pub(crate) fn device_behind(&self, principal: &Principal) -> Option<Arc<DeviceRecord>> {
        let (workspace, id) = principal.device()?;
        self.snapshot.load().still(workspace).ok()?.live.fleet.get(id)
    }

    fn save_device(
        &self,
        change: &mut Change,
        workspace: &Workspace,
        record: DeviceRecord,
    ) -> Result<()> {
        change.writes.push(self.host_documents().put(&record.place(), &record)?);
        change.devices.push(DeviceEdit::new(workspace, &record.key.id(), Some(record)));
        Ok(())
    }
}
