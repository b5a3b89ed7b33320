//! The built-in `plan` workflow: the tool loop, with a visible plan, sub-agents and questions.

mod batch;
mod offer;
mod steps;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use tenon_plugin_workflow::{Action, Event, Next, Result, Workflow};

use crate::offer::Offer;
use crate::steps::Steps;

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    offer: Offer,
    steps: Steps,
}

tenon_plugin_workflow::manifest!();
tenon_plugin_workflow::export!(Plan);

impl Workflow for Plan {
    fn step(&mut self, event: Event) -> Result<Vec<Action>> {
        if let Event::Start(start) = &event {
            self.offer = Offer::at(start)?;
        }
        Ok(match Next::after(event) {
            Next::AskModel => vec![self.offer.request().ask()],
            Next::Handle(calls) => batch::actions(calls, self.offer, &mut self.steps),
            Next::Complete if self.steps.are_finished() => vec![Action::Complete],
            Next::Complete => {
                self.steps.pause();
                vec![self.steps.show(), Action::Complete]
            }
        })
    }
}
