use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use reqwest::Method;
use tenon_types::view::Identity;
use url::Url;

use crate::peer::Line;
use crate::{Error, Request, Result, Token, Workspace};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const USUAL_PATIENCE: Duration = Duration::from_secs(60);

type Locator = Box<dyn Fn() -> Option<Url> + Send + Sync>;
type Watcher = Box<dyn Fn(&Error, Duration) + Send + Sync>;

/// One host, as one holder of a token sees it.
#[derive(Clone)]
pub struct Tenon(pub(crate) Arc<Shared>, pub(crate) Option<Arc<Line>>);

pub(crate) struct Shared {
    pub(crate) http: reqwest::Client,
    pub(crate) settings: Builder,
    /// A host that was never there is not waited for.
    pub(crate) was_reached: AtomicBool,
}

/// What [`Tenon::builder`] gives.
#[must_use]
pub struct Builder {
    pub(crate) url: Url,
    pub(crate) token: Token,
    pub(crate) patience: Duration,
    pub(crate) locator: Option<Locator>,
    pub(crate) on_retry: Option<Watcher>,
    http: Option<reqwest::ClientBuilder>,
}

impl Tenon {
    pub fn new(url: &str, token: impl Into<Token>) -> Result<Self> {
        let parsed =
            Url::parse(url.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
        let wrong = || Error::Invalid(format!("`{url}` is not an http or https URL"));
        Self::builder(parsed.ok_or_else(wrong)?).token(token).build()
    }

    pub fn builder(url: Url) -> Builder {
        let (token, patience) = (Token::default(), USUAL_PATIENCE);
        Builder { url, token, patience, locator: None, on_retry: None, http: None }
    }

    pub fn url(&self) -> &Url {
        &self.0.settings.url
    }

    pub fn workspace(&self, name: &str) -> Workspace {
        Workspace::new(self.clone(), name)
    }

    /// Who holds the token, and their roles.
    pub async fn me(&self) -> Result<Identity> {
        self.request(Method::GET, &["me"]).read().await
    }

    /// For any route. `path` follows `/v1`, and each part is escaped so that it stays one segment.
    pub fn request(&self, method: Method, path: &[&str]) -> Request {
        Request::new(self.clone(), method, path)
    }
}

impl Builder {
    pub fn token(self, token: impl Into<Token>) -> Self {
        Self { token: token.into(), ..self }
    }

    /// How long to go on repeating what is safe to repeat: a minute unless told. Zero never does.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// For proxies and TLS. Whatever it says, no redirect is followed.
    pub fn http(self, http: reqwest::ClientBuilder) -> Self {
        Self { http: Some(http), ..self }
    }

    /// For a host that may start again elsewhere. `locator` is asked before each attempt, and nothing
    /// is sent while it gives `None`.
    pub fn locate(self, locator: impl Fn() -> Option<Url> + Send + Sync + 'static) -> Self {
        Self { locator: Some(Box::new(locator)), ..self }
    }

    /// `watcher` is told each failure that leads to another attempt, and the time since the first.
    pub fn on_retry(self, watcher: impl Fn(&Error, Duration) + Send + Sync + 'static) -> Self {
        Self { on_retry: Some(Box::new(watcher)), ..self }
    }

    pub fn build(mut self) -> Result<Tenon> {
        let http = self.http.take().unwrap_or_else(|| {
            // It fails where the application has made its own choice, which then holds.
            let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
            reqwest::Client::builder()
        });
        let mut http =
            http.redirect(reqwest::redirect::Policy::none()).connect_timeout(CONNECT_TIME);
        if self.url.host().is_some_and(|host| tenon_types::network::is_loopback(&host)) {
            http = http.no_proxy();
        }
        let http = http.build().map_err(|error| Error::of_transport(&self.url, &error))?;
        Ok(Tenon(
            Arc::new(Shared { http, settings: self, was_reached: AtomicBool::default() }),
            None,
        ))
    }
}
