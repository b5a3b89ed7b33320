//! What the host and a workflow say to each other. wit/workflow has the meaning of each.

use serde::{Deserialize, Serialize};

use super::CallStatus;
use crate::model::Finish;

#[derive(Clone)]
pub enum Event {
    Start { message: u64, depth: u32, config: Vec<(String, String)> },
    Reply { message: u64, calls: Vec<Call>, finish: Finish },
    Results(Vec<(String, CallStatus)>),
    Timer,
}

#[derive(Clone)]
pub struct Call {
    pub id: String,
    pub name: String,
    pub arguments: Option<String>,
}

pub struct Decision {
    pub state: Vec<u8>,
    pub actions: Vec<Action>,
}

pub enum Action {
    AskModel(Request),
    CallTool { call: String },
    Answer { call: String, text: String, is_error: bool },
    Delegate { call: String, task: String },
    AskPerson { call: String, text: String, choices: Vec<String> },
    Show { kind: String, data: String },
    Sleep { millis: u64 },
    Complete,
    Fail(String),
}

/// This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub instructions: Option<String>,
    pub tools: Vec<Tool>,
    pub agent_tools: bool,
    /// Tools whose results the model is given before a run's first step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lookups: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: String,
}

impl Action {
    /// The call that it is about.
    pub fn call(&self) -> Option<&str> {
        match self {
            Self::CallTool { call }
            | Self::Answer { call, .. }
            | Self::Delegate { call, .. }
            | Self::AskPerson { call, .. } => Some(call),
            _ => None,
        }
    }

    /// Close to the bytes that the host has to store for it.
    pub fn size(&self) -> usize {
        let of_tool = |it: &Tool| it.name.len() + it.description.len() + it.schema.len() + 64;
        match self {
            Self::AskModel(Request { instructions, tools, lookups, .. }) => instructions
                .iter()
                .chain(lookups)
                .map(String::len)
                .chain(tools.iter().map(of_tool))
                .sum(),
            Self::AskPerson { text, choices, .. } => {
                text.len() + choices.iter().map(|it| it.len() + 4).sum::<usize>()
            }
            Self::Show { kind, data } => kind.len() + data.len(),
            Self::Answer { text, .. } | Self::Delegate { task: text, .. } | Self::Fail(text) => {
                text.len()
            }
            Self::CallTool { .. } | Self::Sleep { .. } | Self::Complete => 0,
        }
    }
}
