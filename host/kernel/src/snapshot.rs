//! All that requests read, as one value that is replaced and never changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tenon_store::{ApprovalRecord, BindingRecord, PluginRecord, UserRecord, WorkspaceRecord};
use tenon_types::text::{excerpt, nearest, shell_word};
use tenon_types::view::WorkspaceSummary;
use tenon_types::{
    AgentName, Digest, Error, ModelName, PluginName, Policy, Result, SecretName, ToolSpec,
    TriggerName, UserName, WorkspaceId, WorkspaceName,
};

use crate::Principal;
use crate::agents::{Enlisted, agent_of_tool};
use crate::binding::Binding;
use crate::call::Offer;
use crate::identity::Token;
use crate::live::Live;
use crate::models::Route;
use crate::plugin::Plugin;
use crate::policy::Rules;
use crate::secrets::{Keys, Secret};
use crate::triggers::Armed;

#[derive(Clone)]
pub(crate) struct Snapshot {
    /// Until then, the plugins are known by name and have no code.
    pub(crate) ready: bool,
    pub(crate) keys: Arc<Keys>,
    /// Whoever holds `admin.token`.
    pub(crate) administrator: Principal,
    /// The OIDC groups whose people administer the host.
    pub(crate) admin_groups: Arc<[String]>,
    pub(crate) tokens: Arc<HashMap<Digest, Arc<Token>>>,
    pub(crate) users: Arc<BTreeMap<UserName, Arc<UserRecord>>>,
    pub(crate) plugins: BTreeMap<PluginName, Arc<Plugin>>,
    pub(crate) workspaces: BTreeMap<WorkspaceName, Arc<Workspace>>,
}

#[derive(Clone)]
pub(crate) struct Workspace {
    pub(crate) record: WorkspaceRecord,
    /// The record's policy, ready to match.
    pub(crate) rules: Arc<Rules>,
    pub(crate) bindings: BTreeMap<PluginName, Arc<Binding>>,
    /// The record's models, ready to be asked.
    pub(crate) routes: BTreeMap<ModelName, Arc<Route>>,
    pub(crate) secrets: BTreeMap<SecretName, Arc<Secret>>,
    pub(crate) approvals: BTreeMap<String, Arc<ApprovalRecord>>,
    pub(crate) agents: BTreeMap<AgentName, Arc<Enlisted>>,
    pub(crate) triggers: BTreeMap<TriggerName, Arc<Armed>>,
    pub(crate) live: Arc<Live>,
}

impl Snapshot {
    pub(crate) fn workspace(&self, name: &str) -> Result<&Arc<Workspace>> {
        self.workspaces.get(name).ok_or_else(|| {
            let name = excerpt(name);
            let hint = match nearest(&name, self.workspaces.keys().map(|known| &**known)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("create it with `tenon workspace create {}`", shell_word(&name)),
            };
            Error::not_found(format!("there is no workspace `{name}`")).hint(hint)
        })
    }

    /// The workspace that a running call began in, and not a later one of the same name.
    pub(crate) fn still(&self, id: &WorkspaceId) -> Result<&Arc<Workspace>> {
        let same = self.workspaces.get(&id.name()).filter(|now| now.record.id == *id);
        same.ok_or_else(|| Error::not_found("the workspace has been deleted"))
    }

    pub(crate) fn plugin(&self, name: &str) -> Result<&Arc<Plugin>> {
        self.plugins.get(name).ok_or_else(|| {
            let hint = match nearest(name, self.plugins.keys().map(|known| &**known)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => {
                    "see `tenon plugin list`, or add it with `tenon plugin install FILE`".into()
                }
            };
            Error::not_found(format!("no plugin named `{}` is installed", excerpt(name))).hint(hint)
        })
    }

    pub(crate) fn versions_in_use(&self, plugin: &PluginRecord) -> BTreeSet<Digest> {
        versions_in_use(plugin, self.bindings_of(&plugin.name).map(|(_, it)| &it.record))
    }

    /// Every place where `plugin` is enabled.
    pub(crate) fn bindings_of<'a>(
        &'a self,
        plugin: &'a PluginName,
    ) -> impl Iterator<Item = (&'a Arc<Workspace>, &'a Arc<Binding>)> {
        self.workspaces.values().flat_map(move |workspace| {
            let bindings =
                workspace.bindings.values().filter(move |binding| binding.record.plugin == *plugin);
            bindings.map(move |binding| (workspace, binding))
        })
    }
}

/// The current version of `plugin`, its canary, and those that its `bindings` pin.
pub(crate) fn versions_in_use<'a>(
    plugin: &PluginRecord,
    bindings: impl Iterator<Item = &'a BindingRecord>,
) -> BTreeSet<Digest> {
    let pins = bindings.filter_map(|binding| binding.pin);
    pins.chain([plugin.current]).chain(plugin.canary.map(|(digest, _)| digest)).collect()
}

/// What uses each plugin, from one pass over the workspaces.
#[derive(Default)]
pub(crate) struct Uses<'a> {
    pub(crate) bindings: HashMap<&'a PluginName, Vec<&'a BindingRecord>>,
    /// The plugins behind models.
    pub(crate) providers: BTreeSet<&'a PluginName>,
}

impl<'a> Uses<'a> {
    pub(crate) fn of(snapshot: &'a Snapshot) -> Self {
        let mut uses = Self::default();
        for workspace in snapshot.workspaces.values() {
            for Binding { record, .. } in workspace.bindings.values().map(|binding| &**binding) {
                uses.bindings.entry(&record.plugin).or_default().push(record);
            }
            uses.providers.extend(workspace.record.models.values().map(|model| &model.provider));
        }
        uses
    }
}

impl Workspace {
    pub(crate) fn new(record: WorkspaceRecord, live: Live) -> Result<Self> {
        Ok(Self {
            rules: Arc::new(Rules::new(&record.policy)?),
            routes: (record.models.iter())
                .map(|(name, model)| Ok((name.clone(), Route::new(name, model, &live.tenant)?)))
                .collect::<Result<_>>()?,
            record,
            bindings: BTreeMap::new(),
            secrets: BTreeMap::new(),
            approvals: BTreeMap::new(),
            agents: BTreeMap::new(),
            triggers: BTreeMap::new(),
            live: Arc::new(live),
        })
    }

    /// Its plugins' in the order of their names, and then its agents'.
    pub(crate) fn offers(&self) -> impl Iterator<Item = &Offer> {
        let agents = self.agents.values().filter_map(|agent| agent.offer.as_ref());
        self.bindings.values().flat_map(|binding| binding.tools()).chain(agents)
    }

    /// The tools that its policy does not deny.
    pub(crate) fn specs(&self) -> impl Iterator<Item = &ToolSpec> {
        let specs = self.offers().map(|offer| &offer.spec);
        specs.filter(|spec| self.rules.policy(&spec.name) != Policy::Deny)
    }

    pub(crate) fn offer(&self, tool: &str) -> Option<&Offer> {
        match self.binding_of(tool) {
            Some(binding) => binding.offers.get(tool).filter(|_| binding.is_tool(tool)),
            None => self.agents.get(agent_of_tool(tool)?)?.offer.as_ref(),
        }
    }

    pub(crate) fn binding_of(&self, tool: &str) -> Option<&Arc<Binding>> {
        self.bindings.get(tool.split_once('_')?.0)
    }

    pub(crate) fn summary(&self) -> WorkspaceSummary {
        WorkspaceSummary {
            name: self.record.name.clone(),
            created_at: self.record.created_at.clone(),
            mount: self.record.mount.clone(),
            plugins: self.bindings.keys().cloned().collect(),
            tool_count: self.specs().count(),
        }
    }
}
