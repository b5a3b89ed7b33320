//! Looks for the services that the built-in providers name in their manifests. No key is sent anywhere.

use clap::Args;
use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};
use tenon_egress::Reach;
use tenon_types::text::shell_word;
use tenon_types::view::{NewSecret, PluginSummary, SecretSummary};
use tenon_types::{Concealed, PluginName, Result, SecretName, SecretTerms, Service, network};
use url::Url;

use crate::client::Client;
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct Detect {
    /// Store the keys that it finds, without asking
    #[arg(short, long)]
    yes: bool,
    /// Look for a local server at this base URL, which usually ends in /v1
    #[arg(long, value_name = "URL")]
    local: Option<Url>,
    /// Look for no local server
    #[arg(long, conflicts_with = "local")]
    no_local: bool,
}

#[derive(Serialize)]
struct Found {
    provider: PluginName,
    #[serde(flatten)]
    service: Service,
    /// Those that a local server has.
    models: Vec<String>,
    is_stored: bool,
}

impl Detect {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let plugins = client.installed_plugins().await?;
        let secrets: Vec<SecretSummary> = client
            .part(&client.ask(client.in_workspace(Method::GET, &["secrets"])).await?, "secrets")?;
        let mut stored: Vec<SecretName> = secrets.into_iter().map(|secret| secret.name).collect();
        let mut found = Vec::new();
        // Another plugin's manifest could name any variable, and any host to bind it to.
        for PluginSummary { name: provider, services, .. } in
            plugins.into_iter().filter(|it| it.built_in)
        {
            for mut service in services {
                if let (None, Some(url)) = (&service.key, &self.local) {
                    // One is enough, since they would all be the same.
                    if found.iter().any(|it: &Found| it.service.key.is_none()) {
                        continue;
                    }
                    (service.name, service.base_url) = ("A server".into(), url.to_string());
                }
                let Ok(url) = Url::parse(&service.base_url) else { continue };
                let (models, is_stored) = match &service.key {
                    None if client.is_local() && !self.no_local => match local_models(&url).await {
                        Some(models) => (models, false),
                        None => continue,
                    },
                    None => continue,
                    Some(name) => {
                        let Some(value) = input::secret_from_environment(name) else { continue };
                        if !stored.contains(name) && self.store(client, name, value, &url).await? {
                            stored.push(name.clone());
                        }
                        (Vec::new(), stored.contains(name))
                    }
                };
                found.push(Found { provider: provider.clone(), service, models, is_stored });
            }
        }
        if client.json {
            terminal::json(&json!({ "found": found }));
        } else if found.is_empty() {
            terminal::remark(
                "Found no vendor's key in the environment, and no local server that lists models",
            );
        } else {
            found.iter().for_each(|found| found.print(&client.workspace.flag()));
        }
        Ok(())
    }

    async fn store(
        &self,
        client: &Client,
        name: &SecretName,
        value: Concealed,
        url: &Url,
    ) -> Result<bool> {
        let host = url.host_str().unwrap_or_default();
        if !self.yes
            && terminal::confirm(&format!("Store {name} as a secret, for {host} alone?"))
                != Some(true)
        {
            return Ok(false);
        }
        let terms = SecretTerms { hosts: vec![host.parse()?], ..SecretTerms::default() };
        let request = client.in_workspace(Method::PUT, &["secrets", name]);
        client.send(request.json(&NewSecret { terms, value: Some(value) })).await.map(|_| true)
    }
}

/// `None` where nothing on this machine answers there as OpenAI's list of models does.
async fn local_models(url: &Url) -> Option<Vec<String>> {
    url.host().filter(network::is_loopback)?;
    let request = http::Request::get(format!("{}/models", url.as_str().trim_end_matches('/')));
    let response =
        tenon_egress::ask(request.body(Default::default()).ok()?, Reach::Anywhere).await.ok()?;
    let list: Value = serde_json::from_slice(response.body()).ok()?;
    let ids = list.get("data")?.as_array().into_iter().flatten().filter_map(|it| it["id"].as_str());
    Some(ids.take(20).map(Into::into).collect())
}

impl Found {
    fn print(&self, workspace: &str) {
        let Self { provider, service: Service { name, base_url, key }, models, is_stored } = self;
        terminal::line(match key {
            Some(key) if *is_stored => format!("{name}: the secret {key} is set"),
            Some(key) => format!("{name}: {key} is in the environment, and --yes stores it"),
            None => {
                format!("{name}: running here, with {}", terminal::count(models.len(), "model"))
            }
        });
        let secret = key.as_ref().map(|key| format!(" --secret {key}")).unwrap_or_default();
        let named = models.iter().map(|id| (shell_word(id), shell_word(id)));
        for (name, id) in named.chain(models.is_empty().then(|| ("NAME".into(), "ID".into()))) {
            terminal::line(format_args!(
                "  tenon model add {name} --provider {provider} --model {id} --base-url {base_url}{secret}{workspace}"
            ));
        }
    }
}
