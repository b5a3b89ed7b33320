//! Deletes what has grown too old.

use std::sync::Arc;
use std::time::Duration;

use tenon_store::Journal;
use tenon_types::{Actor, Result, Timestamp};

use crate::Kernel;
use crate::records::number_at;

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
        loop {
            if let Err(error) = self.drop_expired().await.and(self.trim_records(retention).await) {
                tracing::warn!("cannot delete what has expired: {error}");
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn drop_expired(self: &Arc<Self>) -> Result<()> {
        let mut change = self.begin_now(&Actor::host()).await;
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
