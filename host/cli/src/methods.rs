//! The methods of a built-in service, for its own commands.

use std::path::Path;

use clap::Args;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_types::{Code, Error, PluginName, Result};

use crate::client::Client;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Instance {
    /// A second copy of the service, by the name that it is enabled as
    #[arg(long, global = true, value_name = "NAME")]
    service: Option<PluginName>,
}

pub(crate) struct Methods<'a> {
    pub(crate) client: &'a Client,
    /// What the workspace enables it as.
    service: String,
}

impl<'a> Methods<'a> {
    pub(crate) fn of(client: &'a Client, plugin: &str, instance: Instance) -> Self {
        Self { client, service: instance.service.map_or(plugin.into(), |name| name.to_string()) }
    }

    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        arguments: Value,
    ) -> Result<T> {
        let Self { client, service } = self;
        let called = client.wait(client.here().service(service).call(method, &arguments)).await;
        called.map_err(|error| self.explain(error))
    }

    /// The items of all its pages.
    pub(crate) async fn pages(&self, method: &str, mut arguments: Value) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            let page: Value = self.call(method, arguments.clone()).await?;
            items.extend(self.client.part::<Vec<Value>>(&page, "items")?);
            if page["next"].is_null() {
                return Ok(json!(items));
            }
            arguments["after"] = page["next"].clone();
        }
    }

    /// To its HTTP handler. `query` is an object, whose nulls are left out. Gives the result.
    pub(crate) async fn upload(
        &self,
        path: &[&str],
        mut query: Value,
        bytes: Vec<u8>,
    ) -> Result<Value> {
        query.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
        let request = self.request(Method::PUT, path).query(&query).body(bytes);
        self.client.wait(request.read_field("result")).await.map_err(|error| self.explain(error))
    }

    pub(crate) async fn download(&self, path: &[&str], file: &Path) -> Result<()> {
        let bytes = self.client.wait(self.request(Method::GET, path).bytes()).await;
        std::fs::write(file, bytes.map_err(|error| self.explain(error))?)
            .map_err(|cause| Error::invalid(format!("cannot write {}: {cause}", file.display())))?;
        let reply = json!({ "file": file.to_string_lossy() });
        self.client
            .show(&reply, "", |_: Value| terminal::line(format_args!("Wrote {}", file.display())))
    }

    fn request(&self, method: Method, path: &[&str]) -> tenon_client::Request {
        self.client.in_workspace(method, &[&["services", &self.service, "http"], path].concat())
    }

    fn explain(&self, error: Error) -> Error {
        let (service, flag) = (&self.service, self.client.workspace.flag());
        match error.code == Code::NotFound && error.message.contains("has no service") {
            true => error.hint(format!("turn it on with `tenon enable {service}{flag}`")),
            false => error,
        }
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
