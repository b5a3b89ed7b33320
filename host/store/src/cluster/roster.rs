//! Who belongs to the cluster. A node is a member for as long as its row exists, and all that it holds
//! ends with that row. It renews the row each second, and any other deletes one that has grown old on
//! the database's clock.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use surrealdb::types::{RecordId, SurrealValue, Value};
use tenon_types::view::{Node, NodeState};
use tenon_types::{Digest, Error, Result, Timestamp};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::database::Database;

const RENEWED_EVERY: Duration = Duration::from_secs(1);
const LEASE: &str = "10s";
/// Half of it, so that no difference in the pace of two clocks matters.
const SURELY_HELD_FOR: Duration = Duration::from_secs(5);
/// After an outage of the database every row is old, and each node needs time to renew its own.
const EVICTS_AFTER: Duration = Duration::from_secs(4);
/// A renewal that has taken longer may have waited out an outage.
const PROMPT: Duration = Duration::from_secs(2);
const LEAVING_TIME: Duration = Duration::from_secs(3);

pub struct Membership {
    /// New for each process.
    pub id: Arc<str>,
    /// The others have found this node dead. It can do nothing more, and has to join anew.
    pub evicted: CancellationToken,
    pub roster: watch::Sender<Roster>,
    database: Database,
    own: Mutex<Node>,
    /// When the last renewal that succeeded was sent.
    renewed_at: Mutex<Instant>,
    /// Renewals take turns, so that no older state or roster follows a newer.
    renewing: tokio::sync::Mutex<()>,
    left: CancellationToken,
}

/// In the order of their ids.
#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Roster(pub Vec<Node>);

impl Roster {
    pub fn has(&self, node: &str) -> bool {
        self.0.iter().any(|it| it.id == node)
    }

    /// Who should do the work named `key`. Few keys move when a node comes or goes.
    pub fn chosen_for(&self, key: &str) -> Option<&str> {
        let serving = self.0.iter().filter(|it| it.state == NodeState::Serving);
        serving.max_by_key(|it| Digest::of(format!("{} {key}", it.id))).map(|it| &*it.id)
    }
}

impl Membership {
    pub(super) async fn begin(database: Database) -> Result<Arc<Self>> {
        let id = super::new_id()?;
        let own = Node {
            id: id.clone(),
            machine: sysinfo::System::host_name().unwrap_or_default(),
            url: None,
            version: env!("CARGO_PKG_VERSION").into(),
            state: NodeState::Starting,
            started_at: Timestamp::now(),
        };
        let membership = Arc::new(Self {
            id: id.into(),
            evicted: CancellationToken::new(),
            roster: watch::Sender::default(),
            database,
            own: Mutex::new(own),
            renewed_at: Mutex::new(Instant::now()),
            renewing: Default::default(),
            left: CancellationToken::new(),
        });
        let create = "CREATE $node SET renewed = time::now(), document = $own";
        membership.database.run::<Value>(create, membership.variables()).await?;
        membership.renew().await?;
        tokio::spawn(membership.left.clone().run_until_cancelled_owned(membership.clone().keep()));
        Ok(membership)
    }

    /// Fences all that this node does.
    pub(super) fn guard(&self) -> String {
        format!(
            "IF node:`{}`.renewed IS NONE {{ THROW 'this node has lost its lease' }}; ",
            self.id
        )
    }

    /// For a write that the guard cannot cover. If this passes after it, a member has made it.
    pub(crate) async fn check_lease(&self) -> Result<()> {
        match self.renewed_at().elapsed() < SURELY_HELD_FOR {
            true => Ok(()),
            false => self.renew().await,
        }
    }

    /// The others learn of it with the next renewal.
    pub fn describe(&self, edit: impl FnOnce(&mut Node)) {
        edit(&mut self.own.lock());
    }

    pub fn renewed_at(&self) -> Instant {
        *self.renewed_at.lock()
    }

    pub fn is_chosen_for(&self, key: &str) -> bool {
        self.roster.borrow().chosen_for(key) == Some(&self.id)
    }

    /// The roster may be a second old, so only the database can say that a node is gone.
    pub async fn has(&self, node: &str) -> Result<bool> {
        if self.roster.borrow().has(node) {
            return Ok(true);
        }
        let node = vec![("node", RecordId::new("node", node).into_value())];
        self.database.run("$node.renewed IS NOT NONE", node).await
    }

    pub async fn until_gone(&self, node: &str) {
        let mut roster = self.roster.subscribe();
        while self.has(node).await.unwrap_or(true) && roster.changed().await.is_ok() {}
    }

    /// Also brings the roster up to date.
    pub async fn renew(&self) -> Result<()> {
        const RENEW: &str = "UPDATE $node SET renewed = time::now(), document = $own RETURN NONE;
            SELECT VALUE document FROM node";
        let (_turn, sent_at) = (self.renewing.lock().await, Instant::now());
        let roster = serde_json::from_value(self.database.run(RENEW, self.variables()).await?);
        let roster: Roster = roster.map_err(|cause| Error::internal("read the nodes", cause))?;
        if !roster.has(&self.id) {
            self.evicted.cancel();
            return Err(Error::internal("renew this node's lease", "it has run out"));
        }
        *self.renewed_at.lock() = sent_at;
        self.roster.send_if_modified(|known| std::mem::replace(known, roster) != *known);
        Ok(())
    }

    /// Lets the others take over at once. Without it, they wait for the lease to run out.
    pub async fn leave(&self) {
        self.left.cancel();
        let delete = self.database.run::<Value>("DELETE $node", self.variables());
        let _ = timeout(LEAVING_TIME, delete).await;
    }

    async fn keep(self: Arc<Self>) {
        let mut steady_since = Instant::now();
        while !self.evicted.is_cancelled() {
            let before = Instant::now();
            sleep(RENEWED_EVERY).await;
            let renewed = self.renew().await;
            if renewed.is_err() || before.elapsed() > RENEWED_EVERY + PROMPT {
                steady_since = Instant::now();
            }
            let evicted = async {
                renewed?;
                if steady_since.elapsed() > EVICTS_AFTER { self.evict().await } else { Ok(()) }
            };
            if let Err(error) = evicted.await {
                tracing::warn!("{error}");
            }
        }
    }

    /// It does nothing if it has itself been held up, since the others may have been too.
    async fn evict(&self) -> Result<()> {
        let evict = format!(
            "IF $node.renewed > time::now() - 2s {{
                (DELETE node WHERE renewed < time::now() - {LEASE} RETURN BEFORE).document.id
            }} ELSE {{ [] }}"
        );
        for node in self.database.run::<Vec<String>>(&evict, self.variables()).await? {
            tracing::warn!("the node {node} has not renewed its lease in {LEASE}, and is evicted");
        }
        Ok(())
    }

    fn variables(&self) -> Vec<(&'static str, Value)> {
        let own = serde_json::json!(*self.own.lock()).into_value();
        vec![("node", RecordId::new("node", &*self.id).into_value()), ("own", own)]
    }
}
