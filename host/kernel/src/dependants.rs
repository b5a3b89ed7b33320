//! Models need their provider and agents their workflow, though no workspace enables either.

use tenon_store::AgentRecord;
use tenon_types::{Error, PluginName, Result};

use crate::plugin::Plugin;
use crate::snapshot::Snapshot;

impl Snapshot {
    pub(crate) fn check_unused(&self, plugin: &PluginName) -> Result<()> {
        if let Some((workspace, model)) = self.models_of(plugin).next() {
            let place = &workspace.record.name;
            let message = format!("`{plugin}` is the provider of `{model}` in workspace `{place}`");
            return Err(Error::conflict(message)
                .hint(format!("first run `tenon model remove {model}{}`", place.flag())));
        }
        let Some(AgentRecord { name, workspace, .. }) = self.agent_of(plugin) else {
            return Ok(());
        };
        let message =
            format!("`{plugin}` is the workflow of `{name}` in workspace `{}`", workspace.name());
        Err(Error::conflict(message).hint("first give that agent another, or delete it"))
    }

    /// Whether `plugin` can do for them what its present version does.
    pub(crate) fn check_successor(&self, plugin: &Plugin) -> Result<()> {
        let name = &plugin.record.name;
        let model =
            self.models_of(name).next().map(|(it, model)| (&**model, it.record.name.clone()));
        let agent = self.agent_of(name).map(|it| (&*it.name, it.workspace.name()));
        for (kind, user) in [("provider", model), ("workflow", agent)] {
            let Some((user, place)) = user else { continue };
            let component = &plugin.build(plugin.newest())?.component;
            let fits = if kind == "provider" {
                component.provider().is_some()
            } else {
                component.workflow().is_some()
            };
            let fault = match plugin.record.canary {
                _ if !fits => format!("this version is no {kind}"),
                Some(_) => format!("a {kind} cannot have a canary"),
                None => continue,
            };
            return Err(Error::conflict(format!(
                "{fault}, and `{user}` in workspace `{place}` uses it"
            )));
        }
        Ok(())
    }

    fn agent_of(&self, workflow: &PluginName) -> Option<&AgentRecord> {
        let agents = self.workspaces.values().flat_map(|workspace| workspace.agents.values());
        agents
            .map(|agent| &agent.record)
            .find(|it| it.definition.workflow.as_ref() == Some(workflow))
    }
}
