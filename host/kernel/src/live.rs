//! The part of a workspace that carries over from one snapshot to the next, and its quota.

use std::sync::Arc;

use tenon_runtime::{Share, Tenant};
use tenon_store::{Store, WorkspaceRecord};
use tenon_types::limits::HostLimits;
use tenon_types::view::Usage;
use tenon_types::{Error, Quota, Result, WorkspaceId, WorkspaceName};
use tokio::sync::{Semaphore, watch};

use crate::admission::Gate;
use crate::change::Change;
use crate::devices::Fleet;
use crate::models::Account;
use crate::records::TextAllowances;
use crate::storage::Meter;
use crate::triggers::FIRINGS_PER_WORKSPACE;
use crate::{Action, Kernel, Principal};

pub(crate) struct Live {
    pub(crate) id: WorkspaceId,
    pub(crate) name: WorkspaceName,
    pub(crate) gate: Gate,
    pub(crate) root_calls: Share,
    pub(crate) nested_calls: Share,
    pub(crate) model_streams: Share,
    pub(crate) firings: Semaphore,
    pub(crate) fleet: Fleet,
    pub(crate) account: Arc<Account>,
    pub(crate) storage: Arc<Meter>,
    pub(crate) tenant: Tenant,
    pub(crate) record_text: TextAllowances,
    /// Touched when its tools, or the rights to them, have changed.
    pub(crate) changed: watch::Sender<()>,
    usual_calls: usize,
}

impl Live {
    pub(crate) fn new(record: &WorkspaceRecord, store: &Arc<Store>, limits: &HostLimits) -> Self {
        let storage = Arc::new(Meter::new(store.clone(), record.id.clone()));
        let live = Self {
            id: record.id.clone(),
            name: record.name.clone(),
            gate: Gate::new(record.name.clone(), limits.calls_per_workspace),
            root_calls: Share::default(),
            nested_calls: Share::default(),
            model_streams: Share::default(),
            firings: Semaphore::new(FIRINGS_PER_WORKSPACE),
            fleet: Fleet::default(),
            account: Account::new(record.id.clone()),
            tenant: Tenant::new(store.folder().workspace(&record.id), storage.clone()),
            storage,
            record_text: TextAllowances::default(),
            changed: watch::Sender::default(),
            usual_calls: limits.calls_per_workspace,
        };
        live.adopt(record.quota);
        live
    }

    /// Repeats `check` whenever someone may have lost a right here.
    pub(crate) async fn until_refused<T>(&self, check: impl Fn() -> Result<T>) -> Error {
        let mut changed = self.changed.subscribe();
        loop {
            if let Err(refusal) = check() {
                return refusal;
            }
            let _ = changed.changed().await;
        }
    }

    pub(crate) fn adopt(&self, quota: Quota) {
        self.gate.set_limits(quota.calls.unwrap_or(self.usual_calls), quota.rate);
        self.storage.set_limit(quota.storage());
    }
}

impl Kernel {
    pub async fn usage(&self, principal: &Principal, workspace: &str) -> Result<Usage> {
        let workspace = self.snapshot.load().authorise(principal, workspace, Action::View)?.clone();
        let (quota, live) = (workspace.record.quota, &workspace.live);
        Ok(Usage {
            quota,
            storage_limit: quota.storage(),
            storage_used: live.storage.measure().await?,
            calls_limit: live.gate.most(),
            calls_running: live.root_calls.held(),
        })
    }

    pub async fn set_quota(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        quota: Quota,
    ) -> Result<()> {
        let mut change = self.begin_now(principal.actor()).await?;
        let workspace = change.authorise(principal, workspace, Action::SetQuotas)?;
        change.set_quota(&workspace, quota)?;
        change.commit().await.map(drop)
    }
}

impl Change {
    pub(crate) fn set_quota(&mut self, name: &WorkspaceName, quota: Quota) -> Result<()> {
        quota.validate()?;
        let before = self.workspace(name)?.record.quota;
        if before != quota {
            let workspace = self.edit_record(name, |record| record.quota = quota)?;
            self.note("quota.set", name).within(&workspace).from(before).to(quota);
        }
        Ok(())
    }
}
