//! `wasi:logging`: lines for the call's logs.

use tenon_types::LogLevel;
use wasmtime::component::{HasSelf, Linker};

use self::bindings::wasi::logging::logging::{self, Level};
use crate::instance::State;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/wasi-logging",
        interfaces: "import wasi:logging/logging@0.1.0-draft;",
    });
}

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    ["wasi:logging/logging@0.1.0-draft", "wasi:logging/logging"].into_iter().try_for_each(|name| {
        logging::add_to_linker_instance::<_, HasSelf<State>>(&mut linker.instance(name)?, |state| {
            state
        })
    })
}

impl logging::Host for State {
    fn log(&mut self, level: Level, context: String, message: String) {
        let level = match level {
            Level::Trace => LogLevel::Trace,
            Level::Debug => LogLevel::Debug,
            Level::Info => LogLevel::Info,
            Level::Warn => LogLevel::Warn,
            Level::Error => LogLevel::Error,
            Level::Critical => LogLevel::Critical,
        };
        let line = if context.is_empty() { message } else { format!("{context}: {message}") };
        self.ledger.log(level, &line);
    }
}
