//! What models have been used for. A row's id is `[workspace, day, key]`, so a span of days is a range.

use serde::{Deserialize, Serialize};
use surrealdb::types::{Array, RecordId, SurrealValue, Value};
use tenon_types::model::{Money, UsageRow};
use tenon_types::{Error, Result, WorkspaceId};

use crate::Write;
use crate::database::{Database, Rows, start_of};

const ROWS_PER_DELETE: usize = 500;
/// `..` sorts after every string.
const RANGE: &str = "usage:[$workspace, $first]..[$workspace, $last, ..]";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UsageRecord {
    pub row: UsageRow,
    /// By the calls that were running. After a crash it counts as spent.
    pub reserved: Money,
    /// In a cluster, each node has rows of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
}

impl UsageRecord {
    pub fn charge_reserved(&mut self) {
        self.row.cost += std::mem::take(&mut self.reserved);
    }

    pub fn save(&self, workspace: &WorkspaceId) -> Write {
        let UsageRow { day, person, token, model, .. } = &self.row;
        let key = serde_json::json!([person, token, model]).to_string()
            + self.node.as_deref().unwrap_or_default();
        let id = [workspace.to_string(), day.clone().unwrap_or_default(), key];
        let id = RecordId::new("usage", Array::from(id.map(SurrealValue::into_value).to_vec()));
        Write { id, document: Value::None }.with_document(self)
    }
}

pub(crate) async fn read(
    database: &Database,
    workspace: &WorkspaceId,
    days: [&str; 2],
    most: usize,
) -> Result<Vec<UsageRecord>> {
    let select = format!("SELECT VALUE document FROM {} LIMIT {most}", start_of(RANGE));
    let documents = database.run(&select, variables(workspace, days)).await?;
    serde_json::from_value(documents).map_err(|cause| Error::internal("read the usage", cause))
}

pub(crate) async fn delete_all(database: &Database, workspace: &WorkspaceId) -> Result<()> {
    let rows = Rows { database, table: "usage", prefix: vec![workspace.to_string()] };
    rows.delete_all(ROWS_PER_DELETE).await
}

fn variables(workspace: &WorkspaceId, [first, last]: [&str; 2]) -> Vec<(&'static str, Value)> {
    let texts = [("workspace", &**workspace), ("first", first), ("last", last)];
    texts.map(|(name, text)| (name, text.to_owned().into_value())).into()
}
