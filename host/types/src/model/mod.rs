//! Models: how one is set up, what is asked of it, and what that costs. The requests and replies
//! mirror wit/provider, which documents their fields.

mod budget;
mod chat;
mod exchange;
mod money;
mod settings;

pub use budget::{Budget, Period, Spent, UsageRow};
pub use chat::*;
pub use exchange::*;
pub use money::{Money, Prices};
pub use settings::{Defaults, Model};

/// For estimates, where no vendor has counted.
pub const BYTES_PER_TOKEN: usize = 4;
