//! The commands' way to a running host: the same HTTP that any other client uses.

use std::error::Error as _;
use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_kernel::DataFolder;
use tenon_types::view::PluginSummary;
use tenon_types::{Code, Error, Result, WorkspaceName, network};
use url::Url;

use crate::options::Options;
use crate::terminal;

const USUAL_URL: &str = "http://127.0.0.1:7878";
const CONNECT_TIME: Duration = Duration::from_secs(10);

pub(crate) struct Client {
    http: reqwest::Client,
    url: Url,
    pub(crate) token: String,
    pub(crate) workspace: WorkspaceName,
    pub(crate) json: bool,
}

impl Client {
    pub(crate) fn new(options: &Options) -> Result<Self> {
        let url = match options.url()? {
            Some(url) => url,
            None => local_url(options)?,
        };
        let token = match options.token() {
            Some(token) => token,
            None => admin_token(options, &url)?,
        };
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid("the token holds a space or a character that no token has")
                .hint("check TENON_TOKEN"));
        }
        Self::to(options, url, token)
    }

    /// For signing in. `url` overrides the options'.
    pub(crate) fn anonymous(options: &Options, url: Option<Url>) -> Result<Self> {
        let url = url.map_or_else(|| options.url()?.map_or_else(|| local_url(options), Ok), Ok)?;
        Self::to(options, url, String::new())
    }

    fn to(options: &Options, url: Url, token: String) -> Result<Self> {
        let mut http = reqwest::Client::builder()
            .tls_backend_preconfigured(tenon_egress::client_config_for(&url))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIME)
            .http1_only();
        if is_loopback(&url) {
            http = http.no_proxy();
        }
        let http = http.build().map_err(|cause| Error::internal("set up HTTP", cause))?;
        Ok(Self { http, url, token, workspace: options.workspace()?, json: options.json })
    }

    pub(crate) fn reaches_host_of(&self, data: &DataFolder) -> bool {
        is_announced(data, &self.url)
    }

    pub(crate) fn is_local(&self) -> bool {
        is_loopback(&self.url)
    }

    /// `path` follows `/v1`. Each part is escaped, so it stays one segment.
    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().push("v1").extend(path);
        }
        let request = self.http.request(method, url);
        if self.token.is_empty() { request } else { request.bearer_auth(&self.token) }
    }

    pub(crate) fn in_workspace(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.request(method, &[&["workspaces", &self.workspace], path].concat())
    }

    /// Gives the reply whatever its status.
    pub(crate) async fn exchange(&self, request: RequestBuilder) -> Result<Response> {
        request.send().await.map_err(|cause| self.unreachable(&cause))
    }

    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = self.exchange(request).await?;
        let status = response.status();
        if status.is_success() || status.is_informational() {
            return Ok(response);
        }
        Err(self.part(&self.body(response).await?, "error")?)
    }

    pub(crate) async fn ask(&self, request: RequestBuilder) -> Result<Value> {
        self.body(self.send(request).await?).await
    }

    /// Here and in the next two, `path` is within the workspace.
    pub(crate) async fn get(&self, path: &[&str]) -> Result<Value> {
        self.ask(self.in_workspace(Method::GET, path)).await
    }

    pub(crate) async fn post(&self, path: &[&str]) -> Result<Value> {
        self.ask(self.in_workspace(Method::POST, path)).await
    }

    pub(crate) async fn delete(&self, path: &[&str]) -> Result<()> {
        self.send(self.in_workspace(Method::DELETE, path)).await.map(drop)
    }

    pub(crate) async fn installed_plugins(&self) -> Result<Vec<PluginSummary>> {
        self.part(&self.ask(self.request(Method::GET, &["plugins"])).await?, "plugins")
    }

    pub(crate) async fn body(&self, response: Response) -> Result<Value> {
        let status = response.status();
        let bytes = response.bytes().await.map_err(|cause| self.unreachable(&cause))?;
        serde_json::from_slice(&bytes).map_err(|_| self.stranger(&status))
    }

    /// The field `key` of a reply, or with `""` all of it.
    pub(crate) fn part<T: DeserializeOwned>(&self, reply: &Value, key: &str) -> Result<T> {
        T::deserialize(if key.is_empty() { reply } else { &reply[key] })
            .map_err(|cause| self.stranger(&cause))
    }

    /// Prints the reply as it is under `--json`, and otherwise has `show` print its part `key`.
    pub(crate) fn show<T: DeserializeOwned>(
        &self,
        reply: &Value,
        key: &str,
        show: impl FnOnce(T),
    ) -> Result<()> {
        if self.json {
            terminal::json(reply);
            return Ok(());
        }
        self.part(reply, key).map(show)
    }

    pub(crate) fn unreachable(&self, error: &reqwest::Error) -> Error {
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = cause.map_or_else(|| error.to_string(), ToString::to_string);
        let origin = self.url.origin().ascii_serialization();
        match error.is_connect() {
            true if cause.contains("certificate") => {
                Error::new(Code::Unavailable, format!("cannot trust {origin}: {cause}"))
                    .hint("for a private authority, name its certificate in TENON_EXTRA_CA")
            }
            true => {
                Error::new(Code::Unavailable, format!("cannot reach a host at {origin}: {cause}"))
                    .hint("start one with `tenon serve`, or set TENON_URL to where it runs")
            }
            false => Error::new(
                Code::Unavailable,
                format!("the connection to {origin} broke off: {cause}"),
            ),
        }
    }

    fn stranger(&self, detail: &dyn std::fmt::Display) -> Error {
        let origin = self.url.origin().ascii_serialization();
        Error::new(
            Code::Internal,
            format!("{origin} did not answer as a Tenon host does ({detail})"),
        )
        .hint("check TENON_URL")
    }
}

/// Parses an argument that becomes a part of a path. A URL would drop these, and so name another route.
pub(crate) fn segment(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" | "." | ".." => Err("that is neither an id nor a name"),
        text => Ok(text.into()),
    }
}

fn local_url(options: &Options) -> Result<Url> {
    let data = options.data()?;
    let url = match data.address() {
        Some(address) => address.url,
        None if options.token().is_some() => USUAL_URL.into(),
        // Whatever else listens on the usual port must not be sent the administrator's token.
        None => {
            return Err(Error::new(Code::Unavailable, format!("no host is running on the data folder {}", data.path().display()))
                .hint("start one with `tenon serve`; for one that runs elsewhere, set TENON_DATA, or TENON_URL and TENON_TOKEN"));
        }
    };
    url.parse().map_err(|cause| Error::internal("read the host's address", cause))
}

/// It is sent only to this machine.
fn admin_token(options: &Options, url: &Url) -> Result<String> {
    let data = options.data()?;

    let token =
        if is_loopback(url) || is_announced(&data, url) { data.admin_token()? } else { None };
    token.ok_or_else(|| {
        Error::new(
            Code::Unauthorized,
            format!("there is no token for {}", url.origin().ascii_serialization()),
        )
        .hint("set TENON_TOKEN, or set TENON_DATA to the data folder of a host on this machine")
    })
}

fn is_announced(data: &DataFolder, url: &Url) -> bool {
    data.address().is_some_and(|address| address.url.parse().as_ref() == Ok(url))
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| network::is_loopback(&host))
}
