//! Starting: first the records, which is quick, and then the plugins' code, which may need compiling.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use arc_swap::ArcSwap;
use bytes::Bytes;
use tenon_egress::Tape;
use tenon_registry::Package;
use tenon_runtime::{Pool, Runtime};
use tenon_sandbox::Sandboxes;
use tenon_store::{Lock, Store};
use tenon_types::limits::{HostLimits, MODEL_STREAMS, NESTED_RESERVE, ROOT_CALLS};
use tenon_types::view::NewWorkspace;
use tenon_types::{Actor, Digest, Error, Grant, PluginName, Result, WorkspaceName};
use tokio::sync::{Mutex, Semaphore};

use crate::agents::Workflows;
use crate::binding::{Binding, Listings};
use crate::identity::Door;
use crate::plugin::Plugin;
use crate::records::{AUDIT, CALLS, Numbers, Recorder};
use crate::restore::{Unreadable, restore};
use crate::triggers::FIRINGS_AT_ONCE;
use crate::{IssuerSettings, Kernel, KeySource, Retention};

#[derive(Default)]
pub struct Settings {
    /// Where compiled code is kept.
    pub cache: PathBuf,
    pub limits: HostLimits,
    pub built_ins: Vec<BuiltIn>,
    /// For agents that name none.
    pub usual_workflow: Option<PluginName>,
    /// The grant comes from the command line and ends with the process, and hints should say so.
    pub one_shot: bool,
    /// Absent, a file in the data folder.
    pub master_key: Option<KeySource>,
    /// Deletes what the master key does not open, where that would otherwise stop the start.
    pub discard_unreadable: bool,
    pub issuer: Option<IssuerSettings>,
    pub retention: Retention,
    /// Present, it runs only what one of these has signed, and the built-ins.
    pub trusted_keys: Option<Vec<Digest>>,
    /// Records guests' HTTP, or plays it back.
    pub tape: Option<Arc<Tape>>,
    /// Files that no grant may mount, with what each is.
    pub private_paths: Vec<(PathBuf, &'static str)>,
}

/// A plugin that ships inside the binary.
pub struct BuiltIn {
    pub component: &'static [u8],
    /// Given, so that a start need not read the component into memory.
    pub digest: Digest,
    /// Enables it in `default` at the first start.
    pub first_grant: Option<Grant>,
}

impl Kernel {
    /// Tokens work from here on. What needs a plugin waits until [`load`](Self::load) has run.
    pub async fn open(lock: Lock, settings: Settings) -> Result<Arc<Self>> {
        let store = Arc::new(Store::open(lock).await?);
        let usual_key = || KeySource::File(store.folder().master_key_path());
        let key_source = settings.master_key.clone().unwrap_or_else(usual_key);
        let (snapshot, unreadable) = restore(&store, &settings, &key_source).await?;
        let Settings {
            cache,
            limits,
            built_ins,
            usual_workflow,
            one_shot,
            issuer,
            retention,
            mut private_paths,
            tape,
            trusted_keys,
            ..
        } = settings;
        // One holds the administrator's token, and the other code that the host runs unchecked.
        private_paths.extend([
            (store.folder().path().into(), "data folder"),
            (cache.clone(), "compile cache"),
        ]);
        if let KeySource::File(path) = &key_source {
            private_paths.push((path.clone(), "master key"));
        }
        let kernel = Arc::new(Self {
            runtime: Runtime::start(&cache, limits)?,
            changing: Arc::new(Mutex::new(Numbers::after(store.last_mark(AUDIT).await?))),
            recorder: Recorder::new(Numbers::after(store.last_mark(CALLS).await?)),
            sandboxes: Sandboxes::new(store.folder().sandboxes(), limits.sandboxes),
            waking: Default::default(),
            store,
            cache,
            private_paths,
            key_source,
            tape,
            limits,
            trusted_keys,
            one_shot,
            snapshot: ArcSwap::from_pointee(snapshot),
            ready: Default::default(),
            door: Door::new(issuer),
            consents: Default::default(),
            root_calls: Pool::new(ROOT_CALLS.into()),
            nested_calls: Pool::new(NESTED_RESERVE.into()),
            model_streams: Pool::new(MODEL_STREAMS.into()),
            services: Default::default(),
            unsaved: Default::default(),
            workflows: Workflows::new(usual_workflow),
            runner: Default::default(),
            new_jobs: Default::default(),
            firings: Semaphore::new(FIRINGS_AT_ONCE),
            work: Default::default(),
            counters: Default::default(),
            chores: Default::default(),
        });
        kernel.adopt_master_key(unreadable).await?;
        let plugins = kernel.record_built_ins(built_ins).await?;
        let name = WorkspaceName::default();
        if !kernel.snapshot.load().workspaces.contains_key(&name) {
            kernel
                .create_workspace(
                    &kernel.administrator(),
                    NewWorkspace { name, mount: None, plugins },
                )
                .await?;
        }
        let mut chores = kernel.chores.lock().await;
        chores.spawn(kernel.clone().keep_recording());
        chores.spawn(kernel.clone().keep_house(retention));
        chores.spawn(kernel.clone().keep_working());
        chores.spawn(kernel.clone().keep_sandboxes());
        chores.spawn(kernel.clone().keep_services());
        drop(chores);
        Ok(kernel)
    }

    /// Moves what an older key sealed to the current one, which is how a key from the environment
    /// is rotated.
    async fn adopt_master_key(self: &Arc<Self>, unreadable: Unreadable) -> Result<()> {
        let mut change = self.begin_now(&Actor::host()).await;
        for (deletion, error) in unreadable {
            tracing::warn!("{error}, and is discarded");
            change.writes.push(deletion);
            change.note("secret.discard", error);
        }
        if let moved @ 1.. = change.reseal()? {
            let key = change.next.keys.id().to_owned();
            tracing::info!(
                "{moved} stored values are now under the master key {key}, and need no older one"
            );
            change.note("key.rotate", "master key").to(key);
        }
        change.commit().await.map(drop)
    }

    /// Loads every version in use, and tells `on_compile` of each that the cache lacks. A plugin that
    /// cannot be loaded is logged, and does not stop the others. A built-in that no workspace
    /// enables stays dormant, and costs neither time nor memory.
    pub async fn load(self: &Arc<Self>, mut on_compile: impl FnMut(&PluginName)) -> Result<()> {
        let stored = self.snapshot.load_full();
        let mut plugins = BTreeMap::new();
        for (name, plugin) in &stored.plugins {
            let mut plugin = Plugin::clone(plugin);
            let is_dormant = plugin.shipped() == Some(plugin.record.current)
                && plugin.record.canary.is_none()
                && stored.bindings_of(name).all(|(_, it)| plugin.waits_for_use(&it.record))
                && stored.models_of(name).next().is_none();
            for digest in stored.versions_in_use(&plugin.record).into_iter().filter(|_| !is_dormant)
            {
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

        let mut change = self.begin_now(&Actor::host()).await;
        let (mut listings, mut migrations) = (Listings::default(), Vec::new());
        for (name, workspace) in &self.snapshot.load_full().workspaces {
            for Binding { record, .. } in workspace.bindings.values().map(|binding| &**binding) {
                let Some(plugin) = plugins.get_mut(&record.plugin) else { continue };
                if plugin.builds.is_empty() && plugin.waits_for_use(record) {
                    continue;
                }
                // A workspace may have been made meanwhile.
                self.wake(Arc::make_mut(plugin)).await;
                // A built-in's new version may need a migration, whose failure must not stop the start.
                let bound = async {
                    let bound = self.bind(workspace, plugin, record.clone(), &mut listings).await?;
                    migrations.extend(self.migrate(&bound).await?);
                    Ok(bound)
                };
                change.bind(
                    name,
                    bound.await.unwrap_or_else(|error| {
                        tracing::warn!(
                            "`{}` offers no tools in workspace `{name}`: {error}",
                            record.name
                        );
                        Binding::idle(record.clone(), Some(error))
                    }),
                )?;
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
        let mut change = self.begin_now(&Actor::host()).await;
        let mut grants = BTreeMap::new();
        for BuiltIn { component, digest, first_grant } in built_ins {
            if let Some(known) =
                change.next.plugins.values().find(|it| it.shipped() == Some(digest))
            {
                grants.extend(first_grant.map(|grant| (known.record.name.clone(), grant)));
                continue;
            }
            let package = Package::parse(Bytes::from_static(component))?;
            let manifest = package.manifest.as_ref();
            let name = manifest
                .ok_or_else(|| Error::internal("name a built-in", "it has no manifest"))?
                .name
                .clone();
            grants.extend(first_grant.map(|grant| (name.clone(), grant)));

            let before = change.next.plugins.get(&name).cloned();
            let mut plugin = change.next.with_version(&name, &package, false);
            if let Some(added) = plugin.record.versions.last_mut() {
                added.built_in = true;
            }
            // An operator's own plugin under this name stays in use.
            if let Some(own) = before
                .filter(|it| it.version(it.record.current).is_ok_and(|version| !version.built_in))
            {
                (plugin.record.current, plugin.record.canary) =
                    (own.record.current, own.record.canary);
            }
            change.note("plugin.ship", &name).to(package.digest.short());
            let plugin = change.next.trimmed(plugin);
            self.store.blobs().put(package.digest, package.bytes).await?;
            change.writes.push(plugin.record.save());
            change.next.plugins.insert(name, Arc::new(plugin));
        }
        self.commit_plugins(change).await.map(|_| grants)
    }
}
