use std::sync::{Arc, Weak};
use std::time::Duration;

use tenon_sandbox::{Claim, Template};
use tenon_types::WorkspaceId;

use crate::Kernel;
use crate::snapshot::Snapshot;

const PAUSE: Duration = Duration::from_secs(1);

impl Kernel {
    pub(crate) async fn keep_sandboxes(self: Arc<Self>) {
        self.until_ready().await;
        let orphans = self.sandboxes.clear_orphans(|orphan| {
            let snapshot = self.snapshot.load();
            let workspace = snapshot.still(&orphan.workspace).ok()?;
            self.template(workspace, workspace.bindings.get(&orphan.driver)?, None)
        });
        let sweep = async {
            let (mut seen, mut warmed) = (Weak::new(), Vec::new());
            loop {
                let snapshot = self.snapshot.load_full();
                if !seen.ptr_eq(&Arc::downgrade(&snapshot)) {
                    (seen, warmed) = (Arc::downgrade(&snapshot), self.warmed(&snapshot));
                }
                drop(snapshot);
                let runner = self.runner.get();
                self.sandboxes.sweep(&warmed, |workspace, thread| {
                    runner.is_some_and(|runner| runner.is_running(workspace, thread))
                });
                tokio::time::sleep(PAUSE).await;
            }
        };
        tokio::join!(orphans, sweep);
    }

    fn warmed(self: &Arc<Self>, snapshot: &Snapshot) -> Vec<Arc<Template>> {
        let bindings = snapshot.workspaces.values().flat_map(|workspace| {
            workspace.bindings.values().map(move |binding| (workspace, binding))
        });
        bindings
            .filter(|(_, it)| it.driver.as_ref().is_some_and(|driver| driver.settings.warm > 0))
            .filter_map(|(workspace, binding)| self.template(workspace, binding, None))
            .collect()
    }

    /// Before what they work on is deleted.
    pub(crate) async fn stop_sandboxes(
        &self,
        workspace: &WorkspaceId,
        why: &str,
        is_meant: impl Fn(&Claim) -> bool,
    ) {
        let leases = self.sandboxes.all_leases_of(workspace);
        let stopping = leases.iter().filter(|it| is_meant(&it.claim)).map(|it| it.stop(why));
        futures::future::join_all(stopping).await;
    }
}
