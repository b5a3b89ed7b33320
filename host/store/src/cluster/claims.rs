//! Named locks. One holds until it is dropped, or its node is evicted.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use parking_lot::Mutex;
use surrealdb::types::{RecordId, SurrealValue, Value};
use tenon_types::{Error, Result};
use tokio::sync::OwnedMutexGuard;

use crate::database::Database;

/// A row that names this very node is left over, since only one here at a time gets this far.
const TAKE: &str = "LET $holder = $claim.node;
    IF $holder IS NONE OR $holder = $node OR $holder.renewed IS NONE {
        UPSERT $claim SET node = $node, mark = $mark RETURN NONE; true
    } ELSE { false }";
const RELEASE: &str = "IF $claim.mark = $mark { DELETE $claim }";

type Queue = tokio::sync::Mutex<()>;

pub(super) struct Claims {
    database: Database,
    node: Arc<str>,
    /// Only the first of those who want one here asks the database.
    queues: Mutex<HashMap<String, Weak<Queue>>>,
}

pub struct Claim {
    /// Tells this holding from any other.
    pub token: String,
    name: String,
    claims: Arc<Claims>,
    /// Kept until the row is gone, so that those who wait elsewhere get their chance.
    place: Option<OwnedMutexGuard<()>>,
}

impl Claims {
    pub(super) fn new(database: Database, node: Arc<str>) -> Arc<Self> {
        Arc::new(Self { database, node, queues: Mutex::default() })
    }

    pub(super) async fn take(self: &Arc<Self>, name: &str) -> Result<Claim> {
        let mut claim = self.draft(name, self.queue(name).lock_owned().await)?;
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(2))
            .with_max_delay(Duration::from_millis(40))
            .without_max_times()
            .with_jitter();
        for pause in pauses.build() {
            match claim.ask().await? {
                (taken, true) => return Ok(taken),
                (refused, false) => claim = refused,
            }
            tokio::time::sleep(pause).await;
        }
        Ok(claim)
    }

    pub(super) async fn try_take(self: &Arc<Self>, name: &str) -> Result<Option<Claim>> {
        let Ok(place) = self.queue(name).try_lock_owned() else { return Ok(None) };
        let (claim, is_taken) = self.draft(name, place)?.ask().await?;
        Ok(is_taken.then_some(claim))
    }

    pub(super) async fn is_held(&self, name: &str, token: &str) -> Result<bool> {
        let check = "$claim.mark = $mark AND $claim.node.renewed IS NOT NONE";
        self.database.run(check, self.variables(name, token)).await
    }

    pub(super) async fn is_held_by_any(&self, name: &str) -> Result<bool> {
        self.database.run("$claim.node.renewed IS NOT NONE", self.variables(name, "")).await
    }

    fn queue(&self, name: &str) -> Arc<Queue> {
        let mut queues = self.queues.lock();
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| queue.strong_count() > 0);
        }
        let known = queues.entry(name.into()).or_default();
        let queue = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&queue);
        queue
    }

    fn draft(self: &Arc<Self>, name: &str, place: OwnedMutexGuard<()>) -> Result<Claim> {
        let token = super::new_id()?;
        Ok(Claim { token, name: name.into(), claims: self.clone(), place: Some(place) })
    }

    fn variables(&self, name: &str, token: &str) -> Vec<(&'static str, Value)> {
        vec![
            ("claim", RecordId::new("claim", name).into_value()),
            ("node", RecordId::new("node", &*self.node).into_value()),
            ("mark", token.to_owned().into_value()),
        ]
    }
}

impl Claim {
    /// In a task of its own. If the caller left midway, the release could overtake the request.
    async fn ask(self) -> Result<(Self, bool)> {
        let asked = tokio::spawn(async move {
            let variables = self.claims.variables(&self.name, &self.token);
            let is_taken = self.claims.database.insist(TAKE, variables).await?;
            Ok((self, is_taken))
        });
        asked.await.map_err(|panic| Error::internal("take a claim", panic))?
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let (claims, place) = (self.claims.clone(), self.place.take());
        let (variables, name) = (claims.variables(&self.name, &self.token), self.name.clone());
        runtime.spawn(async move {
            // One that stayed behind would hold up the others for as long as this node lives.
            for _ in 0..60 {
                match claims.database.insist::<Value>(RELEASE, variables.clone()).await {
                    Ok(_) => break,
                    Err(error) => tracing::debug!("cannot release `{name}` yet: {error}"),
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            drop(place);
        });
    }
}
