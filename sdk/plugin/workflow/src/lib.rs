//! Write agent workflows for Tenon.
//!
//! A [`Workflow`] is the state of one run, with a method that turns an [`Event`] into [`Action`]s.
//! Named in [`export!`] and built as a `cdylib` for `wasm32-wasip2`, it exports `tenon:workflow`.
//!
//! [`Next`] is the usual loop of a model and its tools. A step touches nothing outside itself, so
//! [`testing`] runs it natively.

mod actions;
mod bindings;
mod events;
mod exports;
mod next;
mod settings;
#[cfg(not(target_family = "wasm"))]
pub mod testing;

pub use tenon_plugin_base::manifest;

pub use crate::bindings::contract::{
    Action, Answer, Call, Decision, Delegation, Event, Finish, Note, Outcome, Question, Reply,
    Request, Start, Status, Tool,
};
pub use crate::exports::{Workflow, step};
pub use crate::next::Next;
pub use crate::settings::Settings;

/// An error fails the run, and a person reads it.
pub type Result<T, E = String> = std::result::Result<T, E>;

/// What [`export!`] refers to.
#[doc(hidden)]
pub mod __private {
    pub use crate::bindings::plugin;
    pub use crate::exports::Exported;
}
