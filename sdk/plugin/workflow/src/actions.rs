//! Short ways to write what a step gives.

use serde_json::Value;

use crate::{Action, Answer, Call, Delegation, Note, Question, Request, Tool};

impl Action {
    /// For whoever follows the thread. The model does not see it.
    pub fn show(kind: impl Into<String>, data: &Value) -> Self {
        Self::Show(Note { kind: kind.into(), data: data.to_string() })
    }
}

/// Each of these gives the call its result.
impl Call {
    /// The host runs it, as one of the agent's tools.
    pub fn run(self) -> Action {
        Action::CallTool(self.id)
    }

    pub fn answer(self, text: impl Into<String>) -> Action {
        Action::Answer(Answer { call: self.id, text: text.into(), is_error: false })
    }

    /// The model is told of an error, and the run goes on.
    pub fn refuse(self, reason: impl Into<String>) -> Action {
        Action::Answer(Answer { call: self.id, text: reason.into(), is_error: true })
    }

    /// The result is a sub-agent's last words.
    pub fn delegate(self, task: impl Into<String>) -> Action {
        Action::Delegate(Delegation { call: self.id, task: task.into(), extra: None })
    }

    /// The result is the person's answer.
    pub fn ask_person(self, text: impl Into<String>, choices: Vec<String>) -> Action {
        Action::AskPerson(Question { call: self.id, text: text.into(), choices, extra: None })
    }
}

impl Request {
    pub fn with_agent_tools() -> Self {
        Self { agent_tools: true, ..Self::without_agent_tools() }
    }

    pub fn without_agent_tools() -> Self {
        Self { instructions: None, tools: Vec::new(), agent_tools: false, extra: None }
    }

    /// They follow the agent's own. Keep them the same from step to step, or caches are lost.
    pub fn instructions(self, text: impl Into<String>) -> Self {
        Self { instructions: Some(text.into()), ..self }
    }

    /// Declares a tool that the workflow answers. Its name has letters, digits and `-`.
    pub fn tool(mut self, name: &str, description: &str, schema: &Value) -> Self {
        let schema = schema.to_string();
        self.tools.push(Tool { name: name.into(), description: description.into(), schema });
        self
    }

    /// In a run's first request: the host calls these read-only tools of the agent's with no arguments, and
    /// adds their results to the instructions of the whole run.
    pub fn look_up(self, tools: &[&str]) -> Self {
        Self { extra: Some(serde_json::json!({ "lookups": tools }).to_string()), ..self }
    }

    pub fn ask(self) -> Action {
        Action::AskModel(self)
    }
}
