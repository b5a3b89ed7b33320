//! Joins the pool of sandboxes to workspaces: which drivers a name means, and who gets which lease.

mod drivers;
mod for_clients;
mod for_plugins;
mod upkeep;

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::BoxFuture;
use tenon_runtime::{Footprint, Remedy};
use tenon_sandbox::{Connection, Grantor, Permit, Witness};
use tenon_store::BindingRecord;
use tenon_types::{Grant, PluginName, Result, WorkspaceId};

pub(crate) use self::drivers::{Driving, Fitted};
pub(crate) use self::for_clients::SANDBOXES;
pub(crate) use self::for_plugins::Opener;
pub use self::upkeep::Unwanted;
use crate::Kernel;
use crate::secrets::Secret;
use crate::snapshot::Workspace;
use crate::storage::Meter;

/// A binding, as a sandbox that runs under its grant sees it.
struct OfBinding {
    kernel: Arc<Kernel>,
    workspace: WorkspaceId,
    name: PluginName,
    /// Tells it from a later binding of its name.
    salt: String,
    /// For a grant that is still being made.
    draft: Option<Grant>,
    /// Those whose values its sandbox may hold. It must not outlive them.
    revealed: Vec<Arc<Secret>>,
    storage: Arc<Meter>,
    remedy: Remedy,
}

/// Notes in a call's record what its sandbox reaches.
struct ForRecord(Arc<Footprint>);

impl Kernel {
    fn permit(
        self: &Arc<Self>,
        workspace: &Workspace,
        record: &BindingRecord,
        is_draft: bool,
    ) -> Arc<Permit> {
        let secrets = record.grant.secrets.values().filter_map(|name| workspace.secrets.get(name));
        let grantor = OfBinding {
            kernel: self.clone(),
            workspace: record.workspace.clone(),
            name: record.name.clone(),
            salt: record.salt.clone(),
            draft: is_draft.then(|| record.grant.clone()),
            revealed: secrets.filter(|it| it.record.terms.in_sandbox).cloned().collect(),
            storage: workspace.live.storage.clone(),
            remedy: self.remedy(workspace, record),
        };
        Arc::new(Permit { grant: record.grant.clone(), grantor: Box::new(grantor) })
    }

    /// Where previews and services' pages are served, with a `*` for each one's code.
    pub fn serve_previews_at(&self, origin: String) {
        self.services.serve_at(origin.clone());
        self.sandboxes.serve_previews_at(origin);
    }

    /// `None` unless `host` is the name of a preview.
    pub fn follow_preview(&self, host: &str) -> Option<BoxFuture<'static, Result<Connection>>> {
        let (code, pool) = (self.sandboxes.preview_code(host)?.to_owned(), self.sandboxes.clone());
        Some(Box::pin(async move { pool.follow_preview(&code).await }))
    }
}

#[async_trait::async_trait]
impl Grantor for OfBinding {
    fn grant(&self) -> Option<Grant> {
        self.draft.clone().or_else(|| {
            let snapshot = self.kernel.snapshot.load();
            let workspace = snapshot.still(&self.workspace).ok()?;
            let is_current = |held: &Arc<Secret>| {
                workspace.secrets.get(&held.record.name).is_some_and(|now| Arc::ptr_eq(now, held))
            };
            let record = &workspace.bindings.get(&self.name)?.record;
            let holds = record.salt == self.salt && self.revealed.iter().all(is_current);
            holds.then(|| record.grant.clone())
        })
    }

    fn remedy(&self, needs: &Grant) -> String {
        (self.remedy)(needs)
    }

    async fn room(&self) -> Result<u64> {
        self.storage.room().await
    }

    fn private_paths(&self) -> &[(PathBuf, &'static str)] {
        &self.kernel.private_paths
    }

    fn may_have_written(&self) {
        self.storage.doubt();
    }
}

impl Witness for ForRecord {
    fn reached(&self, destination: &str) {
        self.0.reached(destination);
    }

    fn denied(&self, cause: &str, _: &str) {
        self.0.denied(cause);
    }
}
