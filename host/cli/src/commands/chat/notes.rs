//! The notes of workflows and of the builder. A plugin may send any data, so what does not fit its
//! kind is shown as it is.

use serde::Deserialize;
use serde_json::Value;

use crate::brief;

#[derive(Deserialize)]
struct Plan {
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    title: String,
    status: String,
}

#[derive(Deserialize)]
struct Proposal {
    command: String,
    reason: String,
}

pub(super) fn in_words(kind: &str, data: &Value) -> String {
    let known = match kind {
        "plan" => Plan::deserialize(data).ok().map(plan),
        "proposal" => Proposal::deserialize(data).ok().map(proposal),
        _ => None,
    };
    known.unwrap_or_else(|| brief::line(&format!("{kind}: {data}")))
}

fn plan(Plan { steps }: Plan) -> String {
    let line = |Step { title, status }| {
        let mark = match status.as_str() {
            "done" => '✓',
            "in_progress" => '→',
            "failed" => '✗',
            "skipped" => '-',
            _ => ' ',
        };
        format!("\n  [{mark}] {}", brief::line(&title))
    };
    format!("Plan:{}", String::from_iter(steps.into_iter().map(line)))
}

fn proposal(Proposal { command, reason }: Proposal) -> String {
    format!("Proposed, for an admin to check and run: {}\n  {command}", brief::line(&reason))
}
