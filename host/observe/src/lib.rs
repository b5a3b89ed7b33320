//! Traces, metrics and logs. This is the only crate that uses OpenTelemetry: the others get plain
//! `tracing` spans from [`spans`], and count in the families of [`metrics`].

mod export;
mod logs;
pub mod metrics;
mod settings;
pub mod spans;

use tracing::{Level, Metadata};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

pub use crate::export::{Exporter, ExporterBuilder, WithHttpConfig};
pub use crate::logs::{LogFormat, REQUEST_LOG};
pub use crate::settings::TraceSettings;

/// Sends the process's log to standard error, and its spans to `exporter`. It is called once.
pub fn start(format: LogFormat, exporter: Option<&Exporter>) {
    spans::switch_on(spans::Switches {
        has_requests: exporter.is_some() || format == LogFormat::Json,
        is_exported: exporter.is_some(),
        has_content: exporter.is_some_and(|it| it.settings.has_content),
        propagates: exporter.is_some_and(|it| it.settings.propagates),
    });
    tracing_subscriber::registry()
        .with(exporter.map(Exporter::layer))
        .with(logs::layer(format))
        .with(filter_fn(is_harmless))
        // Outermost, so that its level is the one past which a callsite costs nothing.
        .with(logs::filter(format))
        .init();
}

/// Below `warn`, libraries print whole requests, with whatever secrets those hold.
fn is_harmless(callsite: &Metadata<'_>) -> bool {
    match callsite.is_span() {
        true => callsite.target() == spans::TARGET,
        false => callsite.target().starts_with("tenon") || *callsite.level() <= Level::WARN,
    }
}
