//! The built-in `skills` service, for bundles in the Agent Skills format.
//!
//! An agent is told each skill's description before its run. It gets the instructions, the other
//! files and the scripts only when it asks for them ([`using`], [`running`]).

mod bundle;
mod front_matter;
mod manage;
mod running;
mod skill;
mod using;

use tenon_plugin::Result;
use tenon_plugin_service::Hooks;

tenon_plugin::manifest!();

/// The host takes 16 KiB of a brief.
const LONGEST_BRIEF: usize = 15 * 1024;

struct Skills;

tenon_plugin_service::hooks!(Skills);

impl Hooks for Skills {
    fn brief(_: &str) -> Result<String> {
        let mut lines = String::new();
        for skill in skill::SKILLS.by_key().all() {
            let skill = skill?.value;
            let line = format!("\n- {}: {}", skill.name, skill.description);
            if lines.len() + line.len() > LONGEST_BRIEF {
                lines += "\nThere are more, which the skills' `list` tool gives.";
                break;
            }
            lines += &line;
        }
        Ok(match lines.is_empty() {
            true => lines,
            false => format!(
                "You have these skills. When one fits the task, first get its instructions with the skills' `load` tool:{lines}"
            ),
        })
    }
}
