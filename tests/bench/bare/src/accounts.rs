//! The ledger fixture's `balance`, as a read by record id on an embedded SurrealDB, and one instance.

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use surrealdb::Surreal;
use surrealdb::engine::local::Db;
use surrealdb::types::Value;

use crate::{Answer, WordCount, answer};

const METHODS: &str = "/v1/workspaces/default/services/ledger/methods";

struct Accounts {
    database: Surreal<Db>,
    tool: Arc<WordCount>,
}

#[derive(Deserialize)]
struct Opening {
    accounts: Vec<String>,
    points: i64,
}

#[derive(Deserialize)]
struct Question {
    account: String,
}

pub(crate) fn routes(database: Surreal<Db>, tool: Arc<WordCount>) -> Router {
    let routes = Router::new()
        .route(&format!("{METHODS}/open"), post(open))
        .route(&format!("{METHODS}/balance"), post(balance))
        .route(&format!("{METHODS}/balance-with-no-instance"), post(balance_with_no_instance));
    routes.with_state(Arc::new(Accounts { database, tool }))
}

async fn open(State(it): State<Arc<Accounts>>, Json(opening): Json<Opening>) -> Answer {
    let create = "FOR $key IN $keys { CREATE type::record('accounts', $key) SET points = $points }";
    let query =
        it.database.query(create).bind(("keys", opening.accounts)).bind(("points", opening.points));
    answer(query.await.and_then(|reply| reply.check()).map(|_| 0).map_err(Into::into))
}

async fn balance(State(it): State<Arc<Accounts>>, Json(question): Json<Question>) -> Answer {
    let instance = it.tool.call(&question.account).await;
    answer(instance.and(it.points(question).await))
}

async fn balance_with_no_instance(
    State(it): State<Arc<Accounts>>,
    Json(question): Json<Question>,
) -> Answer {
    answer(it.points(question).await)
}

impl Accounts {
    async fn points(&self, Question { account }: Question) -> Result<u32> {
        let record: Option<Value> = self.database.select(("accounts", account)).await?;
        Ok(record.context("no such account")?.get("points").clone().into_t::<i64>()?.try_into()?)
    }
}
