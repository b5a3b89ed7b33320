use std::time::Duration;

use clap::Args;
use tenon_types::view::Enabled;
use tenon_types::{Grant, HostPattern, PluginName, Result, SecretName};
use url::Url;

use crate::client::Client;
use crate::grant_flags::duration;
use crate::host_url::HostUrl;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Add {
    name: PluginName,
    /// The server's endpoint, for Streamable HTTP
    #[arg(long = "url", value_name = "URL", value_parser = web_address)]
    endpoint: Url,
    /// Send this secret as a bearer token
    #[arg(long, value_name = "NAME")]
    secret: Option<SecretName>,
    /// Send the secret in this header instead, as in X-Api-Key
    #[arg(long, value_name = "NAME", requires = "secret")]
    header: Option<String>,
    /// Offer only some of the server's tools
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Time for one call [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Allow this too, beside the URL's host: an address range, if its name leads to a private one
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    allow_host: Vec<HostPattern>,
    #[command(flatten)]
    _host: HostUrl,
}

impl Add {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let Self { name, endpoint, secret, header, only, timeout, allow_host, .. } = self;
        let port = endpoint.port_or_known_default();
        let own = endpoint.host().map(|host| HostPattern::exactly(&host.to_owned(), port));
        let header = header.map(|header| ("header".into(), header));
        let grant = Grant {
            hosts: own.into_iter().chain(allow_host).collect(),
            config: [("url".into(), endpoint.into())].into_iter().chain(header).collect(),
            secrets: secret.map(|name| ("TOKEN".into(), name)).into_iter().collect(),
            only,
            timeout_ms: timeout.map(|time| u64::try_from(time.as_millis()).unwrap_or(u64::MAX)),
            ..Grant::default()
        };
        client.show(&super::enable(client, &name, grant, true).await?, "", |it: Enabled| {
            let tools = terminal::count(it.tools.len(), "tool");
            terminal::line(format_args!("Added {name} to {}, with {tools}", client.workspace));
            it.tools.iter().for_each(|tool| terminal::line(format_args!("  {tool}")));
            it.warnings.iter().for_each(|warning| terminal::warning(warning));
        })
    }
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("write it as https://example.com/mcp")
}
