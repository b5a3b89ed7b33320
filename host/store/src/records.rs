//! What operators have set up. These types are the stored format: a change needs a migration, unless
//! it adds a field that has a default.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use surrealdb::types::{RecordId, SurrealValue, Value};
use tenon_types::{
    Digest, Error, Grant, Mount, PluginName, Result, Role, WorkspaceId, WorkspaceName,
};

use crate::database::Database;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginRecord {
    pub name: PluginName,
    pub current: Digest,
    /// Oldest first.
    pub versions: Vec<VersionRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VersionRecord {
    pub digest: Digest,
    /// From the manifest.
    pub version: Option<String>,
    pub size: u64,
    pub installed_at: String,
    /// What was current before this one, and so where a rollback from it leads.
    pub replaced: Option<Digest>,
    pub allow_missing_imports: bool,
    pub built_in: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkspaceRecord {
    pub id: WorkspaceId,
    pub name: WorkspaceName,
    pub mount: Option<Mount>,
    pub created_at: String,
}

/// A plugin as one workspace enables it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BindingRecord {
    pub workspace: WorkspaceId,
    /// What its tools' names begin with: the plugin's own name, unless this is a second copy.
    pub name: PluginName,
    pub plugin: PluginName,
    pub grant: Grant,
    pub pin: Option<Digest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TokenRecord {
    /// Of the token, which is itself never stored.
    pub hash: Digest,
    pub workspace: WorkspaceId,
    pub role: Role,
    pub name: Option<String>,
    pub created_at: String,
}

pub struct Records {
    pub plugins: Vec<PluginRecord>,
    pub workspaces: Vec<WorkspaceRecord>,
    pub bindings: Vec<BindingRecord>,
    pub tokens: Vec<TokenRecord>,
}

/// One step of a transaction.
pub struct Write {
    table: &'static str,
    key: String,
    /// `None` deletes.
    document: Option<serde_json::Value>,
}

macro_rules! stored {
    ($record:ty, $table:literal, |$this:ident| $key:expr) => {
        impl $record {
            const TABLE: &str = $table;

            pub fn save(&self) -> Write {
                Write { document: Some(serde_json::json!(self)), ..self.delete() }
            }

            pub fn delete(&self) -> Write {
                let $this = self;
                Write { table: Self::TABLE, key: $key, document: None }
            }
        }
    };
}

stored!(PluginRecord, "plugin", |plugin| plugin.name.to_string());
stored!(WorkspaceRecord, "workspace", |workspace| workspace.name.to_string());
stored!(BindingRecord, "binding", |binding| format!("{}/{}", binding.workspace, binding.name));
stored!(TokenRecord, "token", |token| token.hash.hex());

impl Records {
    pub(crate) async fn read(database: &Database) -> Result<Self> {
        Ok(Self {
            plugins: read_table(database, PluginRecord::TABLE).await?,
            workspaces: read_table(database, WorkspaceRecord::TABLE).await?,
            bindings: read_table(database, BindingRecord::TABLE).await?,
            tokens: read_table(database, TokenRecord::TABLE).await?,
        })
    }
}

async fn read_table<T: DeserializeOwned>(database: &Database, table: &str) -> Result<Vec<T>> {
    let documents = database.run(&format!("SELECT VALUE document FROM {table}"), vec![]).await?;
    serde_json::from_value(documents)
        .map_err(|cause| Error::internal(format_args!("read the {table} records"), cause))
}

pub(crate) async fn apply(database: &Database, writes: Vec<Write>) -> Result<()> {
    const APPLY: &str = "FOR $write IN $writes {
        IF $write[1] IS NONE { DELETE $write[0] } ELSE { UPSERT $write[0] CONTENT { document: $write[1] } }
    }";
    let pair = |write: Write| {
        vec![RecordId::new(write.table, write.key).into_value(), write.document.into_value()]
    };
    let writes: Vec<Vec<Value>> = writes.into_iter().map(pair).collect();
    database.run::<Value>(APPLY, vec![("writes", writes.into_value())]).await.map(drop)
}
