//! The log of changes to the set-up. Each has the next revision number, and lists the records that it
//! wrote. A node that is behind reads those records as they are now.

use serde::Serialize;
use serde::de::DeserializeOwned;
use surrealdb::types::{RecordId, RecordIdKey, SurrealValue, Value};
use tenon_types::{Error, Result};

use super::Cluster;
use crate::{
    AgentRecord, ApprovalRecord, BindingRecord, CredentialRecord, DeviceRecord, Document,
    PluginRecord, SecretRecord, TokenRecord, TriggerRecord, UserRecord, WorkspaceRecord, Write,
    write,
};

/// A node that lags by more has long been evicted.
const KEPT: u64 = 10_000;

/// Each by its key. `None` has been deleted.
pub type Edited<T> = Vec<(String, Option<T>)>;

#[derive(Default)]
pub struct Edits {
    pub plugins: Edited<PluginRecord>,
    pub workspaces: Edited<WorkspaceRecord>,
    pub bindings: Edited<BindingRecord>,
    pub tokens: Edited<TokenRecord>,
    pub users: Edited<UserRecord>,
    pub secrets: Edited<SecretRecord>,
    pub credentials: Edited<CredentialRecord>,
    pub approvals: Edited<ApprovalRecord>,
    pub agents: Edited<AgentRecord>,
    pub triggers: Edited<TriggerRecord>,
    pub devices: Edited<DeviceRecord>,
}

pub struct News<Note> {
    pub revision: u64,
    /// One for each change, oldest first.
    pub notes: Vec<Note>,
    pub edits: Edits,
}

impl Cluster {
    pub async fn revision(&self) -> Result<u64> {
        let revision = self.database.run::<i64>("cluster:revision.document ?? 0", Vec::new());
        Ok(revision.await? as u64)
    }

    /// Stores `writes` as the change after `revision`. It never leaves in doubt whether it has.
    pub async fn commit(
        &self,
        revision: u64,
        writes: Vec<Write>,
        note: &impl Serialize,
    ) -> Result<()> {
        let commit = format!(
            "IF (cluster:revision.document ?? 0) + 1 = $number {{
                UPSERT cluster:revision SET document = $number RETURN NONE;
                CREATE $change SET mark = $mark, ids = $ids, note = $note RETURN NONE;
                DELETE $expired; {}; true
            }} ELSE {{ $change.mark = $mark }}",
            write::APPLY
        );
        let ids: Vec<_> =
            writes.iter().filter(|it| is_followed(&it.id)).map(|it| it.id.clone()).collect();
        let variables = vec![
            ("number", (revision as i64 + 1).into_value()),
            ("change", change(revision + 1)),
            ("expired", change(revision.saturating_sub(KEPT))),
            ("mark", super::new_id()?.into_value()),
            ("ids", ids.into_value()),
            ("note", serde_json::json!(note).to_string().into_value()),
            ("writes", write::pairs(writes)),
        ];
        match self.database.insist(&commit, variables).await? {
            true => Ok(()),
            false => Err(Error::internal("store the change", "another node has been quicker")),
        }
    }

    /// `None` where there has been none.
    pub async fn changes_after<Note: DeserializeOwned>(
        &self,
        seen: u64,
    ) -> Result<Option<News<Note>>> {
        let read = format!(
            "LET $revision = cluster:revision.document ?? 0;
            LET $changes = IF $revision > {seen} {{ SELECT ids, note FROM change:{seen}>.. }} ELSE {{ [] }};
            [$revision, $changes.note, array::group($changes.ids).map(|$id| [$id, $id.document])]"
        );
        let (revision, notes, rows): (i64, Vec<String>, Vec<(RecordId, Value)>) =
            self.database.run(&read, Vec::new()).await?;
        if revision as u64 == seen {
            return Ok(None);
        }
        if revision as u64 != seen + notes.len() as u64 {
            // It has fallen too far behind, or the database has been put back to an earlier state.
            self.membership.evicted.cancel();
            return Err(Error::internal("follow the changes", "the database no longer has them"));
        }
        let mut edits = Edits::default();
        rows.into_iter().try_for_each(|(id, document)| edits.add(id, document))?;
        let notes = notes.iter().map(|it| serde_json::from_str(it).map_err(unreadable));
        Ok(Some(News { revision: revision as u64, notes: notes.collect::<Result<_>>()?, edits }))
    }
}

impl Edits {
    fn add(&mut self, id: RecordId, document: Value) -> Result<()> {
        fn push<T: DeserializeOwned>(to: &mut Edited<T>, key: &str, document: Value) -> Result<()> {
            let record = match document {
                Value::None => Ok(None),
                Value::Bytes(json) => serde_json::from_slice(&json),
                other => serde_json::from_value(other.into_json_value()),
            };
            to.push((key.into(), record.map_err(unreadable)?));
            Ok(())
        }
        if let Some(key) = device_key(&id) {
            return push(&mut self.devices, key, document);
        }
        let RecordIdKey::String(key) = &id.key else { return Ok(()) };
        match id.table.as_str() {
            PluginRecord::TABLE => push(&mut self.plugins, key, document),
            WorkspaceRecord::TABLE => push(&mut self.workspaces, key, document),
            BindingRecord::TABLE => push(&mut self.bindings, key, document),
            TokenRecord::TABLE => push(&mut self.tokens, key, document),
            UserRecord::TABLE => push(&mut self.users, key, document),
            SecretRecord::TABLE => push(&mut self.secrets, key, document),
            CredentialRecord::TABLE => push(&mut self.credentials, key, document),
            ApprovalRecord::TABLE => push(&mut self.approvals, key, document),
            AgentRecord::TABLE => push(&mut self.agents, key, document),
            TriggerRecord::TABLE => push(&mut self.triggers, key, document),
            _ => Ok(()),
        }
    }
}

/// Whether nodes may hold it in memory.
fn is_followed(id: &RecordId) -> bool {
    matches!(id.key, RecordIdKey::String(_)) || device_key(id).is_some()
}

fn device_key(id: &RecordId) -> Option<&str> {
    let RecordIdKey::Array(parts) = &id.key else { return None };
    match &parts[..] {
        [_, Value::String(kind), Value::String(key)] if kind == DeviceRecord::KIND => Some(key),
        _ => None,
    }
}

fn change(number: u64) -> Value {
    RecordId::new("change", number as i64).into_value()
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::internal("read another node's change", cause)
}
