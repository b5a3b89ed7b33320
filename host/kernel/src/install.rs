//! Installing, replacing, rolling back and removing plugins.

use std::sync::Arc;

use bytes::Bytes;
use tenon_registry::Package;
use tenon_runtime::Effort;
use tenon_types::text::slug;
use tenon_types::view::Installed;
use tenon_types::{CanaryShare, Error, Origin, PluginName, Result, Signer, WorkspaceName};

use crate::binding::{Binding, Listings};
use crate::change::Change;
use crate::plugin::{Plugin, describe};
use crate::snapshot::Snapshot;
use crate::trust::pin_signer;
use crate::{Action, Kernel, Principal, blocking, difference};

#[derive(Default)]
pub struct Install {
    pub component: Bytes,
    pub name: Option<PluginName>,
    /// Names the plugin where neither `name` nor a manifest does.
    pub file_name: Option<String>,
    /// Someone else chose what is in it, so it may not replace a plugin that `file_name` does not name.
    pub is_download: bool,
    pub allow_missing_imports: bool,
    pub canary: Option<CanaryShare>,
    pub dry_run: bool,
    /// Who has to have signed it. This also replaces the signer that the plugin is held to.
    pub signer: Option<Signer>,
    pub origin: Option<Origin>,
    pub effort: Effort,
}

impl Kernel {
    /// Adds a plugin, or replaces the one of that name. Calls in progress finish on the old code.
    pub async fn install(
        self: &Arc<Self>,
        principal: &Principal,
        install: Install,
    ) -> Result<Installed> {
        self.authorise_host(principal, Action::ManagePlugins)?;
        self.limits.component_limit().check(install.component.len() as u64)?;
        let Install { component, allow_missing_imports, canary, dry_run, .. } = install;
        let package = blocking(|| Package::parse(component)).await?;
        let name = match install.name {
            Some(name) => name,
            None => {
                let file_name = install.file_name.as_deref();
                self.loaded().await.name_for(&package, file_name, install.is_download)?
            }
        };
        let drafted = |snapshot: &Snapshot| {
            let mut plugin = snapshot.with_version(&name, &package, allow_missing_imports);
            plugin.note_origin(package.digest, install.origin.as_ref());
            pin_signer(&mut plugin.record, package.signer(), install.signer).map(|()| plugin)
        };
        // Nothing of a wrong signer's is compiled or run.
        drafted(&self.snapshot.load())?;

        let installed = async {
            // Compiling takes long, so it comes before this change's turn.
            let build = self.build(&package, allow_missing_imports, install.effort).await?;
            // So does a migration, which the change then finds done.
            let mut _migrations = Vec::new();
            if !dry_run {
                self.hand_out(&package).await?;
            }
            // Only the holder of the turn can keep other nodes from the old data.
            if !dry_run && canary.is_none() && self.node.is_none() {
                let snapshot = self.loaded().await;
                _migrations = self.migrate_ahead(&snapshot, drafted(&snapshot)?, &build).await?;
            }
            let mut change = self.begin(principal.actor()).await?;
            let before = change.next.plugins.get(&name).cloned();
            let mut plugin = drafted(&change.next)?;
            plugin.builds.insert(package.digest, Ok(build));
            if let Some(share) = canary {
                plugin.hold_back(before.as_deref(), share)?;
            }
            // Looking at a version must not let it use the grants of the one that it would replace.
            let is_only_shown =
                dry_run && package.manifest.as_ref().is_some_and(|it| it.discovers_tools);
            self.follow(&mut change, "plugin.install", plugin, |_, _| is_only_shown).await?;
            if dry_run {
                return change.next.installed(&name, before.as_deref(), principal);
            }
            self.store.blobs().put(package.digest, package.bytes.clone()).await?;
            self.commit_plugins(change).await?.snapshot.installed(
                &name,
                before.as_deref(),
                principal,
            )
        };
        let installed = installed.await;
        if dry_run || installed.is_err() {
            self.discard_if_unused([package.digest]).await;
        }
        installed
    }

    /// Goes back to the version that the current one replaced, or to the one named. During a canary,
    /// it stays at the current one.
    pub async fn roll_back(
        self: &Arc<Self>,
        principal: &Principal,
        name: &str,
        to: Option<&str>,
    ) -> Result<Installed> {
        self.authorise_host(principal, Action::ManagePlugins)?;
        let mut change = self.begin(principal.actor()).await?;
        let before = change.next.plugin(name)?.clone();
        let mut plugin = Plugin::clone(&before);
        let (name, previous) = (plugin.record.name.clone(), plugin.record.current);
        let target = match to {
            Some(wanted) => plugin.find(wanted)?,
            None if plugin.record.canary.is_some() => previous,
            // Whoever saw it fail means the canary, and not the version that is sound.
            None if plugin
                .record
                .versions
                .last()
                .is_some_and(|it| it.withdrawn.is_some() && it.digest != previous) =>
            {
                return Err(Error::conflict(format!(
                    "the canary of `{name}` has been withdrawn already"
                ))
                .hint("to go further back, choose a version with --to"));
            }
            None => plugin
                .version(previous)?
                .replaced
                .filter(|it| plugin.version(*it).is_ok())
                .ok_or_else(|| {
                    Error::conflict(format!("`{name}` has no earlier version to go back to")).hint(
                        format!(
                            "`tenon plugin inspect {name}` lists its versions; choose one with --to"
                        ),
                    )
                })?,
        };
        self.ensure_built(&mut plugin, target).await?;
        plugin.make_current(target);
        self.follow(&mut change, "plugin.rollback", plugin, |_, _| false).await?;

        self.commit_plugins(change).await?.snapshot.installed(&name, Some(&before), principal)
    }

    /// Disables the plugin everywhere and deletes its versions. Gives the workspaces that had it.
    pub async fn remove(
        self: &Arc<Self>,
        principal: &Principal,
        name: &str,
        delete_data: bool,
    ) -> Result<Vec<WorkspaceName>> {
        self.authorise_host(principal, Action::ManagePlugins)?;
        let mut change = self.begin(principal.actor()).await?;
        let plugin = change.next.plugin(name)?.clone();
        let name = &plugin.record.name;
        if plugin.shipped().is_some() {
            return Err(Error::conflict(format!("`{name}` is built in, and cannot be removed"))
                .hint(format!("turn it off with `tenon disable {name}`")));
        }
        change.next.check_unused(name)?;
        let mut disabled_in = Vec::new();
        for (workspace, binding) in self.snapshot.load_full().bindings_of(name) {
            change.disable(&workspace.record.name, &binding.record.name)?;
            disabled_in.push(workspace.record.name.clone());
        }
        disabled_in.dedup();
        change.next.plugins.remove(name);
        change.writes.push(plugin.record.delete());
        let with_data = if delete_data { ", with its data" } else { "" };
        change.note("plugin.remove", name).from(plugin.label()? + with_data);
        let committed = self.commit_plugins(change).await?;
        for workspace in committed.snapshot.workspaces.values().filter(|_| delete_data) {
            self.store.delete_key_values(&workspace.record.id, &[name]).await?;
            let mut depots = self.store.depots_in(&workspace.record.id).await?;
            depots.retain(|depot| depot.record.plugin == *name);
            self.destroy_depots(depots).await?;
        }
        Ok(disabled_in)
    }

    /// Puts `plugin` into the change, and moves each workspace that is not pinned to its current
    /// version. If that version cannot work in one of them, none moves.
    pub(crate) async fn follow(
        &self,
        change: &mut Change,
        action: &str,
        plugin: Plugin,
        is_bound_later: impl Fn(&WorkspaceName, &PluginName) -> bool,
    ) -> Result<()> {
        let before = change.next.clone();
        let name = plugin.record.name.clone();
        let mut listings = Listings::default();
        let followers: Vec<_> = before
            .bindings_of(&name)
            .filter(|(workspace, binding)| {
                binding.record.pin.is_none_or(|pin| pin == plugin.record.current)
                    && !is_bound_later(&workspace.record.name, &binding.record.name)
            })
            .collect();
        for (workspace, binding) in followers {
            let place = &workspace.record.name;
            let cannot_work = |error: Error| {
                error.context(format_args!("this version cannot work in workspace `{place}`"))
            };
            let rebound =
                self.bind(workspace, &plugin, binding.record.clone(), &mut listings).await;
            change.bind(place, rebound.and_then(Binding::with_canary).map_err(cannot_work)?)?;
        }
        before.check_successor(&plugin)?;
        let replaced = before.plugins.get(&name).map(|plugin| plugin.label()).transpose()?;
        change.note(action, &name).between(replaced, Some(plugin.label()?));
        let plugin = change.next.trimmed(plugin);
        change.writes.push(plugin.record.save());
        change.next.plugins.insert(name, Arc::new(plugin));
        Ok(())
    }
}

impl Snapshot {
    fn name_for(
        &self,
        package: &Package,
        file_name: Option<&str>,
        is_download: bool,
    ) -> Result<PluginName> {
        let name = match (&package.manifest, file_name) {
            (Some(manifest), _) => manifest.name.clone(),
            (None, Some(file_name)) => PluginName::from_file_name(file_name)?,
            (None, None) => {
                return Err(Error::invalid("the component has no manifest to name it")
                    .hint("give it a name"));
            }
        };
        // It would inherit the built-in's grants in every workspace.
        if self.plugins.get(&name).is_some_and(|plugin| plugin.shipped().is_some()) {
            return Err(Error::conflict(format!("the name `{name}` belongs to a built-in plugin"))
                .hint(format!(
                    "choose another with --name, or give --name {name} to replace the built-in"
                )));
        }
        // A signed one is held to its signer.
        let is_open = self.plugins.get(&name).is_some_and(|it| it.record.signer == Signer::Nobody);
        let file_name = file_name.unwrap_or_default();
        if is_download && is_open && !slug(file_name).starts_with(&*name) {
            let message =
                format!("{file_name} calls itself `{name}`, and would replace that plugin");
            return Err(Error::conflict(message)
                .hint(format!("to do so, give --name {name}; or give it another name")));
        }
        Ok(name)
    }

    pub(crate) fn installed(
        &self,
        name: &PluginName,
        before: Option<&Plugin>,
        principal: &Principal,
    ) -> Result<Installed> {
        let plugin = self.plugin(name)?;
        // Ending a canary is a step back from its version.
        let stays = |it: &Plugin| it.record.current == plugin.newest();
        let before = before.map(|it| (it, if stays(it) { it.newest() } else { it.record.current }));
        let previous = before.and_then(|(it, digest)| it.version(digest).ok()).map(describe);
        let old = before.and_then(|(it, digest)| it.build(digest).ok());
        let builds = old.zip(plugin.build(plugin.newest()).ok());
        let changes = builds.map(|(old, new)| difference::between(name, old, new));
        Ok(Installed {
            plugin: plugin.details(self, principal)?,
            previous,
            changes: changes.unwrap_or_default(),
        })
    }
}
