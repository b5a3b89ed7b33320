//! Every span of the host, and every name in one. They follow OpenTelemetry's conventions, of which
//! those for generative AI and MCP may still change.
//!
//! With traces off, each function here reads one flag and gives a span that does nothing.

mod content;
mod gen_ai;
mod http;
mod propagation;

use std::sync::OnceLock;

use opentelemetry::Value;
use opentelemetry::trace::Status;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

pub use self::content::Content;
pub use self::gen_ai::{AgentRun, McpCall, ModelRequest, Thread, ToolCall, title};
pub use self::http::{Inbound, Outbound, method_name};
pub use self::propagation::current_context;

pub(crate) const TARGET: &str = "host_spans";

static SWITCHES: OnceLock<Switches> = OnceLock::new();

#[derive(Clone, Copy, Default)]
pub(crate) struct Switches {
    /// A request has a span also where that only gives the log its id.
    pub(crate) has_requests: bool,
    pub(crate) is_exported: bool,
    pub(crate) has_content: bool,
    pub(crate) propagates: bool,
}

/// The span of work that may fail. Dropping it before its end marks it as cancelled.
pub struct Operation {
    span: Span,
    /// Whether it is for this to give the span an `error.type`, and it has not yet.
    is_open: bool,
}

pub(crate) fn switch_on(switches: Switches) {
    let _ = SWITCHES.set(switches);
}

#[inline]
fn switches() -> Switches {
    SWITCHES.get().copied().unwrap_or_default()
}

#[inline]
pub fn are_exported() -> bool {
    switches().is_exported
}

impl Operation {
    #[inline]
    pub fn none() -> Self {
        Self { span: Span::none(), is_open: false }
    }

    fn of(span: Span) -> Self {
        Self { span, is_open: true }
    }

    #[inline]
    pub fn span(&self) -> Span {
        self.span.clone()
    }

    #[inline]
    pub fn is_traced(&self) -> bool {
        !self.span.is_none()
    }

    #[inline]
    pub fn succeed(&mut self) {
        self.is_open = false;
    }

    /// `kind` is a word from a fixed list, and never a message.
    pub fn fail(&mut self, kind: &str) {
        if std::mem::take(&mut self.is_open) {
            self.set("error.type", kind.to_owned());
            self.span.set_status(Status::error(""));
        }
    }

    fn set(&self, name: &'static str, value: impl Into<Value>) {
        self.span.set_attribute(name, value);
    }
}

impl Drop for Operation {
    #[inline]
    fn drop(&mut self) {
        if self.is_open {
            self.fail("cancelled");
        }
    }
}
