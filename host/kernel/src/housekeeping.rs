//! Deletes what has grown too old, and what nothing uses.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tenon_store::Journal;
use tenon_types::{Actor, Result, Timestamp};

use crate::models::drop_old_tallies;
use crate::records::number_at;
use crate::snapshot::Snapshot;
use crate::{Kernel, blocking};

const HOUR: Duration = Duration::from_secs(60 * 60);
/// An expired token is kept this long, so that its holder hears why it no longer works.
const GRACE: Duration = HOUR.saturating_mul(24);

/// How long records are kept. `None` is for ever.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retention {
    pub calls: Option<Duration>,
    pub audit: Option<Duration>,
}

impl Kernel {
    pub(crate) async fn keep_house(self: Arc<Self>, retention: Retention) {
        let periods =
            [retention.calls, retention.audit].into_iter().flatten().map(|kept| kept / 10);
        let pause = periods.fold(HOUR, Duration::min).max(Duration::from_secs(1));
        self.until_ready().await;
        let mut swept_at = None;
        loop {
            let is_due = swept_at.is_none_or(|last: Instant| last.elapsed() >= HOUR);
            if self.is_chosen_for("house")
                && let Err(error) =
                    self.drop_expired().await.and(self.trim_records(retention).await)
            {
                tracing::warn!("cannot delete what has expired: {error}");
            }
            if is_due {
                swept_at = Some(Instant::now());
                if let Err(error) = self.sweep().await {
                    tracing::warn!("cannot delete what is unused: {error}");
                }
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// A cache that lies elsewhere may be serving other hosts.
    pub(crate) fn owns_cache(&self) -> bool {
        self.cache.starts_with(self.store.folder().path())
    }

    async fn sweep(self: &Arc<Self>) -> Result<()> {
        let workflows = self.store.workflow_blobs();
        if self.is_chosen_for("house") {
            let before = self.snapshot.load_full();
            let mut used = before.digests();
            // Finding out means reading every thread's head.
            if !workflows.digests().await?.is_subset(&used) {
                for workspace in before.workspaces.values() {
                    used.extend(self.runner()?.workflows_in_use(&workspace.record.id).await?);
                }
            }
            self.catch_up().await?;
            let installed = self.snapshot.load().digests();
            used.extend(&installed);
            // An install may be storing an old one again, or a backup may be about to begin.
            let turn = self.take_turn().await?;
            self.store.sweep(&workflows, &used).await?;
            self.store.sweep(&self.store.blobs(), &self.snapshot.load_full().digests()).await?;
            drop(turn);
            self.sweep_cluster(&before).await?;
        }
        let mut kept = workflows.digests().await?;
        self.workflows.unload_all_but(&kept);
        kept.extend(self.snapshot.load().digests());
        let runtime = self.owns_cache().then(|| self.runtime.clone());
        let forget = move || {
            runtime.inspect(|runtime| runtime.forget_all_but(&kept));
            Ok(())
        };
        blocking(forget).await
    }

    async fn sweep_cluster(&self, snapshot: &Snapshot) -> Result<()> {
        if self.node.is_none() {
            return Ok(());
        }
        for workspace in snapshot.workspaces.values() {
            drop_old_tallies(&self.store.documents(Some(&workspace.record.id))).await?;
        }
        self.drop_old_nonces().await?;
        self.store.sweep_parcels().await
    }

    async fn drop_expired(self: &Arc<Self>) -> Result<()> {
        let mut change = self.begin_now(&Actor::host()).await?;
        change.drop_tokens(|token| {
            token.record.expires_at.is_some_and(|end| (end + GRACE).has_passed())
        });
        for (name, workspace) in &self.snapshot.load_full().workspaces {
            if !workspace.approvals.is_empty() {
                change.drop_approvals(name, |approval| approval.expires_at.has_passed())?;
            }
        }
        change.commit().await.map(drop)
    }

    async fn trim_records(&self, Retention { calls, audit }: Retention) -> Result<()> {
        let ids: Vec<_> =
            self.snapshot.load().workspaces.values().map(|it| it.record.id.clone()).collect();
        let own = ids
            .iter()
            .flat_map(|id| [(Journal::calls(id), calls), (Journal::audit(Some(id)), audit)]);
        let journals: Vec<_> = own.chain([(Journal::audit(None), audit)]).collect();
        for (journal, kept) in journals {
            if let Some(kept) = kept {
                self.store.trim(&journal, number_at(Timestamp::now() - kept)).await?;
            }
        }
        Ok(())
    }
}
