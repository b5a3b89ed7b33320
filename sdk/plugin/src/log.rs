//! Lines that the host captures with the call, beside its standard output and error.

use std::fmt::Display;

use crate::bindings::wasi::logging::logging;
pub use crate::bindings::wasi::logging::logging::Level;

/// `context` names the part of the plugin that speaks, and may be empty.
pub fn write(level: Level, context: &str, message: impl Display) {
    logging::log(level, context, &message.to_string());
}

pub fn debug(message: impl Display) {
    write(Level::Debug, "", message);
}

pub fn info(message: impl Display) {
    write(Level::Info, "", message);
}

pub fn warn(message: impl Display) {
    write(Level::Warn, "", message);
}

pub fn error(message: impl Display) {
    write(Level::Error, "", message);
}
