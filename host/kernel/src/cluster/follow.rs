//! Changes across nodes: taking the turn, storing one, and hearing of the others'.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use serde::{Deserialize, Serialize};
use tenon_store::{Claim, TURN, Write};
use tenon_types::{Digest, Result, WorkspaceId};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::{Node, Question};
use crate::Kernel;
use crate::records::{AUDIT, Numbers};
use crate::snapshot::Snapshot;

/// With the time that adopting takes, a change holds everywhere within [`SPREADS_IN`], NATS or not.
const POLLED_EVERY: Duration = Duration::from_millis(300);
const SPREADS_IN: Duration = Duration::from_secs(1);
const LONGEST_COMPILATION: Duration = Duration::from_secs(10 * 60);
/// For what only a notice would tell of.
const DEPOTS_TOUCHED_EVERY: Duration = Duration::from_secs(5);
const STORAGE_MEASURED_EVERY: Duration = Duration::from_secs(60);

/// What a change says beside its records. Nodes of two releases exchange it.
#[derive(Serialize, Deserialize)]
pub(super) struct ChangeNote {
    pub(super) narrowed: Vec<Option<WorkspaceId>>,
    pub(super) master_key: String,
}

impl Node {
    pub(crate) async fn claim_turn(&self) -> Result<Claim> {
        let claim = self.cluster.claim(TURN).await?;
        self.turn.lock().clone_from(&claim.token);
        Ok(claim)
    }

    pub(crate) fn turn(&self) -> String {
        self.turn.lock().clone()
    }

    pub(crate) async fn store(
        &self,
        writes: Vec<Write>,
        next: &Snapshot,
        narrowed: &[Option<WorkspaceId>],
    ) -> Result<()> {
        let note = ChangeNote { narrowed: narrowed.into(), master_key: next.keys.id().into() };
        let revision = *self.revision.borrow();
        self.cluster.commit(revision, writes, &note).await
    }

    /// Once this node's own snapshot has the change. When it returns, so have the others'.
    pub(crate) async fn spread(&self) {
        self.revision.send_modify(|revision| *revision += 1);
        let polled_by = Instant::now() + SPREADS_IN;
        if !matches!(timeout_at(polled_by, self.ask_all(&Question::CatchUp)).await, Ok(Ok(()))) {
            sleep_until(polled_by).await;
        }
    }

    /// The blob has been stored.
    pub(crate) async fn compile_everywhere(&self, digest: Digest) -> Result<()> {
        let compiled = self.ask_all_within(LONGEST_COMPILATION, &Question::Compile(digest)).await;
        compiled.map_err(|error| error.context("not every node has compiled it"))
    }

    /// What a change has woken, or gone back to. A node that misses this compiles it afterwards.
    pub(crate) async fn prepare_others(&self, before: &Snapshot, next: &Snapshot) {
        let mut woken = Vec::new();
        for (name, plugin) in &next.plugins {
            let old = before.plugins.get(name);
            let is_new = |digest: &Digest| old.is_none_or(|old| !old.builds.contains_key(digest));
            woken.extend(plugin.builds.keys().copied().filter(is_new));
        }
        for digest in woken {
            if before.ready && self.cluster.bus.is_connected() {
                let _ = self.compile_everywhere(digest).await;
            }
        }
    }
}

impl Kernel {
    /// Returns once the snapshot has every change that was stored before.
    pub async fn catch_up(self: &Arc<Self>) -> Result<()> {
        let Some(node) = &self.node else { return Ok(()) };
        let (asked_at, mut own) = (Instant::now(), node.revision.subscribe());
        let known = *own.borrow();
        let stored = node.cluster.revision().await?;
        tokio::select! {
            biased;
            // The turn may be held for long by this node's own change, which has it all.
            // A database that has been put back is behind, which adopting finds.
            () = until_at(&mut own, stored), if stored >= known => {}
            _turn = self.changing.lock() => self.adopt_changes(node).boxed().await?,
        }
        let mut current_at = node.current_at.lock();
        *current_at = asked_at.max(*current_at);
        Ok(())
    }

    /// For whoever has claimed the turn, and holds the local one too.
    pub(crate) async fn prepare_turn(
        self: &Arc<Self>,
        node: &Node,
        numbers: &mut Numbers,
    ) -> Result<()> {
        self.adopt_changes(node).boxed().await?;
        self.store.last_mark(AUDIT).await.map(|last| numbers.skip_to(last))
    }

    pub(super) async fn keep_following(self: &Arc<Self>, node: &Node) {
        let poll = async {
            let mut last_failure = None;
            loop {
                let failure = self.catch_up().await.err().map(|error| error.with_hint());
                if let Some(new) = failure.as_ref().filter(|_| failure != last_failure) {
                    tracing::error!("cannot follow the cluster's changes: {new}");
                }
                last_failure = failure;
                sleep(POLLED_EVERY).await;
            }
        };
        let report = async {
            let mut was_in_touch = true;
            loop {
                sleep(POLLED_EVERY).await;
                match (std::mem::replace(&mut was_in_touch, node.is_in_touch()), was_in_touch) {
                    (true, false) => {
                        tracing::warn!("out of touch with the database: serving nothing")
                    }
                    (false, true) => tracing::info!("in touch with the database again"),
                    _ => {}
                }
            }
        };
        let touch = async {
            loop {
                sleep(DEPOTS_TOUCHED_EVERY).await;
                self.store.touch_depots(None);
            }
        };
        // Each node counts only its own writes.
        let doubt = async {
            loop {
                sleep(STORAGE_MEASURED_EVERY).await;
                self.snapshot.load().workspaces.values().for_each(|it| it.live.storage.doubt());
            }
        };
        tokio::join!(poll, report, touch, doubt);
    }
}

async fn until_at(revision: &mut watch::Receiver<u64>, wanted: u64) {
    while *revision.borrow_and_update() < wanted && revision.changed().await.is_ok() {}
}
