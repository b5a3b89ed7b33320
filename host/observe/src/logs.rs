//! The log on standard error: a line for each event, as text or as JSON.

use std::fmt::{self, Debug};
use std::io::IsTerminal;

use opentelemetry::trace::TraceContextExt;
use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Span, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{EnvFilter, Layer, Registry};

use crate::spans;

/// The target of the line that each request gets, at `debug`.
pub const REQUEST_LOG: &str = "tenon_requests";
const USUAL_FILTER: &str = "off,tenon=info,surrealkv=error,opentelemetry=warn";

#[derive(Clone, Copy, PartialEq)]
pub enum LogFormat {
    Text,
    Json,
}

/// Among the extensions of a request's span.
struct RequestId(String);

struct Fields(Map<String, Value>);

pub(crate) fn layer<S>(format: LogFormat) -> impl Layer<S>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
{
    tracing_subscriber::fmt::layer()
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .event_format(format)
}

pub(crate) fn filter(format: LogFormat) -> EnvFilter {
    let usual = || match format {
        LogFormat::Text => USUAL_FILTER.into(),
        LogFormat::Json => format!("{USUAL_FILTER},{REQUEST_LOG}=debug"),
    };
    let chosen = std::env::var("TENON_LOG").ok().filter(|it| EnvFilter::try_new(it).is_ok());
    // No choice of what to log turns traces off.
    EnvFilter::new(format!("{},{}=info", chosen.unwrap_or_else(usual), spans::TARGET))
}

/// Each line in JSON that is written within `span` will have this id.
pub(crate) fn name_request(span: &Span, id: &str) {
    span.with_subscriber(|(span, dispatch)| {
        if let Some(span) = dispatch.downcast_ref::<Registry>().and_then(|all| all.span(span)) {
            span.extensions_mut().insert(RequestId(id.into()));
        }
    });
}

/// The library's own formats would print every attribute of every span around an event.
impl<S, N> FormatEvent<S, N> for LogFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let (mut time, level) = (String::new(), *event.metadata().level());
        SystemTime.format_time(&mut Writer::new(&mut time))?;
        if *self == Self::Json {
            let request = context.event_scope().into_iter().flatten().find_map(|span| {
                let extensions = span.extensions();
                extensions.get::<RequestId>().map(|id| id.0.clone())
            });
            return writeln!(line, "{}", as_json(time, event, request));
        }
        match line.has_ansi_escapes() {
            true => write!(line, "\x1b[2m{time}\x1b[0m \x1b[{}m{level:>5}\x1b[0m ", colour(level))?,
            false => write!(line, "{time} {level:>5} ")?,
        }
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}

fn colour(level: Level) -> u8 {
    match level {
        Level::ERROR => 31,
        Level::WARN => 33,
        Level::INFO => 32,
        _ => 34,
    }
}

fn as_json(time: String, event: &Event<'_>, request: Option<String>) -> Value {
    let (mut fields, callsite) = (Fields(Map::new()), event.metadata());
    fields.set("timestamp", time);
    fields.set("level", callsite.level().as_str().to_ascii_lowercase());
    fields.set("target", callsite.target());
    event.record(&mut fields);
    if let Some(id) = request {
        fields.set("request_id", id);
    }
    let trace = opentelemetry::Context::map_current(|it| it.span().span_context().clone());
    if trace.is_valid() {
        fields.set("trace_id", trace.trace_id().to_string());
        fields.set("span_id", trace.span_id().to_string());
    }
    fields.0.into()
}

impl Fields {
    fn set(&mut self, name: &str, value: impl Into<Value>) {
        // A library that uses the crate `log` tells its place in such fields.
        let name = if name == "log.target" { "target" } else { name };
        if !name.starts_with("log.") {
            self.0.insert(name.into(), value.into());
        }
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.set(field.name(), format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field.name(), value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.set(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field.name(), value);
    }
}
