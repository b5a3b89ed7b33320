//! Runs a workflow natively, with the test in the host's place.

use std::marker::PhantomData;

use serde_json::Value;

use crate::{Action, Call, Event, Finish, Outcome, Reply, Result, Start, Status, Workflow, step};

const MAX_STATE_BYTES: usize = 64 * 1024;
const MAX_ACTIONS: usize = 256;

/// One run. As on a host, only the stored state lasts between steps, and a step that gives too much
/// state or too many actions fails.
#[derive(Default)]
pub struct Run<W> {
    state: Vec<u8>,
    workflow: PhantomData<W>,
}

impl<W: Workflow> Run<W> {
    pub fn step(&mut self, event: Event) -> Result<Vec<Action>> {
        let decision = step::<W>(&self.state, event)?;
        let (bytes, actions) = (decision.state.len(), decision.actions.len());
        if bytes > MAX_STATE_BYTES {
            return Err(format!("the state has {bytes} bytes, over {MAX_STATE_BYTES}"));
        }
        if actions > MAX_ACTIONS {
            return Err(format!("the step gave {actions} actions, over {MAX_ACTIONS}"));
        }
        self.state = decision.state;
        Ok(decision.actions)
    }

    pub fn state(&self) -> &[u8] {
        &self.state
    }
}

pub fn start(depth: u32, config: &[(&str, &str)]) -> Event {
    let config = config.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    Event::Start(Start { message: 1, depth, config, extra: None })
}

/// A reply with no calls.
pub fn finished(finish: Finish) -> Event {
    Event::Reply(Reply { message: 2, calls: Vec::new(), finish, extra: None })
}

/// A reply with these calls.
pub fn calls(calls: impl IntoIterator<Item = Call>) -> Event {
    let calls = calls.into_iter().collect();
    Event::Reply(Reply { message: 2, calls, finish: Finish::ToolCalls, extra: None })
}

pub fn results(outcomes: &[(&str, Status)]) -> Event {
    let outcomes = outcomes.iter().map(|&(call, status)| Outcome { call: call.into(), status });
    Event::Results(outcomes.collect())
}

/// A call to one of the agent's tools.
pub fn agent_call(id: &str, name: &str) -> Call {
    Call { id: id.into(), name: name.into(), arguments: None }
}

/// A call to a tool that the workflow declared. Nothing checks it against the schema.
pub fn declared_call(id: &str, name: &str, arguments: &Value) -> Call {
    Call { arguments: Some(arguments.to_string()), ..agent_call(id, name) }
}
