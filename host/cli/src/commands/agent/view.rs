//! Agents and their versions, as a person reads them.

use tenon_types::WorkspaceName;
use tenon_types::agent::{AGENT_TOOL_PREFIX, AgentSummary, AgentVersion, BUILDER};

use crate::built_ins::USUAL_WORKFLOW;
use crate::terminal;

pub(super) fn report(heading: &str, agent: &AgentSummary) {
    terminal::line(heading);
    terminal::fields([
        ("model", Some(agent.definition.model.to_string())),
        ("tools", Some(tools(agent))),
        (
            "voice",
            (agent.definition.voice.as_ref())
                .map(|it| format!("hears with {}, speaks with {}", it.transcriber, it.speaker)),
        ),
    ]);
    agent.warnings.iter().for_each(|warning| terminal::warning(warning));
}

pub(super) fn activated(agent: &AgentSummary) {
    report(&format!("{} is now at version {}", agent.name, agent.version), agent);
}

pub(super) fn list(agents: &[AgentSummary], workspace: &WorkspaceName) {
    let row = |AgentSummary { name, version, definition, available_tools, .. }: &AgentSummary| {
        [
            name.to_string(),
            version.to_string(),
            definition.model.to_string(),
            definition.workflow.as_deref().unwrap_or(USUAL_WORKFLOW).into(),
            available_tools.len().to_string(),
            definition.description.clone(),
        ]
    };
    terminal::table_or(
        "No agents yet. `tenon agent create NAME --model NAME` makes one.",
        ["AGENT", "VERSION", "MODEL", "WORKFLOW", "TOOLS", "DESCRIPTION"],
        agents.iter().map(row),
    );
    for AgentSummary { name, warnings, .. } in agents {
        warnings.iter().for_each(|warning| terminal::warning(&format!("{name}: {warning}")));
    }
    terminal::hint(&format!(
        "the built-in agent drafts and edits agents with you: `tenon chat --agent {BUILDER}{}`",
        workspace.flag()
    ));
}

pub(super) fn in_full(agent: &AgentSummary) {
    let AgentSummary { name, version, latest, created_by, definition: it, .. } = agent;
    let config = it.config.iter().map(|(key, value)| format!("{key}={value}"));
    terminal::line(format_args!("{name}, at version {version} of {latest}"));
    terminal::fields([
        ("description", Some(it.description.clone()).filter(|text| !text.is_empty())),
        ("created by", Some(created_by.clone())),
        ("model", Some(it.model.to_string())),
        ("workflow", it.workflow.as_ref().map(ToString::to_string)),
        ("config", (!it.config.is_empty()).then(|| terminal::list(config))),
        ("tool patterns", (!it.tools.is_empty()).then(|| terminal::list(&it.tools))),
        ("tools", Some(tools(agent))),
        ("first tool", it.first_tool.clone()),
        ("max steps", Some(it.step_limit().to_string())),
        ("max cost", it.max_cost.map(|cost| cost.to_string())),
        ("titles", (!it.titles).then(|| "off".into())),
        ("offered as", it.as_tool.then(|| format!("{AGENT_TOOL_PREFIX}{name}"))),
        ("transcriber", it.voice.as_ref().map(|it| it.transcriber.to_string())),
        ("speaker", it.voice.as_ref().map(|it| it.speaker.to_string())),
        ("voice", it.voice.clone().and_then(|it| it.name)),
        ("language", it.voice.clone().and_then(|it| it.language)),
        ("spoken fallback", it.voice.clone().and_then(|it| it.fallback)),
        ("recogniser", it.voice.clone().and_then(|it| Some(it.recogniser?.to_string()))),
    ]);
    if !it.instructions.is_empty() {
        terminal::line(format_args!("\n{}", it.instructions.trim_end()));
    }
    agent.warnings.iter().for_each(|warning| terminal::warning(warning));
}

/// `versions` has the newest first.
pub(super) fn versions(versions: &[AgentVersion], active: u32) {
    let row = |(index, it): (usize, &AgentVersion)| {
        let changes = versions.get(index + 1).map(|old| old.definition.changes_to(&it.definition));
        [
            format!("{}{}", it.version, if it.version == active { " (active)" } else { "" }),
            it.created_at.to_the_second(),
            it.created_by.clone(),
            it.definition.model.to_string(),
            terminal::list(changes.into_iter().flatten().map(|change| change.field)),
        ]
    };
    let header = ["VERSION", "CREATED", "BY", "MODEL", "CHANGED"];
    terminal::table_or("No versions.", header, versions.iter().enumerate().map(row));
    if let Some(oldest) = versions.last().filter(|it| it.version > 1) {
        terminal::hint(&format!("for older ones, add `--before {}`", oldest.version));
    }
}

fn tools(agent: &AgentSummary) -> String {
    if agent.available_tools.is_empty() { "none".into() } else { agent.available_tools.join(", ") }
}
