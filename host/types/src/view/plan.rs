//! A host's set-up as one value, which `tenon apply` sends and `tenon export` receives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Event, NewSecret, UserChange};
use crate::agent::{Agent, Trigger};
use crate::model::{Budget, Model};
use crate::{
    AgentName, BudgetName, Digest, Grant, Member, ModelName, Mount, Origin, PluginName, Policy,
    Quota, Role, SecretName, Signer, TriggerName, UserName, WorkspaceName,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub plugins: BTreeMap<PluginName, PlannedPlugin>,
    pub users: BTreeMap<UserName, UserChange>,
    pub workspaces: BTreeMap<WorkspaceName, PlannedWorkspace>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PlannedPlugin {
    pub digest: Digest,
    /// Base64. It may be left out where the plugin has that version already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
    #[serde(default)]
    pub allow_missing_imports: bool,
    /// Who has to have signed it. This also replaces the signer that the plugin is held to.
    pub signer: Option<Signer>,
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlannedWorkspace {
    pub mount: Option<Mount>,
    pub quota: Option<Quota>,
    pub members: BTreeMap<Member, Role>,
    pub policy: BTreeMap<String, Policy>,
    /// One with no value keeps the value that it has, if its terms stay the same.
    pub secrets: BTreeMap<SecretName, NewSecret>,
    pub plugins: BTreeMap<PluginName, PlannedBinding>,
    pub models: BTreeMap<ModelName, Model>,
    pub budgets: BTreeMap<BudgetName, Budget>,
    pub agents: BTreeMap<AgentName, Agent>,
    /// One that is new or changed runs as whoever applies the plan.
    pub triggers: BTreeMap<TriggerName, Trigger>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlannedBinding {
    /// The plugin, where this is a second copy under a name of its own.
    pub plugin: Option<PluginName>,
    /// The whole grant.
    pub grant: Grant,
    pub pin: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Applied {
    /// What was done, or in a dry run would be.
    pub changes: Vec<Event>,
    /// What pruning would do besides.
    pub unlisted: Vec<Event>,
    pub warnings: Vec<String>,
}
