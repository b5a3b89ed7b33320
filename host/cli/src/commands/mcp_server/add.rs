use clap::{ArgGroup, Args};
use tenon_types::view::Enabled;
use tenon_types::{Error, PluginName, Result};
use url::Url;

use super::draft::{Draft, web_address};
use crate::client::Client;
use crate::grant_flags::{GrantFlags, setting};
use crate::host_url::HostUrl;

#[derive(Args)]
#[command(group = ArgGroup::new("server").required(true).args(["endpoint", "program"]))]
pub(crate) struct Add {
    name: PluginName,
    /// A remote server's endpoint, for Streamable HTTP; --secret is then its bearer token
    #[arg(long = "url", value_name = "URL", value_parser = web_address)]
    endpoint: Option<Url>,
    /// Send the secret in this header instead, as in X-Api-Key
    #[arg(long, value_name = "NAME", requires = "secret", conflicts_with = "program")]
    header: Option<String>,
    /// A variable for the command; one that looks like a credential is stored as a secret
    #[arg(long, value_name = "VAR=VALUE", value_parser = setting, conflicts_with = "endpoint")]
    env: Vec<(String, String)>,
    /// The command of a server on stdio, which runs in a sandbox of its own
    #[arg(last = true, value_name = "COMMAND")]
    program: Vec<String>,
    #[command(flatten)]
    _host: HostUrl,
    #[command(flatten)]
    grant: GrantFlags,
}

impl Add {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let Self { name, endpoint, header, env, program, grant, .. } = self;
        let mut grant = grant.into_grant()?;
        let draft = match endpoint {
            Some(_) if grant.secrets.len() > 1 => {
                return Err(Error::invalid("a remote server takes one --secret"));
            }
            Some(endpoint) => {
                grant.secrets =
                    grant.secrets.into_values().map(|it| ("TOKEN".into(), it)).collect();
                grant.config.extend(header.map(|header| ("header".into(), header)));
                Draft::remote(name, &endpoint, grant)
            }
            None => {
                let mut draft = Draft::program(name, &program, grant);
                for (variable, value) in env {
                    draft.set_variable(variable, value)?;
                }
                draft
            }
        };
        client.show(&draft.add(client).await?, "", |it: Enabled| super::report(client, &it))
    }
}
