//! The host's set-up as one value: applied in one change, and exported.

mod agents;
mod apply;
mod export;

pub use apply::Applying;
