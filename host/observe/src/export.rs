//! Sends spans to a collector, in batches, from a thread of its own.

use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::trace::TracerProvider as _;
pub use opentelemetry_otlp::WithHttpConfig;
use opentelemetry_otlp::{
    HttpExporterBuilderSet, SpanExporter, SpanExporterBuilder, WithExportConfig,
};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::SdkTracerProvider;
use tenon_types::{Error, Result};
use tracing::Metadata;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::{Layer, Registry};

use crate::TraceSettings;

/// How long a collector can hold up a host that is stopping.
const LAST_BATCH_TIME: Duration = Duration::from_secs(5);

pub type ExporterBuilder = SpanExporterBuilder<HttpExporterBuilderSet>;

/// Dropping it sends the spans that have ended.
pub struct Exporter {
    pub(crate) settings: TraceSettings,
    provider: SdkTracerProvider,
}

impl Exporter {
    /// `connect` gives the builder its HTTP client, since only the caller knows whom TLS trusts.
    pub fn new(
        settings: TraceSettings,
        connect: impl FnOnce(ExporterBuilder) -> ExporterBuilder,
    ) -> Result<Self> {
        let exporter = connect(SpanExporter::builder().with_http())
            .with_endpoint(settings.endpoint.clone())
            .with_protocol(settings.protocol)
            .with_timeout(settings.timeout)
            .build()
            .map_err(|cause| Error::invalid(format!("cannot export traces: {cause}")))?;
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter)
            .with_sampler(settings.sampler.clone())
            .with_resource(resource(settings.service.clone()))
            .build();
        Ok(Self { settings, provider })
    }

    pub(crate) fn layer(&self) -> impl Layer<Registry> + use<> {
        tracing_opentelemetry::layer::<Registry>()
            .with_tracer(self.provider.tracer("tenon"))
            .with_location(false)
            .with_target(false)
            .with_threads(false)
            .with_tracked_inactivity(false)
            // A line of the log may quote what a caller has sent.
            .with_filter(filter_fn(|callsite: &Metadata<'_>| callsite.is_span()))
    }
}

impl Drop for Exporter {
    fn drop(&mut self) {
        if let Err(cause) = self.provider.shutdown_with_timeout(LAST_BATCH_TIME) {
            tracing::warn!("the last spans have not reached the collector: {cause}");
        }
    }
}

/// Each step overrides those before it.
fn resource(service: Option<String>) -> Resource {
    Resource::builder_empty()
        .with_service_name("tenon")
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(service.map(|name| KeyValue::new("service.name", name)))
        .build()
}
