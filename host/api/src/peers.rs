//! Where a peer connects, and how its calls reach the routes.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::IntoResponse;
use axum::{Extension, Router};
use futures::FutureExt;
use futures::future::BoxFuture;
use http::{HeaderValue, StatusCode, header};
use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use tenon_kernel::Principal;
use tenon_link::websocket::derive_accept_key;
use tenon_peer::RequestBody;
use tenon_types::{Code, Error};
use utoipa_axum::routes;

use crate::extract::Path;
use crate::failure::{Failure, Reply};
use crate::guard::{self, Address};
use crate::routes::{InWorkspace, Routes};
use crate::{App, Shared, console};

/// One connection's way to the routes.
struct Passage {
    app: Arc<App>,
    router: Router,
    address: Address,
    /// The guard has checked it, and links are made from it.
    host: HeaderValue,
}

pub(crate) fn routes() -> Routes {
    Routes::new().routes(routes!(connect_peer))
}

pub(crate) fn is_its_path(path: &str) -> bool {
    let workspace =
        path.strip_prefix("/v1/workspaces/").and_then(|it| it.strip_suffix("/peers/websocket"));
    workspace.is_some_and(|name| !name.contains('/'))
}

/// Speak the peer protocol on a WebSocket.
///
/// The request needs no token, since a device or a page says who it is in its first frame.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/peers/websocket", tag = "devices", params(InWorkspace),
    responses((status = 101, description = "The connection now carries frames")),
)]
async fn connect_peer(
    State(app): Shared,
    Path(at): Path<InWorkspace>,
    Extension(router): Extension<Router>,
    Extension(address): Extension<Address>,
    request: Request,
) -> Reply<impl IntoResponse> {
    let field = |name| request.headers().get(name).cloned();
    let is = |name, wanted: &str| {
        field(name).is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(wanted.as_bytes()))
    };
    let is_websocket = is(header::UPGRADE, "websocket") && is(header::SEC_WEBSOCKET_VERSION, "13");
    let (Some(key), Some(host)) =
        (field(header::SEC_WEBSOCKET_KEY).filter(|_| is_websocket), field(header::HOST))
    else {
        return Err(Error::invalid("this route takes a WebSocket, of version 13").into());
    };
    let passage = Arc::new(Passage { app: app.clone(), router, address, host });
    let upgraded = hyper::upgrade::on(request);
    app.connections.clone().spawn(async move {
        if let Ok(connection) = upgraded.await {
            app.peers
                .clone()
                .serve_websocket(TokioIo::new(connection), &at.workspace, address.0, passage)
                .await;
        }
    });
    let fields = [(header::CONNECTION, "upgrade"), (header::UPGRADE, "websocket")];
    let accept = [(header::SEC_WEBSOCKET_ACCEPT, derive_accept_key(key.as_bytes()))];
    Ok((StatusCode::SWITCHING_PROTOCOLS, fields, accept))
}

impl tenon_peer::Routes for Passage {
    /// A whole fleet may be behind one address.
    fn welcome(&self) {
        self.app.anonymous.give_back(self.address);
    }

    fn answer(
        &self,
        who: &Principal,
        request: http::Request<RequestBody>,
    ) -> BoxFuture<'static, tenon_peer::Reply> {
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
        let broken = |cause: axum::Error| Error::new(Code::Unavailable, cause.to_string());
        answer.map(move |reply| reply.map(|body| body.map_err(broken).boxed_unsync())).boxed()
    }
}
