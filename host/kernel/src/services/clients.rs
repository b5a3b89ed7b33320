//! What clients ask of services: their methods, their events and their dead letters.

use std::sync::Arc;
use std::time::Duration;

use globset::GlobSet;
use tenon_store::Published;
use tenon_types::service::{Audience, ServiceEvent};
use tenon_types::view::{DeadLetters, Method, ServiceSummary};
use tenon_types::{Error, Outcome, Policy, Result, ToolSpec, WorkspaceId, tool_name};
use tokio::time::timeout;

use super::Service;
use crate::call::Via;
use crate::patterns::globs;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Call, Kernel, Principal};

const LONGEST_SILENCE: Duration = Duration::from_secs(15);

/// A client's place in a service's events.
pub struct Following {
    kernel: Arc<Kernel>,
    principal: Principal,
    workspace: WorkspaceId,
    service: String,
    /// Empty, all of them.
    topics: GlobSet,
    after: u64,
}

impl Kernel {
    pub async fn services(
        &self,
        principal: &Principal,
        workspace: &str,
    ) -> Result<Vec<ServiceSummary>> {
        let snapshot = self.loaded().await;
        let place = snapshot.authorise(principal, workspace, Action::ListTools)?;
        let is_member = snapshot.authorise(principal, workspace, Action::WriteFiles).is_ok();
        let summary = |service: &Arc<Service>| {
            let summary = summary_of(&snapshot, place, service, principal);
            let url = self.url_of(service).filter(|_| is_member);
            (!principal.is_for_tools_only() || !summary.methods.is_empty())
                .then_some(ServiceSummary { url, ..summary })
        };
        Ok(place.services().filter_map(summary).collect())
    }

    /// Like [`call`](Self::call), with the method's own name as the `tool`.
    pub async fn call_method(
        self: &Arc<Self>,
        principal: &Principal,
        service: &str,
        call: Call<'_>,
    ) -> Outcome {
        self.until_ready().await;
        let snapshot = self.snapshot.load_full();
        let found = snapshot
            .authorise(principal, call.workspace, Action::Call)
            .and_then(|it| it.service(service));
        let tool = found.map(|service| tool_name(service.name(), call.tool));
        drop(snapshot);
        match tool {
            Ok(tool) => {
                self.call_within(principal, Call { tool: &tool, ..call }, Via::Method).await
            }
            Err(error) => Outcome { result: Err(error), logs: Vec::new() },
        }
    }

    /// With no `after`, it begins with the next that is published.
    pub async fn follow_service(
        self: &Arc<Self>,
        principal: &Principal,
        (workspace, service): (&str, &str),
        topics: &[String],
        after: Option<u64>,
    ) -> Result<Following> {
        let workspace =
            self.loaded().await.authorise(principal, workspace, Action::Call)?.record.id.clone();
        let (kernel, principal, topics) = (self.clone(), principal.clone(), globs(topics)?);
        let mut following =
            Following { kernel, principal, workspace, service: service.into(), topics, after: 0 };
        following.check()?;
        let last = self.visit(&following.workspace, service).await?.depot.last_event().await?;
        // A later one is from before the data was deleted.
        following.after = after.map_or(last, |after| if after > last { 0 } else { after });
        Ok(following)
    }

    pub async fn dead_letters(
        &self,
        principal: &Principal,
        (workspace, service): (&str, &str),
        after: Option<&str>,
    ) -> Result<DeadLetters> {
        let id =
            self.loaded().await.authorise(principal, workspace, Action::Manage)?.record.id.clone();
        let mut page = self.visit(&id, service).await?.depot.dead_letters(after).await?;
        // An admin may not read other people's threads.
        for letter in
            page.items.iter_mut().filter(|it| it.name == tenon_types::service::RUN_FINISHED)
        {
            letter.data.as_object_mut().map(|report| report.remove("messages"));
        }
        Ok(DeadLetters { letters: page.items, next: page.next })
    }

    /// Deletes a dead letter, and with `retry` has it delivered afresh.
    pub async fn settle_dead_letter(
        &self,
        principal: &Principal,
        (workspace, service): (&str, &str),
        letter: &str,
        retry: bool,
    ) -> Result<()> {
        let id =
            self.loaded().await.authorise(principal, workspace, Action::Manage)?.record.id.clone();
        self.visit(&id, service).await?.depot.settle_dead_letter(letter, retry).await
    }
}

fn summary_of(
    snapshot: &Snapshot,
    workspace: &Workspace,
    service: &Service,
    principal: &Principal,
) -> ServiceSummary {
    let record = &service.surroundings.record;
    let version =
        snapshot.plugins.get(&record.plugin).and_then(|it| it.version(service.digest).ok());
    let offers = workspace.bindings.get(&record.name).into_iter().flat_map(|it| &it.offers);
    let shown = offers.filter(|(tool, _)| workspace.rules.policy(tool) != Policy::Deny);
    let methods = shown.filter_map(|(tool, offer)| {
        let (name, callers) = service.methods.get(tool)?.clone();
        let is_reached = principal.reaches_method(tool, &callers);
        is_reached.then(|| Method { spec: ToolSpec { name, ..offer.spec.clone() }, callers })
    });
    ServiceSummary {
        name: record.name.clone(),
        plugin: record.plugin.clone(),
        version: version.and_then(|it| it.version.clone()).unwrap_or_default(),
        description: version.map(|it| it.description.clone()).unwrap_or_default(),
        data_version: service.traits.data_version,
        methods: methods.collect(),
        url: None,
    }
}

impl Following {
    /// The last event that it has given or passed over.
    pub fn place(&self) -> u64 {
        self.after
    }

    /// Gives none after a long silence, and fails once the client may no longer follow.
    pub async fn next(&mut self) -> Result<Vec<ServiceEvent>> {
        timeout(LONGEST_SILENCE, self.wait())
            .await
            .unwrap_or_else(|_| self.check().map(|_| Vec::new()))
    }

    async fn wait(&mut self) -> Result<Vec<ServiceEvent>> {
        loop {
            let (mut published, events) = {
                let visit = self.kernel.visit(&self.workspace, &self.service).await?;
                (visit.depot.published.subscribe(), visit.depot.events_after(self.after).await?)
            };
            let (is_admin, id) = (self.check()?, self.principal.owner());
            let Some(last) = events.last() else {
                let _ = published.changed().await;
                continue;
            };
            self.after = last.event.id;
            let is_for_them = |it: &Published| match &it.audience {
                Audience::Only(people) if people.contains(&id) => true,
                Audience::Members => !self.principal.is_for_tools_only(),
                _ => is_admin,
            };
            let is_wanted =
                |it: &ServiceEvent| self.topics.is_empty() || self.topics.is_match(&it.topic);
            let shown: Vec<_> = events
                .into_iter()
                .filter(is_for_them)
                .map(|it| it.event)
                .filter(is_wanted)
                .collect();
            if !shown.is_empty() {
                return Ok(shown);
            }
        }
    }

    /// Gives whether the client is an admin.
    fn check(&self) -> Result<bool> {
        let (snapshot, name) = (self.kernel.snapshot.load(), self.workspace.name());
        let service =
            snapshot.authorise(&self.principal, &name, Action::Call)?.service(&self.service)?;
        if self.principal.is_for_tools_only()
            && !service
                .methods
                .iter()
                .any(|(tool, (_, callers))| self.principal.reaches_method(tool, callers))
        {
            return Err(Error::forbidden(format!(
                "this token is not for the service `{}`",
                self.service
            )));
        }
        Ok(snapshot.authorise(&self.principal, &name, Action::Manage).is_ok())
    }
}
