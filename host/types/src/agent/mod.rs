//! Agents, their projects and threads, and what starts them.

mod definition;
mod event;
mod thread;
mod trigger;
pub mod workflow;

pub use definition::*;
pub use event::*;
pub use thread::*;
pub use trigger::*;
