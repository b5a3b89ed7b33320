//! The flags that make an agent's definition, which `create` and `edit` share.

use clap::{Args, ValueEnum};
use tenon_types::agent::{Agent, INSTRUCTIONS, Voice};
use tenon_types::model::Money;
use tenon_types::text::excerpt;
use tenon_types::{Error, ModelName, PluginName, Result};

use crate::grant_flags::setting;
use crate::{input, terminal};

#[derive(Args, Default, PartialEq)]
pub(crate) struct Settings {
    /// What the model is told: a file, or - for standard input
    #[arg(long, value_name = "FILE")]
    instructions: Option<String>,
    /// What it is for, as lists and other agents see it
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Give it these tools and no others, where its caller may use them [default: '*']
    #[arg(long, value_name = "GLOB")]
    tool: Vec<String>,
    /// Give it no tools
    #[arg(long, conflicts_with = "tool")]
    no_tools: bool,
    /// The plugin that decides each step, such as `plan` [default: chat]
    #[arg(long, value_name = "NAME")]
    workflow: Option<PluginName>,
    /// Give the workflow a setting
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    config: Vec<(String, String)>,
    /// Replies of the model in one run, with those of its sub-agents [default: 50]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// End a run once it has cost this much, in the currency of the model's prices
    #[arg(long, value_name = "AMOUNT")]
    max_cost: Option<Money>,
    /// Make the model call this tool first in each run
    #[arg(long, value_name = "TOOL")]
    first_tool: Option<String>,
    /// Do not ask the model for threads' titles
    #[arg(long)]
    no_titles: bool,
    /// Offer it as the tool agent-NAME, also over MCP
    #[arg(long)]
    as_tool: bool,
    /// The model that hears it spoken to; a voice needs this and --speaker
    #[arg(long, value_name = "MODEL", help_heading = "Voice")]
    transcriber: Option<ModelName>,
    /// The model that speaks for it
    #[arg(long, value_name = "MODEL", help_heading = "Voice")]
    speaker: Option<ModelName>,
    /// Which of that model's voices
    #[arg(long, value_name = "NAME", help_heading = "Voice")]
    voice: Option<String>,
    /// The language that it listens for, as in `en` [default: the transcriber tells]
    #[arg(long, value_name = "CODE", help_heading = "Voice")]
    language: Option<String>,
    /// What it says in an outage, or when its budget is spent [default: two beeps]
    #[arg(long, value_name = "TEXT", help_heading = "Voice")]
    spoken_fallback: Option<String>,
    /// The service that tells who is speaking, such as `voiceprint`
    #[arg(long, value_name = "SERVICE", help_heading = "Voice")]
    recogniser: Option<PluginName>,
}

#[derive(Args, Default, PartialEq)]
pub(crate) struct Undoing {
    /// Put a setting back to its default
    #[arg(long, value_name = "FLAG", value_delimiter = ',')]
    unset: Vec<Flag>,
    /// Remove one of the workflow's settings
    #[arg(long, value_name = "KEY")]
    unset_config: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Flag {
    Instructions,
    Description,
    #[value(aliases = ["tools", "no-tools"])]
    Tool,
    Workflow,
    Config,
    MaxSteps,
    MaxCost,
    FirstTool,
    NoTitles,
    AsTool,
    /// With all its settings
    Voice,
    Language,
    SpokenFallback,
    Recogniser,
}

impl Settings {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn apply(self, agent: &mut Agent) -> Result<()> {
        if let Some(path) = self.instructions {
            agent.instructions = input::text(&path, INSTRUCTIONS)?;
            if agent.instructions.trim().is_empty() {
                terminal::warning(&format!("{path} is empty, so the agent has no instructions"));
            }
        }
        if let Some(description) = self.description {
            agent.description = description;
        }
        if self.no_tools || !self.tool.is_empty() {
            agent.tools = self.tool;
        }
        agent.config.extend(self.config);
        agent.workflow = self.workflow.or(agent.workflow.take());
        agent.max_steps = self.max_steps.or(agent.max_steps);
        agent.max_cost = self.max_cost.or(agent.max_cost);
        agent.first_tool = self.first_tool.or(agent.first_tool.take());
        agent.titles &= !self.no_titles;
        agent.as_tool |= self.as_tool;
        let old = agent.voice.take();
        let models = [
            self.transcriber.or(old.clone().map(|it| it.transcriber)),
            self.speaker.or(old.clone().map(|it| it.speaker)),
        ];
        let (name, language, fallback, recogniser) =
            old.map(|it| (it.name, it.language, it.fallback, it.recogniser)).unwrap_or_default();
        let recogniser = self.recogniser.or(recogniser);
        agent.voice = match (
            models,
            [self.voice.or(name), self.language.or(language), self.spoken_fallback.or(fallback)],
        ) {
            ([Some(transcriber), Some(speaker)], [name, language, fallback]) => {
                Some(Voice { transcriber, speaker, name, language, fallback, recogniser })
            }
            ([None, None], [None, None, None]) if recogniser.is_none() => None,
            _ => return Err(Error::invalid("a voice needs both --transcriber and --speaker")),
        };
        Ok(())
    }
}

impl Undoing {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn apply(self, agent: &mut Agent) -> Result<()> {
        for key in self.unset_config {
            agent.config.remove(&key).ok_or_else(|| {
                Error::not_found(format!("the agent has no setting `{}`", excerpt(&key)))
            })?;
        }
        for flag in self.unset {
            let usual = Agent::new(agent.model.clone());
            match flag {
                Flag::Instructions => agent.instructions = usual.instructions,
                Flag::Description => agent.description = usual.description,
                Flag::Tool => agent.tools = usual.tools,
                Flag::Workflow => agent.workflow = usual.workflow,
                Flag::Config => agent.config = usual.config,
                Flag::MaxSteps => agent.max_steps = usual.max_steps,
                Flag::MaxCost => agent.max_cost = usual.max_cost,
                Flag::FirstTool => agent.first_tool = usual.first_tool,
                Flag::NoTitles => agent.titles = usual.titles,
                Flag::AsTool => agent.as_tool = usual.as_tool,
                Flag::Voice => agent.voice = usual.voice,
                Flag::Language => agent.voice.iter_mut().for_each(|it| it.language = None),
                Flag::SpokenFallback => agent.voice.iter_mut().for_each(|it| it.fallback = None),
                Flag::Recogniser => agent.voice.iter_mut().for_each(|it| it.recogniser = None),
            }
        }
        Ok(())
    }
}
