//! What every request passes before it is routed, so that no route can be left unguarded.

mod cors;
pub(crate) mod session;
mod site;
mod throttle;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{HeaderValue, header};
use ipnet::IpNet;
use tenon_kernel::{Principal, Signature};
use tenon_types::{Code, Error, Result};
use tower_service::Service;

pub use self::site::Sites;
pub(crate) use self::throttle::{Address, Throttle};
use crate::connection::Entrance;
use crate::extract::Upload;
use crate::failure::Failure;
use crate::intake::Sender;
use crate::mcp::ENVELOPE;
use crate::routes::{RESOURCE_METADATA, is_a_services_path};
use crate::short_cut::ShortCut;
use crate::{App, MOST_CONNECTIONS, console, intake, openai, peers, preview, service_site};

const LIVENESS_PATH: &str = "/healthz";
const HEALTH_PATHS: [&str; 2] = [LIVENESS_PATH, "/readyz"];
const PUBLIC_PATHS: [&str; 5] =
    ["/openapi.json", "/v1/login", "/v1/session", "/v1/session/oidc", "/oauth/callback"];
const PUBLIC_PREFIXES: [&str; 5] =
    ["/invite/", "/shared/", "/v1/hooks/", "/v1/invitations/", RESOURCE_METADATA];

pub(crate) struct Guard {
    app: Arc<App>,
    sites: Sites,
    proxies: Vec<IpNet>,
    visited: AtomicBool,
}

pub(crate) fn needs_no_token(path: &str) -> bool {
    HEALTH_PATHS.contains(&path)
        || PUBLIC_PATHS.contains(&path)
        || PUBLIC_PREFIXES.iter().any(|prefix| path.starts_with(prefix))
        || peers::is_its_path(path)
}

impl Guard {
    pub(crate) fn new(app: Arc<App>, sites: Sites, proxies: Vec<IpNet>) -> Self {
        Self { app, sites, proxies, visited: AtomicBool::default() }
    }

    pub(crate) async fn answer(
        &self,
        request: Request,
        entrance: &Entrance,
        router: &Router,
    ) -> Response {
        let peer = entrance.from;
        self.visited.store(true, Relaxed);
        // A host that is full is alive, and must not be restarted for it.
        if entrance.is_surplus && request.uri().path() != LIVENESS_PATH {
            let (head, body) = request.into_parts();
            let message = format!("the host is at its limit of {MOST_CONNECTIONS} connections");
            let error = Error::new(Code::Unavailable, message).hint("try again shortly");
            return refusal(&head, body, error);
        }
        let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
        if let Some(site) = host.and_then(|host| self.app.kernel.service_site(host)) {
            let address = Address::of(peer, request.headers(), &self.proxies);
            let answered = Box::pin(service_site::answer(&self.app, site, request)).await;
            let refuse =
                |error| Failure::from(self.app.anonymous.take(address).err().unwrap_or(error));
            return answered.map_err(refuse).into_response();
        }
        if let Some(connecting) = host.and_then(|host| self.app.kernel.follow_preview(host)) {
            // Boxed, so that other requests do not carry the room for it.
            return Box::pin(preview::answer(&self.app, connecting, request)).await;
        }
        let (mut head, mut body) = request.into_parts();
        if peers::is_its_path(head.uri.path()) {
            head.extensions.insert(router.clone());
            head.extensions.insert(entrance.clone());
        }
        let origin = match self.sites.check(&head.headers) {
            Ok(origin) => origin,
            Err(error) => return self.refuse(&head, body, error),
        };
        let mut response = match origin.as_ref().and_then(|_| cors::answer_preflight(&head)) {
            Some(preflight) => preflight,
            None => match self.admit(&mut head, &mut body, peer).await {
                Ok(principal) => route(&self.app, principal, head, body, router).await,
                Err(error) => self.refuse(&head, body, error),
            },
        };
        if let Some(origin) = origin {
            cors::allow(origin, response.headers_mut());
        }
        response
    }

    /// Whether a request has come since this was last asked.
    pub(crate) fn take_visited(&self) -> bool {
        self.visited.swap(false, Relaxed)
    }

    /// A public route has no principal, and finds the [`Address`] in the request's extensions.
    async fn admit(
        &self,
        head: &mut Parts,
        body: &mut Body,
        peer: IpAddr,
    ) -> Result<Option<Principal>> {
        let address = |head: &Parts| Address::of(peer, &head.headers, &self.proxies);
        let path = head.uri.path();
        if HEALTH_PATHS.contains(&path) || console::is_its_path(path) || peers::is_free(head) {
            return Ok(None);
        }
        let has_token = || {
            head.headers.contains_key(header::AUTHORIZATION)
                || session::token(&head.headers).is_some()
        };
        if needs_no_token(path) || !has_token() && is_a_services_path(path) {
            head.extensions.insert(address(head));
            return self.app.anonymous.take(address(head)).map(|()| None);
        }
        // Its snapshot may lack a token that is sound.
        self.app.kernel.check_in_touch()?;
        let principal = self.authenticate(head, body).await;
        principal.map(Some).or_else(|error| self.app.anonymous.take(address(head)).and(Err(error)))
    }

    async fn authenticate(&self, head: &Parts, body: &mut Body) -> Result<Principal> {
        let credentials = head.headers.get(header::AUTHORIZATION);
        match credentials.and_then(|value| value.to_str().ok()?.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                self.app.kernel.authenticate(token.trim()).await
            }
            Some((scheme, parameters)) if scheme.eq_ignore_ascii_case(Signature::SCHEME) => {
                Box::pin(self.check_signed(parameters.parse()?, head, body)).await
            }
            None if let Some(token) = session::token(&head.headers) => {
                self.app.kernel.authenticate(&token).await
            }
            _ => Err(Error::unauthorized("this route needs a token").hint(
                "send `Authorization: Bearer TOKEN`; `tenon token create --role member` makes one",
            )),
        }
    }

    /// Nothing may act on a body before it is known to be the signed one, so it is read whole.
    async fn check_signed(
        &self,
        signature: Signature,
        head: &Parts,
        body: &mut Body,
    ) -> Result<Principal> {
        let kernel = &self.app.kernel;
        let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
        let signed = kernel.check_signature(signature, head.method.as_str(), target)?;
        let mut limit = kernel.limits().payload_limit();
        (limit.what, limit.bytes) = ("the body of a signed request", limit.bytes + ENVELOPE);
        let whole = Upload::new(std::mem::take(body)).whole(limit);
        let whole = intake::within(kernel, Sender::default(), whole).await?;
        *body = whole.clone().into();
        kernel.accept_signed(signed, &whole).await
    }

    /// A 401 tells an MCP client where to learn how to sign in.
    fn refuse(&self, head: &Parts, body: Body, error: Error) -> Response {
        let has_advice = error.code == Code::Unauthorized
            && self.app.kernel.issuer().is_some()
            && !openai::is_its_path(head.uri.path());
        let mut response = refusal(head, body, error);
        let endpoint =
            Some(head.uri.path()).filter(|path| path.ends_with("/mcp")).unwrap_or_default();
        let advice = || {
            let site = self.app.site(&head.headers);
            HeaderValue::try_from(format!(
                "Bearer resource_metadata={:?}",
                site + RESOURCE_METADATA + endpoint
            ))
        };
        if let Some(Ok(advice)) = has_advice.then(advice) {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, advice);
        }
        response
    }
}

fn refusal(head: &Parts, body: Body, error: Error) -> Response {
    drop(Upload::new(body));
    match openai::is_its_path(head.uri.path()) {
        true => openai::Refusal::from(error).into_response(),
        false => Failure::from(error).into_response(),
    }
}

/// For a request that has been admitted, here or as a peer's call.
pub(crate) async fn route(
    app: &Arc<App>,
    principal: Option<Principal>,
    mut head: Parts,
    body: Body,
    router: &Router,
) -> Response {
    if let Err(error) = app.kernel.check_in_touch()
        && head.uri.path() != LIVENESS_PATH
    {
        return refusal(&head, body, error);
    }
    let sender = principal.as_ref().map(Sender::of).unwrap_or_default();
    if let Some(who) = principal {
        if let Some(short_cut) = ShortCut::of(&head.method, &head.uri) {
            let body = Upload::new(body);
            return intake::within(&app.kernel, sender, short_cut.take(app, &who, &head, body))
                .await;
        }
        head.extensions.insert(who);
    }
    let request = Request::from_parts(head, body);
    intake::within(&app.kernel, sender, router.clone().call(request)).await.into_response()
}
