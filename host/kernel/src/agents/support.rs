//! What a run asks of the kernel, beside tools and models.

use std::sync::Arc;

use bytes::Bytes;
use tenon_runtime::Storage;
use tenon_store::{Blobs, Documents, Write};
use tenon_types::agent::{AGENT_PREFIX, Agent, AgentVersion, EVERYONE};
use tenon_types::limits::FILE_OVERHEAD;
use tenon_types::text::excerpt;
use tenon_types::{
    Access, Actor, Digest, Error, ModelName, Policy, Result, ToolSpec, UserName, WorkspaceId,
    WorkspaceName,
};

use super::Playbook;
use super::manage::version_key;
use crate::records::Note;
use crate::snapshot::Workspace;
use crate::{Action, Files, Kernel, Principal, Unwanted};

/// One workspace, and never a later one of its name. It checks no rights but where it is given a
/// principal: who may see a project or a thread is for its user to decide.
#[derive(Clone)]
pub struct Place {
    pub(crate) kernel: Arc<Kernel>,
    pub id: WorkspaceId,
    pub name: WorkspaceName,
    pub documents: Documents,
}

/// What is known of a call before it runs.
pub struct Vetted {
    pub digest: Digest,
    pub needs_approval: bool,
    pub is_idempotent: bool,
}

impl Kernel {
    pub fn enter(self: &Arc<Self>, who: &Principal, name: &str, action: Action) -> Result<Place> {
        Ok(self.place(&self.snapshot.load().authorise(who, name, action)?.record.id))
    }

    pub fn place(self: &Arc<Self>, id: &WorkspaceId) -> Place {
        let documents = self.store.documents(Some(id));
        Place { kernel: self.clone(), id: id.clone(), name: id.name(), documents }
    }

    /// For what has to be found without knowing its workspace.
    pub fn host_documents(&self) -> Documents {
        self.store.documents(None)
    }

    pub async fn write(&self, writes: Vec<Write>) -> Result<()> {
        self.store.apply(writes).await
    }
}

impl Place {
    pub(crate) fn workspace(&self) -> Result<Arc<Workspace>> {
        self.kernel.snapshot.load().still(&self.id).cloned()
    }

    pub fn exists(&self) -> bool {
        self.workspace().is_ok()
    }

    pub fn allows(&self, who: &Principal, action: Action) -> Result<()> {
        self.workspace().and_then(|_| self.kernel.authorise(who, &self.name, action))
    }

    pub fn check_rate(&self) -> Result<()> {
        self.workspace()?.live.gate.check_rate()
    }

    pub fn check_agent(&self, who: &Principal, agent: &str) -> Result<()> {
        if who.reaches(&[AGENT_PREFIX, agent].concat()) {
            return Ok(());
        }
        if who.is_device() {
            return Err(Error::forbidden(format!(
                "`{}` is not this device's agent",
                excerpt(agent)
            )));
        }
        Err(Error::forbidden(format!("this token is not for the agent `{}`", excerpt(agent)))
            .hint("a token for some tools only needs `agent:NAME` among them"))
    }

    /// A token for tools alone has no use for a project.
    pub fn check_some_agent(&self, who: &Principal) -> Result<()> {
        let reaches_one = || {
            self.workspace().map(|it| it.agents.keys().any(|it| self.check_agent(who, it).is_ok()))
        };
        match !who.is_for_tools_only() || reaches_one()? {
            true => Ok(()),
            false => Err(Error::forbidden("this token is for no agent, and so has no project")),
        }
    }

    pub fn check_model(&self, model: &str) -> Result<()> {
        self.workspace()?.route(model).map(drop)
    }

    /// As records name them. A user has to exist, since a typo would seem to have worked.
    pub fn person_named(&self, given: &str) -> Result<String> {
        let given = given.trim();
        if given == EVERYONE || given.contains(':') || *given == *Actor::administrator().who {
            return Ok(given.into());
        }
        let name: UserName = given.parse()?;
        match self.kernel.snapshot.load().users.contains_key(&name) {
            true => Ok(name.to_string()),
            false => Err(Error::not_found(format!("there is no user `{name}`"))
                .hint("they can see their name with `tenon whoami`")),
        }
    }

    /// The version that new runs use.
    pub fn playbook(&self, agent: &str) -> Result<Arc<Playbook>> {
        Ok(self.workspace()?.agent(agent)?.playbook.clone())
    }

    /// The one that a run began with.
    pub async fn playbook_at(&self, agent: &str, id: &str, version: u32) -> Result<Arc<Playbook>> {
        if let Ok(active) = self.playbook(agent)
            && (&*active.id, active.version) == (id, version)
        {
            return Ok(active);
        }
        let stored = self.documents.get::<AgentVersion>(&version_key(id, version)).await?;
        let deleted = || Error::not_found(format!("the agent `{agent}` has been deleted"));
        Playbook::new(id.into(), version, stored.ok_or_else(deleted)?.definition)
    }

    /// Those of `playbook` that `who` may use.
    pub fn tools(&self, who: &Principal, playbook: &Playbook) -> Result<Vec<ToolSpec>> {
        let workspace = self.workspace()?;
        let of_peers = workspace.peer_specs(who).filter(|spec| playbook.has_tool(&spec.name));
        Ok(workspace.tools_for(who, playbook).cloned().chain(of_peers).collect())
    }

    /// `None` for a tool that is not among [`tools`](Self::tools).
    pub fn vet(&self, who: &Principal, playbook: &Playbook, tool: &str) -> Option<Vetted> {
        let workspace = self.workspace().ok()?;
        if !playbook.has_tool(tool) || !who.reaches(tool) {
            return None;
        }
        let offer = match workspace.offer(tool) {
            Some(offer) => offer,
            None => &workspace.peer_offer(who, tool)?,
        };
        let needs_approval = workspace.rules.policy(tool) == Policy::Ask;
        let is_idempotent = offer.spec.idempotent || offer.spec.read_only;
        Some(Vetted { digest: offer.digest, needs_approval, is_idempotent })
    }

    /// In tokens, where the model's settings give it.
    pub fn context_size(&self, agent: &Agent) -> Option<u32> {
        self.workspace().ok()?.record.models.get(&agent.model)?.context
    }

    pub fn models(&self) -> Result<Vec<ModelName>> {
        Ok(self.workspace()?.record.models.keys().cloned().collect())
    }

    pub async fn files(&self, project: &str, access: Access) -> Result<Files> {
        let folder = self.kernel.store.folder().project_files(&self.id, project);
        Files::in_folder(folder, access, self.workspace()?.live.storage.clone()).await
    }

    pub fn blobs(&self, project: &str, thread: &str) -> Blobs {
        self.kernel.store.thread_blobs(&self.id, project, thread)
    }

    /// Fails where the workspace's storage has no room for so many bytes.
    pub async fn make_room(&self, bytes: u64) -> Result<()> {
        self.workspace()?.live.storage.take(bytes).await
    }

    /// For what has to be stored, room or no room.
    pub fn count_stored(&self, bytes: u64) {
        let _ = self.workspace().inspect(|workspace| workspace.live.storage.count(bytes));
    }

    pub async fn keep(&self, blobs: &Blobs, bytes: Bytes) -> Result<Digest> {
        self.make_room(bytes.len() as u64 + FILE_OVERHEAD).await?;
        let digest = Digest::of(&bytes);
        blobs.put(digest, bytes).await.map(|()| digest)
    }

    pub async fn stop_sandboxes(&self, which: Unwanted) {
        self.kernel.stop_sandboxes(&self.id, which).await;
    }

    pub async fn delete_folder(&self, project: &str) -> Result<()> {
        self.stop_sandboxes(Unwanted::OnProject(project.into())).await;
        tenon_sandbox::delete_folder(&self.kernel.store.folder().projects(&self.id).join(project))
            .await
    }

    /// Has `commit` store an entry of the audit log in its own transaction.
    pub async fn audited<T, F: Future<Output = Result<T>>>(
        &self,
        by: &Principal,
        [action, target, detail]: [&str; 3],
        commit: impl FnOnce(Vec<Write>) -> F,
    ) -> Result<T> {
        let (mut note, workspace) = (Note::new(action, target), self.workspace()?);
        note.within(&workspace).between(None, Some(detail).filter(|it| !it.is_empty()));
        let mut turn = self.kernel.take_turn().await?;
        let snapshot = self.kernel.snapshot.load_full();
        let writes = self.kernel.tell_of(&snapshot, &mut turn.numbers, by.actor(), vec![note])?;
        commit(writes).await.inspect(|_| self.kernel.jobs_are_due())
    }
}

impl Workspace {
    pub(super) fn tools_for<'a>(
        &'a self,
        who: &'a Principal,
        playbook: &'a Playbook,
    ) -> impl Iterator<Item = &'a ToolSpec> {
        self.specs()
            .filter(|spec| playbook.has_tool(&spec.name) && who.reaches_in_a_run(&spec.name))
    }
}
