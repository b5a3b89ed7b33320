//! The standard `OTEL_*` variables. The SDK passes over a value that it cannot use, so each that
//! decides where spans go, or which, is checked here.

use std::time::Duration;

use http::{HeaderName, HeaderValue, Uri};
use opentelemetry_otlp::Protocol;
use opentelemetry_sdk::trace::Sampler;
use tenon_types::text::excerpt;
use tenon_types::{Error, Result};

const USUAL_COLLECTOR: &str = "http://localhost:4318";
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);

pub struct TraceSettings {
    pub endpoint: String,
    /// For one batch.
    pub timeout: Duration,
    pub(crate) protocol: Protocol,
    pub(crate) sampler: Sampler,
    pub(crate) service: Option<String>,
    pub(crate) has_content: bool,
    pub(crate) propagates: bool,
}

/// One that is set, and not empty.
struct Variable {
    name: String,
    value: String,
}

impl TraceSettings {
    /// `None` where traces are off.
    pub fn from_environment() -> Result<Option<Self>> {
        if Variable::read("OTEL_SDK_DISABLED").is_some_and(|it| it.is("true")) {
            return Ok(None);
        }
        let endpoint = Variable::of_exporter("ENDPOINT");
        match Variable::read("OTEL_TRACES_EXPORTER") {
            Some(exporter) if exporter.is("none") => return Ok(None),
            Some(exporter) if !exporter.is("otlp") => return Err(exporter.is_not("otlp or none")),
            None if endpoint.is_none() => return Ok(None),
            _ => {}
        }
        let protocol = protocol()?;
        check_transport()?;
        Ok(Some(Self {
            endpoint: url_of(endpoint)?,
            timeout: timeout()?,
            protocol,
            sampler: sampler()?,
            service: Variable::read("OTEL_SERVICE_NAME").map(|it| it.value),
            has_content: has_content()?,
            propagates: propagates()?,
        }))
    }
}

impl Variable {
    fn read(name: &str) -> Option<Self> {
        let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
        (!value.is_empty()).then(|| Self { name: name.into(), value })
    }

    /// The one for traces, or else the one for all signals.
    fn of_exporter(option: &str) -> Option<Self> {
        Self::read(&format!("OTEL_EXPORTER_OTLP_TRACES_{option}"))
            .or_else(|| Self::read(&format!("OTEL_EXPORTER_OTLP_{option}")))
    }

    fn is(&self, word: &str) -> bool {
        self.value.eq_ignore_ascii_case(word)
    }

    fn is_not(&self, expected: &str) -> Error {
        let Self { name, value } = self;
        Error::invalid(format!("{name} is `{}`, and must be {expected}", excerpt(value)))
    }
}

fn url_of(endpoint: Option<Variable>) -> Result<String> {
    let Some(Variable { name, value }) = endpoint else {
        return Ok(format!("{USUAL_COLLECTOR}/v1/traces"));
    };
    let is_http = |url: Uri| matches!(url.scheme_str(), Some("http" | "https"));
    if !value.parse().is_ok_and(is_http) {
        // It is not quoted, since it may hold a password.
        return Err(Error::invalid(format!("{name} is not an http or https URL"))
            .hint(format!("a collector on this machine is usually at {USUAL_COLLECTOR}")));
    }
    Ok(match name.contains("_TRACES_") {
        true => value,
        false => format!("{}/v1/traces", value.trim_end_matches('/')),
    })
}

fn protocol() -> Result<Protocol> {
    match Variable::of_exporter("PROTOCOL") {
        Some(it) if it.is("http/json") => Ok(Protocol::HttpJson),
        Some(it) if it.is("grpc") => {
            Err(Error::invalid(format!("{} is `grpc`, but traces go only over HTTP", it.name))
                .hint("set it to http/protobuf, and name the collector's HTTP port, usually 4318"))
        }
        Some(it) if !it.is("http/protobuf") => Err(it.is_not("http/protobuf or http/json")),
        _ => Ok(Protocol::HttpBinary),
    }
}

/// The exporter reads the headers itself.
fn check_transport() -> Result<()> {
    if let Some(compression) = Variable::of_exporter("COMPRESSION").filter(|it| !it.is("none")) {
        return Err(compression.is_not("none"));
    }
    if let Some(Variable { name, .. }) = Variable::of_exporter("CERTIFICATE") {
        return Err(Error::invalid(format!("{name} is not supported"))
            .hint("unset it, and name the same file with --extra-ca"));
    }
    if let Some(Variable { name, .. }) = Variable::of_exporter("CLIENT_CERTIFICATE") {
        return Err(Error::invalid(format!("{name} is not supported"))
            .hint("send traces to a collector beside the host, and give that the certificate"));
    }
    let Some(Variable { name, value }) = Variable::of_exporter("HEADERS") else { return Ok(()) };
    let is_header = |(name, value): (&str, &str)| {
        HeaderName::try_from(name.trim()).is_ok()
            && HeaderValue::try_from(value.trim()).is_ok_and(|it| !it.is_empty())
    };
    let mut entries = value.split(',').filter(|entry| !entry.trim().is_empty());
    match entries.position(|entry| !entry.split_once('=').is_some_and(is_header)) {
        // It is not quoted, since it may hold a key.
        Some(at) => Err(Error::invalid(format!("entry {} of {name} is not NAME=VALUE", at + 1))
            .hint("write it as in `authorization=Bearer%20KEY,x-team=ops`")),
        None => Ok(()),
    }
}

fn timeout() -> Result<Duration> {
    let Some(timeout) = Variable::of_exporter("TIMEOUT") else { return Ok(USUAL_TIMEOUT) };
    let milliseconds = timeout.value.parse::<u32>().ok().filter(|it| *it > 0);
    let milliseconds = milliseconds.ok_or_else(|| timeout.is_not("milliseconds, from 1"))?;
    Ok(Duration::from_millis(milliseconds.into()))
}

fn sampler() -> Result<Sampler> {
    let following = |root| Sampler::ParentBased(Box::new(root));
    let Some(sampler) = Variable::read("OTEL_TRACES_SAMPLER") else {
        return Ok(following(Sampler::AlwaysOn));
    };
    let name = sampler.value.to_ascii_lowercase();
    let of_roots = name.strip_prefix("parentbased_");
    let root = match of_roots.unwrap_or(&name) {
        "always_on" => Sampler::AlwaysOn,
        "always_off" => Sampler::AlwaysOff,
        "traceidratio" => Sampler::TraceIdRatioBased(ratio()?),
        _ => {
            return Err(sampler
                .is_not("always_on, always_off or traceidratio, with or without `parentbased_`"));
        }
    };
    Ok(if of_roots.is_some() { following(root) } else { root })
}

fn ratio() -> Result<f64> {
    let Some(argument) = Variable::read("OTEL_TRACES_SAMPLER_ARG") else { return Ok(1.0) };
    let ratio = argument.value.parse::<f64>().ok().filter(|it| (0.0..=1.0).contains(it));
    ratio.ok_or_else(|| argument.is_not("a number from 0 to 1"))
}

/// The longer words are those of OpenTelemetry's own instrumentations. The host makes no events.
fn has_content() -> Result<bool> {
    let Some(capture) = Variable::read("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") else {
        return Ok(false);
    };
    match capture.value.to_ascii_lowercase().as_str() {
        "true" | "span_only" | "span_and_event" => Ok(true),
        "false" | "no_content" | "event_only" => Ok(false),
        _ => Err(capture.is_not("true or false")),
    }
}

fn propagates() -> Result<bool> {
    match Variable::read("OTEL_PROPAGATORS") {
        Some(list) if list.is("none") => Ok(false),
        Some(list) if !list.value.split(',').any(|it| it.trim() == "tracecontext") => {
            Err(list.is_not("none, or a list with tracecontext in it"))
        }
        _ => Ok(true),
    }
}
