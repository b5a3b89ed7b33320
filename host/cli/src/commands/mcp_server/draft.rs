//! A server that is about to be added: its grant, and the secrets to store first.

use reqwest::Method;
use serde_json::Value;
use tenon_types::text::{excerpt, shell_word};
use tenon_types::view::{NewSecret, SecretSummary};
use tenon_types::{Error, Grant, HostPattern, PluginName, Result, SecretName, SecretTerms};
use url::Url;

use super::credentials;
use crate::client::Client;
use crate::terminal;

/// The plugin's own settings. The rest are a program's environment.
const RESERVED: [&str; 4] = ["url", "command", "revision", "header"];

pub(super) struct Draft {
    name: PluginName,
    pub(super) grant: Grant,
    secrets: Vec<(SecretName, NewSecret)>,
}

impl Draft {
    pub(super) fn remote(name: PluginName, endpoint: &Url, mut grant: Grant) -> Self {
        let port = endpoint.port_or_known_default();
        let own = endpoint.host().map(|host| HostPattern::exactly(&host.to_owned(), port));
        grant.hosts = own.into_iter().chain(grant.hosts).collect();
        grant.config.insert("url".into(), endpoint.to_string());
        Self { name, grant, secrets: Vec::new() }
    }

    pub(super) fn program(name: PluginName, words: &[String], mut grant: Grant) -> Self {
        if credentials::is_in_command(words) {
            terminal::warning(&format!(
                "the command of {name} seems to hold a credential, which is stored and shown as \
                 it is; a variable would be kept as a secret"
            ));
        }
        if grant.sandboxes.is_empty() {
            grant.sandboxes.push("linux".into());
        }
        let quoted: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        grant.config.insert("command".into(), quoted.join(" "));
        Self { name, grant, secrets: Vec::new() }
    }

    pub(super) fn set_variable(&mut self, variable: String, value: String) -> Result<()> {
        if RESERVED.contains(&variable.as_str()) {
            return Err(Error::invalid(format!("a variable cannot be named `{variable}`")));
        }
        if credentials::is_one(&variable, &value) {
            return self.set_secret(&variable, in_sandbox(), Some(value));
        }
        self.grant.config.insert(variable, value);
        Ok(())
    }

    /// Without a value, the secret has to be there already.
    pub(super) fn set_secret(
        &mut self,
        variable: &str,
        terms: SecretTerms,
        value: Option<String>,
    ) -> Result<()> {
        // With a prefix, so that no file can name a secret that is meant for something else.
        let name: SecretName = format!("mcp-{}-{variable}", self.name).parse()?;
        if variable.contains('-') {
            return Err(Error::invalid(format!("`{}` is no variable's name", excerpt(variable))));
        }
        self.grant.secrets.insert(variable.into(), name.clone());
        self.secrets.push((name, NewSecret { terms, value: value.map(Into::into) }));
        Ok(())
    }

    /// A server that cannot be added leaves no new secret behind.
    pub(super) async fn add(self, client: &Client) -> Result<Value> {
        let Self { name, grant, secrets } = self;
        let known: Vec<SecretSummary> = match secrets.is_empty() {
            true => Vec::new(),
            false => client.part(&client.get(&["secrets"]).await?, "secrets")?,
        };
        let is_known = |name: &SecretName| known.iter().any(|it| it.name == *name);
        // The server that has it must not lose it to one that then fails to start.
        if let Some((held, _)) = secrets.iter().find(|it| it.1.value.is_some() && is_known(&it.0))
            && super::servers(client).await?.iter().any(|it| it.name == name)
        {
            let flag = client.workspace.flag();
            return Err(Error::conflict(format!(
                "there is a server `{name}` already, with a secret"
            ))
            .hint(format!(
                "change that with `tenon secret set {held}{flag}`, or remove the server first"
            )));
        }
        let mut made = Vec::new();
        let outcome = async {
            for (name, secret) in &secrets {
                let is_new = !is_known(name);
                if secret.value.is_some() {
                    let request = client.in_workspace(Method::PUT, &["secrets", name]);
                    client.ask(request.json(secret)).await?;
                    made.extend(is_new.then_some(name));
                } else if is_new {
                    let (terms, flag) = (&secret.terms, client.workspace.flag());
                    return Err(Error::invalid(format!("the file has no value for `{name}`"))
                        .hint(format!("run `tenon secret set {name} {terms}{flag}` first")));
                }
            }
            super::enable(client, &name, grant, true).await
        }
        .await;
        if outcome.is_err() {
            for name in made {
                if let Err(error) = client.delete(&["secrets", name]).await {
                    terminal::warning(&format!("the secret {name} is left behind: {error}"));
                }
            }
        }
        outcome
    }
}

pub(super) fn in_sandbox() -> SecretTerms {
    SecretTerms { in_sandbox: true, ..SecretTerms::default() }
}

pub(super) fn web_address(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("write it as https://example.com/mcp")
}
