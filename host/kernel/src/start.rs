//! Starting: first the records, which is quick, and then the plugins' code, which may need compiling.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use arc_swap::ArcSwap;
use bytes::Bytes;
use tenon_runtime::{Package, Runtime};
use tenon_store::{Lock, PluginRecord, Records, Store};
use tenon_types::limits::{HostLimits, NESTED_RESERVE, ROOT_CALLS};
use tenon_types::view::NewWorkspace;
use tenon_types::{Digest, Error, Grant, PluginName, Result, WorkspaceName};
use tokio::sync::Semaphore;

use crate::binding::{Binding, Listings};
use crate::plugin::Plugin;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Kernel, tokens};

/// Shorter ones could be guessed.
const SHORTEST_ADMIN_TOKEN: usize = 16;

pub struct Settings {
    /// Where compiled code is kept.
    pub cache: PathBuf,
    pub limits: HostLimits,
    pub built_ins: Vec<BuiltIn>,
    /// The grant comes from the command line and ends with the process, and hints should say so.
    pub one_shot: bool,
}

/// A plugin that ships inside the binary.
pub struct BuiltIn {
    pub component: &'static [u8],
    /// Enables it in `default` at the first start.
    pub first_grant: Option<Grant>,
}

impl Kernel {
    /// Tokens work from here on. What needs a plugin waits until [`load`](Self::load) has run.
    pub async fn open(lock: Lock, settings: Settings) -> Result<Arc<Self>> {
        let Settings { cache, limits, built_ins, one_shot } = settings;
        let store = Store::open(lock).await?;
        let snapshot = restore(store.records().await?, admin_token(&store)?, &limits);
        let kernel = Arc::new(Self {
            runtime: Runtime::start(&cache, limits)?,
            store,
            cache,
            limits,
            one_shot,
            snapshot: ArcSwap::from_pointee(snapshot),
            ready: Default::default(),
            changing: Arc::default(),
            root_calls: Semaphore::new(ROOT_CALLS as usize),
            nested_calls: Semaphore::new(NESTED_RESERVE as usize),
            counters: Default::default(),
        });
        let plugins = kernel.record_built_ins(built_ins).await?;
        let name = WorkspaceName::default();
        if !kernel.snapshot.load().workspaces.contains_key(&name) {
            kernel
                .create_workspace(
                    kernel.administrator(),
                    NewWorkspace { name, mount: None, plugins },
                )
                .await?;
        }
        Ok(kernel)
    }

    /// Loads every version in use, and tells `on_compile` of each that the cache lacks. A plugin that
    /// cannot be loaded is logged, and does not stop the others.
    pub async fn load(self: &Arc<Self>, mut on_compile: impl FnMut(&PluginName)) -> Result<()> {
        let stored = self.snapshot.load_full();
        let mut plugins = BTreeMap::new();
        for (name, plugin) in &stored.plugins {
            let mut plugin = Plugin::clone(plugin);
            for digest in stored.versions_in_use(&plugin.record) {
                if !self.runtime.is_compiled(digest) {
                    on_compile(name);
                }
                if let Err(error) = self.ensure_built(&mut plugin, digest).await {
                    tracing::warn!("cannot load the plugin `{name}`: {error}");
                    plugin.builds.insert(digest, Err(error));
                }
            }
            plugins.insert(name.clone(), Arc::new(plugin));
        }

        let mut change = self.begin_now().await;
        let mut listings = Listings::default();
        for (name, workspace) in &self.snapshot.load_full().workspaces {
            for Binding { record, .. } in workspace.bindings.values().map(|binding| &**binding) {
                let Some(plugin) = plugins.get(&record.plugin) else { continue };
                let bound = self.bind(workspace, plugin, record.clone(), &mut listings).await;
                change.bind(
                    name,
                    bound.unwrap_or_else(|error| {
                        tracing::warn!(
                            "`{}` offers no tools in workspace `{name}`: {error}",
                            record.name
                        );
                        Binding::idle(record.clone(), Some(error))
                    }),
                );
            }
        }
        (change.next.plugins, change.next.ready) = (plugins, true);
        change.commit().await?;
        self.ready.send_replace(true);
        Ok(())
    }

    /// Stores this binary's built-ins where they are new, and gives their first grants.
    async fn record_built_ins(
        self: &Arc<Self>,
        built_ins: Vec<BuiltIn>,
    ) -> Result<BTreeMap<PluginName, Grant>> {
        let mut change = self.begin_now().await;
        let mut grants = BTreeMap::new();
        for BuiltIn { component, first_grant } in built_ins {
            let package = Package::parse(Bytes::from_static(component))?;
            let manifest = package.manifest.as_ref();
            let name = manifest
                .ok_or_else(|| Error::internal("name a built-in", "it has no manifest"))?
                .name
                .clone();
            grants.extend(first_grant.map(|grant| (name.clone(), grant)));

            let before = change.next.plugins.get(&name).cloned();
            if before.as_ref().and_then(|plugin| plugin.shipped()) == Some(package.digest) {
                continue;
            }
            let mut plugin = change.next.with_version(&name, &package, false);
            if let Some(added) = plugin.record.versions.last_mut() {
                added.built_in = true;
            }
            // An operator's own plugin under this name stays in use.
            if let Some(own) = before
                .filter(|it| it.version(it.record.current).is_ok_and(|version| !version.built_in))
            {
                plugin.record.current = own.record.current;
            }
            let plugin = change.next.trimmed(plugin);
            self.store.blobs().put(package.digest, package.bytes).await?;
            change.writes.push(plugin.record.save());
            change.next.plugins.insert(name, Arc::new(plugin));
        }
        self.commit_plugins(change).await.map(|_| grants)
    }
}

/// The file is the only record of it, so deleting the file and restarting replaces the token.
fn admin_token(store: &Store) -> Result<Digest> {
    let folder = store.folder();
    match folder.admin_token()? {
        Some(token) if token.len() >= SHORTEST_ADMIN_TOKEN => Ok(Digest::of(token)),
        Some(_) => {
            let path = folder.admin_token_path();
            Err(Error::invalid(format!(
                "the token in {} is shorter than {SHORTEST_ADMIN_TOKEN} characters",
                path.display()
            ))
            .hint("delete the file, and the next start writes a new one"))
        }
        None => {
            let token = tokens::generate()?;
            folder.save_admin_token(&token).map(|()| Digest::of(token))
        }
    }
}

fn restore(records: Records, admin_token: Digest, limits: &HostLimits) -> Snapshot {
    let Records { plugins, workspaces, bindings, tokens } = records;
    let workspace = |record| Workspace::new(record, limits.calls_per_workspace);
    let mut by_id: HashMap<_, _> =
        workspaces.into_iter().map(workspace).map(|it| (it.record.id.clone(), it)).collect();
    for record in bindings {
        if let Some(workspace) = by_id.get_mut(&record.workspace) {
            workspace.bindings.insert(record.name.clone(), Arc::new(Binding::idle(record, None)));
        }
    }
    let plugin = |record: PluginRecord| {
        (record.name.clone(), Arc::new(Plugin { record, builds: HashMap::new() }))
    };
    Snapshot {
        ready: false,
        admin_token,
        tokens: tokens.into_iter().map(|token| (token.hash, Arc::new(token))).collect(),
        plugins: plugins.into_iter().map(plugin).collect(),
        workspaces: by_id.into_values().map(|it| (it.record.name.clone(), Arc::new(it))).collect(),
    }
}
