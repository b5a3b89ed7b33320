//! A migration on one node keeps the calls of every node away from the old data.

use std::sync::Arc;
use std::time::Duration;

use tenon_store::{DepotRecord, TURN};
use tenon_types::Result;
use tokio::time::sleep;

use super::premises::PLACES;
use crate::Kernel;
use crate::cluster::{Node, Question};

/// For the calls that are running there.
const LONGEST_DRAIN: Duration = Duration::from_secs(10 * 60);
const PAUSE: Duration = Duration::from_millis(100);

impl Node {
    /// Until this node's turn ends.
    pub(super) async fn shut_elsewhere(&self, depot: &DepotRecord) -> Result<()> {
        // A node begins to serve within its own turn, so the roster is now complete.
        self.cluster.membership.renew().await?;
        let question = Question::Shut { depot: depot.clone(), turn: self.turn() };
        self.ask_all_within(LONGEST_DRAIN, &question).await
    }
}

impl Kernel {
    /// Returns once no call is inside. It needs no further message, which could be lost.
    pub(crate) async fn keep_shut(self: &Arc<Self>, depot: DepotRecord, turn: String) {
        let (kernel, premises) = (self.clone(), self.premises_of(self.store.depot(&depot)));
        let drained = premises.door.clone().acquire_many_owned(PLACES).await;
        premises.depot.until_quiet().await;
        tokio::spawn(async move {
            let Some(node) = &kernel.node else { return };
            let is_replaced = loop {
                sleep(PAUSE).await;
                if let Ok(Some(is_replaced)) = kernel.outcome_of_turn(node, &depot, &turn).await {
                    break is_replaced;
                }
            };
            if is_replaced {
                kernel.bind_again(node, &depot.workspace, &depot.name).await;
                premises.door.close();
                premises.depot.abandon();
            }
            drop(drained);
        });
    }

    /// Whether it has replaced `depot`. `None` while it lasts.
    async fn outcome_of_turn(
        self: &Arc<Self>,
        node: &Node,
        depot: &DepotRecord,
        turn: &str,
    ) -> Result<Option<bool>> {
        if node.cluster.is_claimed(TURN, turn).await? {
            return Ok(None);
        }
        self.catch_up().await?;
        let (documents, key) = (
            self.store.documents(Some(&depot.workspace)),
            DepotRecord::key(&depot.plugin, &depot.name),
        );
        Ok(Some(documents.get(&key).await?.as_ref() != Some(depot)))
    }
}
