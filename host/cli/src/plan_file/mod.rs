//! `tenon.toml`: read into a plan, and written from one.

mod format;
mod read;

mod write;

pub(crate) use read::read;

pub(crate) use write::write;
