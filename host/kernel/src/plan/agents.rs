//! A plan's agents and triggers.

use std::sync::Arc;

use tenon_types::view::{Plan, PlannedWorkspace};
use tenon_types::{Result, WorkspaceName};

use crate::change::Change;
use crate::{Kernel, Principal, Saving};

impl Kernel {
    /// Gives warnings.
    pub(super) async fn set_up_agents(
        &self,
        change: &mut Change,
        who: &Principal,
        place: &WorkspaceName,
        planned: &PlannedWorkspace,
    ) -> Result<Vec<String>> {
        for (name, agent) in &planned.agents {
            if let Some(plugin) =
                agent.workflow.as_ref().and_then(|it| change.next.plugins.get_mut(it))
            {
                self.wake(Arc::make_mut(plugin)).await;
            }
            let saved =
                self.save_agent_in(change, who, place, name, agent.clone(), Saving::Activate);
            saved.map_err(|error| error.at(&["agents", name]))?;
        }
        let mut warnings = Vec::new();
        for (name, trigger) in &planned.triggers {
            let known = change.workspace(place)?.triggers.get(name);
            if known.is_some_and(|known| known.record.definition == *trigger) {
                continue;
            }
            let set = self.set_trigger_in(change, who, place, name, trigger.clone(), false);
            if set.map_err(|error| error.at(&["triggers", name]))?.is_some() {
                let command = format!("tenon trigger secret {name}{}", place.flag());
                warnings.push(format!(
                    "the trigger `{name}` has a new secret: `{command}` gives you one"
                ));
            }
        }
        Ok(warnings)
    }

    pub(super) fn prune_agents(&self, change: &mut Change, plan: &Plan) -> Result<()> {
        for (place, planned) in &plan.workspaces {
            let Some(found) = change.next.workspaces.get(place).cloned() else { continue };
            for name in found.triggers.keys().filter(|it| !planned.triggers.contains_key(*it)) {
                change.remove_trigger(place, name)?;
            }
            for name in found.agents.keys().filter(|it| !planned.agents.contains_key(*it)) {
                self.delete_agent_in(change, place, name)?;
            }
        }
        Ok(())
    }
}
