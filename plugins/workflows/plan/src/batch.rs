//! Turns the calls of one reply into one batch of actions.

use tenon_plugin_workflow::{Action, Call};

use crate::offer::{ASK_PERSON, DELEGATE, MAX_DELEGATIONS, Offer, Question, Task, UPDATE_PLAN};
use crate::steps::Steps;

/// One action for each call, in order, after a `show` if the plan was updated.
pub(crate) fn actions(calls: Vec<Call>, offer: Offer, steps: &mut Steps) -> Vec<Action> {
    let mut batch = Batch::default();
    let mut actions: Vec<_> = calls.into_iter().map(|call| batch.action(call, offer)).collect();
    // Only a reply's last plan, since the others would be replaced before anyone saw them.
    if let Some(updated) = batch.steps {
        actions.insert(0, updated.show());
        *steps = updated;
    }
    actions
}

#[derive(Default)]
struct Batch {
    steps: Option<Steps>,
    delegations: usize,
    has_asked: bool,
}

impl Batch {
    fn action(&mut self, call: Call, offer: Offer) -> Action {
        match call.name.as_str() {
            UPDATE_PLAN => self.update_plan(call),
            DELEGATE if offer.can_delegate => self.delegate(call),
            ASK_PERSON if offer.can_ask => self.ask_person(call),
            DELEGATE | ASK_PERSON => call.refuse("this tool is not offered here"),
            _ => call.run(),
        }
    }

    fn update_plan(&mut self, call: Call) -> Action {
        match Steps::from_call(&call) {
            Ok(steps) => {
                self.steps = Some(steps);
                call.answer("The plan is updated.")
            }
            Err(fault) => call.refuse(fault),
        }
    }

    fn delegate(&mut self, call: Call) -> Action {
        if self.delegations == MAX_DELEGATIONS {
            return call.refuse(format!(
                "not started: a reply has at most {MAX_DELEGATIONS} sub-agents, so delegate this \
                 in your next one"
            ));
        }
        match call.parse() {
            Ok(Task { task }) => {
                self.delegations += 1;
                call.delegate(task)
            }
            Err(fault) => call.refuse(fault),
        }
    }

    fn ask_person(&mut self, call: Call) -> Action {
        if self.has_asked {
            return call
                .refuse("not asked: a reply has one question, so ask this in your next one");
        }
        match call.parse() {
            Ok(Question { question, choices }) => {
                self.has_asked = true;
                call.ask_person(question, choices.unwrap_or_default())
            }
            Err(fault) => call.refuse(fault),
        }
    }
}
