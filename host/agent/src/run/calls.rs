//! From a model's call to its one result.

use serde_json::Value;
use tenon_kernel::{Call, Consent};
use tenon_types::agent::workflow::Event;
use tenon_types::agent::{Author, CallStatus, Happening, Piece};
use tenon_types::text::{excerpt, nearest};
use tenon_types::{Code, Digest, Error, Result, json};

use crate::draft::Draft;
use crate::effect::Effect;
use crate::head::{Awaiting, OpenCall, Stage};
use crate::{approvals, context};

pub(super) const CUT_OFF: &str = "The call was cut off, and its outcome is unknown: it may or may not \
                                  have had its effect. Check before you repeat it.";
const NOT_RUN: &str = "The call was not run.";

/// A call's result, on its way into the thread.
pub(crate) struct Outcome {
    pub(crate) status: CallStatus,
    pub(crate) text: String,
    pub(crate) blob: Option<Digest>,
    pub(crate) files: Vec<Piece>,
}

impl Outcome {
    pub(crate) fn new(status: CallStatus, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), blob: None, files: Vec::new() }
    }

    pub(crate) fn failed(text: impl Into<String>) -> Self {
        Self::new(CallStatus::Failed, text)
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self::failed(error.with_hint())
    }
}

impl Draft {
    pub(crate) fn open_call(&self, id: &str) -> Result<OpenCall> {
        let call = self.head.open_calls().iter().find(|call| call.id == id);
        call.cloned().ok_or_else(|| Error::conflict("the call has its result already"))
    }

    pub(crate) fn set_stage(&mut self, id: &str, stage: Stage) -> Result<()> {
        let calls = self.parts()?.1.open.iter_mut();
        calls.filter(|call| call.id == id).for_each(|call| call.stage = stage.clone());
        Ok(())
    }

    /// The inner error is the model's mistake.
    pub(crate) async fn arguments(&mut self, call: &str) -> Result<Result<Value>> {
        let conversation = self.conversation().await?;
        let written = conversation.arguments_of(call).unwrap_or_default();
        Ok(json::parse_arguments(written.as_bytes()))
    }

    /// `approved` is the version of its plugin that a person has allowed.
    pub(crate) async fn call_tool(&mut self, id: &str, approved: Option<Digest>) -> Result<()> {
        let (name, playbook) = (self.open_call(id)?.name, self.playbook().await?);
        let arguments = match self.arguments(id).await? {
            Ok(arguments) => arguments,
            Err(mistake) => return self.resolve(id, mistake.into()),
        };
        let [_, probe] = self.principals(Consent::Wanted).await?;
        let is_idempotent = match self.place().vet(&probe, &playbook, &name) {
            _ if context::is_own_tool(&self.head, &name) => true,
            Some(tool) if tool.needs_approval && approved != Some(tool.digest) => {
                // Nobody is asked to approve arguments that the tool would refuse.
                let (workspace, given) = (&self.place().name, arguments.clone());
                let call = Call { workspace, tool: &name, arguments: given, progress: None };
                return match self.kernel().call(&probe, call).await.result {
                    Err(error) if error.code != Code::ApprovalRequired => {
                        self.resolve(id, error.into())
                    }
                    _ => self.request_approval(id, tool.digest, arguments),
                };
            }
            Some(tool) => tool.is_idempotent,
            None => {
                let tools = self.place().tools(&probe, &playbook)?;
                let meant = nearest(&name, tools.iter().map(|tool| tool.name.as_str()));
                let meant =
                    meant.map(|meant| format!(" Did you mean `{meant}`?")).unwrap_or_default();
                return self.resolve(
                    id,
                    Outcome::failed(format!("You have no tool `{}`.{meant}", excerpt(&name))),
                );
            }
        };
        self.start_tool(id, is_idempotent, approved)
    }

    pub(super) fn start_tool(
        &mut self,
        id: &str,
        is_idempotent: bool,
        approved: Option<Digest>,
    ) -> Result<()> {
        if self.slot.is_parked() {
            return self.set_stage(id, Stage::Parked { is_idempotent, approved });
        }
        self.set_stage(id, Stage::Running { is_idempotent, approved })?;
        let name = self.open_call(id)?.name;
        self.emit(Happening::ToolStarted { call_id: id.into(), name });
        let run = self.parts()?.0.id;
        self.effects.push(Effect::Tool { run, call: id.into() });
        Ok(())
    }

    /// Moves most of a long text to a blob.
    pub(crate) async fn fit(&mut self, outcome: Outcome) -> Outcome {
        let window =
            self.playbook().await.ok().and_then(|it| self.place().context_size(&it.definition));
        context::fit(&self.slot, &self.head.project, window, outcome).await
    }

    /// The only way that a call ends, so each has exactly one result.
    pub(crate) fn resolve(
        &mut self,
        id: &str,
        Outcome { status, text, blob, files }: Outcome,
    ) -> Result<()> {
        let OpenCall { name, stage, .. } = self.open_call(id)?;
        let work = self.parts()?.1;
        work.open.retain(|call| call.id != id);
        if let Awaiting::Calls(awaited) = &mut work.awaiting {
            awaited.iter_mut().filter(|(call, _)| call == id).for_each(|it| it.1 = Some(status));
        }
        if let Stage::Approval { id, .. } = stage {
            self.writes.push(approvals::withdrawn(self.place(), &id));
        }
        let result = Piece::ToolResult { call_id: id.into(), name, status, text, blob };
        let message = self.message(Author::Tool, None, [result].into_iter().chain(files).collect());
        self.say(message, Vec::new());
        Ok(())
    }

    pub(super) fn close_calls(&mut self) -> Result<()> {
        for OpenCall { id, stage, .. } in self.head.open_calls().to_vec() {
            let is_unbegun = |it: &Effect| it.call() == Some(&id);
            let outcome = match stage {
                _ if self.effects.iter().any(is_unbegun) => {
                    Outcome::new(CallStatus::NotRun, NOT_RUN)
                }
                Stage::Running { .. } => Outcome::new(CallStatus::Unknown, CUT_OFF),
                Stage::Delegated { thread, .. } => {
                    self.nudge(&thread)?;
                    Outcome::new(CallStatus::Unknown, CUT_OFF)
                }
                Stage::Question => {
                    Outcome::new(CallStatus::NotRun, "The question was not answered.")
                }
                Stage::Undecided | Stage::Approval { .. } | Stage::Parked { .. } => {
                    Outcome::new(CallStatus::NotRun, NOT_RUN)
                }
            };
            self.resolve(&id, outcome)?;
        }
        Ok(())
    }

    pub(super) fn finished_calls(&self) -> Option<Event> {
        let Awaiting::Calls(awaited) = &self.head.work.as_ref()?.awaiting else { return None };
        let outcomes = awaited.iter().map(|(id, status)| Some((id.clone(), (*status)?)));
        outcomes.collect::<Option<_>>().map(Event::Results)
    }
}
