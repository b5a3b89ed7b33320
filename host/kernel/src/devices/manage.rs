//! What admins do with a workspace's devices, and owners with their own.

use std::collections::{HashMap, HashSet};
use std::ops::Bound;
use std::sync::Arc;

use tenon_store::{DeviceRecord, Leaving, Mandate};
use tenon_types::agent::{BUILDER, EVERYONE};
use tenon_types::device::{Device, DeviceChange, DeviceTerms, Devices, ImportedDevices, NewDevice};
use tenon_types::{Actor, DeviceName, Error, Result, Timestamp, random};

use super::DeviceEdit;
use super::joining::is_weak;
use crate::change::Change;
use crate::patterns::globs;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal};

const MOST_PER_WORKSPACE: usize = 1_000_000;
const MOST_AT_ONCE: usize = 5000;
const MOST_PATTERNS: usize = 16;
const LONGEST_OWNER: usize = 300;

/// Someone who may manage some of a workspace's devices.
pub(super) struct Keeper {
    pub(super) workspace: Arc<Workspace>,
    /// Absent for an admin, who may manage all.
    pub(super) only_of: Option<String>,
}

impl Snapshot {
    pub(super) fn keeper(&self, principal: &Principal, name: &str) -> Result<Keeper> {
        let workspace = self.authorise(principal, name, Action::KeepDevices)?.clone();
        let only_of =
            self.authorise(principal, name, Action::Manage).err().map(|_| principal.owner());
        Ok(Keeper { workspace, only_of })
    }
}

impl Keeper {
    /// Nobody may undo an admin's block but an admin.
    fn find_to_change(&self, given: &str) -> Result<Arc<DeviceRecord>> {
        let device = self.workspace.live.fleet.find(given, self.only_of.as_deref())?;
        match device.blocked_by.as_ref().zip(self.only_of.as_ref()) {
            Some((by, owner)) if by != owner => {
                Err(Error::forbidden("an admin has blocked this device"))
            }
            _ => Ok(device),
        }
    }
}

impl Kernel {
    pub fn devices(
        &self,
        principal: &Principal,
        workspace: &str,
        after: Option<&str>,
        most: usize,
    ) -> Result<Devices> {
        let Keeper { workspace, only_of } = self.snapshot.load().keeper(principal, workspace)?;
        let (fleet, after) = (&workspace.live.fleet, after.unwrap_or_default());
        let mut page: Vec<_> = match only_of {
            Some(owner) => {
                fleet.owned_by(&owner).into_iter().filter(|it| *it.name > *after).collect()
            }
            None => {
                let (known, later) =
                    (fleet.known.read(), (Bound::Excluded(after), Bound::Unbounded));
                known
                    .by_name
                    .range::<str, _>(later)
                    .take(most + 1)
                    .map(|(_, it)| it.clone())
                    .collect()
            }
        };
        let next = (page.len() > most).then(|| page[most - 1].name.clone());
        page.truncate(most);
        Ok(Devices { devices: page.iter().map(|it| fleet.describe(it)).collect(), next })
    }

    pub fn device(&self, principal: &Principal, workspace: &str, device: &str) -> Result<Device> {
        let Keeper { workspace, only_of } = self.snapshot.load().keeper(principal, workspace)?;
        let fleet = &workspace.live.fleet;
        Ok(fleet.describe(&*fleet.find(device, only_of.as_deref())?))
    }

    /// Adds all of them or none. An error's `path` is the place of the one at fault.
    pub async fn import_devices(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        devices: Vec<NewDevice>,
    ) -> Result<ImportedDevices> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.next.authorise(principal, workspace, Action::Manage)?.clone();
        if devices.len() > MOST_AT_ONCE {
            return Err(Error::invalid(format!("{MOST_AT_ONCE} devices can be added at once")));
        }
        let (fleet, mut added, mut known) = (&workspace.live.fleet, Vec::new(), Vec::new());
        let (mut names, mut keys) = (HashSet::new(), HashMap::new());
        for (place, mut new) in devices.into_iter().enumerate() {
            let add = || {
                if let Some(device) = fleet.get(&new.key.id()) {
                    known.push(fleet.describe(&device));
                    return Ok(());
                }
                match keys.insert(new.key.id(), (new.name.clone(), new.terms.clone())) {
                    Some(first) if first == (new.name.clone(), new.terms.clone()) => return Ok(()),
                    Some(_) => {
                        return Err(Error::invalid("this key is given twice, with other settings"));
                    }
                    None => {}
                }
                new.terms = self.checked_terms(&workspace, new.terms)?;
                let device = self.add_device(&mut change, &workspace, new, None)?;
                if !names.insert(device.name.clone()) {
                    return Err(name_is_taken(&device.name));
                }
                added.push(fleet.describe(&device));
                Ok(())
            };
            add().map_err(|error: Error| error.at(&[&place.to_string()]))?;
        }
        match &added[..] {
            [] => {}
            [one] => drop(change.note("device.add", &one.name).within(&workspace).to(&one.id)),
            many => drop(
                change
                    .note("device.import", format_args!("{} devices", many.len()))
                    .within(&workspace),
            ),
        }
        change.commit().await.map(|_| ImportedDevices { added, known })
    }

    pub async fn change_device(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        device: &str,
        wanted: DeviceChange,
    ) -> Result<Device> {
        let mut change = self.begin_now(principal.actor()).await?;
        let keeper = change.next.keeper(principal, workspace)?;
        let (workspace, before) = (&keeper.workspace, keeper.find_to_change(device)?);
        let DeviceChange { name, owner, agent, tools, blocked, accept } = wanted;
        if keeper.only_of.is_some() && (owner.is_some() || tools.is_some()) {
            return Err(Error::forbidden("only an admin may change a device's owner or its tools"));
        }
        let mut device = DeviceRecord::clone(&before);
        let mut note = |action: &str, from: Option<String>, to: Option<String>| {
            if from != to {
                change.note(action, &before.name).within(workspace).between(from, to);
            }
        };
        if let Some(name) = name.filter(|name| *name != before.name) {
            if workspace.live.fleet.named(&name).is_some() {
                return Err(name_is_taken(&name));
            }
            note("device.rename", None, Some(name.to_string()));
            device.name = name;
        }
        if let Some(blocked) = blocked {
            device.blocked_by = blocked.then(|| principal.owner());
            let action = if blocked { "device.block" } else { "device.unblock" };
            note(action, before.blocked_by.clone(), device.blocked_by.clone());
        }
        device.accepted = accept.or(device.accepted);
        note(
            "device.accept",
            before.accepted.map(|it| it.short()),
            device.accepted.map(|it| it.short()),
        );

        let given = DeviceTerms {
            owner: owner.clone().flatten(),
            agent: agent.clone().flatten(),
            tools: tools.clone().unwrap_or_default(),
        };
        let (given, terms) = (self.checked_terms(workspace, given)?, &mut device.terms);
        terms.owner = owner.map_or(terms.owner.take(), |_| given.owner);
        terms.agent = agent.unwrap_or(terms.agent.take());
        terms.tools = tools.unwrap_or(std::mem::take(&mut terms.tools));
        let [from, to] = [&before.terms, &*terms].map(|it| Some(serde_json::json!(it).to_string()));
        note("device.change", from, to);
        if device.terms.owner != before.terms.owner {
            (device.sponsor, device.accepted) = (None, accept);
            if before.terms.owner.is_some() {
                self.forget_device(&mut change, &before)?;
            }
        }
        if device.terms != before.terms || blocked == Some(true) {
            device.revision = new_revision()?;
        }
        change.narrowed.push(Some(workspace.record.id.clone()));
        self.save_device(&mut change, workspace, device.clone())?;
        change.commit().await.map(|_| workspace.live.fleet.describe(&device))
    }

    /// With its threads, its files and its memory.
    pub async fn remove_device(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        device: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let keeper = change.next.keeper(principal, workspace)?;
        self.drop_device(&mut change, &keeper.workspace, &*keeper.find_to_change(device)?)?;
        change.commit().await.map(drop)
    }

    /// Whoever gets a removed person's name must not get these, nor any that would join as theirs.
    pub(crate) async fn remove_devices_of(
        &self,
        change: &mut Change,
        workspace: &Workspace,
        owner: &str,
    ) -> Result<()> {
        for device in workspace.live.fleet.owned_by(owner) {
            self.drop_device(change, workspace, &device)?;
        }
        self.drop_registrations(change, workspace, |it| it.terms.owner.as_deref() == Some(owner))
            .await
            .map(drop)
    }

    /// Its terms have been checked.
    pub(super) fn add_device(
        &self,
        change: &mut Change,
        workspace: &Workspace,
        NewDevice { key, name, terms }: NewDevice,
        sponsor: Option<Mandate>,
    ) -> Result<DeviceRecord> {
        let (fleet, name) = (&workspace.live.fleet, name.map_or_else(|| key.id().parse(), Ok)?);
        if fleet.get(&key.id()).is_some() {
            return Err(Error::conflict("this device has joined already"));
        } else if is_weak(key) {
            return Err(Error::invalid(format!("anyone could sign for the key `{key}`"))
                .hint("if it is a placeholder, have the device make a key of its own"));
        } else if fleet.named(&name).is_some() {
            return Err(name_is_taken(&name));
        } else if fleet.known.read().by_id.len() + change.devices.len() >= MOST_PER_WORKSPACE {
            return Err(Error::conflict(format!(
                "a workspace may have {MOST_PER_WORKSPACE} devices"
            )));
        }
        let device = DeviceRecord {
            workspace: workspace.record.id.clone(),
            key,
            name,
            terms,
            revision: new_revision()?,
            sponsor,
            blocked_by: None,
            accepted: None,
            created_at: Timestamp::now(),
        };
        self.save_device(change, workspace, device.clone()).map(|()| device)
    }

    pub(super) fn checked_terms(
        self: &Arc<Self>,
        workspace: &Workspace,
        terms: DeviceTerms,
    ) -> Result<DeviceTerms> {
        if terms.tools.len() > MOST_PATTERNS {
            return Err(Error::invalid(format!(
                "a device may have {MOST_PATTERNS} patterns for tools"
            )));
        }
        globs(&terms.tools)?;
        if terms.agent.as_deref() == Some(BUILDER) {
            return Err(Error::invalid(format!("a device cannot talk to `{BUILDER}`")));
        }
        terms.agent.as_ref().map(|agent| workspace.agent(agent)).transpose()?;
        let place = self.place(&workspace.record.id);
        match terms.owner.as_ref().map(|owner| place.person_named(owner)).transpose()? {
            Some(owner)
                if owner == EVERYONE
                    || owner.len() > LONGEST_OWNER
                    || owner.starts_with("group:") =>
            {
                Err(Error::invalid("a device's owner is one person"))
            }
            owner => Ok(DeviceTerms { owner, ..terms }),
        }
    }

    fn drop_device(
        &self,
        change: &mut Change,
        workspace: &Workspace,
        device: &DeviceRecord,
    ) -> Result<()> {
        change.writes.push(self.host_documents().delete::<DeviceRecord>(&device.place()));
        change.devices.push(DeviceEdit::new(workspace, &device.key.id(), None));
        change.narrowed.push(Some(workspace.record.id.clone()));
        change.note("device.remove", &device.name).within(workspace).from(device.key.id());
        self.forget_device(change, device)
    }

    fn forget_device(&self, change: &mut Change, device: &DeviceRecord) -> Result<()> {
        let who = Actor::device(&device.key.id()).who;
        change.drop_values_in(Some(&device.workspace), &who)?;
        change.drop_approvals(&device.workspace.name(), |approval| *approval.who == *who)?;
        let documents = self.store.documents(Some(&device.workspace));
        change
            .writes
            .extend([documents.put(&who, &Leaving {})?, self.farewell(&device.workspace, &who)?]);
        Ok(())
    }
}

fn name_is_taken(name: &DeviceName) -> Error {
    Error::conflict(format!("another device is named `{name}`"))
}

/// Random, so that a device which is removed and added again has another.
fn new_revision() -> Result<u64> {
    Ok(u32::from_le_bytes(random()?).into())
}
