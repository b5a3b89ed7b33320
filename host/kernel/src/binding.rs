//! A plugin under one workspace's grant, and the tools that this gives the workspace.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tenon_runtime::{Bounds, Build, Listing, Remedy};
use tenon_store::BindingRecord;
use tenon_types::text::{nearest, quoted};
use tenon_types::view::{Enabled, Request};
use tenon_types::{Digest, Error, Grant, Manifest, Result, ToolSpec, tool_name};

use crate::call::Offer;
use crate::canary::Rival;
use crate::component_tool::{ComponentTool, Surroundings};
use crate::patterns::globs;
use crate::plugin::Plugin;
use crate::sandboxes::Fitted;
use crate::secrets::Placeholders;
use crate::services::Service;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Kernel, Principal};

pub(crate) struct Binding {
    pub(crate) record: BindingRecord,
    /// By the tool's full name. A service's methods are all here, also those that are no tools.
    pub(crate) offers: BTreeMap<String, Offer>,
    pub(crate) driver: Option<Fitted>,
    pub(crate) service: Option<Arc<Service>>,
    pub(crate) problem: Option<Error>,
    /// Its code has not been loaded, and nothing is wrong.
    is_dormant: bool,
    canary_problem: Option<Error>,
    warnings: Vec<String>,
}

/// Spares a guest from listing its tools again for each workspace that has the same settings.
#[derive(Default)]
pub(crate) struct Listings {
    by_settings: HashMap<(Digest, BTreeMap<String, String>), Listing>,
    /// What a guest discovers holds for its binding alone, from the rehearsal to the change.
    discovered: Vec<(Digest, BindingRecord, Listing)>,
    /// Who is enabling it. A guest that discovers its tools may then use its secrets, as theirs.
    by: Option<(Arc<Kernel>, Principal)>,
}

impl Listings {
    pub(crate) fn by(kernel: &Arc<Kernel>, principal: &Principal) -> Self {
        Self { by: Some((kernel.clone(), principal.clone())), ..Self::default() }
    }

    async fn of(
        &mut self,
        digest: Digest,
        build: &Build,
        config: &BTreeMap<String, String>,
    ) -> Result<Listing> {
        if *config == build.defaults() {
            return Ok(build.listing.clone());
        }
        let key = (digest, config.clone());
        if let Some(listing) = self.by_settings.get(&key) {
            return Ok(listing.clone());
        }
        let listing = build.component.tools(config.clone()).await?;
        self.by_settings.insert(key, listing.clone());
        Ok(listing)
    }

    fn discovered(&self, digest: Digest, record: &BindingRecord) -> Option<Listing> {
        // Each draft of a new binding has another salt.
        let is_same = |known: &BindingRecord| {
            *known == BindingRecord { salt: known.salt.clone(), ..record.clone() }
        };
        let found = self.discovered.iter().find(|(of, known, _)| *of == digest && is_same(known));
        found.map(|(_, _, listing)| listing.clone())
    }
}

impl Kernel {
    pub(crate) async fn bind(
        &self,
        workspace: &Workspace,
        plugin: &Plugin,
        record: BindingRecord,
        listings: &mut Listings,
    ) -> Result<Binding> {
        let mut binding = self.bind_version(workspace, plugin, record, listings).await?;
        let Some((digest, share)) = plugin.record.canary.filter(|_| binding.record.pin.is_none())
        else {
            return Ok(binding);
        };
        let record = BindingRecord { pin: Some(digest), ..binding.record.clone() };
        let canary = self.bind_version(workspace, plugin, record, listings).await;
        match canary.and_then(|canary| binding.check_shares_data(&canary).map(|()| canary)) {
            Ok(canary) => {
                for (name, offer) in canary.offers {
                    let Some(current) = binding.offers.get_mut(&name) else { continue };
                    let (plugin, tally) = (plugin.record.name.clone(), plugin.tally.clone());
                    current.rival =
                        Some(Arc::new(Rival { plugin, share, tally, offer, drawn: 0.into() }));
                }
            }
            Err(error) => {
                binding.warnings.push(format!("its canary gets no calls here: {error}"));
                binding.canary_problem = Some(error);
            }
        }
        Ok(binding)
    }

    async fn bind_version(
        &self,
        workspace: &Workspace,
        plugin: &Plugin,
        record: BindingRecord,
        listings: &mut Listings,
    ) -> Result<Binding> {
        let digest = record.pin.unwrap_or(plugin.record.current);
        let build = plugin
            .build(digest)
            .map_err(|error| error.context(format_args!("cannot run `{}`", record.plugin)))?;
        let (grant, remedy) = (&record.grant, || self.remedy(workspace, &record));
        let mut warnings = match &build.manifest {
            Some(manifest) => {
                self.check_secrets(workspace, manifest, grant, &remedy())?;
                check_settings(manifest, grant, &remedy())?
            }
            None => Vec::new(),
        };
        warnings.extend(grant.dangers());
        let only = globs(&grant.only)?;
        let placeholders = Placeholders::of(&record);
        let mut config = build.defaults();
        config.extend(grant.config.clone().into_iter().chain(placeholders.variables(&record)));

        let stored = self.plan_storage(&record, build).await?;
        let surround = |grant: Grant| -> Result<_> {
            let tenant = workspace.live.tenant.clone().with_tape(self.tape.clone());
            Ok(Arc::new(Surroundings {
                may_call: globs(&grant.tools)?,
                may_ask: globs(&grant.models)?,
                bounds: Bounds::new(grant, config.clone(), tenant, remedy()),
                key_values: self.store.key_values(&record.workspace, &record.plugin, &record.name),
                premises: stored.as_ref().map(|it| it.premises.clone()),
                record: Arc::new(record.clone()),
                remedy: remedy(),
            }))
        };
        let surroundings = surround(grant.clone())?;
        let traits = build.manifest.as_ref().and_then(|manifest| manifest.driver.clone());
        let driver = traits.zip(build.component.driver()).map(|(traits, exports)| -> Result<_> {
            let settings = Arc::new(tenon_sandbox::Settings::parse(&config)?);
            let surroundings = surround(Fitted::narrow(grant, traits.place))?;
            Ok(Fitted { traits, settings, exports: exports.clone(), surroundings })
        });
        let driver = driver.transpose()?;
        let discovers = build.manifest.as_ref().is_some_and(|manifest| manifest.discovers_tools);
        let listing = match listings.discovered(digest, &record) {
            Some(listing) => listing,
            None if discovers => {
                let listing = self
                    .discover(
                        workspace,
                        build,
                        &record,
                        config,
                        surroundings.clone(),
                        listings.by.as_ref(),
                    )
                    .await?;
                listings.discovered.push((digest, record.clone(), listing.clone()));
                listing
            }
            None => listings.of(digest, build, &config).await?,
        };
        warnings.extend(listing.warnings.clone());

        let service = stored.map(|stored| {
            Service::new(build, digest, stored, &listing.tools, surroundings.clone())
        });
        let service = service.transpose()?;

        let mut offers = BTreeMap::new();
        for tool in listing.tools {
            let name = tool_name(&record.name, &tool.spec().name);
            if only.is_empty() || only.is_match(&name) || only.is_match(&tool.spec().name) {
                let spec = ToolSpec { name: name.clone(), ..tool.spec().clone() };
                let source = Arc::new(ComponentTool {
                    name: name.as_str().into(),
                    tool,
                    surroundings: surroundings.clone(),
                });
                offers.insert(
                    name,
                    Offer { spec, digest, placeholders: placeholders.clone(), source, rival: None },
                );
            }
        }
        if offers.is_empty() && !only.is_empty() {
            warnings.push(format!("none of its tools matches {}", quoted(&grant.only)));
        }
        Ok(Binding {
            record,
            offers,
            driver,
            service,
            problem: None,
            is_dormant: false,
            canary_problem: None,
            warnings,
        })
    }

    /// Refuses a grant that lacks a secret which the plugin cannot do without.
    fn check_secrets(
        &self,
        workspace: &Workspace,
        manifest: &Manifest,
        grant: &Grant,
        remedy: &Remedy,
    ) -> Result<()> {
        let is_given =
            |name: &str| grant.secrets.contains_key(name) || grant.config.contains_key(name);
        let missing =
            manifest.secrets.iter().find(|(name, asked)| asked.required && !is_given(name));
        let Some((name, _)) = missing else { return Ok(()) };
        let first = match workspace.secret(name) {
            _ if self.one_shot => format!("set {name} in the environment, and "),
            Err(Error { hint: Some(hint), .. }) => format!("{hint}, then "),
            _ => String::new(),
        };
        let needs =
            Grant { secrets: [(name.to_string(), name.clone())].into(), ..Grant::default() };
        Err(Error::invalid(format!("`{}` needs the secret `{name}`", manifest.name))
            .hint(first + &remedy(&needs)))
    }

    pub(crate) fn remedy(&self, workspace: &Workspace, record: &BindingRecord) -> Remedy {
        let (name, workspace, one_shot) =
            (record.name.clone(), workspace.record.name.flag(), self.one_shot);
        Box::new(move |more| match more.flags().join(" ") {
            flags if one_shot => format!("run it again with `{flags}`"),
            flags => format!("run `tenon enable {name} {flags}{workspace}`"),
        })
    }
}

impl Binding {
    /// Keeps the grant of a plugin that cannot run now, so that it works again once it is mended.
    pub(crate) fn idle(record: BindingRecord, problem: Option<Error>) -> Self {
        Self {
            record,
            offers: BTreeMap::new(),
            driver: None,
            service: None,
            is_dormant: problem.is_none(),
            problem,
            canary_problem: None,
            warnings: Vec::new(),
        }
    }

    /// Its offers but for the methods that are not for agents.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &Offer> {
        self.offers.values().filter(|offer| self.is_tool(&offer.spec.name))
    }

    pub(crate) fn is_tool(&self, name: &str) -> bool {
        self.service.as_ref().is_none_or(|service| service.is_tool(name))
    }

    pub(crate) fn is_dormant(&self) -> bool {
        self.is_dormant
    }

    /// Fails if the plugin has a canary that cannot work here.
    pub(crate) fn with_canary(mut self) -> Result<Self> {
        self.canary_problem.take().map_or(Ok(self), Err)
    }

    pub(crate) fn view(&self, snapshot: &Snapshot) -> Enabled {
        let BindingRecord { name, plugin, grant, pin, .. } = self.record.clone();
        let installed = snapshot.plugins.get(&plugin);
        let version = installed.and_then(|it| it.version(pin.unwrap_or(it.record.current)).ok());
        let manifest = installed
            .zip(version)
            .and_then(|(it, version)| it.build(version.digest).ok()?.manifest.as_ref());
        let unmet = manifest.map(|manifest| manifest.unmet(&grant)).unwrap_or_default();
        Enabled {
            name,
            plugin,
            version: version.and_then(|version| version.version.clone()),
            digest: version.map(|version| version.digest),
            pinned: pin.is_some(),
            grant,
            tools: self.tools().map(|offer| offer.spec.name.clone()).collect(),
            is_service: self.service.is_some(),
            requests: unmet
                .into_iter()
                .map(|(grant, reason)| Request { grant, reason: reason.into() })
                .collect(),
            warnings: self.warnings.clone(),
            problem: self.problem.as_ref().map(|error| error.message.clone()),
        }
    }
}

/// Refuses a grant that lacks a required setting, and gives warnings of likely typos.
fn check_settings(manifest: &Manifest, grant: &Grant, remedy: &Remedy) -> Result<Vec<String>> {
    let missing: Vec<&String> = (manifest.config.iter())
        .filter(|(key, setting)| {
            let is_given = grant.config.contains_key(*key) || grant.secrets.contains_key(*key);
            setting.required && setting.default.is_none() && !is_given
        })
        .map(|(key, _)| key)
        .collect();
    if !missing.is_empty() {
        let config = missing.iter().map(|key| (key.to_string(), "VALUE".into())).collect();
        return Err(Error::invalid(format!(
            "`{}` needs a value for {}",
            manifest.name,
            quoted(missing)
        ))
        .hint(remedy(&Grant { config, ..Grant::default() })));
    }
    let unknown = grant.config.keys().filter(|key| !manifest.config.contains_key(*key));
    let typos = unknown.filter_map(|key| {
        let known = || manifest.config.keys().map(String::as_str);
        let meant = known()
            .find(|known| known.eq_ignore_ascii_case(key))
            .or_else(|| nearest(key, known()))?;
        Some(format!("it has no setting `{key}`: did you mean `{meant}`?"))
    });
    Ok(typos.collect())
}
