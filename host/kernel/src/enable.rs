//! Turning plugins on and off in a workspace, and changing their grants.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_store::BindingRecord;
use tenon_types::text::excerpt;
use tenon_types::view::{Enable, Enabled};
use tenon_types::{Error, Folder, Grant, PluginName, Result};

use crate::binding::Listings;
use crate::plugin::Plugin;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal};

const MOST_BINDINGS: usize = 1000;

impl Kernel {
    /// Settings may be confidential, so only those who may change them see their values.
    pub async fn enabled(&self, principal: Principal, workspace: &str) -> Result<Vec<Enabled>> {
        let snapshot = self.loaded().await;
        let bindings = snapshot.authorise(principal, workspace, Action::View)?.bindings.values();
        let mut views: Vec<Enabled> = bindings.map(|binding| binding.view(&snapshot)).collect();
        if snapshot.authorise(principal, workspace, Action::Manage).is_err() {
            views
                .iter_mut()
                .flat_map(|view| view.grant.config.values_mut())
                .for_each(|value| *value = "…".into());
        }
        Ok(views)
    }

    pub async fn enable(
        self: &Arc<Self>,
        principal: Principal,
        workspace: &str,
        name: PluginName,
        request: Enable,
    ) -> Result<Enabled> {
        let mut change = self.begin().await;
        let workspace = change.next.authorise(principal, workspace, Action::Manage)?.clone();
        let mut record = starting_record(&workspace, name, &request)?;
        let mut plugin = Plugin::clone(change.next.plugin(&record.plugin)?);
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
            manifest.unmet(&record.grant).into_iter().for_each(|(asked, _)| more.extend(asked));
        }
        more.extend(request.grant);
        self.widen(&change.next, principal, &mut record.grant, more)?;

        let binding = self.bind(&workspace, &plugin, record, &mut Listings::default()).await?;
        change.next.plugins.insert(plugin.record.name.clone(), Arc::new(plugin));
        let view = binding.view(&change.next);
        change.writes.push(binding.record.save());
        change.bind(&workspace.record.name, binding);
        change.commit().await.map(|_| view)
    }

    /// The grant goes. What the plugin stored stays, for when it is enabled again.
    pub async fn disable(
        self: &Arc<Self>,
        principal: Principal,
        workspace: &str,
        name: &str,
    ) -> Result<()> {
        let mut change = self.begin().await;
        let workspace =
            change.next.authorise(principal, workspace, Action::Manage)?.record.name.clone();
        let binding = change
            .workspace_mut(&workspace)
            .and_then(|found| found.bindings.remove(name))
            .ok_or_else(|| {
                Error::not_found(format!(
                    "`{}` is not enabled in workspace `{workspace}`",
                    excerpt(name)
                ))
                .hint(format!("`tenon grants{}` lists what is", workspace.flag()))
            })?;
        change.writes.push(binding.record.delete());
        change.commit().await.map(drop)
    }

    /// Adds `more` to `grant`, if `principal` may give it.
    pub(crate) fn widen(
        &self,
        snapshot: &Snapshot,
        principal: Principal,
        grant: &mut Grant,
        mut more: Grant,
    ) -> Result<()> {
        // Wider access to a folder that is already mounted is as privileged as the mount.
        if (more.files > grant.files || more.dotenv || more.git_write) && more.folder.is_none() {
            more.folder = grant.folder.clone();
        }
        if let Some(part) = more.privileged_part() {
            snapshot.authorise_host(principal, &format!("grant {part}"))?;
        }
        if let Some(Folder::Mount(path)) = &mut more.folder {
            *path = self.check_mount(path)?;
        }
        grant.extend(more);
        grant.validate()
    }

    fn check_mount(&self, path: &Path) -> Result<PathBuf> {
        let refused = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("cannot mount {}: {cause}", path.display()))
        };
        if path.is_relative() {
            return Err(refused(&"the path is not absolute"));
        }
        let real = path
            .canonicalize()
            .map_err(|cause| refused(&cause).hint("name a folder on the host's machine"))?;
        if !real.is_dir() {
            return Err(refused(&"it is not a folder"));
        }
        if real.to_str().is_none() {
            return Err(refused(&"its path is not UTF-8"));
        }
        // One holds the administrator's token, and the other code that the host runs unchecked.
        for (own, what) in
            [(self.store.folder().path(), "data folder"), (&self.cache, "compile cache")]
        {
            let own = own
                .canonicalize()
                .map_err(|cause| Error::internal(format_args!("find the {what}"), cause))?;
            if own.starts_with(&real) || real.starts_with(&own) {
                return Err(refused(&format_args!(
                    "it overlaps Tenon's own {what}, {}",
                    own.display()
                ))
                .hint("choose a narrower folder, such as one project's"));
            }
        }
        Ok(real)
    }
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
        }),
    }
}
