//! A workspace's models: the way from a name to a provider, and what that costs.

mod account;
mod ask;
mod attempt;
mod bill;
mod breaker;
mod budgets;
mod estimate;
mod history;
mod manage;
mod observed;
mod outlet;
mod slices;
mod usage;

use std::sync::Arc;

use tenon_runtime::{Bounds, Provider, Tenant};
use tenon_types::model::Model;
use tenon_types::text::{excerpt, nearest};
use tenon_types::{Digest, Error, ModelName, PluginName, Result};

pub(crate) use self::account::{Account, Unsaved};
pub use self::ask::{Answered, Ask, EventSink};
use self::breaker::Breaker;
pub(crate) use self::slices::drop_old_tallies;
pub use self::usage::UsageQuery;
use crate::policy::MODELS;
use crate::secrets::Placeholders;
use crate::snapshot::{Snapshot, Workspace};

/// A model, ready to be asked. It holds no code, so a provider's new version serves the next request.
pub(crate) struct Route {
    name: ModelName,
    settings: Model,
    base_url: String,
    /// Marks opaque data as this provider's at this origin.
    giver: String,
    bounds: Arc<Bounds>,
    placeholders: Placeholders,
    breaker: Breaker,
}

impl Route {
    pub(crate) fn new(name: &ModelName, settings: &Model, tenant: &Tenant) -> Result<Arc<Self>> {
        let (url, flagged) = (settings.url()?, name.clone());
        let remedy = Box::new(move |more: &tenon_types::Grant| {
            format!("run `tenon model add {flagged}` again, with `{}` too", more.summary())
        });
        let origin = url.origin().ascii_serialization();
        Ok(Arc::new(Self {
            name: name.clone(),
            settings: settings.clone(),
            base_url: url.as_str().trim_end_matches('/').into(),
            giver: Digest::of(format!("{} {origin}", settings.provider)).short(),
            bounds: Bounds::new(settings.grant()?, Default::default(), tenant.clone(), remedy),
            placeholders: Placeholders::of_model(name, settings.secret.as_ref())?,
            breaker: Breaker::default(),
        }))
    }
}

impl Workspace {
    fn denies_model(&self, name: &str) -> bool {
        !self.record.policy.is_empty() && self.rules.denies_model(&as_tool(name))
    }

    pub(crate) fn route(&self, name: &str) -> Result<&Arc<Route>> {
        self.routes.get(name).ok_or_else(|| {
            let (workspace, flag) = (&self.record.name, self.record.name.flag());
            let hint = match nearest(name, self.routes.keys().map(|known| &**known)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("see `tenon model list{flag}`, or add it with `tenon model add`"),
            };
            Error::not_found(format!("workspace `{workspace}` has no model `{}`", excerpt(name)))
                .hint(hint)
        })
    }
}

impl Snapshot {
    fn provider(&self, name: &PluginName) -> Result<Provider> {
        let plugin = self.plugin(name)?;
        let build = plugin.build(plugin.record.current);
        let build = build.map_err(|error| error.context(format_args!("cannot run `{name}`")))?;
        let provider = build.component.provider().cloned();
        provider.ok_or_else(|| Error::invalid(format!("the plugin `{name}` is not a provider")))
    }

    /// Each workspace and model that has `plugin` as its provider.
    pub(crate) fn models_of<'a>(
        &'a self,
        plugin: &'a PluginName,
    ) -> impl Iterator<Item = (&'a Arc<Workspace>, &'a ModelName)> {
        self.workspaces.values().flat_map(move |workspace| {
            let models =
                workspace.record.models.iter().filter(move |(_, it)| it.provider == *plugin);
            models.map(move |(name, _)| (workspace, name))
        })
    }
}

/// What records, and a token's list of tools, call a model.
fn as_tool(model: &str) -> String {
    [MODELS, model].concat()
}
