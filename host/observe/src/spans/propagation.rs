//! W3C Trace Context: in headers, in MCP's `_meta`, and stored with work that outlasts its request.

use std::collections::HashMap;

use http::{HeaderMap, HeaderValue};
use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::switches;

const PARENT: &str = "traceparent";
const STATE: &str = "tracestate";
/// As much as the standard asks to be passed on.
const LONGEST_FIELD: usize = 512;

/// The place of the running code in its trace, as one text to store.
pub fn current_context() -> Option<String> {
    let mut fields = switches().is_exported.then(|| fields_of(&Span::current()))?;
    let (parent, state) = (fields.remove(PARENT)?, fields.remove(STATE).unwrap_or_default());
    Some(format!("{parent} {state}").trim_end().into())
}

/// `stored` is from [`current_context`].
pub(super) fn resume(span: &Span, stored: Option<&str>) {
    if let Some(stored) = stored {
        let (parent, state) = stored.split_once(' ').unwrap_or((stored, ""));
        adopt(span, parent, state);
    }
}

/// Tells whether the caller has named a valid parent.
pub(super) fn join(span: &Span, parent: Option<&str>, state: Option<&str>) -> bool {
    switches().propagates && parent.is_some_and(|it| adopt(span, it, state.unwrap_or_default()))
}

pub(super) fn join_headers(span: &Span, headers: &HeaderMap) {
    let field = |name: &str| headers.get(name)?.to_str().ok();
    join(span, field(PARENT), field(STATE));
}

/// A request that names a parent already is left as it is, since it may have been signed.
pub(super) fn pass_on(span: &Span, headers: &mut HeaderMap) {
    if !switches().propagates || headers.contains_key(PARENT) {
        return;
    }
    let mut fields = fields_of(span);
    for name in [PARENT, STATE] {
        let value = fields.remove(name).filter(|it| !it.is_empty());
        if let Some(Ok(value)) = value.map(HeaderValue::try_from) {
            headers.insert(name, value);
        }
    }
}

fn adopt(span: &Span, parent: &str, state: &str) -> bool {
    let fields = [(PARENT, parent), (STATE, state)].into_iter();
    let fields: HashMap<String, String> = fields
        .filter(|(_, value)| value.len() <= LONGEST_FIELD)
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let context = TraceContextPropagator::new().extract_with_context(&Context::new(), &fields);
    context.has_active_span() && span.set_parent(context).is_ok()
}

fn fields_of(span: &Span) -> HashMap<String, String> {
    let mut fields = HashMap::new();
    TraceContextPropagator::new().inject_context(&span.context(), &mut fields);
    fields
}
