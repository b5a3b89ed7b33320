//! Write Tenon tools as ordinary Rust functions.
//!
//! ```
//! use tenon_plugin::{Result, invalid, tool};
//!
//! /// Finds the word at a position in a text.
//! #[tool(read_only)]
//! fn word(
//!     text: String,
//!     /// Counted from 0.
//!     #[serde(default)]
//!     position: usize,
//! ) -> Result<String> {
//!     let word = text.split_whitespace().nth(position);
//!     word.map(String::from).ok_or_else(|| invalid!("the text has no word {position}"))
//! }
//! ```
//!
//! Built as a `cdylib` for `wasm32-wasip2`, such a crate is a component that exports `tenon:tool`.
//! It imports only the capabilities whose modules it calls. Every call runs in a fresh instance, so
//! state that must last belongs in [`kv`] or in the [`workspace`].

mod bindings;
mod caller;
pub mod config;
mod failure;
pub mod kv;
pub mod log;
pub mod models;
mod names;
pub mod progress;
mod registry;
mod reply;
mod schema;
pub mod tools;
mod toolset;
pub mod workspace;

pub use anyhow::{Context, Error, Result, anyhow, bail, ensure};
pub use tenon_plugin_base::{http, manifest, sse};
/// Makes a documented function a tool.
///
/// The doc comment is the tool's description. Each parameter is a key of its arguments and may
/// carry a doc comment, `#[serde(…)]` and `#[schemars(…)]`. A sole parameter marked `#[arguments]`
/// receives the whole object instead.
///
/// The function returns anything that is `Serialize` and `JsonSchema`, a [`Reply`], or a `Result`
/// of either.
///
/// | option | meaning |
/// |---|---|
/// | `read_only` | Changes nothing. Implies `idempotent`. |
/// | `idempotent` | Calling twice has the effect of calling once. |
/// | `name = "…"` | Replaces the function's name. |
pub use tenon_plugin_macros::tool;
pub use {schemars, serde, serde_json};

pub use crate::caller::caller;
pub use crate::failure::{InvalidArguments, Refusal};
pub use crate::names::Names;
pub use crate::reply::{Media, Reply};
pub use crate::toolset::{Definition, Toolset};

/// What the code that `#[tool]` and `toolset!` write refers to.
#[doc(hidden)]
pub mod __private {
    pub use inventory::submit;

    pub use crate::failure::Fallible;
    pub use crate::registry::{Registry, Tool, decode};
    pub use crate::reply::IntoOutput;
    pub use crate::schema::input_schema;
    pub use crate::toolset::Registered;
}

#[cfg(test)]
extern crate self as tenon_plugin;
