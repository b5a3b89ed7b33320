//! Which versions of a plugin are kept, and the storing and deleting of their files.

use std::collections::HashSet;

use tenon_registry::Package;
use tenon_store::{PluginRecord, VersionRecord};
use tenon_types::{Digest, PluginName, Result, Signer};

use crate::change::{Change, Committed};
use crate::plugin::Plugin;
use crate::snapshot::Snapshot;
use crate::{Kernel, now};

/// Versions kept for rollback, beside those that are pinned.
const KEPT_VERSIONS: usize = 10;

impl Kernel {
    /// Whether `digest` is among the kept versions of any plugin.
    pub fn has_version(&self, digest: Digest) -> bool {
        self.snapshot.load().digests().contains(&digest)
    }

    /// Commits, then deletes the files of the versions that the change dropped.
    pub(crate) async fn commit_plugins(&self, change: Change) -> Result<Committed> {
        let before = self.snapshot.load_full();
        let committed = change.commit().await?;
        self.discard_unused(&committed.snapshot, before.digests()).await;
        Ok(committed)
    }

    /// A version turns active only once every node can run it.
    pub(crate) async fn hand_out(&self, package: &Package) -> Result<()> {
        let Some(node) = &self.node else { return Ok(()) };
        self.store.blobs().put(package.digest, package.bytes.clone()).await?;
        Box::pin(node.compile_everywhere(package.digest)).await
    }

    pub(crate) async fn discard_if_unused(&self, candidates: impl IntoIterator<Item = Digest>) {
        self.until_ready().await;
        let _turn = self.changing.lock().await;
        self.discard_unused(&self.snapshot.load_full(), candidates).await;
    }

    async fn discard_unused(
        &self,
        snapshot: &Snapshot,
        candidates: impl IntoIterator<Item = Digest>,
    ) {
        let used = snapshot.digests();
        let unused: Vec<Digest> =
            candidates.into_iter().filter(|digest| !used.contains(digest)).collect();
        for digest in unused {
            self.store.discard(digest).await;
            if self.owns_cache() {
                self.runtime.forget(digest);
            }
        }
    }
}

impl Snapshot {
    /// The plugin `name` as it would be with `package` as its current version.
    pub(crate) fn with_version(
        &self,
        name: &PluginName,
        package: &Package,
        allow_missing_imports: bool,
    ) -> Plugin {
        let digest = package.digest;
        let mut plugin = match self.plugins.get(name) {
            Some(plugin) => Plugin::clone(plugin),
            None => Plugin::new(PluginRecord {
                name: name.clone(),
                current: digest,
                versions: Vec::new(),
                canary: None,
                signer: Signer::Nobody,
            }),
        };
        let known = plugin.version(digest).ok().cloned();
        let version = match known {
            Some(known) if plugin.record.current == digest => {
                VersionRecord { allow_missing_imports, ..known }
            }
            known => VersionRecord {
                digest,
                version: package.manifest.as_ref().map(|manifest| manifest.version.clone()),
                description: package.manifest.iter().map(|it| &*it.description).collect(),
                services: package.manifest.iter().flat_map(|it| it.services.clone()).collect(),
                driver: package.manifest.as_ref().and_then(|it| it.driver.clone()),
                signer: package.signer(),
                origin: known.as_ref().and_then(|known| known.origin.clone()),
                size: package.bytes.len() as u64,
                installed_at: now(),
                replaced: Some(plugin.record.current).filter(|current| *current != digest),
                allow_missing_imports,
                built_in: known.is_some_and(|known| known.built_in),
                withdrawn: None,
            },
        };
        plugin.record.versions.retain(|other| other.digest != digest);
        plugin.record.versions.push(version);
        plugin.make_current(digest);
        plugin
    }

    /// Without the code that nothing runs, and without its oldest versions.
    pub(crate) fn trimmed(&self, mut plugin: Plugin) -> Plugin {
        let in_use = self.versions_in_use(&plugin.record);
        plugin.builds.retain(|digest, _| in_use.contains(digest));
        let fallback =
            plugin.version(plugin.record.current).ok().and_then(|current| current.replaced);
        let shipped = plugin.shipped();
        let versions = &mut plugin.record.versions;
        let recent: Vec<Digest> =
            versions.iter().rev().take(KEPT_VERSIONS).map(|version| version.digest).collect();
        versions.retain(|VersionRecord { digest, .. }| {
            recent.contains(digest)
                || in_use.contains(digest)
                || [fallback, shipped].contains(&Some(*digest))
        });
        plugin
    }

    pub(crate) fn digests(&self) -> HashSet<Digest> {
        self.plugins
            .values()
            .flat_map(|plugin| &plugin.record.versions)
            .map(|version| version.digest)
            .collect()
    }
}
