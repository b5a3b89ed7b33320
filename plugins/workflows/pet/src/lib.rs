//! The built-in `pet` workflow: the tool loop, for an agent that is told its pet's state at each turn.

use serde::{Deserialize, Serialize};
use tenon_plugin_workflow::{Action, Call, Event, Next, Request, Result, Workflow};

#[derive(Default, Serialize, Deserialize)]
pub struct Pet {
    /// What `gameplay` is enabled as.
    service: String,
}

tenon_plugin_workflow::manifest!();
tenon_plugin_workflow::export!(Pet);

impl Workflow for Pet {
    fn step(&mut self, event: Event) -> Result<Vec<Action>> {
        if let Event::Start(start) = &event {
            self.service =
                start.settings(&["service"])?.text("service").unwrap_or("gameplay").into();
        }
        Ok(match Next::after(event) {
            Next::AskModel => vec![self.request().ask()],
            Next::Handle(calls) => calls.into_iter().map(Call::run).collect(),
            Next::Complete => vec![Action::Complete],
        })
    }
}

impl Pet {
    fn request(&self) -> Request {
        let service = &self.service;
        let part = format!(
            "You are this person's pet, and speak as it. Its state follows, with each need from 0, which is \
             dire, to 100. Let its mood show, and never read its numbers out. Where the person feeds, bathes, \
             plays with or heals you, call `{service}_care`. If they have no pet yet, offer to be adopted."
        );
        Request::with_agent_tools().instructions(part).look_up(&[&format!("{service}_status")])
    }
}
