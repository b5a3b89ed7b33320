//! The methods of a built-in service, for its own commands.

use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_types::{Code, PluginName, Result};

use crate::client::Client;

pub(crate) struct Methods<'a> {
    pub(crate) client: &'a Client,
    /// What the workspace enables it as.
    service: String,
}

impl<'a> Methods<'a> {
    /// `copy` names a second copy of `plugin`.
    pub(crate) fn of(client: &'a Client, plugin: &str, copy: Option<PluginName>) -> Self {
        Self { client, service: copy.map_or(plugin.into(), |name| name.to_string()) }
    }

    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        arguments: Value,
    ) -> Result<T> {
        let Self { client, service } = self;
        let called = client.wait(client.here().service(service).call(method, &arguments)).await;
        called.map_err(|error| {
            match error.code == Code::NotFound && error.message.contains("has no service") {
                true => error.hint(format!(
                    "turn it on with `tenon enable {service}{}`",
                    client.workspace.flag()
                )),
                false => error,
            }
        })
    }

    /// Prints the result as it is under `--json`, and otherwise has `show` print it.
    pub(crate) async fn show<T: DeserializeOwned>(
        &self,
        method: &str,
        arguments: Value,
        show: impl FnOnce(T),
    ) -> Result<()> {
        self.client.show(&self.call(method, arguments).await?, "", show)
    }
}
