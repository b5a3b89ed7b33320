use std::sync::{Arc, Weak};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenon_sandbox::{Claim, Holder, Template};
use tenon_types::WorkspaceId;

use crate::Kernel;
use crate::cluster::Question;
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
    pub(crate) async fn stop_sandboxes(&self, workspace: &WorkspaceId, which: Unwanted) {
        self.stop_own_sandboxes(workspace, &which).await;
        if let Some(node) = &self.node
            && let Err(error) =
                Box::pin(node.ask_all(&Question::StopSandboxes(workspace.clone(), which))).await
        {
            tracing::warn!("a sandbox may live on until its lease ends: {error}");
        }
    }

    pub(crate) async fn stop_own_sandboxes(&self, workspace: &WorkspaceId, which: &Unwanted) {
        let leases = self.sandboxes.all_leases_of(workspace);
        let stopping = leases.iter().filter_map(|it| Some(it.stop(which.reason_for(&it.claim)?)));
        futures::future::join_all(stopping).await;
    }
}

/// Some of a workspace's sandboxes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unwanted {
    All,
    OfThread(String),
    /// Whoever gets a removed person's name must not get these.
    HeldBy(String),
    OnProject(String),
    /// Anyone who could see the project may have started something in a thread's sandbox.
    OnUnshared {
        project: String,
        spared: Vec<String>,
    },
}

impl Unwanted {
    fn reason_for(&self, claim: &Claim) -> Option<&'static str> {
        let (is_on, is_plain) = (|it| claim.project.as_ref() == Some(it), claim.permit.is_none());
        match self {
            Self::All => Some("its workspace has been deleted"),
            Self::OfThread(thread) => (claim.holder == Holder::Thread(thread.as_str().into()))
                .then_some("its thread has been deleted"),
            Self::HeldBy(person) => {
                (claim.owner == *person && is_plain).then_some("its holder has been removed")
            }
            Self::OnProject(project) => is_on(project).then_some("its project has been deleted"),
            Self::OnUnshared { project, spared } => {
                let is_doubtful =
                    matches!(claim.holder, Holder::Thread(_)) || !spared.contains(&claim.owner);
                (is_on(project) && is_plain && is_doubtful)
                    .then_some("its project has been unshared")
            }
        }
    }
}
