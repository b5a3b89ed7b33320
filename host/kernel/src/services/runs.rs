//! What services have to do with agents' runs, and with the people in them.

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tenon_runtime::Hook;
use tenon_types::service::{Delivery, RUN_FINISHED, RUN_STARTING};
use tenon_types::{PluginName, Policy, Result, Timestamp, WorkspaceId};

use super::deliver::from_host;
use crate::{Kernel, Place, Playbook, Principal};

const LONGEST_BRIEFING: usize = 48 * 1024;

/// One that services are to be told of. This is a stored format.
#[derive(Serialize, Deserialize)]
pub struct FinishedRun {
    pub thread: String,
    /// Its first and its last.
    pub events: [u64; 2],
    pub ended_at: Timestamp,
    pub person: String,
    pub services: Vec<PluginName>,
    pub is_reaction: bool,
}

impl Place {
    /// What its services have to tell an agent before a run. One that fails says nothing.
    pub async fn briefing(&self, who: &Principal, playbook: &Playbook, message: &str) -> String {
        let services = self.services_hearing(RUN_STARTING, who, playbook);
        let brief = |name| {
            self.kernel.call_hook(who, (&self.name, name), Hook::Brief { message: message.into() })
        };
        let mut briefing = String::new();
        for told in join_all(services.iter().map(brief)).await.into_iter().flatten() {
            let text = told.as_str().unwrap_or_default().trim();
            if !text.is_empty() && briefing.len() + text.len() <= LONGEST_BRIEFING {
                briefing.extend([text, "\n\n"]);
            }
        }
        briefing
    }

    /// Those that are told what was said in such a run.
    pub fn services_reviewing(&self, who: &Principal, playbook: &Playbook) -> Vec<PluginName> {
        self.services_hearing(RUN_FINISHED, who, playbook)
    }

    /// The grant has to allow it, and the run has to have one of the service's tools.
    fn services_hearing(
        &self,
        event: &str,
        who: &Principal,
        playbook: &Playbook,
    ) -> Vec<PluginName> {
        let Ok(workspace) = self.workspace() else { return Vec::new() };
        let is_in_run = |tool: &str| {
            playbook.has_tool(tool)
                && who.reaches_in_a_run(tool)
                && workspace.rules.policy(tool) != Policy::Deny
        };
        let hearing = workspace.bindings.values().filter(|binding| {
            binding.service.as_ref().is_some_and(|service| service.hears(event))
                && binding.tools().any(|offer| is_in_run(&offer.spec.name))
        });
        hearing.map(|binding| binding.record.name.clone()).collect()
    }
}

impl Kernel {
    pub(crate) async fn tell_of_run(
        &self,
        workspace: &WorkspaceId,
        run: FinishedRun,
    ) -> Result<()> {
        let FinishedRun { thread, events, ended_at, person, services, is_reaction } = run;
        let Some(mut report) = self.runner()?.report(workspace, &thread, events).await? else {
            return Ok(());
        };
        report["person"] = person.into();
        let event = Delivery {
            id: format!("run-{thread}-{}", events[0]),
            at: ended_at,
            ..from_host(RUN_FINISHED, report)?
        };
        for service in services {
            self.queue_events(workspace, &service, vec![(event.clone(), is_reaction)]).await?;
        }
        Ok(())
    }
}
