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
use tenon_store::{ClusterSettings, Lock, Store, TURN};
use tenon_types::limits::{HostLimits, MODEL_STREAMS, NESTED_RESERVE, ROOT_CALLS};
use tenon_types::view::{NewWorkspace, NodeState};
use tenon_types::{Actor, Code, Digest, Error, Grant, PluginName, Result, WorkspaceName};
use tokio::sync::{Mutex, Semaphore};

use crate::agents::Workflows;
use crate::binding::{Binding, Listings};
use crate::cluster::Node;
use crate::identity::Door;
use crate::plugin::Plugin;
use crate::records::{AUDIT, CALLS, Numbers, Recorder};
use crate::restore::{Unreadable, restore};
use crate::snapshot::{Uses, versions_in_use};
use crate::triggers::FIRINGS_AT_ONCE;
use crate::{IssuerSettings, Kernel, KeySource, Retention, blocking};

#[derive(Default)]
pub struct Settings {
    /// Where compiled code is kept.
    pub cache: PathBuf,
    pub cluster: Option<ClusterSettings>,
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
        let store = Arc::new(Store::open(lock, settings.cluster.as_ref()).await?);
        let opened = Box::pin(Self::open_on(store.clone(), settings)).await;
        if let Some(cluster) = store.cluster().filter(|_| opened.is_err()) {
            cluster.membership.leave().await;
        }
        opened
    }

    async fn open_on(store: Arc<Store>, settings: Settings) -> Result<Arc<Self>> {
        // No change comes between the records and their revision, and one node makes the keys.
        let (turn, node) = match store.cluster() {
            Some(cluster) => {
                let turn = cluster.claim(TURN).await?;
                (Some(turn), Some(Node::new(cluster.clone(), cluster.revision().await?)))
            }
            None => (None, None),
        };
        let usual_key = || KeySource::File(store.folder().master_key_path());
        let key_source = settings.master_key.clone().unwrap_or_else(usual_key);
        let (cache, limits) = (settings.cache.clone(), settings.limits);
        let (runtime, (snapshot, unreadable)) = tokio::try_join!(
            blocking(move || Runtime::start(&cache, limits)),
            restore(&store, &settings, &key_source)
        )?;
        drop(turn);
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
            runtime,
            changing: Arc::new(Mutex::new(Numbers::after(store.last_mark(AUDIT).await?))),
            recorder: Recorder::new(Numbers::after(store.last_mark(CALLS).await?)),
            sandboxes: Sandboxes::new(store.folder().sandboxes(), limits.sandboxes),
            waking: Default::default(),
            store,
            node,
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
            closed: Default::default(),
            counters: Default::default(),
            chores: Default::default(),
        });
        tokio::spawn(
            kernel.closed.clone().run_until_cancelled_owned(kernel.clone().keep_in_touch()),
        );
        kernel.adopt_master_key(unreadable).await?;
        let plugins = kernel.record_built_ins(built_ins).await?;
        let name = WorkspaceName::default();
        if !kernel.snapshot.load().workspaces.contains_key(&name) {
            let new = NewWorkspace { name, mount: None, plugins };
            match kernel.create_workspace(&kernel.administrator(), new).await {
                // Another node has been quicker.
                Err(error) if error.code == Code::Conflict && kernel.node.is_some() => {}
                created => drop(created?),
            }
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
        let mut change = self.begin_now(&Actor::host()).await?;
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
    pub async fn load(
        self: &Arc<Self>,
        mut on_compile: impl FnMut(&PluginName) + Send,
    ) -> Result<()> {
        // Before the turn, so that no other change waits for the compiler.
        let (stored, mut builds) = (self.snapshot.load_full(), BTreeMap::new());
        let uses = Uses::of(&stored);
        for (name, plugin) in &stored.plugins {
            let mut plugin = Plugin::clone(plugin);
            self.load_versions_in_use(&uses, &mut plugin, &mut on_compile).await;
            builds.insert(name, plugin.builds);
        }

        let mut change = self.begin_now(&Actor::host()).await?;
        let mut plugins = change.next.plugins.clone();
        // Another node may have changed anything meanwhile.
        let uses = self.node.is_some().then(|| Uses::of(&change.next));
        for (name, plugin) in &mut plugins {
            let plugin = Arc::make_mut(plugin);
            plugin.builds = builds.remove(name).unwrap_or_default();
            if let Some(uses) = &uses {
                self.load_versions_in_use(uses, plugin, &mut on_compile).await;
            }
        }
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
        let _turn = change.commit().await?;
        if let Some(node) = &self.node {
            node.become_now(NodeState::Serving).await?;
        }
        self.ready.send_replace(true);
        Ok(())
    }

    pub(crate) async fn load_versions_in_use(
        &self,
        uses: &Uses<'_>,
        plugin: &mut Plugin,
        on_compile: &mut (dyn FnMut(&PluginName) + Send),
    ) {
        let name = &plugin.record.name.clone();
        let bindings = uses.bindings.get(name).map_or(&[][..], Vec::as_slice);
        let is_dormant = plugin.shipped() == Some(plugin.record.current)
            && plugin.record.canary.is_none()
            && bindings.iter().all(|record| plugin.waits_for_use(record))
            && !uses.providers.contains(name);
        if is_dormant {
            return;
        }
        for digest in versions_in_use(&plugin.record, bindings.iter().copied()) {
            if !self.runtime.is_compiled(digest) {
                on_compile(name);
            }
            if let Err(error) = self.ensure_built(plugin, digest).await {
                tracing::warn!("cannot load the plugin `{name}`: {error}");
                plugin.builds.insert(digest, Err(error));
            }
        }
    }

    /// Stores this binary's built-ins where they are new, and gives their first grants.
    async fn record_built_ins(
        self: &Arc<Self>,
        built_ins: Vec<BuiltIn>,
    ) -> Result<BTreeMap<PluginName, Grant>> {
        let mut change = self.begin_now(&Actor::host()).await?;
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
