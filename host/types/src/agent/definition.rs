use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::limits::{KIB, SizeLimit};
use crate::model::Money;
use crate::{AgentName, Error, ModelName, PluginName, Result, Timestamp};

/// What an agent's name follows in a token's list of tools, and as a model on `W/openai`.
pub const AGENT_PREFIX: &str = "agent:";
/// What it follows as a tool. The name of a plugin's tool has a `_`, and this has none.
pub const AGENT_TOOL_PREFIX: &str = "agent-";
/// The agent that every workspace has.
pub const BUILDER: &str = "builder";

pub const INSTRUCTIONS: SizeLimit =
    SizeLimit { what: "an agent's instructions", bytes: 128 * KIB, flag: None };
const DESCRIPTION: SizeLimit =
    SizeLimit { what: "an agent's description", bytes: 2 * KIB, flag: None };
const CONFIG: SizeLimit = SizeLimit { what: "an agent's config", bytes: 32 * KIB, flag: None };
const LONGEST_VOICE_SETTING: usize = 300;
const MOST_STEPS: u32 = 10_000;
const USUAL_STEPS: u32 = 50;

/// One version of an agent. This is also its stored form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub model: ModelName,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub instructions: String,
    /// Glob patterns. A run gets those of them that its caller may use. Absent, `*`, which leaves
    /// out other agents.
    #[serde(default = "every_tool")]
    pub tools: Vec<String>,
    /// Absent, the host's usual one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<PluginName>,
    /// For the workflow.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub config: BTreeMap<String, String>,
    /// Replies of the model in one run, with those of its sub-agents. Absent, 50.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u32>,
    /// A run takes no further step once it has cost this much.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_cost: Option<Money>,
    /// A tool that the model has to call first in each run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_tool: Option<String>,
    /// Whether the model is asked for a title, after a thread's first run.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub titles: bool,
    /// Offers it as the tool `agent-NAME`. Only an admin may set this.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub as_tool: bool,
    /// Without it, the agent cannot be talked to aloud.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voice: Option<Voice>,
}

/// How an agent hears and speaks. This is also its stored form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Voice {
    /// The model that turns speech into text.
    pub transcriber: ModelName,
    /// The model that speaks.
    pub speaker: ModelName,
    /// Which of that model's voices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The one that it listens for, as in `en`. Absent, the transcriber tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// What it says when it cannot answer. Absent, it beeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
    /// A service whose method `identify` tells who is speaking.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recogniser: Option<PluginName>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NewAgent {
    pub name: AgentName,
    #[serde(flatten)]
    pub definition: Agent,
}

/// The derived one would be an `allOf` that nothing satisfies, since `Agent` allows no `name`.
impl PartialSchema for NewAgent {
    fn schema() -> RefOr<Schema> {
        let mut schema = <Agent as PartialSchema>::schema();
        if let RefOr::T(Schema::Object(object)) = &mut schema {
            let name = Ref::from_schema_name(<AgentName as ToSchema>::name());
            object.properties.insert("name".into(), RefOr::Ref(name));
            object.required.push("name".into());
            object.description = None;
        }
        schema
    }
}

impl ToSchema for NewAgent {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        <Agent as ToSchema>::schemas(schemas);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AgentSummary {
    pub name: AgentName,
    /// The one that new runs use. 0 for the built-in agent.
    pub version: u32,
    pub latest: u32,
    /// Beside admins, only they may edit it.
    pub created_by: String,
    pub definition: Agent,
    /// The tools that it would have in a run of yours.
    pub available_tools: Vec<String>,
    pub warnings: Vec<String>,
}

/// This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AgentVersion {
    pub version: u32,
    pub created_at: Timestamp,
    pub created_by: String,
    pub definition: Agent,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    pub from: u32,
    pub to: u32,
    pub changes: Vec<FieldChange>,
}

/// Null stands for a field that is at its default.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FieldChange {
    pub field: String,
    pub before: serde_json::Value,
    pub after: serde_json::Value,
}

fn every_tool() -> Vec<String> {
    vec!["*".into()]
}

fn yes() -> bool {
    true
}

impl Agent {
    pub fn new(model: ModelName) -> Self {
        Self {
            model,
            description: String::new(),
            instructions: String::new(),
            tools: every_tool(),
            workflow: None,
            config: BTreeMap::new(),
            max_steps: None,
            max_cost: None,
            first_tool: None,
            titles: true,
            as_tool: false,
            voice: None,
        }
    }

    pub fn step_limit(&self) -> u32 {
        self.max_steps.unwrap_or(USUAL_STEPS)
    }

    pub fn validate(&self) -> Result<()> {
        let config = self.config.iter().map(|(key, value)| key.len() + value.len() + 16);
        INSTRUCTIONS
            .check(self.instructions.len() as u64)
            .map_err(|it| it.at(&["instructions"]))?;
        DESCRIPTION.check(self.description.len() as u64).map_err(|it| it.at(&["description"]))?;
        CONFIG.check(config.sum::<usize>() as u64).map_err(|it| it.at(&["config"]))?;
        if !(1..=MOST_STEPS).contains(&self.step_limit()) {
            let message = format!("the limit on steps is from 1 to {MOST_STEPS}");
            return Err(Error::invalid(message).at(&["max_steps"]));
        }
        if self.first_tool.as_ref().is_some_and(|name| !(1..=64).contains(&name.len())) {
            return Err(Error::invalid("a tool's name has 1 to 64 letters").at(&["first_tool"]));
        }
        let texts =
            self.voice.iter().flat_map(|it| [&it.name, &it.language, &it.fallback]).flatten();
        if texts.into_iter().any(|it| it.trim().is_empty() || it.len() > LONGEST_VOICE_SETTING) {
            let message = format!(
                "a voice's name, language and fallback have 1 to {LONGEST_VOICE_SETTING} bytes"
            );
            return Err(Error::invalid(message).at(&["voice"]));
        }
        Ok(())
    }

    pub fn changes_to(&self, other: &Self) -> Vec<FieldChange> {
        let [before, after] = [self, other].map(|it| serde_json::json!(it));
        let fields = [&before, &after].into_iter().filter_map(|it| it.as_object());
        let fields: std::collections::BTreeSet<_> = fields.flat_map(|it| it.keys()).collect();
        let change = |field: &String| {
            let (before, after) = (before[field].clone(), after[field].clone());
            (before != after).then(|| FieldChange { field: field.clone(), before, after })
        };
        fields.into_iter().filter_map(change).collect()
    }
}
