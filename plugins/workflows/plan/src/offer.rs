//! What the model is told and offered. It is fixed at a run's start, so that prompt caches hold.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_plugin_workflow::{Request, Result, Start};

use crate::steps::Steps;

pub(crate) const UPDATE_PLAN: &str = "update-plan";
pub(crate) const DELEGATE: &str = "delegate";
pub(crate) const ASK_PERSON: &str = "ask-person";

/// In one reply.
pub(crate) const MAX_DELEGATIONS: usize = 8;

const ON_PLANNING: &str = "For work of several steps, first call `update-plan` with a short plan. \
    Call it again, with every step, whenever one starts or ends, in the same reply as your other \
    calls. Before your final answer, mark each step done, failed or skipped. Answer a simple \
    request directly, with no plan.";
const ON_DELEGATING: &str = "Use `delegate` for a part of the work that stands alone. A sub-agent \
    has your tools but sees nothing of this conversation, so put all that it needs in the task, \
    and say what it should report. Delegate independent parts in one reply.";
const ON_ASKING: &str = "Use `ask-person` only for a decision or a fact that you need and cannot \
    find out yourself.";

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) can_delegate: bool,
    pub(crate) can_ask: bool,
}

impl Offer {
    pub(crate) fn at(start: &Start) -> Result<Self> {
        let max_depth = start.settings(&["max_depth"])?.number("max_depth", 0..=3)?.unwrap_or(1);
        Ok(Self { can_delegate: start.depth < max_depth, can_ask: start.depth == 0 })
    }

    pub(crate) fn request(self) -> Request {
        let mut instructions = vec![ON_PLANNING];
        let description = "Replace the whole plan, which people see as you work.";
        let mut request =
            Request::with_agent_tools().tool(UPDATE_PLAN, description, &Steps::schema());
        if self.can_delegate {
            let description = format!(
                "Give a task to a sub-agent, and get its report. Up to {MAX_DELEGATIONS} calls in \
                 one reply run at the same time."
            );
            instructions.push(ON_DELEGATING);
            request = request.tool(DELEGATE, &description, &Task::schema());
        }
        if self.can_ask {
            let description = "Ask the person, and wait for the answer. One question a reply.";
            instructions.push(ON_ASKING);
            request = request.tool(ASK_PERSON, description, &Question::schema());
        }
        request.instructions(instructions.join("\n\n"))
    }
}

#[derive(Deserialize)]
pub(crate) struct Task {
    pub(crate) task: String,
}

impl Task {
    fn schema() -> Value {
        json!({
            "type": "object",
            "properties": {"task": {"type": "string", "minLength": 1, "maxLength": 16_000}},
            "required": ["task"],
            "additionalProperties": false,
        })
    }
}

#[derive(Deserialize)]
pub(crate) struct Question {
    pub(crate) question: String,
    pub(crate) choices: Option<Vec<String>>,
}

impl Question {
    fn schema() -> Value {
        json!({
            "type": "object",
            "properties": {
                "question": {"type": "string", "minLength": 1, "maxLength": 2000},
                "choices": {
                    "description": "Answers to pick from, if there are only a few",
                    "type": "array",
                    "items": {"type": "string", "minLength": 1, "maxLength": 200},
                    "maxItems": 10,
                },
            },
            "required": ["question"],
            "additionalProperties": false,
        })
    }
}
