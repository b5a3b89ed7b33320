//! The plan that the model keeps and people see.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tenon_plugin_workflow::{Action, Call, Result};

// JSON takes up to six bytes for a character, so the largest plan is 25 KB of state.
pub(crate) const MAX_STEPS: usize = 20;
pub(crate) const MAX_TITLE_CHARS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Steps {
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    title: String,
    status: Status,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Pending,
    InProgress,
    Done,
    Failed,
    Skipped,
}

impl Steps {
    pub(crate) fn schema() -> Value {
        let step = json!({
            "type": "object",
            "properties": {
                "title": {"type": "string", "minLength": 1, "maxLength": MAX_TITLE_CHARS},
                "status": {
                    "type": "string",
                    "enum": ["pending", "in_progress", "done", "failed", "skipped"],
                },
            },
            "required": ["title", "status"],
            "additionalProperties": false,
        });
        json!({
            "type": "object",
            "properties": {"steps": {"type": "array", "items": step, "maxItems": MAX_STEPS}},
            "required": ["steps"],
            "additionalProperties": false,
        })
    }

    /// Checks the schema's bounds again, since too much state would fail the whole run.
    pub(crate) fn from_call(call: &Call) -> Result<Self> {
        let plan: Self = call.parse()?;
        if plan.steps.len() > MAX_STEPS {
            return Err(format!("a plan has at most {MAX_STEPS} steps"));
        }
        if plan.steps.iter().any(|step| step.title.chars().count() > MAX_TITLE_CHARS) {
            return Err(format!("a title has at most {MAX_TITLE_CHARS} characters"));
        }
        Ok(plan)
    }

    pub(crate) fn are_finished(&self) -> bool {
        !self.steps.iter().any(|step| matches!(step.status, Status::Pending | Status::InProgress))
    }

    /// For a run's end, after which nothing may seem to be under way.
    pub(crate) fn pause(&mut self) {
        for step in self.steps.iter_mut().filter(|step| step.status == Status::InProgress) {
            step.status = Status::Pending;
        }
    }

    pub(crate) fn show(&self) -> Action {
        Action::show("plan", &json!(self))
    }
}
