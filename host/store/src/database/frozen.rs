//! A transaction that stays open and is never committed, and so shows one moment for as long as it lasts.

use std::sync::Arc;

use surrealdb::method::Transaction;
use surrealdb::types::Value;
use surrealdb::{Connection, Surreal};
use tenon_types::Result;
use tokio::runtime::Handle;

use super::{Database, Engine, RECORDS, bound, unusable};

pub(super) struct Frozen<C: Connection> {
    moment: Arc<Moment<C>>,
    database: String,
}

/// Until it is cancelled, the engine keeps every version that it can see.
struct Moment<C: Connection> {
    transaction: Option<Transaction<C>>,
    runtime: Handle,
}

impl<C: Connection> Frozen<C> {
    pub(super) async fn begin(client: Surreal<C>) -> Result<Database> {
        let transaction = Some(client.begin().await.map_err(unusable)?);
        let moment = Arc::new(Moment { transaction, runtime: Handle::current() });
        Ok(Database::of(Self { moment, database: RECORDS.into() }))
    }
}

#[async_trait::async_trait]
impl<C: Connection> Engine for Frozen<C> {
    async fn query(&self, block: &str, variables: &[(&str, Value)]) -> Result<Value> {
        let Some(transaction) = &self.moment.transaction else { return Ok(Value::None) };
        let query = transaction.query(format!("USE DB {}; {block}", self.database));
        bound(query, variables).await.and_then(|mut answers| answers.take(1)).map_err(unusable)
    }

    async fn beside(&self, name: &str) -> Result<Database> {
        Ok(Database::of(Self { moment: self.moment.clone(), database: name.into() }))
    }

    async fn freeze(&self) -> Result<Database> {
        self.beside(&self.database).await
    }
}

impl<C: Connection> Drop for Moment<C> {
    fn drop(&mut self) {
        if let Some(transaction) = self.transaction.take() {
            self.runtime.spawn(transaction.cancel().into_future());
        }
    }
}
