//! A host's log and traces.

use clap::{Args, ValueEnum};
use tenon_observe::{Exporter, LogFormat, TraceSettings, WithHttpConfig};
use tenon_types::{Error, Result, network};
use url::Url;

use crate::process;

#[derive(Args)]
pub(crate) struct Observing {
    /// The form of the log on standard error
    #[arg(long, env = "TENON_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Observing {
    pub(crate) fn is_json(&self) -> bool {
        matches!(self.log_format, Format::Json)
    }

    /// Prepares the process. Dropping what it gives sends the last spans.
    ///
    /// A host that `is_detached` has an editor's environment, which may be meant for the editor. So
    /// it goes without traces where another would refuse to start.
    pub(crate) fn start(&self, is_detached: bool) -> Result<Option<Exporter>> {
        let format = match self.log_format {
            Format::Text => LogFormat::Text,
            Format::Json => LogFormat::Json,
        };
        let exporter = TraceSettings::from_environment().and_then(|it| it.map(export).transpose());
        process::prepare_with(format, exporter.as_ref().ok().and_then(Option::as_ref));
        match exporter {
            Err(error) if is_detached => {
                tracing::warn!("traces are off: {error}");
                Ok(None)
            }
            exporter => exporter,
        }
    }
}

fn export(settings: TraceSettings) -> Result<Exporter> {
    let url = Url::parse(&settings.endpoint)
        .map_err(|cause| Error::invalid(format!("the OTLP endpoint is not a URL: {cause}")))?;
    let mut client = reqwest::blocking::Client::builder()
        .tls_backend_preconfigured(tenon_egress::client_config_for(&url))
        // The headers may hold a key, which is for this server alone.
        .redirect(reqwest::redirect::Policy::none())
        .timeout(settings.timeout);
    if url.host().is_some_and(|host| network::is_loopback(&host)) {
        client = client.no_proxy();
    }
    // It waits for a runtime of its own, which it may not do within ours.
    let client = tokio::task::block_in_place(|| client.build())
        .map_err(|cause| Error::internal("make a client for the collector", cause))?;
    Exporter::new(settings, |exporter| exporter.with_http_client(client))
}
