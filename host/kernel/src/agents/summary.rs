//! An agent as a listing shows it, with warnings of what it names and its workspace lacks.

use tenon_store::AgentRecord;
use tenon_types::agent::{Agent, AgentSummary};

use super::{Enlisted, Playbook};
use crate::Principal;
use crate::patterns::globs;
use crate::snapshot::Workspace;

impl Enlisted {
    pub(super) fn summary(&self, workspace: &Workspace, who: &Principal) -> AgentSummary {
        let AgentRecord { name, version, latest, created_by, definition, .. } = self.record.clone();
        let tools = workspace.tools_for(who, &self.playbook);
        let available_tools = tools.map(|spec| spec.name.clone()).collect();
        let warnings = warnings(workspace, &self.playbook);
        AgentSummary { name, version, latest, created_by, definition, available_tools, warnings }
    }
}

fn warnings(workspace: &Workspace, playbook: &Playbook) -> Vec<String> {
    let Agent { tools, model, max_cost, first_tool, voice, .. } = &playbook.definition;
    let offered = || workspace.specs().map(|spec| &spec.name).filter(|it| playbook.has_tool(it));
    let is_idle =
        |it: &&String| globs([*it]).is_ok_and(|glob| !offered().any(|it| glob.is_match(it)));
    let idle = tools.iter().chain(first_tool).filter(is_idle);
    let mut warnings: Vec<_> = idle.map(|it| format!("none of its tools matches `{it}`")).collect();
    warnings.extend(match workspace.record.models.get(model) {
        None => Some(format!("its model `{model}` has been removed")),
        Some(found) if max_cost.is_some() && found.prices.is_none() => {
            Some(format!("`{model}` has no --price, so the limit on cost never applies"))
        }
        Some(_) => None,
    });
    let of_voice = voice.iter().flat_map(|voice| [&voice.transcriber, &voice.speaker]);
    let absent = of_voice.filter(|model| !workspace.record.models.contains_key(*model));
    warnings
        .extend(absent.map(|model| format!("its voice needs `{model}`, which is no model here")));
    let recogniser = voice.as_ref().and_then(|voice| voice.recogniser.as_ref());
    let absent = recogniser.filter(|name| !workspace.services().any(|it| it.name() == *name));
    warnings.extend(absent.map(|name| format!("its recogniser `{name}` is not enabled")));
    warnings
}
