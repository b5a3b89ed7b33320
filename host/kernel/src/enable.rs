//! Turning plugins on and off in a workspace, and changing their grants.

use std::sync::Arc;

use tenon_store::BindingRecord;
use tenon_types::text::excerpt;
use tenon_types::view::{Enable, Enabled};
use tenon_types::{Error, Grant, PluginName, Result, WorkspaceName};

use crate::binding::{Binding, Listings};
use crate::change::Change;
use crate::plugin::Plugin;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal, detached, random};

const MOST_BINDINGS: usize = 1000;

impl Kernel {
    /// Settings may be confidential, so only those who may change them see their values.
    pub async fn enabled(&self, principal: &Principal, workspace: &str) -> Result<Vec<Enabled>> {
        let snapshot = self.loaded().await;
        let bindings = snapshot.authorise(principal, workspace, Action::View)?.bindings.values();
        let mut views: Vec<Enabled> = bindings.map(|binding| binding.view(&snapshot)).collect();
        if snapshot.authorise(principal, workspace, Action::Manage).is_err() {
            views.iter_mut().for_each(|view| view.grant.hide_settings());
        }
        Ok(views)
    }

    pub async fn enable(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: PluginName,
        request: Enable,
    ) -> Result<Enabled> {
        // Compiling, and a guest that lists its tools, may take long. A rehearsal does both before
        // this change's turn, so that no workspace can hold up the others' changes.
        let mut listings = Listings::by(self, principal);
        self.draft_binding(
            &*self.loaded().await,
            principal,
            workspace,
            &name,
            &request,
            &mut listings,
        )
        .await?;

        let mut change = self.begin(principal.actor()).await?;
        let view = self
            .enable_in(&mut change, principal, workspace, &name, &request, &mut listings)
            .await?;
        change.commit().await.map(|_| view)
    }

    pub(crate) async fn enable_in(
        &self,
        change: &mut Change,
        principal: &Principal,
        workspace: &str,
        name: &PluginName,
        request: &Enable,
        listings: &mut Listings,
    ) -> Result<Enabled> {
        let (workspace, plugin, binding) =
            self.draft_binding(&change.next, principal, workspace, name, request, listings).await?;
        change.next.plugins.insert(plugin.record.name.clone(), Arc::new(plugin));
        let mut view = binding.view(&change.next);
        view.warnings.extend(unreachable_secrets(change.workspace(&workspace)?, &view.grant));
        change.store_binding(&workspace, binding).map(|()| view)
    }

    /// What `request` would make of `name`, and its plugin with the code that this needs.
    async fn draft_binding(
        &self,
        snapshot: &Snapshot,
        principal: &Principal,
        workspace: &str,
        name: &PluginName,
        request: &Enable,
        listings: &mut Listings,
    ) -> Result<(WorkspaceName, Plugin, Binding)> {
        let workspace = snapshot.authorise(principal, workspace, Action::Manage)?;
        let mut record = starting_record(workspace, name.clone(), request)?;
        let mut plugin = Plugin::clone(snapshot.plugin(&record.plugin)?);
        record.pin = match &request.pin {
            Some(_) if request.unpin => {
                return Err(Error::invalid("give a pin or `unpin`, not both"));
            }
            Some(wanted) => Some(plugin.find(wanted)?),
            None => record.pin.filter(|_| !request.unpin),
        };
        let digest = record.pin.unwrap_or(plugin.record.current);
        self.ensure_built(&mut plugin, digest).await?;

        let mut more = Grant::default();
        if let Some(manifest) =
            plugin.build(digest)?.manifest.as_ref().filter(|_| request.grant_requests)
        {
            // A host may follow from a setting that comes with this request.
            let mut so_far = record.grant.clone();
            so_far.extend(request.grant.clone());
            more = manifest.requests(&so_far);
        }
        more.extend(request.grant.clone());
        for secret in more.secrets.values() {
            workspace.secret(secret).map_err(|error| error.at(&["secrets"]))?;
        }
        self.widen(snapshot, principal, &workspace.record, &mut record.grant, more)?;

        let binding = self.bind(workspace, &plugin, record, listings).await?;
        snapshot.check_share_of_machine(principal, workspace, &binding)?;
        Ok((workspace.record.name.clone(), plugin, binding))
    }

    /// The grant goes. What the plugin stored stays for when it is enabled again, unless
    /// `delete_data` is set. That also works for one that is disabled already.
    pub async fn disable(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        name: &str,
        delete_data: bool,
    ) -> Result<()> {
        let mut change = self.begin(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::Manage)?;
        let place = change.workspace(&workspace)?.clone();
        let (id, plugin) =
            (place.record.id.clone(), place.bindings.get(name).map(|it| &it.record.plugin));
        let mut depots = if delete_data { self.store.depots_in(&id).await? } else { Vec::new() };
        depots.retain(|it| {
            *it.record.name == *name && plugin.is_none_or(|own| *own == it.record.plugin)
        });
        if plugin.is_some() || depots.is_empty() {
            change.disable(&workspace, name)?;
        }
        if !delete_data {
            return change.commit().await.map(drop);
        }
        change.note_in(&workspace, "plugin.delete-data", name)?;
        let plugins = plugin.into_iter().chain(depots.iter().map(|it| &it.record.plugin));
        let (plugins, name): (Vec<_>, PluginName) = (plugins.cloned().collect(), name.parse()?);
        let kernel = self.clone();
        detached(async move {
            let _turn = change.commit().await?;
            for plugin in &plugins {
                kernel.store.delete_key_values(&id, &[plugin, &name]).await?;
            }
            kernel.destroy_depots(depots).await
        })
        .await
    }
}

impl Change {
    pub(crate) fn store_binding(
        &mut self,
        workspace: &WorkspaceName,
        binding: Binding,
    ) -> Result<()> {
        let (record, before) =
            (&binding.record, self.workspace(workspace)?.bindings.get(&binding.record.name));
        let before = before.map(|binding| binding.record.clone());
        if before.as_ref() != Some(record) {
            self.writes.push(record.save());
            let described = before.as_ref().map(|before| in_words(before, before));
            let after = in_words(record, before.as_ref().unwrap_or(record));
            self.note_in(workspace, "plugin.enable", &record.name)?.between(described, Some(after));
        }
        self.bind(workspace, binding)
    }

    pub(crate) fn disable(&mut self, workspace: &WorkspaceName, name: &str) -> Result<()> {
        let binding = self.workspace_mut(workspace)?.bindings.remove(name).ok_or_else(|| {
            Error::not_found(format!(
                "`{}` is not enabled in workspace `{workspace}`",
                excerpt(name)
            ))
            .hint(format!("`tenon grants{}` lists what is", workspace.flag()))
        })?;
        let record = &binding.record;
        self.writes.push(record.delete());
        // It may have had no tools, and still have calls to stop.
        self.narrowed.extend(binding.service.as_ref().map(|_| Some(record.workspace.clone())));
        self.note_in(workspace, "plugin.disable", name)?.from(in_words(record, record));
        Ok(())
    }
}

/// Without the values of settings, which the audit log would keep for ever.
fn in_words(record: &BindingRecord, before: &BindingRecord) -> String {
    let mut grant = record.grant.clone();
    for (key, value) in &mut grant.config {
        let is_changed = before.grant.config.get(key).is_some_and(|old| old != value);
        *value = if is_changed { "…changed" } else { "…" }.into();
    }
    let copy = (record.plugin != record.name).then(|| format!(", as a copy of {}", record.plugin));
    let pin = record.pin.map(|pin| format!(", pinned to {}", pin.short()));
    [Some(grant.summary()), copy, pin].into_iter().flatten().collect()
}

/// Granting a secret does not grant its hosts.
fn unreachable_secrets(workspace: &Workspace, grant: &Grant) -> Vec<String> {
    let warning = |name| {
        let terms = &workspace.secret(name).ok()?.record.terms;
        if terms.in_sandbox && !grant.sandboxes.is_empty() {
            return Some(format!(
                "what it runs in its own sandbox gets the real value of `{name}`, and no placeholder"
            ));
        }
        let bound = terms.hosts.iter();
        let needs =
            Grant { hosts: bound.map(|it| it.pattern().clone()).collect(), ..Grant::default() };
        let reaches_one =
            needs.hosts.iter().any(|bound| grant.hosts.iter().any(|it| it.overlaps(bound)));
        (!reaches_one && !needs.hosts.is_empty())
            .then(|| format!("to use `{name}` it also needs {}", needs.summary()))
    };
    grant.secrets.values().filter_map(warning).collect()
}

pub(crate) fn salt() -> Result<String> {
    Ok(hex::encode(random::<16>()?))
}

/// What `name` is bound to now, or a binding that allows nothing.
fn starting_record(
    workspace: &Workspace,
    name: PluginName,
    request: &Enable,
) -> Result<BindingRecord> {
    let existing = workspace.bindings.get(&name).map(|binding| &binding.record);
    let plugin =
        request.plugin.as_ref().or(existing.map(|record| &record.plugin)).unwrap_or(&name).clone();
    match existing {
        Some(record) if record.plugin != plugin => Err(Error::conflict(format!(
            "the name `{name}` is taken in this workspace by the plugin `{}`",
            record.plugin
        ))
        .hint(format!(
            "choose another, or first run `tenon disable {name}{}`",
            workspace.record.name.flag()
        ))),
        Some(record) if !request.reset => Ok(record.clone()),
        None if workspace.bindings.len() >= MOST_BINDINGS => {
            Err(Error::conflict(format!("a workspace may enable at most {MOST_BINDINGS} plugins")))
        }
        _ => Ok(BindingRecord {
            workspace: workspace.record.id.clone(),
            name,
            plugin,
            grant: Grant::default(),
            pin: None,
            salt: existing.map_or_else(salt, |record| Ok(record.salt.clone()))?,
        }),
    }
}
