//! Calls the export of `tenon:workflow`.

use std::sync::Arc;

use serde_json::Value;
use tenon_types::agent::CallStatus;
use tenon_types::agent::workflow::{Action, Decision, Event, Request, Tool};
use tenon_types::limits::{KIB, MIB};
use tenon_types::model::Finish;
use tenon_types::text::{size, truncate};
use tenon_types::{Error, Grant, Reason, Result};
use wasmtime::Store;
use wasmtime::component::InstancePre;

use self::bindings::PluginPre;
use self::bindings::exports::tenon::workflow::workflow as wit;
use crate::executable::{Executable, Linked};
use crate::failure::{Failure, LONGEST_MESSAGE};
use crate::instance::{Habit, State};
use crate::{Bounds, contract};

mod bindings {
    wasmtime::component::bindgen!({ path: "../../wit/workflow", world: "plugin", exports: { default: async } });
}

const INTERFACE: &str = "tenon:workflow/workflow";
const STEP_MILLISECONDS: u64 = 5000;
const STEP_MEMORY: u64 = 64 * MIB;
const LARGEST_STATE: u64 = 64 * KIB;
const MOST_ACTIONS: usize = 256;
const LARGEST_ACTIONS: u64 = MIB;

/// Clones share it.
#[derive(Clone)]
pub struct Workflow(Arc<Shared>);

struct Shared {
    code: Arc<Executable>,
    bounds: Arc<Bounds>,
    habit: Habit,
}

pub(crate) type Export = PluginPre<State>;

pub(crate) fn find(linked: &InstancePre<State>) -> Result<Option<Export>> {
    contract::find(linked, INTERFACE, PluginPre::new)
}

impl Workflow {
    pub(crate) fn new(code: Arc<Executable>) -> Self {
        let (timeout_ms, memory_bytes) = (Some(STEP_MILLISECONDS), Some(STEP_MEMORY));
        let bounds = Bounds::new(
            Grant { timeout_ms, memory_bytes, ..Grant::default() },
            Default::default(),
            Default::default(),
            Box::new(|_| "change the workflow: no grant applies to its steps".into()),
        );
        Self(Arc::new(Shared { code, bounds, habit: Habit::default() }))
    }

    pub async fn step(&self, state: Vec<u8>, event: Event) -> Result<Decision> {
        let (Shared { code, bounds, habit }, event) = (&*self.0, event.into());
        let step = move |mut store: Store<State>, linked: Arc<Linked>| async move {
            let plugin = contract::had(&linked.workflow)?.instantiate_async(&mut store).await?;
            let decided = plugin.tenon_workflow_workflow().call_step(&mut store, &state, &event);
            let decided = decided.await?.map_err(|it| fault(&truncate(&it, LONGEST_MESSAGE)))?;
            Ok::<_, Failure>(within_limits(decided)?)
        };
        code.run(bounds.clone(), None, habit, step).await.result
    }
}

fn fault(message: &str) -> Error {
    Error::tool_failed(Reason::Error, message)
}

fn within_limits(wit::Decision { state, actions }: wit::Decision) -> Result<Decision> {
    if state.len() as u64 > LARGEST_STATE {
        return Err(fault(&format!("its state is larger than {}", size(LARGEST_STATE))));
    }
    let actions: Vec<Action> = actions.into_iter().map(Into::into).collect();
    let bytes = actions.iter().map(Action::size).sum::<usize>() as u64;
    if actions.len() > MOST_ACTIONS || bytes > LARGEST_ACTIONS {
        let largest = size(LARGEST_ACTIONS);
        return Err(fault(&format!("a step may give {MOST_ACTIONS} actions, of {largest} in all")));
    }
    Ok(Decision { state, actions })
}

impl From<Event> for wit::Event {
    fn from(event: Event) -> Self {
        match event {
            Event::Start { message, depth, config } => {
                Self::Start(wit::Start { message, depth, config, extra: None })
            }
            Event::Reply { message, calls, finish } => Self::Reply(wit::Reply {
                message,
                calls: (calls.into_iter())
                    .map(|it| wit::Call { id: it.id, name: it.name, arguments: it.arguments })
                    .collect(),
                finish: match finish {
                    Finish::Stop => wit::Finish::Stop,
                    Finish::ToolCalls => wit::Finish::ToolCalls,
                    Finish::Length => wit::Finish::Length,
                    Finish::Refusal => wit::Finish::Refusal,
                },
                extra: None,
            }),
            Event::Results(results) => Self::Results(results.into_iter().map(outcome).collect()),
            Event::Timer => Self::Timer,
        }
    }
}

fn outcome((call, status): (String, CallStatus)) -> wit::Outcome {
    let status = match status {
        CallStatus::Ok => wit::Status::Ok,
        CallStatus::Failed | CallStatus::NotRun => wit::Status::Failed,
        CallStatus::Denied => wit::Status::Denied,
        CallStatus::Unknown => wit::Status::Unknown,
    };
    wit::Outcome { call, status }
}

impl From<wit::Action> for Action {
    fn from(action: wit::Action) -> Self {
        let tool = |wit::Tool { name, description, schema }| Tool { name, description, schema };
        match action {
            wit::Action::AskModel(wit::Request { instructions, tools, agent_tools, extra }) => {
                let extra: Value = extra.and_then(|it| it.parse().ok()).unwrap_or_default();
                let lookups = serde_json::from_value(extra["lookups"].clone()).unwrap_or_default();
                let tools = tools.into_iter().map(tool).collect();
                Self::AskModel(Request { instructions, tools, agent_tools, lookups })
            }
            wit::Action::CallTool(call) => Self::CallTool { call },
            wit::Action::Answer(wit::Answer { call, text, is_error }) => {
                Self::Answer { call, text, is_error }
            }
            wit::Action::Delegate(wit::Delegation { call, task, .. }) => {
                Self::Delegate { call, task }
            }
            wit::Action::AskPerson(wit::Question { call, text, choices, .. }) => {
                Self::AskPerson { call, text, choices }
            }
            wit::Action::Show(wit::Note { kind, data }) => Self::Show { kind, data },
            wit::Action::Sleep(millis) => Self::Sleep { millis },
            wit::Action::Complete => Self::Complete,
            wit::Action::Fail(message) => Self::Fail(message),
        }
    }
}
