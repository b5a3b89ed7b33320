//! The built-in `chat` workflow: the tool loop, with the agent's tools and nothing else.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use tenon_plugin_workflow::{Action, Event, Next, Request, Result, Workflow};

#[derive(Default, Serialize, Deserialize)]
pub struct Chat {
    is_parallel: bool,
    /// The ids of the calls that have yet to run, in order.
    waiting: Vec<String>,
}

tenon_plugin_workflow::manifest!();
tenon_plugin_workflow::export!(Chat);

impl Workflow for Chat {
    fn step(&mut self, event: Event) -> Result<Vec<Action>> {
        if let Event::Start(start) = &event {
            self.is_parallel = start.settings(&["parallel"])?.flag("parallel")?.unwrap_or(true);
        }
        Ok(match Next::after(event) {
            Next::Handle(calls) => {
                self.waiting = calls.into_iter().map(|call| call.id).collect();
                self.run_waiting()
            }
            Next::AskModel if !self.waiting.is_empty() => self.run_waiting(),
            Next::AskModel => vec![Request::with_agent_tools().ask()],
            Next::Complete => vec![Action::Complete],
        })
    }
}

impl Chat {
    fn run_waiting(&mut self) -> Vec<Action> {
        let count = if self.is_parallel { self.waiting.len() } else { 1 };
        self.waiting.drain(..count).map(Action::CallTool).collect()
    }
}
