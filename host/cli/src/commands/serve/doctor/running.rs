//! What only a running host can tell.

use std::time::Duration;

use reqwest::{Method, StatusCode};
use serde::Deserialize;
use tenon_types::view::{Enabled, WorkspaceSummary};
use tenon_types::{Code, Error, Result};
use url::Url;

use super::report::Report;
use crate::client::{Client, host_url};
use crate::options::Options;
use crate::terminal;

const PATIENCE: Duration = Duration::from_secs(10);
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Deserialize)]
struct Health {
    version: String,
}

pub(super) async fn check(report: &mut Report, options: &Options) {
    match within_patience(check_health(report, options)).await {
        Ok(true) => {}
        Ok(false) => return,
        Err(error) => return report.fail("host", error),
    }
    let client = match within_patience(sign_in(options)).await {
        Ok(client) => client,
        Err(error) => return report.fail("token", error),
    };
    report.pass("token", "the host accepts it");
    match within_patience(check_plugins(report, &client)).await {
        Err(error) if error.code == Code::Forbidden => report.warn(
            "plugins",
            Error::forbidden("this token may not list them").hint("use an administrator's"),
        ),
        Err(error) => report.fail("plugins", error),
        Ok(()) => {}
    }
}

/// Gives whether the host is ready.
async fn check_health(report: &mut Report, options: &Options) -> Result<bool> {
    let url = host_url(options)?;
    let client = Client::anonymous(options, Some(url.clone()))?;
    let place = url.as_str().trim_end_matches('/');
    let health = client.body(probe(&client, &url, "healthz").await?).await?;
    if let Ok(refusal) = client.part::<Error>(&health, "error") {
        return Err(refusal);
    }
    let Health { version } = client.part(&health, "")?;
    let readiness = probe(&client, &url, "readyz").await?;
    let is_ready = readiness.status() == StatusCode::OK;
    if is_ready {
        report.pass("host", format_args!("Tenon {version} is ready at {place}"));
    } else {
        let cause: Error = client.part(&client.body(readiness).await?, "error")?;
        report.warn("host", cause.hint("try again in a moment"));
    }
    if version != VERSION {
        let error = Error::conflict(format!("the host is {version}, and this program {VERSION}"));
        report.warn(
            "version",
            error.hint("restart the host after an upgrade, or use its own `tenon`"),
        );
    }
    Ok(is_ready)
}

/// The SDK reaches only what lies under `/v1`.
async fn probe(client: &Client, url: &Url, path: &str) -> Result<reqwest::Response> {
    let tls = tenon_egress::client_config_for(url);
    let mut http = reqwest::Client::builder().tls_backend_preconfigured(tls).http1_only();
    if client.is_local() {
        http = http.no_proxy();
    }
    let address = format!("{}/{path}", url.as_str().trim_end_matches('/'));
    let sent = async { http.build()?.get(address).send().await };
    sent.await.map_err(|cause| client.unreachable(&cause))
}

async fn sign_in(options: &Options) -> Result<Client> {
    let client = Client::new(options)?;
    let asked = client.ask(client.request(Method::GET, &["me"])).await;
    asked.map_err(|error| match error.code {
        Code::Unauthorized if options.token().is_none() => {
            error.hint("admin.token has changed since the host started, so restart the host")
        }
        Code::Unauthorized if options.context().is_none() => {
            error.hint("put a valid token in TENON_TOKEN, or unset it to use admin.token")
        }
        _ => error,
    })?;
    Ok(client)
}

async fn check_plugins(report: &mut Report, client: &Client) -> Result<()> {
    let installed = client.installed_plugins().await?;
    let mut broken = Vec::new();
    for plugin in &installed {
        let (name, Some(problem)) = (&plugin.name, &plugin.problem) else { continue };
        broken.push(Error::invalid(format!("`{name}` cannot be loaded: {problem}")).hint(format!(
            "install it again, or run `tenon plugin rollback {name}` or `tenon plugin remove {name}`"
        )));
    }
    let listed = client.ask(client.request(Method::GET, &["workspaces"])).await?;
    for workspace in client.part::<Vec<WorkspaceSummary>>(&listed, "workspaces")? {
        let (place, flag) = (&workspace.name, workspace.name.flag());
        let reply =
            client.ask(client.tenon.workspace(place).request(Method::GET, &["plugins"])).await?;
        for Enabled { name, problem, .. } in client.part::<Vec<Enabled>>(&reply, "plugins")? {
            let is_told = installed.iter().any(|it| it.name == name && it.problem.is_some());
            broken.extend(problem.filter(|_| !is_told).map(|problem| {
                Error::invalid(format!("`{name}` offers no tools in `{place}`: {problem}")).hint(format!(
                    "mend its grant with `tenon enable {name}{flag}`, or run `tenon disable {name}{flag}`"
                ))
            }));
        }
    }
    if broken.is_empty() {
        report.pass(
            "plugins",
            format_args!("{}, and none has failed", terminal::count(installed.len(), "plugin")),
        );
    }
    broken.into_iter().for_each(|error| report.fail("plugins", error));
    Ok(())
}

async fn within_patience<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(PATIENCE, work).await.unwrap_or_else(|_| {
        Err(Error::new(Code::Unavailable, format!("the host has not answered in {PATIENCE:?}"))
            .hint("read its log, and restart it if it hangs"))
    })
}
