//! `tenon.toml`: read into a plan, and written from one.

mod format;
mod read;
mod source;
mod write;

pub(crate) use read::read;
pub(crate) use source::Source;
pub(crate) use write::write;
