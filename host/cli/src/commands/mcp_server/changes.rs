//! How a server's tools differ from those that were accepted before.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tenon_types::ToolSpec;

use crate::terminal;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Changes {
    added: Vec<ToolSpec>,
    reworded: Vec<Rewording>,
    removed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Rewording {
    before: ToolSpec,
    after: ToolSpec,
}

impl Changes {
    pub(super) fn between(before: Vec<ToolSpec>, after: Vec<ToolSpec>) -> Self {
        let mut known: BTreeMap<_, _> =
            before.into_iter().map(|it| (it.name.clone(), it)).collect();
        let mut changes = Self::default();
        for after in after {
            match known.remove(&after.name) {
                None => changes.added.push(after),
                Some(before) if before == after => {}
                Some(before) => changes.reworded.push(Rewording { before, after }),
            }
        }
        Self { removed: known.into_keys().collect(), ..changes }
    }

    /// Descriptions are printed whole: a model will obey them, so a person should see them.
    pub(super) fn print(&self, server: &str) {
        let Self { added, reworded, removed } = self;
        if added.is_empty() && reworded.is_empty() && removed.is_empty() {
            return terminal::line(format_args!("The tools of {server} have not changed"));
        }
        for tool in added {
            terminal::line(format_args!("Added {}", tool.name));
            terminal::fields([("description", Some(tool.description.clone()))]);
        }
        for Rewording { before, after } in reworded {
            terminal::line(format_args!("Reworded {}", after.name));
            let (before, after) = (json!(before), json!(after));
            let fields = [&after, &before].into_iter().filter_map(|it| it.as_object());
            let fields: BTreeMap<_, _> = fields.flatten().collect();
            for field in fields.into_keys().filter(|field| before[field] != after[field]) {
                terminal::line(format_args!("  {field}: {} → {}", before[field], after[field]));
            }
        }
        removed.iter().for_each(|name| terminal::line(format_args!("Removed {name}")));
    }
}
