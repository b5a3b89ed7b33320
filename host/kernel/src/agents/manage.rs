//! Creating and editing agents. Each edit is a numbered version, and one of them is active.

use std::sync::Arc;

use tenon_store::{AgentRecord, Direction, TriggerRecord};
use tenon_types::agent::{AGENT_PREFIX, Agent, AgentSummary, AgentVersion, BUILDER, Comparison};
use tenon_types::{AgentName, Error, Result, Timestamp, WorkspaceName};

use super::Enlisted;
use super::workflows::no_workflow;
use crate::change::Change;
use crate::patterns::globs;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal, random};

const MOST_AGENTS: usize = 256;
const MOST_VERSIONS: u32 = 2000;
const VERSIONS_PER_PAGE: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Create,
    /// Creates it if need be.
    Activate,
    /// Leaves the active version as it is.
    Draft,
}

pub(super) fn version_key(id: &str, version: u32) -> String {
    format!("{id}/{version:010}")
}

impl Kernel {
    /// A token for some tools only is shown its own agents, and not what they are told.
    pub async fn agents(&self, who: &Principal, workspace: &str) -> Result<Vec<AgentSummary>> {
        let snapshot = self.loaded().await;
        let workspace = snapshot.authorise(who, workspace, Action::ListTools)?;
        let shown =
            workspace.agents.iter().filter(|(it, _)| who.reaches(&[AGENT_PREFIX, it].concat()));
        let mut agents: Vec<_> = shown.map(|(_, agent)| agent.summary(workspace, who)).collect();
        for agent in agents.iter_mut().filter(|_| who.is_for_tools_only()) {
            let description = std::mem::take(&mut agent.definition.description);
            agent.definition = Agent { description, ..Agent::new(agent.definition.model.clone()) };
            agent.warnings.clear();
        }
        Ok(agents)
    }

    pub async fn agent(
        &self,
        who: &Principal,
        workspace: &str,
        name: &str,
    ) -> Result<AgentSummary> {
        self.loaded().await.agent_summary(who, workspace, name)
    }

    /// A definition that is the active one already makes no new version.
    pub async fn save_agent(
        self: &Arc<Self>,
        who: &Principal,
        workspace: &str,
        name: &str,
        definition: Agent,
        saving: Saving,
    ) -> Result<AgentSummary> {
        self.authorise(who, workspace, Action::EditAgents)?;
        // Compiling takes long, so it comes before this change's turn.
        let digest = self.workflow_in(&*self.loaded().await, &definition);
        self.workflow(digest.map_err(|it| it.at(&["workflow"]))?).await?;
        let mut change = self.begin(who.actor()).await?;
        let place = change.authorise(who, workspace, Action::EditAgents)?;
        self.save_agent_in(&mut change, who, &place, &name.parse()?, definition, saving)?;
        change.commit().await?.snapshot.agent_summary(who, workspace, name)
    }

    pub(crate) fn save_agent_in(
        &self,
        change: &mut Change,
        who: &Principal,
        place: &WorkspaceName,
        name: &AgentName,
        definition: Agent,
        saving: Saving,
    ) -> Result<()> {
        let workspace = change.workspace(place)?.clone();
        let before = workspace.agents.get(name).map(|agent| &agent.record);
        match before {
            _ if **name == *BUILDER => return workspace.agent(name).map(drop),
            Some(_) if saving == Saving::Create => {
                return Err(Error::conflict(format!("the agent `{name}` already exists"))
                    .hint(format!("change it with `tenon agent edit {name}{}`", place.flag())));
            }
            Some(before) => change.next.check_editor(who, place, before)?,
            None if workspace.agents.len() >= MOST_AGENTS => {
                return Err(Error::conflict(format!(
                    "a workspace has at most {MOST_AGENTS} agents"
                )));
            }
            None => {}
        }
        if before.is_some_and(|before| before.definition == definition) {
            return Ok(());
        }
        self.check_agent(&change.next, who, &workspace, &definition)?;
        let latest = before.map_or(1, |before| before.latest + 1);
        if latest > MOST_VERSIONS {
            return Err(Error::conflict(format!("an agent has at most {MOST_VERSIONS} versions"))
                .hint("delete it, and create it anew"));
        }
        let by = who.actor().who.to_string();
        let record = match before.cloned() {
            Some(before) if saving == Saving::Draft => AgentRecord { latest, ..before },
            Some(before) => AgentRecord { latest, ..before.activating(latest, definition.clone()) },
            None => AgentRecord {
                workspace: workspace.record.id.clone(),
                name: name.clone(),
                id: hex::encode(random::<8>()?),
                created_by: by.clone(),
                version: latest,
                latest,
                replaced: Vec::new(),
                definition: definition.clone(),
            },
        };
        let changed = before.map(|before| before.definition.changes_to(&definition));
        let changed = changed.into_iter().flatten().map(|it| format!(", {} changed", it.field));
        let words = format!("version {latest}{}", String::from_iter(changed));
        let action = if before.is_some() { "agent.edit" } else { "agent.create" };
        change.note_in(place, action, name)?.to(words);
        let version = AgentVersion {
            version: latest,
            created_at: Timestamp::now(),
            created_by: by,
            definition,
        };
        let documents = self.store.documents(Some(&record.workspace));
        change.writes.push(documents.put(&version_key(&record.id, latest), &version)?);
        change.put_agent(place, record)
    }

    fn check_agent(
        &self,
        snapshot: &Snapshot,
        who: &Principal,
        workspace: &Workspace,
        definition: &Agent,
    ) -> Result<()> {
        definition.validate()?;
        globs(&definition.tools).map_err(|it| it.at(&["tools"]))?;
        workspace.route(&definition.model).map_err(|it| it.at(&["model"]))?;
        if let Some(name) = &definition.workflow {
            let plugin = snapshot.plugin(name).map_err(|it| it.at(&["workflow"]))?;
            if plugin.build(plugin.record.current).is_ok_and(|it| it.component.workflow().is_none())
            {
                return Err(no_workflow().at(&["workflow"]));
            }
        }
        if definition.as_tool {
            let allowed = snapshot.authorise(who, &workspace.record.name, Action::Manage);
            allowed.map_err(|it| it.context("cannot offer an agent as a tool"))?;
        }
        Ok(())
    }

    /// Newest first.
    pub async fn agent_versions(
        &self,
        who: &Principal,
        workspace: &str,
        name: &str,
        before: Option<u32>,
    ) -> Result<Vec<AgentVersion>> {
        let record = self.agent_record(who, workspace, name)?;
        let keys = version_key(&record.id, 0)..version_key(&record.id, before.unwrap_or(u32::MAX));
        let documents = self.store.documents(Some(&record.workspace));
        let versions = documents.list(keys, Direction::Back, VERSIONS_PER_PAGE).await?;
        Ok(versions.into_iter().map(|(_, version)| version).collect())
    }

    /// With no `to`, the active version. With no `from`, the one before `to`.
    pub async fn compare_agent(
        &self,
        who: &Principal,
        workspace: &str,
        name: &str,
        [from, to]: [Option<u32>; 2],
    ) -> Result<Comparison> {
        let record = self.agent_record(who, workspace, name)?;
        let to = to.unwrap_or(record.version);
        let from = from.unwrap_or(to.saturating_sub(1).max(1));
        let (before, after) =
            (self.version_of(&record, from).await?, self.version_of(&record, to).await?);
        Ok(Comparison { from, to, changes: before.changes_to(&after) })
    }

    /// With no `version`, goes back to the one that was active before.
    pub async fn activate_agent(
        self: &Arc<Self>,
        who: &Principal,
        workspace: &str,
        name: &str,
        version: Option<u32>,
    ) -> Result<AgentSummary> {
        let mut change = self.begin(who.actor()).await?;
        let place = change.authorise(who, workspace, Action::EditAgents)?;
        let mut record = change.workspace(&place)?.agent(name)?.record.clone();
        change.next.check_editor(who, &place, &record)?;
        let was = record.version;
        let wanted = version.or_else(|| record.replaced.pop()).ok_or_else(|| {
            Error::conflict(format!("`{name}` has no earlier version to go back to"))
        })?;
        let definition = self.version_of(&record, wanted).await?;
        self.check_agent(&change.next, who, change.workspace(&place)?, &definition)?;
        let (action, record) = match version {
            Some(_) if wanted == was => return change.next.agent_summary(who, workspace, name),
            Some(_) => ("agent.activate", record.activating(wanted, definition)),
            None => ("agent.rollback", AgentRecord { version: wanted, definition, ..record }),
        };
        let [was, wanted] = [was, wanted].map(|number| Some(format!("version {number}")));
        change.note_in(&place, action, name)?.between(was, wanted);
        change.put_agent(&place, record)?;
        change.commit().await?.snapshot.agent_summary(who, workspace, name)
    }

    /// Its threads stay. A run of it fails at its next step.
    pub async fn delete_agent(
        self: &Arc<Self>,
        who: &Principal,
        workspace: &str,
        name: &str,
    ) -> Result<()> {
        let mut change = self.begin_now(who.actor()).await?;
        let place = change.authorise(who, workspace, Action::EditAgents)?;
        change.next.check_editor(who, &place, &change.workspace(&place)?.agent(name)?.record)?;
        let triggers = change.workspace(&place)?.triggers.values().map(|it| &it.record);
        let users = triggers.filter(|it| it.definition.agent.as_deref() == Some(name));
        let users: Vec<_> = users.map(|it| &*it.name).collect();
        if !users.is_empty() {
            let message =
                format!("`{name}` is started by triggers: {}", tenon_types::text::quoted(users));
            return Err(Error::conflict(message).hint("change or remove those first"));
        }
        self.delete_agent_in(&mut change, &place, name)?;
        change.commit().await.map(drop)
    }

    pub(crate) fn delete_agent_in(
        &self,
        change: &mut Change,
        place: &WorkspaceName,
        name: &str,
    ) -> Result<()> {
        let Some(agent) = change.workspace_mut(place)?.agents.remove(name) else { return Ok(()) };
        let AgentRecord { workspace, id, latest, .. } = &agent.record;
        let documents = self.store.documents(Some(workspace));
        let versions =
            (1..=*latest).map(|it| documents.delete::<AgentVersion>(&version_key(id, it)));
        change.writes.extend(versions.chain([agent.record.delete()]));
        change.note_in(place, "agent.delete", name).map(drop)
    }

    fn agent_record(&self, who: &Principal, workspace: &str, name: &str) -> Result<AgentRecord> {
        Ok(self
            .snapshot
            .load()
            .authorise(who, workspace, Action::View)?
            .agent(name)?
            .record
            .clone())
    }

    async fn version_of(&self, record: &AgentRecord, version: u32) -> Result<Agent> {
        let AgentRecord { workspace, id, name, latest, .. } = record;
        let documents = self.store.documents(Some(workspace));
        let stored: Option<AgentVersion> = documents.get(&version_key(id, version)).await?;
        stored.map(|stored| stored.definition).ok_or_else(|| {
            Error::not_found(format!("`{name}` has no version {version}: its latest is {latest}"))
        })
    }
}

impl Snapshot {
    fn agent_summary(&self, who: &Principal, workspace: &str, name: &str) -> Result<AgentSummary> {
        let workspace = self.authorise(who, workspace, Action::View)?;
        Ok(workspace.agent(name)?.summary(workspace, who))
    }

    /// One that is a tool, or that another's trigger starts, runs with other people's rights unseen.
    /// It is then no longer its creator's alone.
    fn check_editor(
        &self,
        who: &Principal,
        place: &WorkspaceName,
        agent: &AgentRecord,
    ) -> Result<()> {
        let mut triggers = self.workspace(place)?.triggers.values().map(|trigger| &trigger.record);
        let is_theirs = |it: &TriggerRecord| it.creator.actor.who != who.actor().who;
        let anothers =
            triggers.find(|it| it.definition.agent.as_ref() == Some(&agent.name) && is_theirs(it));
        let since = match anothers {
            _ if agent.created_by != *who.actor().who => "is someone else's".into(),
            _ if agent.definition.as_tool => "is offered as a tool".into(),
            Some(trigger) => format!("the trigger `{}` starts", trigger.name),
            None => return Ok(()),
        };
        let refusal =
            |it: Error| it.context(format_args!("cannot change `{}`, which {since}", agent.name));
        self.authorise(who, place, Action::Manage).map(drop).map_err(refusal)
    }
}

impl Change {
    fn put_agent(&mut self, place: &WorkspaceName, record: AgentRecord) -> Result<()> {
        self.writes.push(record.save());
        self.workspace_mut(place)?.agents.insert(record.name.clone(), Enlisted::new(record)?);
        Ok(())
    }
}
