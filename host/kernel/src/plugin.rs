//! An installed plugin: its history, and the code of the versions in use.

use std::collections::HashMap;
use std::sync::Arc;

use tenon_registry::Package;
use tenon_runtime::{Build, Effort, Listing, MissingImports};
use tenon_store::{BindingRecord, PluginRecord, VersionRecord};
use tenon_types::text::{excerpt, quoted};
use tenon_types::view::{PluginDetails, PluginSummary, Version};
use tenon_types::{
    Code, Digest, Error, Manifest, Origin, Place, PluginName, Result, Signer, ToolSpec,
    WorkspaceName, tool_name,
};

use crate::canary::Tally;
use crate::snapshot::Snapshot;
use crate::stored_file::{package_in, source_in};
use crate::{Action, Kernel, Principal};

#[derive(Clone)]
pub(crate) struct Plugin {
    pub(crate) record: PluginRecord,
    /// Those of the versions in use, unless it is dormant. One that failed to load keeps its reason.
    pub(crate) builds: HashMap<Digest, Result<Arc<Build>>>,
    pub(crate) tally: Arc<Tally>,
}

impl Kernel {
    pub async fn plugins(&self, principal: &Principal) -> Result<Vec<PluginSummary>> {
        let snapshot = self.loaded().await;
        snapshot.authorise_somewhere(principal, Action::View)?;
        let mut enabling = snapshot.enabling(principal, |_| true)?;
        let summary = |(name, plugin): (_, &Arc<Plugin>)| {
            plugin.summary(enabling.remove(name).unwrap_or_default())
        };
        snapshot.plugins.iter().map(summary).collect()
    }

    pub async fn plugin(&self, principal: &Principal, name: &str) -> Result<PluginDetails> {
        let snapshot = self.loaded().await;
        snapshot.authorise_somewhere(principal, Action::View)?;
        let mut plugin = Plugin::clone(snapshot.plugin(name)?);
        self.wake(&mut plugin).await;
        plugin.details(&snapshot, principal)
    }

    pub(crate) async fn build(
        &self,
        package: &Package,
        allow_missing_imports: bool,
        effort: Effort,
    ) -> Result<Arc<Build>> {
        self.check_trusted(package.digest, package.signer())?;
        let source = source_in(self.store.blobs(), package.digest);
        let missing = missing_imports(allow_missing_imports);
        let component = self.runtime.load(package, source, missing, effort).await?;
        let manifest = package.manifest.clone();
        if component.driver().is_some() != manifest.as_ref().is_some_and(|it| it.driver.is_some()) {
            let message =
                "a driver both exports `tenon:sandbox/driver` and has [driver] in its manifest";
            return Err(Error::new(Code::InvalidComponent, message).hint("add what this one lacks"));
        }
        let needs_settings = manifest.as_ref().is_some_and(|manifest| {
            manifest.discovers_tools
                || manifest.config.values().any(|it| it.required)
                || manifest.secrets.values().any(|it| it.required)
        });
        let listing = match component
            .tools(manifest.as_ref().map(Manifest::defaults).unwrap_or_default())
            .await
        {
            Ok(listing) => listing,
            Err(_) if needs_settings => Listing {
                tools: Vec::new(),
                warnings: vec!["it lists its tools once it has its settings".into()],
            },
            Err(error) => return Err(error),
        };
        if let Some(traits) = manifest.as_ref().and_then(|it| it.service.as_ref()) {
            crate::services::check_methods(traits, &listing.tools)?;
        }
        let build = Build { manifest, signer: package.signer(), component, listing };
        self.runtime.remember(&build).await;
        Ok(Arc::new(build))
    }

    pub(crate) async fn build_stored(&self, version: &VersionRecord) -> Result<Arc<Build>> {
        let source = source_in(self.store.blobs(), version.digest);
        let missing = missing_imports(version.allow_missing_imports);
        if let Some(build) = self.runtime.recall(version.digest, source, missing) {
            return self.check_trusted(version.digest, build.signer).map(|()| Arc::new(build));
        }
        let package = package_in(&self.store.blobs(), version.digest).await?;
        self.build(&package, version.allow_missing_imports, Effort::Full).await
    }

    /// Loads the current version, unless that has been tried. A failure stays with the plugin.
    pub(crate) async fn wake(&self, plugin: &mut Plugin) {
        let current = plugin.record.current;
        if !plugin.builds.contains_key(&current)
            && let Err(error) = self.ensure_built(plugin, current).await
        {
            plugin.builds.insert(current, Err(error));
        }
    }

    /// Has the code of `digest` in `plugin`, loading it if need be.
    pub(crate) async fn ensure_built(&self, plugin: &mut Plugin, digest: Digest) -> Result<()> {
        if plugin.build(digest).is_err() {
            let build = self.build_stored(plugin.version(digest)?).await?;
            plugin.builds.insert(digest, Ok(build));
        }
        Ok(())
    }
}

impl Plugin {
    pub(crate) fn new(record: PluginRecord) -> Self {
        Self { record, builds: HashMap::new(), tally: Arc::default() }
    }

    /// A file that is installed again from elsewhere keeps its catalog.
    pub(crate) fn note_origin(&mut self, digest: Digest, origin: Option<&Origin>) {
        if let Some(version) = self.record.versions.iter_mut().find(|it| it.digest == digest) {
            version.origin = origin.cloned().or(version.origin.take());
        }
    }

    /// Gives it all the calls, which ends a canary.
    pub(crate) fn make_current(&mut self, digest: Digest) {
        (self.record.current, self.record.canary) = (digest, None);
    }

    pub(crate) fn build(&self, digest: Digest) -> Result<&Arc<Build>> {
        match self.builds.get(&digest) {
            Some(build) => build.as_ref().map_err(Error::clone),
            None => Err(Error::new(Code::Unavailable, "it has not been loaded yet")),
        }
    }

    pub(crate) fn version(&self, digest: Digest) -> Result<&VersionRecord> {
        let version = self.record.versions.iter().find(|version| version.digest == digest);
        version.ok_or_else(|| {
            Error::not_found(format!("version {} is no longer kept", digest.short()))
        })
    }

    /// Of its current version and its canary.
    pub(crate) fn label(&self) -> Result<String> {
        let mut current = describe(self.version(self.record.current)?).label();
        if let Signer::Key(key) = self.record.signer {
            current += &format!(", held to the signer {}", key.short());
        }
        Ok(match self.canary() {
            Some(canary) => {
                format!("{current}, with {} on {}", canary.share, canary.version.label())
            }
            None => current,
        })
    }

    /// The newest version that came inside the binary, if this is a built-in plugin.
    pub(crate) fn shipped(&self) -> Option<Digest> {
        self.record.versions.iter().rfind(|version| version.built_in).map(|version| version.digest)
    }

    /// Whether it is a built-in interpreter, whose code is loaded only when a script needs it.
    pub(crate) fn waits_for_use(&self, binding: &BindingRecord) -> bool {
        let is_interpreter = |version: &VersionRecord| {
            version.built_in && version.driver.as_ref().is_some_and(|it| it.place == Place::Wasm)
        };
        binding.pin.is_none() && self.version(self.record.current).is_ok_and(is_interpreter)
    }

    /// The version that a person means by `current`, a version number or the start of a digest.
    pub(crate) fn find(&self, wanted: &str) -> Result<Digest> {
        let text = wanted.trim().to_ascii_lowercase();
        if text == "current" {
            return Ok(self.record.current);
        }
        let (number, digits) = (text.trim_start_matches('v'), text.trim_start_matches("sha256:"));
        let is_meant = |version: &&VersionRecord| {
            version.version.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(number))
                || digits.len() >= 4 && version.digest.hex().starts_with(digits)
        };
        let found: Vec<&VersionRecord> =
            self.record.versions.iter().rev().filter(is_meant).collect();
        let (name, wanted) = (&self.record.name, excerpt(wanted));
        match found[..] {
            [only] => Ok(only.digest),
            [] => Err(Error::not_found(format!("`{name}` has no version `{wanted}`"))
                .hint(format!("`tenon plugin inspect {name}` lists its versions"))),
            _ => Err(Error::invalid(format!("several builds of `{name}` match `{wanted}`")).hint(
                format!(
                    "name one by its digest: {}",
                    quoted(found.iter().map(|it| it.digest.short()))
                ),
            )),
        }
    }

    fn summary(&self, workspaces: Vec<WorkspaceName>) -> Result<PluginSummary> {
        let PluginRecord { name, current, signer, versions, .. } = &self.record;
        let build = self.builds.get(current).map(Result::as_ref);
        let version = self.version(*current)?;
        Ok(PluginSummary {
            name: name.clone(),
            version: version.version.clone(),
            digest: *current,
            description: version.description.clone(),
            built_in: version.built_in,
            services: version.services.clone(),
            driver: version.driver.clone(),
            signer: *signer,
            origin: version.origin.clone(),
            withdrawn: versions
                .iter()
                .filter(|it| it.withdrawn.is_some())
                .map(|it| it.digest)
                .collect(),
            tool_count: build.and_then(Result::ok).map(|build| build.listing.tools.len()),
            workspaces,
            problem: build.and_then(Result::err).map(|error| error.message.clone()),
            canary: self.canary(),
        })
    }

    pub(crate) fn details(
        &self,
        snapshot: &Snapshot,
        principal: &Principal,
    ) -> Result<PluginDetails> {
        let build = self.build(self.record.current).ok();
        let listing = build.map(|build| build.listing.clone()).unwrap_or_default();
        let named = |spec: &ToolSpec| ToolSpec {
            name: tool_name(&self.record.name, &spec.name),
            ..spec.clone()
        };
        let enabling = snapshot.enabling(principal, |name| *name == self.record.name)?;
        Ok(PluginDetails {
            summary: self.summary(enabling.into_values().flatten().collect())?,
            manifest: build.and_then(|build| build.manifest.clone()),
            imports: build.map(|build| build.component.imports().to_vec()).unwrap_or_default(),
            contracts: build.map(|build| build.component.contracts().to_vec()).unwrap_or_default(),
            tools: listing.tools.iter().map(|tool| named(tool.spec())).collect(),
            warnings: listing.warnings,
            versions: self.record.versions.iter().rev().map(describe).collect(),
        })
    }
}

impl Snapshot {
    /// For each plugin that is wanted, those workspaces of `principal` that enable it.
    fn enabling<'a>(
        &'a self,
        principal: &'a Principal,
        is_wanted: impl Fn(&PluginName) -> bool,
    ) -> Result<HashMap<&'a PluginName, Vec<WorkspaceName>>> {
        let mut enabling = HashMap::<_, Vec<_>>::new();
        for (workspace, _) in self.roles_of(principal)? {
            let plugins = workspace.bindings.values().map(|binding| &binding.record.plugin);
            for plugin in plugins.filter(|plugin| is_wanted(plugin)) {
                let places = enabling.entry(plugin).or_default();
                if places.last() != Some(&workspace.record.name) {
                    places.push(workspace.record.name.clone());
                }
            }
        }
        Ok(enabling)
    }
}

fn missing_imports(are_allowed: bool) -> MissingImports {
    if are_allowed { MissingImports::Allow } else { MissingImports::Refuse }
}

pub(crate) fn describe(record: &VersionRecord) -> Version {
    Version {
        version: record.version.clone(),
        digest: record.digest,
        signer: record.signer,
        size: record.size,
        installed_at: record.installed_at.clone(),
        withdrawn: record.withdrawn.clone(),
    }
}
