//! How a peer's calls reach the routes.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::FromRequestParts;
use axum::response::IntoResponse;
use futures::FutureExt;
use futures::future::BoxFuture;
use http::request::Parts;
use http::{HeaderValue, header};
use http_body_util::BodyExt;
use tenon_kernel::Principal;
use tenon_peer::{Arrival, RequestBody};
use tenon_types::{Code, Concealed, Error};
use tracing::Instrument;

use crate::connection::Entrance;
use crate::failure::{Failure, Reply};
use crate::guard::{self, Address, session};
use crate::visit::Visit;
use crate::{App, console};

/// One connection's.
pub(super) struct Passage {
    app: Arc<App>,
    router: Router,
    address: Address,
    pub(super) entrance: Entrance,
    /// The guard has checked it, and links are made from it.
    host: HeaderValue,
    pub(super) token: Option<Concealed>,
    /// The half of a browser's token that its page does not have.
    cookie: Option<Concealed>,
}

impl FromRequestParts<Arc<App>> for Passage {
    type Rejection = Failure;

    async fn from_request_parts(head: &mut Parts, app: &Arc<App>) -> Reply<Self> {
        let Parts { headers, extensions, .. } = head;
        let credentials = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        let bearer = credentials.and_then(|it| it.split_once(' '));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let token =
            bearer.map(|(_, token)| token.trim().into()).or_else(|| session::token(headers));
        let mut guarded = || {
            Some(Self {
                app: app.clone(),
                router: extensions.remove()?,
                address: extensions.remove()?,
                entrance: extensions.remove()?,
                // A copy, or it would keep the buffer of the whole request.
                host: HeaderValue::from_bytes(headers.get(header::HOST)?.as_bytes()).ok()?,
                token: token.clone().map(Into::into),
                cookie: session::cookie(headers).map(|it| it.to_owned().into()),
            })
        };
        Ok(guarded().ok_or_else(|| Error::invalid("no peer can connect by this request"))?)
    }
}

impl Passage {
    pub(super) fn to(self, workspace: String) -> Arrival {
        let (from, stopping) = (self.address.0, self.entrance.closing.clone());
        Arrival { workspace, from, stopping, routes: Arc::new(self) }
    }
}

impl tenon_peer::Routes for Passage {
    fn token(&self, session: Option<&Concealed>) -> Option<Concealed> {
        let halves = self.cookie.as_ref().zip(session);
        let whole = halves.map(|(cookie, key)| [cookie.reveal(), key.reveal()].concat().into());
        whole.or_else(|| self.token.clone())
    }

    /// A whole fleet may be behind one address.
    fn welcome(&self) {
        self.app.anonymous.give_back(self.address);
    }

    fn answer(
        &self,
        who: &Principal,
        request: http::Request<RequestBody>,
    ) -> BoxFuture<'static, tenon_peer::Reply> {
        let mut visit = Visit::begin(&request);
        let (mut head, body) = request.into_parts();
        head.headers.insert(header::HOST, self.host.clone());
        let (app, router, who) = (self.app.clone(), self.router.clone(), who.clone());
        let answer = async move {
            let path = head.uri.path();
            let is_public = guard::needs_no_token(path) || console::is_its_path(path);
            match is_public || head.headers.contains_key(header::UPGRADE) {
                true => {
                    Failure::from(Error::not_found("this route is only on HTTP")).into_response()
                }
                false => guard::route(&app, Some(who), head, Body::new(body), &router).await,
            }
        };
        // It lasts as long as the reply's body, and the peer's goodbye waits for it.
        let held = self.app.kernel.hold_drain();
        let broken = move |cause: axum::Error| {
            let _held = &held;
            Error::new(Code::Unavailable, cause.to_string())
        };
        let answer = answer.instrument(visit.span()).inspect(move |reply| visit.end(reply));
        answer.map(move |reply| reply.map(|body| body.map_err(broken).boxed_unsync())).boxed()
    }
}
