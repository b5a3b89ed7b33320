//! A SurrealDB server, over one WebSocket.
//!
//! While the connection is down, the client holds statements back and sends them once it is up again.
//! So no statement has a timeout: one that was given up on would still run, at any later time.

use std::sync::Arc;
use std::time::Duration;

use surrealdb::Surreal;
use surrealdb::engine::remote::ws::{Client, Ws, Wss};
use surrealdb::opt::auth::{Namespace, Root};
use surrealdb::opt::{Config, WebsocketConfig};
use surrealdb::types::{ConnectionError, Value};
use tenon_types::{Error, Result};

use super::frozen::Frozen;
use super::{Database, Engine, NAMESPACE, RECORDS, bound, until_no_conflict};
use crate::cluster::Server;

const CONNECTING_TIME: Duration = Duration::from_secs(15);

/// A server allows a connection few sessions, so all databases share one.
struct Remote {
    client: Arc<Surreal<Client>>,
    database: String,
}

impl Database {
    pub(crate) async fn connect(server: &Server) -> Result<Self> {
        let connected = tokio::time::timeout(CONNECTING_TIME, Self::sign_in(server)).await;
        connected.map_err(|_| unreachable(server, "it has not answered"))?
    }

    async fn sign_in(server: &Server) -> Result<Self> {
        let failed = |cause: surrealdb::Error| unreachable(server, cause);
        let config = Config::new().websocket(WebsocketConfig::new().max_message_size(None));
        let endpoint = (server.address(), config.map_err(failed)?);
        let client = match server.is_encrypted() {
            true => Surreal::new::<Wss>(endpoint).await,
            false => Surreal::new::<Ws>(endpoint).await,
        };
        let (client, namespace) = (client.map_err(failed)?, server.path().unwrap_or(NAMESPACE));
        if let Some((username, password)) = server.credentials() {
            let root = Root { username: username.clone(), password: password.clone() };
            if client.signin(root).await.is_err() {
                let user = Namespace { namespace: namespace.into(), username, password };
                client.signin(user).await.map_err(|cause| {
                    Error::invalid(format!("the database at {server} refuses the user: {cause}"))
                        .hint("give --database an owner or editor of the root, or of the namespace")
                })?;
            }
        }
        until_no_conflict(|| client.use_ns(namespace).use_db(RECORDS).into_future()).await?;
        Ok(Self::of(Remote { client: client.into(), database: RECORDS.into() }))
    }
}

#[async_trait::async_trait]
impl Engine for Remote {
    async fn query(&self, block: &str, variables: &[(&str, Value)]) -> Result<Value> {
        // `USE` holds for one request.
        let (text, place) = match &*self.database {
            RECORDS => (block.into(), 0),
            other => (format!("USE DB {other}; {block}"), 1),
        };
        let attempt = || async {
            let mut answers = bound(self.client.query(&*text), variables).await?;
            answers.take::<Value>(place).map_err(lost_if_stopping)
        };
        until_no_conflict(attempt).await
    }

    async fn beside(&self, name: &str) -> Result<Database> {
        self.query(&format!("DEFINE DATABASE IF NOT EXISTS {name}"), &[]).await?;
        Ok(Database::of(Self { client: self.client.clone(), database: name.into() }))
    }

    async fn freeze(&self) -> Result<Database> {
        Frozen::begin(Surreal::clone(&self.client)).await
    }
}

/// A server that is stopping says that a commit was not made, even of one that was. So that tells no more
/// than a lost answer.
fn lost_if_stopping(cause: surrealdb::Error) -> surrealdb::Error {
    match cause.message().contains("The datastore is shutting down") {
        true => {
            surrealdb::Error::connection(cause.message().into(), ConnectionError::ConnectionFailed)
        }
        false => cause,
    }
}

fn unreachable(server: &Server, cause: impl std::fmt::Display) -> Error {
    Error::internal(format_args!("reach the database at {server}"), cause)
        .hint("check --database, and that SurrealDB 3.3 or later is running there")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::tests::failed_commit;
    use crate::database::{CONNECTION_LOST, unusable};

    #[test]
    fn a_commit_that_a_stopping_server_refuses_counts_as_a_lost_answer() {
        for (cause, is_lost) in [("The datastore is shutting down", true), ("WAL error", false)] {
            let error = unusable(lost_if_stopping(failed_commit(cause)));
            assert_eq!(error.message.starts_with(CONNECTION_LOST), is_lost, "{cause}");
        }
    }
}
