//! Runs WebAssembly components. This is the only crate that uses wasmtime.
//!
//! The work falls into three phases, so that a call does as little as possible:
//!
//! 1. Once for a file: [`Runtime::load`] compiles and links it into a [`Component`].
//! 2. Once for a grant: [`Bounds`] hold what the component may touch, and
//!    [`Component::tools`] lists what it offers.
//! 3. Once for a call: [`Tool::prepare`] checks the arguments, and its future runs a fresh instance.
//!
//! Machine code that no call has used for a while leaves memory, and the next call maps it again.

mod backtrace;
mod bounds;
mod cache;
mod capability;
mod compiler;
mod component;
mod contract;
mod driver;
mod engine;
mod executable;
mod exports;
mod failure;
mod footprint;
mod imports;
mod instance;
mod ledger;
mod machine;
mod memory;
mod provider;
mod runtime;
mod schedule;
mod service;
mod shape;
mod share;
mod version;
mod workflow;

pub use bounds::{Bounds, Remedy, Storage, Tenant};
pub use capability::{Blob, Depot, Host, Kept, KeyValues, Secrets, Upload};
pub use compiler::{COMPILE_COMMAND, compile_standard_input};
pub use component::{Component, Listing};
pub use driver::{BoundDriver, Driver, Hosts};
pub use executable::Source;
pub use exports::{Schema, Tool};
pub use footprint::{Footprint, Traces};
pub use imports::MissingImports;
pub use provider::{Inquiry, Provider, Sink, Verdict};
pub use runtime::{Effort, Runtime, blocking};
pub use service::{Hook, Hooks};
pub use share::{Holding, Pool, Share};
pub use version::Build;
pub use workflow::Workflow;
