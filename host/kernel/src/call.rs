//! The one call path: authorise, validate, limit, run, scrub, record. Every caller comes through here.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;
use tenon_runtime::{Footprint, Hook};
use tenon_types::text::{excerpt, shell_word};
use tenon_types::{Code, Digest, Error, Outcome, Policy, Progress, Result, ToolSpec};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tracing::Instrument;

use crate::admission::take_place;
use crate::agents::agent_of_tool;
use crate::approvals::Question;
use crate::canary::Rival;
use crate::devices::is_peer_tool;
use crate::identity::Standing;
use crate::live::Live;
use crate::records::Underway;
use crate::secrets::{CallSecrets, Placeholders};
use crate::services::{self, Service};
use crate::snapshot::{Snapshot, Workspace};
use crate::tools::no_tool;
use crate::{Action, Consent, Kernel, Principal};

/// Reports are dropped while it is full, so a slow reader never holds up a guest.
pub type ProgressSink = mpsc::Sender<Progress>;

pub struct Call<'a> {
    pub workspace: &'a str,
    pub tool: &'a str,
    pub arguments: Value,
    pub progress: Option<ProgressSink>,
}

/// A tool as a workspace offers it.
pub(crate) struct Offer {
    pub(crate) spec: ToolSpec,
    /// Of the code behind it.
    pub(crate) digest: Digest,
    pub(crate) placeholders: Placeholders,
    pub(crate) source: Arc<dyn ToolSource>,
    pub(crate) rival: Option<Arc<Rival>>,
}

/// The way by which a call has come.
pub(crate) enum Via {
    /// A client or an agent has called one of the workspace's tools.
    Tool,
    /// A client has called a service's method.
    Method,
    Plugin(Nesting),
    Hook(Box<Hook>),
}

/// Whatever stands behind a tool.
pub(crate) trait ToolSource: Send + Sync {
    /// Checks the arguments now. The tool runs when the future is polled, and stops when it is dropped.
    fn prepare(&self, arguments: Value, caller: Caller) -> Result<BoxFuture<'static, Outcome>>;
}

/// On whose behalf a tool runs.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) kernel: Arc<Kernel>,
    /// The client at the root, also in a nested call.
    pub(crate) principal: Principal,
    pub(crate) progress: Option<ProgressSink>,
    pub(crate) nesting: Option<Nesting>,
    pub(crate) secrets: Option<Arc<CallSecrets>>,
    pub(crate) footprint: Arc<Footprint>,
    /// What a service is told that the client is.
    pub(crate) kind: &'static str,
}

impl Caller {
    /// For work that is no tool's call.
    pub(crate) fn of(kernel: &Arc<Kernel>, principal: Principal) -> Self {
        let (kernel, footprint) = (kernel.clone(), Arc::default());
        let (progress, nesting, secrets, kind) = (None, None, None, services::HOST);
        Self { kernel, principal, progress, nesting, secrets, footprint, kind }
    }
}

/// Where a call that a plugin made stands in the tree beneath its root.
#[derive(Clone)]
pub(crate) struct Nesting {
    pub(crate) depth: u32,
    /// The tool that made it.
    pub(crate) parent: Arc<str>,
    /// Shared by the whole tree.
    pub(crate) places: Arc<Semaphore>,
}

/// A call that has passed every check which needs no waiting.
struct Prepared {
    live: Arc<Live>,
    is_nested: bool,
    /// It waits for its turn however long that takes.
    is_patient: bool,
    is_delivery: bool,
    question: Option<Question>,
    secrets: Option<Arc<CallSecrets>>,
    running: BoxFuture<'static, Outcome>,
}

impl Via {
    pub(crate) fn nesting(&self) -> Option<&Nesting> {
        if let Self::Plugin(nesting) = self { Some(nesting) } else { None }
    }
}

impl Kernel {
    /// Dropping the future cancels the call.
    pub async fn call(self: &Arc<Self>, principal: &Principal, call: Call<'_>) -> Outcome {
        self.call_within(principal, call, Via::Tool).await
    }

    pub(crate) async fn call_within(
        self: &Arc<Self>,
        principal: &Principal,
        call: Call<'_>,
        via: Via,
    ) -> Outcome {
        self.until_ready().await;
        self.until_in_touch().await;
        let (workspace, tool, mut underway) = (call.workspace, call.tool, None);
        let operation = self.begin_span(principal, &call, &via);
        let outcome = async {
            self.recorder.wait_for_room().await?;
            // The snapshot is let go before the call runs, or a long call would keep old code in memory.
            let (prepared, removing, _within): (_, _, Option<OwnedSemaphorePermit>) = loop {
                let paused = {
                    let snapshot = self.snapshot.load();
                    let entered = snapshot.enter(principal, call.workspace)?;
                    let service = entered.0.service_of(tool);
                    match service.map(Service::try_enter).transpose() {
                        Ok(within) => {
                            // Not sooner, or strangers could fill a workspace's records.
                            let record =
                                Underway::new(self, entered.0, principal, tool, via.nesting());
                            let record = underway.insert(record);
                            break (
                                self.prepare(&snapshot, entered, principal, call, via, record)?,
                                service
                                    .map(|it| &it.premises)
                                    .filter(|it| !it.has_no_removals())
                                    .cloned(),
                                within,
                            );
                        }
                        Err(paused) => paused,
                    }
                };
                Box::pin(paused.wait_briefly(via.nesting().is_some())).await?;
            };
            if let Some(premises) = removing {
                Box::pin(premises.until_cleared_of(principal)).await?;
            }
            self.run(principal, tool, prepared).await
        };
        let outcome = outcome.instrument(operation.span()).await;
        let outcome =
            outcome.unwrap_or_else(|refusal| Outcome { result: Err(refusal), logs: Vec::new() });
        self.counters.count(&outcome);
        let code = underway.as_ref().and_then(|record| record.facts.digest);
        self.end_span(operation, workspace, code, &outcome);
        if let Some(record) = &mut underway {
            record.end(&outcome);
            if let Some(drawn) = record.drawn.take() {
                drawn.count(self, &outcome);
            }
        }
        outcome
    }

    fn prepare(
        self: &Arc<Self>,
        snapshot: &Snapshot,
        (workspace, standing): (&Arc<Workspace>, Standing),
        principal: &Principal,
        Call { tool, mut arguments, progress, .. }: Call<'_>,
        via: Via,
        record: &mut Underway<'_>,
    ) -> Result<Prepared> {
        standing.check(principal, Some(workspace), Action::Call)?;
        // Whoever sends a hook has seen to this.
        let is_reached = principal.reaches(tool) || workspace.opens_method_to(principal, tool);
        if !is_reached && !matches!(via, Via::Hook(_)) {
            let holder = if principal.is_device() { "device" } else { "token" };
            return Err(Error::forbidden(format!(
                "this {holder} is not for the tool `{}`",
                excerpt(tool)
            )));
        }
        let (nesting, kind) =
            (via.nesting().cloned(), services::kind_of(principal, standing, &via));
        let is_nested = nesting.is_some();
        let is_delivery = matches!(&via, Via::Hook(hook) if matches!(**hook, Hook::Deliver(_)));
        if !is_nested && !is_delivery {
            workspace.live.gate.check_rate()?;
        }
        let missing = || no_tool(snapshot, workspace, principal, tool);
        let (for_hook, mut policy) = (matches!(via, Via::Hook(_)), workspace.rules.policy(tool));
        let offer = match via {
            Via::Hook(hook) => &workspace.service_of(tool).ok_or_else(missing)?.offer_of(*hook),
            Via::Tool => match workspace.offer(tool) {
                Some(offer) => offer,
                None => &workspace.peer_offer(principal, tool).ok_or_else(missing)?,
            },
            Via::Method | Via::Plugin(_) => {
                let method = workspace.method(principal, tool, kind, &via)?;
                method
                    .or_else(|| workspace.offer(tool).filter(|_| is_nested))
                    .ok_or_else(missing)?
            }
        };
        // Nobody is there to be asked. And a service whose tools are denied still has its data to keep.
        if is_delivery || for_hook && policy == Policy::Ask {
            policy = Policy::Allow;
        }
        // An approval is for the code that was shown, so it never goes to a canary.
        let (offer, drawn) = if policy == Policy::Allow { offer.draw() } else { (offer, None) };
        (record.facts.digest, record.drawn) = (Some(offer.digest), drawn);
        let consent = principal.errand().filter(|_| !is_nested).map(|errand| errand.consent);
        let question = match policy {
            Policy::Allow => None,
            Policy::Ask if consent.is_some() => None,
            Policy::Ask if !is_nested => {
                Some(Question::new(principal, tool, offer.digest, &mut arguments))
            }
            policy => {
                let refusal = forbidden_by(policy, workspace, tool);
                record.footprint.denied(&refusal.message);
                return Err(refusal);
            }
        };
        let secrets = CallSecrets::gather(self, workspace, principal, &offer.placeholders)?;
        record.secrets = secrets.clone();
        let caller = Caller {
            kernel: self.clone(),
            principal: principal.clone(),
            progress,
            nesting,
            secrets: secrets.clone(),
            footprint: record.footprint.clone(),
            kind,
        };
        let running = offer.source.prepare(arguments, caller)?;
        let lacks = |it| {
            it == Consent::Wanted || policy == Policy::Ask && it != Consent::Given(offer.digest)
        };
        if consent.is_some_and(lacks) {
            let message = format!("this call of `{tool}` needs a person's approval");
            return Err(Error::new(Code::ApprovalRequired, message));
        }
        let (live, is_patient) =
            (workspace.live.clone(), is_delivery || principal.errand().is_some());
        Ok(Prepared { live, is_nested, is_patient, is_delivery, question, secrets, running })
    }

    async fn run(
        self: &Arc<Self>,
        principal: &Principal,
        tool: &str,
        Prepared { live, is_nested, is_patient, is_delivery, question, secrets, running }: Prepared,
    ) -> Result<Outcome> {
        let workspace = &live.name;
        // Boxed, so that the many calls with no question do not carry the room for one.
        if let Some(question) = &question {
            Box::pin(self.ask(principal, workspace, question)).await?;
        }
        let _places = match is_nested {
            // Its run's own calls need the places.
            _ if agent_of_tool(tool).is_some() => None,
            true => {
                Some((None, take_place(&self.nested_calls, &live.nested_calls, "nested calls")?))
            }
            false => Some((
                Some(live.gate.enter(is_patient).await?),
                take_place(&self.root_calls, &live.root_calls, "calls")?,
            )),
        };
        // It may have stood in the queue.
        let recheck = || self.recheck(principal, &live, tool, is_delivery);
        recheck()?;
        // Only now, so that a full workspace does not cost the caller their approval.
        if let Some(question) = &question {
            Box::pin(self.use_approval(principal, workspace, question)).await?;
        }
        let mut outcome = tokio::select! {
            // Most calls end at their first poll, and so never subscribe.
            biased;
            outcome = running => outcome,
            refusal = live.until_refused(recheck) => return Err(refusal),
        };
        secrets.inspect(|secrets| secrets.scrub(&mut outcome));
        Ok(outcome)
    }

    /// A token that merely expires, and a plugin that is merely replaced, let a call finish.
    fn recheck(
        &self,
        principal: &Principal,
        live: &Live,
        tool: &str,
        is_delivery: bool,
    ) -> Result<()> {
        let snapshot = self.snapshot.load();
        let workspace = snapshot.workspaces.get(&live.name).filter(|now| now.record.id == live.id);
        let is_there = |it: &&Arc<Workspace>| {
            it.binding_of(tool).is_some() || it.offer(tool).is_some() || is_peer_tool(tool)
        };
        let Some(workspace) = workspace.filter(is_there) else {
            return Err(Error::forbidden("the plugin was disabled during the call"));
        };
        snapshot.standing(principal, Some(workspace))?.check(
            principal,
            Some(workspace),
            Action::Call,
        )?;
        match workspace.rules.policy(tool) {
            Policy::Deny if !is_delivery => Err(forbidden_by(Policy::Deny, workspace, tool)),
            _ => Ok(()),
        }
    }
}

pub(crate) fn forbidden_by(policy: Policy, workspace: &Workspace, tool: &str) -> Error {
    let error = match policy {
        Policy::Ask => Error::new(
            Code::ApprovalRequired,
            format!("`{tool}` needs a person's approval, so a plugin cannot call it"),
        ),
        _ => Error::forbidden(format!("the workspace's policy denies `{tool}`")),
    };
    let (tool, flag) = (shell_word(tool), workspace.record.name.flag());
    error.hint(format!("to allow it, run `tenon policy allow {tool}{flag}`"))
}
