//! What operators have set up. These types are the stored format: a change needs a migration, unless
//! it adds a field that has a default.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tenon_types::agent::{Agent, AgentVersion, Firing, Project, Trigger};
use tenon_types::model::{Budget, Model};
use tenon_types::view::ApprovalStatus;
use tenon_types::{
    Actor, AgentName, BudgetName, CanaryShare, Digest, Error, Grant, Member, ModelName, Mount,
    Origin, PluginName, Policy, Quota, Result, Role, SecretName, SecretTerms, Service, Signer,
    Timestamp, TriggerName, UserName, WorkspaceId, WorkspaceName,
};

use crate::database::Database;
use crate::{Document, Write};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginRecord {
    pub name: PluginName,
    pub current: Digest,
    /// Oldest first.
    pub versions: Vec<VersionRecord>,
    /// A version that takes a share of the calls.
    pub canary: Option<(Digest, CanaryShare)>,
    /// Who has to sign its next version.
    #[serde(default)]
    pub signer: Signer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VersionRecord {
    pub digest: Digest,
    /// From the manifest.
    pub version: Option<String>,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub services: Vec<Service>,
    #[serde(default)]
    pub driver: Option<tenon_types::DriverTraits>,
    #[serde(default)]
    pub signer: Signer,
    pub origin: Option<Origin>,
    pub size: u64,
    pub installed_at: String,
    /// What was current before this one, and so where a rollback from it leads.
    pub replaced: Option<Digest>,
    pub allow_missing_imports: bool,
    pub built_in: bool,
    /// Why the host ended it as a canary.
    pub withdrawn: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkspaceRecord {
    pub id: WorkspaceId,
    pub name: WorkspaceName,
    pub mount: Option<Mount>,
    pub created_at: String,
    #[serde(default)]
    pub quota: Quota,
    #[serde(default)]
    pub members: BTreeMap<Member, Role>,
    /// By a tool's name, or a glob pattern.
    #[serde(default)]
    pub policy: BTreeMap<String, Policy>,
    #[serde(default)]
    pub models: BTreeMap<ModelName, Model>,
    #[serde(default)]
    pub budgets: BTreeMap<BudgetName, Budget>,
}

/// A plugin as one workspace enables it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BindingRecord {
    pub workspace: WorkspaceId,
    /// What its tools' names begin with: the plugin's own name, unless this is a second copy.
    pub name: PluginName,
    pub plugin: PluginName,
    #[serde(deserialize_with = "crate::stored_hosts::grant")]
    pub grant: Grant,
    pub pin: Option<Digest>,
    /// Random. The placeholders of its secrets follow from it.
    #[serde(default)]
    pub salt: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TokenRecord {
    /// Of the token, which is itself never stored.
    pub hash: Digest,
    /// Absent for a sign-in, which has its owner's rights everywhere.
    pub workspace: Option<WorkspaceId>,
    pub role: Role,
    pub name: Option<String>,
    pub created_at: String,
    pub expires_at: Option<Timestamp>,
    #[serde(default)]
    pub tools: Vec<String>,
    pub owner: Option<Person>,
    /// For a sign-in as the administrator, the hash of the `admin.token` that it ends with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub administrator: Option<Digest>,
    /// Present if it signs requests. It then does not work as a bearer token.
    pub signing_key: Option<Sealed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub name: UserName,
    /// As the OIDC issuer last gave them.
    pub groups: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UserRecord {
    pub name: UserName,
    /// An Argon2 hash in the PHC format.
    pub password: Option<String>,
    /// The hash of the code that sets the password, and when it stops working.
    pub invitation: Option<(Digest, Timestamp)>,
    pub host_admin: bool,
    pub disabled: bool,
    pub created_at: String,
}

/// Text under AES-256-GCM.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sealed {
    /// Which master key.
    pub key: String,
    /// Base64 of the nonce, the ciphertext and the tag.
    pub data: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SecretRecord {
    pub workspace: WorkspaceId,
    pub name: SecretName,
    #[serde(deserialize_with = "crate::stored_hosts::terms")]
    pub terms: SecretTerms,
    /// The key, or an OAuth client's secret.
    pub value: Option<Sealed>,
    /// A host administrator set it, so its token URL may lead to a private address.
    pub is_trusted: bool,
    pub updated_at: String,
}

/// One person's value of a secret, or the tokens that an OAuth authorisation gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CredentialRecord {
    pub workspace: WorkspaceId,
    pub secret: SecretName,
    /// Empty where the secret is not personal.
    pub holder: String,
    pub value: Sealed,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApprovalRecord {
    pub workspace: WorkspaceId,
    pub id: String,
    pub status: ApprovalStatus,
    pub who: String,
    pub tool: String,
    pub digest: Digest,
    /// JSON with its keys in order, kept as text so that the database cannot change a number.
    pub arguments: String,
    pub asked_at: Timestamp,
    pub expires_at: Timestamp,
    pub decided_by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentRecord {
    pub workspace: WorkspaceId,
    pub name: AgentName,
    /// Random. Its versions are documents under it.
    pub id: String,
    pub created_by: String,
    /// The active one, of which `definition` is a copy.
    pub version: u32,
    pub latest: u32,
    /// Where rollbacks lead, with the next one last.
    pub replaced: Vec<u32>,
    pub definition: Agent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TriggerRecord {
    pub workspace: WorkspaceId,
    pub name: TriggerName,
    /// Random. Its history is under it.
    pub id: String,
    /// Random, and new at each change, which voids the slot that was waiting.
    pub revision: String,
    pub definition: Trigger,
    pub creator: Mandate,
    /// A host administrator set it, so its URL may lead to a private address.
    pub is_trusted: bool,
    pub secret: Option<Sealed>,
}

/// Whose rights a run or a trigger has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mandate {
    pub actor: Actor,
    pub holder: Holder,
    pub member_at_most: bool,
    /// An event caused the work.
    pub is_reaction: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    Administrator,
    Token { hash: Digest },
    Person { person: Person, only_in: Option<String> },
    EndUser { minter: Digest, workspace: WorkspaceId, master_key: String, tools: Vec<String> },
    Plugin { workspace: WorkspaceId },
    Device { workspace: WorkspaceId, id: String, revision: u64 },
}

impl AgentRecord {
    #[must_use]
    pub fn activating(mut self, version: u32, definition: Agent) -> Self {
        const DEEPEST_ROLLBACK: usize = 100;
        self.replaced.push(self.version);
        self.replaced.drain(..self.replaced.len().saturating_sub(DEEPEST_ROLLBACK));
        Self { version, definition, ..self }
    }
}

impl Document for AgentVersion {
    const KIND: &'static str = "agent-version";
}

impl Document for Firing {
    const KIND: &'static str = "firing";
}

impl Document for Project {
    const KIND: &'static str = "project";
}

pub struct Records {
    pub plugins: Vec<PluginRecord>,
    pub workspaces: Vec<WorkspaceRecord>,
    pub bindings: Vec<BindingRecord>,
    pub tokens: Vec<TokenRecord>,
    pub users: Vec<UserRecord>,
    pub secrets: Vec<SecretRecord>,
    pub credentials: Vec<CredentialRecord>,
    pub approvals: Vec<ApprovalRecord>,
    pub agents: Vec<AgentRecord>,
    pub triggers: Vec<TriggerRecord>,
}

macro_rules! stored {
    ($record:ty, $table:literal, |$this:ident| $key:expr) => {
        impl $record {
            pub(crate) const TABLE: &str = $table;

            pub fn save(&self) -> Write {
                self.delete().with_document(self)
            }

            pub fn delete(&self) -> Write {
                let $this = self;
                Write::delete(Self::TABLE, $key)
            }
        }
    };
}

stored!(PluginRecord, "plugin", |plugin| plugin.name.to_string());
stored!(WorkspaceRecord, "workspace", |workspace| workspace.name.to_string());
stored!(BindingRecord, "binding", |binding| format!("{}/{}", binding.workspace, binding.name));
stored!(TokenRecord, "token", |token| token.hash.hex());
stored!(UserRecord, "user", |user| user.name.to_string());
stored!(SecretRecord, "secret", |secret| format!("{}/{}", secret.workspace, secret.name));
stored!(CredentialRecord, "credential", |it| format!(
    "{}/{}/{}",
    it.workspace, it.secret, it.holder
));
stored!(ApprovalRecord, "approval", |approval| format!("{}/{}", approval.workspace, approval.id));
stored!(AgentRecord, "agent", |agent| format!("{}/{}", agent.workspace, agent.name));
stored!(TriggerRecord, "trigger", |trigger| format!("{}/{}", trigger.workspace, trigger.name));

impl Records {
    /// The ids of the master keys that they need.
    pub fn master_keys(&self) -> BTreeSet<String> {
        let sealed = (self.secrets.iter().flat_map(|secret| &secret.value))
            .chain(self.tokens.iter().flat_map(|token| &token.signing_key))
            .chain(self.triggers.iter().flat_map(|trigger| &trigger.secret))
            .chain(self.credentials.iter().map(|credential| &credential.value));
        sealed.map(|sealed| sealed.key.clone()).collect()
    }

    pub(crate) async fn read(database: &Database) -> Result<Self> {
        // The two that grow with the workspaces are read side by side.
        let own = database.clone();
        let bindings = tokio::spawn(async move { read_table(&own, BindingRecord::TABLE).await });
        Ok(Self {
            plugins: read_table(database, PluginRecord::TABLE).await?,
            workspaces: read_table(database, WorkspaceRecord::TABLE).await?,
            bindings: bindings
                .await
                .map_err(|panic| Error::internal("read the grants", panic))??,
            tokens: read_table(database, TokenRecord::TABLE).await?,
            users: read_table(database, UserRecord::TABLE).await?,
            secrets: read_table(database, SecretRecord::TABLE).await?,
            credentials: read_table(database, CredentialRecord::TABLE).await?,
            approvals: read_table(database, ApprovalRecord::TABLE).await?,
            agents: read_table(database, AgentRecord::TABLE).await?,
            triggers: read_table(database, TriggerRecord::TABLE).await?,
        })
    }
}

async fn read_table<T: DeserializeOwned>(database: &Database, table: &str) -> Result<Vec<T>> {
    let documents = database.run(&format!("SELECT VALUE document FROM {table}"), vec![]).await?;
    serde_json::from_value(documents)
        .map_err(|cause| Error::internal(format_args!("read the {table} records"), cause))
}
