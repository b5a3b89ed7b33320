//! Agents, through the real workflows and providers, against a model that follows a script.

mod approvals;
mod cli;
mod context;
mod definitions;
mod durability;
mod planning;
mod privacy;
mod runs;
mod sandboxes;
pub(crate) mod script;
mod surfaces;
mod threads;
mod triggers;
