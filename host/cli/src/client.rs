//! The commands' way to a running host: the Rust SDK, with the hints of a command line.

use std::time::Duration;

use reqwest::Response;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_client::{Builder, Method, Request, Tenon, Token, Workspace};
use tenon_kernel::DataFolder;
use tenon_types::view::PluginSummary;
use tenon_types::{Code, Error, Result, WorkspaceName, network};
use url::Url;

use crate::options::Options;
use crate::terminal;

const USUAL_URL: &str = "http://127.0.0.1:7878";
/// An outage that ends sooner needs no announcement.
const QUIET_FOR: Duration = Duration::from_secs(2);

pub(crate) struct Client {
    pub(crate) tenon: Tenon,
    pub(crate) token: String,
    pub(crate) workspace: WorkspaceName,
    pub(crate) json: bool,
    /// Whether the token is one that `tenon login` has kept.
    is_signed_in: bool,
}

impl Client {
    /// It repeats nothing.
    pub(crate) fn new(options: &Options) -> Result<Self> {
        Self::with(options, |builder| builder.patience(Duration::ZERO))
    }

    /// For following a run, which outlives a restart of the host.
    pub(crate) fn patient(options: &Options) -> Result<Self> {
        let is_found_by_folder = options.url()?.is_none() && options.data()?.address().is_some();
        let data = is_found_by_folder.then(|| options.data()).transpose()?;
        let was_told = std::sync::atomic::AtomicBool::default();
        let tell = move |_: &_, waited| {
            let is_long = waited > QUIET_FOR;
            if !was_told.swap(is_long, std::sync::atomic::Ordering::Relaxed) && is_long {
                terminal::status("waiting for the host to come back");
            }
        };
        Self::with(options, |builder| match data {
            Some(data) => builder.on_retry(tell).locate(move || data.address()?.url.parse().ok()),
            None => builder.on_retry(tell),
        })
    }

    /// For signing in. `url` overrides the options'.
    pub(crate) fn anonymous(options: &Options, url: Option<Url>) -> Result<Self> {
        Self::holding(options, url.map_or_else(|| host_url(options), Ok)?, String::new())
    }

    pub(crate) fn holding(options: &Options, url: Url, token: String) -> Result<Self> {
        Self::to(options, url, token, |builder| builder.patience(Duration::ZERO))
    }

    fn with(options: &Options, adjust: impl FnOnce(Builder) -> Builder) -> Result<Self> {
        let url = host_url(options)?;
        let token = options.token().map_or_else(|| admin_token(options, &url), Ok)?;
        let client = Self::to(options, url, token, adjust)?;
        Ok(Self { is_signed_in: options.context().is_some(), ..client })
    }

    fn to(
        options: &Options,
        url: Url,
        token: String,
        adjust: impl FnOnce(Builder) -> Builder,
    ) -> Result<Self> {
        let tls = tenon_egress::client_config_for(&url);
        let http = reqwest::Client::builder().tls_backend_preconfigured(tls).http1_only();
        let sent = if token.is_empty() { Token::default() } else { token.as_str().into() };
        let tenon = adjust(Tenon::builder(url).token(sent).http(http)).build().map_err(explain)?;
        let (workspace, json) = (options.workspace()?, options.json);
        Ok(Self { tenon, token, workspace, json, is_signed_in: false })
    }

    pub(crate) fn reaches_host_of(&self, data: &DataFolder) -> bool {
        is_announced(data, self.tenon.url())
    }

    pub(crate) fn is_local(&self) -> bool {
        is_loopback(self.tenon.url())
    }

    /// The SDK's handle of the workspace.
    pub(crate) fn here(&self) -> Workspace {
        self.tenon.workspace(&self.workspace)
    }

    /// `path` follows `/v1`.
    pub(crate) fn request(&self, method: Method, path: &[&str]) -> Request {
        self.tenon.request(method, path)
    }

    pub(crate) fn in_workspace(&self, method: Method, path: &[&str]) -> Request {
        self.here().request(method, path)
    }

    /// Gives the reply whatever its status.
    pub(crate) async fn exchange(&self, request: Request) -> Result<Response> {
        self.wait(request.exchange()).await
    }

    pub(crate) async fn send(&self, request: Request) -> Result<Response> {
        self.wait(request.send()).await
    }

    /// For any of the SDK's calls.
    pub(crate) async fn wait<T>(
        &self,
        call: impl Future<Output = tenon_client::Result<T>>,
    ) -> Result<T> {
        call.await.map_err(|error| match explain(error) {
            error if error.code == Code::Unauthorized && self.is_signed_in => {
                error.hint(format!("sign in again with `tenon login {}`", self.tenon.url()))
            }
            error => error,
        })
    }

    pub(crate) async fn ask(&self, request: Request) -> Result<Value> {
        self.wait(request.read()).await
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
        explain(tenon_client::Error::of_transport(self.tenon.url(), error))
    }

    fn stranger(&self, detail: &dyn std::fmt::Display) -> Error {
        let (origin, detail) =
            (self.tenon.url().origin().ascii_serialization(), detail.to_string());
        explain(tenon_client::Error::Unexpected { origin, status: 200, detail })
    }
}

pub(crate) fn explain(error: tenon_client::Error) -> Error {
    use tenon_client::Error::{Host, Invalid, IsAFile, IsAFolder, Token, Unexpected, Unreachable};
    let message = error.to_string();
    match error {
        Host { error, .. } => *error,
        Unreachable { origin, cause } if cause.contains("certificate") => {
            Error::new(Code::Unavailable, format!("cannot trust {origin}: {cause}"))
                .hint("for a private authority, name its certificate in TENON_EXTRA_CA")
        }
        Unreachable { cause, .. } if cause.contains("UDP") => {
            Error::new(Code::Unavailable, message)
                .hint("open its port for UDP too, and give a host behind a NAT --public-address")
        }
        Unreachable { .. } => Error::new(Code::Unavailable, message)
            .hint("start one with `tenon serve`, or set TENON_URL to where it runs"),
        Unexpected { .. } => Error::new(Code::Internal, message).hint("check the host's address"),
        Token(_) => Error::invalid(message).hint("copy the token again, whole and alone"),
        IsAFile(_) => Error::invalid(message).hint("`tenon files get` prints it"),
        IsAFolder(_) => Error::invalid(message).hint("`tenon files ls` lists it"),
        Invalid(_) => Error::invalid(message),
        _ => Error::new(Code::Unavailable, message),
    }
}

/// Parses an argument that becomes a part of a path. A URL would drop these, and so name another route.
pub(crate) fn segment(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" | "." | ".." => Err("that is neither an id nor a name"),
        text => Ok(text.into()),
    }
}

pub(crate) fn host_url(options: &Options) -> Result<Url> {
    if let Some(url) = options.url()? {
        return Ok(url);
    }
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
        .hint("run `tenon login`, set TENON_TOKEN, or set TENON_DATA to the data folder of a host on this machine")
    })
}

fn is_announced(data: &DataFolder, url: &Url) -> bool {
    data.address().is_some_and(|address| address.url.parse().as_ref() == Ok(url))
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| network::is_loopback(&host))
}
