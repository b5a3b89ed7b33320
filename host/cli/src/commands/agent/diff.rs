//! What changed between two versions of an agent.

use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;
use tenon_types::agent::{Comparison, FieldChange};

use crate::terminal;

/// After this, the diff is still right but no longer the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(2);

pub(super) fn print(Comparison { from, to, changes }: &Comparison) {
    if from == to {
        return terminal::remark(format_args!("There is only version {to} to compare."));
    }
    if changes.is_empty() {
        return terminal::remark(format_args!("Versions {from} and {to} are the same."));
    }
    terminal::line(format_args!("Version {from} → {to}"));
    let (texts, settings): (Vec<_>, Vec<_>) =
        changes.iter().partition(|change| change.field == "instructions");
    for FieldChange { field, before, after } in settings {
        terminal::line(format_args!("{field}: {} → {}", in_words(before), in_words(after)));
    }
    for FieldChange { field, before, after } in texts {
        let [before, after] = [before, after].map(|text| text.as_str().unwrap_or_default());
        let diff = TextDiff::configure().timeout(SEARCH_TIME).diff_lines(before, after);
        let hunks = diff.unified_diff().missing_newline_hint(false).to_string();
        terminal::line(format_args!("{field}:\n{}", hunks.trim_end_matches('\n')));
    }
}

fn in_words(value: &Value) -> String {
    if value.is_null() { "(default)".into() } else { value.to_string() }
}
