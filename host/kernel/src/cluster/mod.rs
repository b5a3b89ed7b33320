//! What a host does as one node of several. docs/cluster.md has the promises.
//!
//! Each node serves from its own snapshot, as a single host does. Changes take turns across the
//! cluster, and the other nodes adopt each from the database.

mod adopt;
mod follow;
mod settle;
mod talk;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_store::{Cluster, Roster};
use tenon_types::view::{NodeState, Nodes};
use tenon_types::{Code, Error, Result};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep};

use self::settle::Unsettled;
pub(crate) use self::talk::{Notice, Question, unanswered};
use crate::devices::Sightings;
use crate::{Action, Kernel, Principal};

/// Well within the lease, so that a node has stopped before another takes over.
const SERVES_FOR: Duration = Duration::from_secs(5);

pub(crate) struct Node {
    pub(crate) cluster: Arc<Cluster>,
    /// Of the last change that the snapshot has. Only the holder of the local turn moves it.
    revision: watch::Sender<u64>,
    /// The snapshot had every change that was stored by then.
    current_at: Mutex<Instant>,
    /// The token of this node's latest claim of the turn.
    turn: Mutex<String>,
    unsettled: Mutex<Unsettled>,
    is_unsettled: Notify,
    pub(crate) sightings: Sightings,
}

/// A single machine has none.
pub struct RosterChanges(Option<watch::Receiver<Roster>>);

impl RosterChanges {
    pub async fn changed(&mut self) {
        match &mut self.0 {
            Some(roster) => drop(roster.changed().await),
            None => std::future::pending().await,
        }
    }
}

impl Node {
    pub(crate) fn new(cluster: Arc<Cluster>, revision: u64) -> Self {
        Self {
            cluster,
            revision: watch::Sender::new(revision),
            current_at: Mutex::new(Instant::now()),
            turn: Mutex::default(),
            unsettled: Mutex::default(),
            is_unsettled: Notify::new(),
            sightings: Sightings::default(),
        }
    }

    pub(crate) fn id(&self) -> &Arc<str> {
        &self.cluster.membership.id
    }

    fn is_in_touch(&self) -> bool {
        let membership = &self.cluster.membership;
        let heard_at = membership.renewed_at().min(*self.current_at.lock());
        heard_at.elapsed() < SERVES_FOR && !membership.evicted.is_cancelled()
    }

    /// The others choose who does what by it.
    pub(crate) async fn become_now(&self, state: NodeState) -> Result<()> {
        self.cluster.membership.describe(|own| own.state = state);
        self.cluster.membership.renew().await.inspect(|()| self.tell(&Notice::Roster))
    }
}

impl Kernel {
    pub fn cluster(&self) -> Option<&Arc<Cluster>> {
        self.store.cluster()
    }

    /// Fails on a node that may have missed a revocation.
    pub fn check_in_touch(&self) -> Result<()> {
        match self.node.as_ref().is_none_or(Node::is_in_touch) {
            true => Ok(()),
            false => Err(Error {
                retry_after: Some(1),
                ..Error::new(Code::Unavailable, "this node is out of touch with its database")
                    .hint("try again shortly, or on another node")
            }),
        }
    }

    /// For work that has been accepted, and so waits where a request would be refused.
    pub(crate) async fn until_in_touch(&self) {
        while !self.node.as_ref().is_none_or(Node::is_in_touch) {
            Box::pin(sleep(Duration::from_millis(50))).await;
        }
    }

    /// Whether this node should do the work named `key`. Two may think so for a moment.
    pub fn is_chosen_for(&self, key: &str) -> bool {
        self.cluster().is_none_or(|cluster| cluster.membership.is_chosen_for(key))
    }

    pub fn watch_roster(&self) -> RosterChanges {
        RosterChanges(self.cluster().map(|cluster| cluster.membership.roster.subscribe()))
    }

    /// Oldest first.
    pub fn nodes(&self, principal: &Principal) -> Result<Nodes> {
        self.authorise_host(principal, Action::ReadHostRecords)?;
        let membership = self.cluster().map(|cluster| &cluster.membership);
        let mut nodes = membership.map(|it| it.roster.borrow().0.clone()).unwrap_or_default();
        nodes.sort_by_key(|node| node.started_at);
        Ok(Nodes { nodes, own: membership.map(|it| it.id.to_string()) })
    }

    /// Not among the chores, since the runs that a stopping host lets finish still need it.
    pub(crate) async fn keep_in_touch(self: Arc<Self>) {
        let Some(node) = &self.node else { return };
        let drain = async {
            self.until_ready().await;
            while !self.is_draining() {
                sleep(Duration::from_millis(100)).await;
            }
            let _ = node.become_now(NodeState::Draining).await;
        };
        tokio::join!(
            self.keep_following(node),
            self.keep_settling(node),
            self.keep_listening(node),
            self.keep_sighting(node),
            drain,
        );
    }
}
