//! `tenon.toml`: read into a plan, and written from one.

mod format;
mod lock;
mod plugins;
mod read;
mod write;

pub(crate) use lock::{Lock, Locking};
pub(crate) use read::read;
pub(crate) use write::write;
