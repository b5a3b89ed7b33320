//! Where a peer connects.

mod passage;

use axum::Json;
use axum::extract::{Request, State};
use axum::response::{AppendHeaders, IntoResponse};
use axum::routing::{get, options};
use http::request::Parts;
use http::{Method, StatusCode, header};
use hyper_util::rt::TokioIo;
use serde::{Deserialize, Serialize};
use tenon_link::websocket::derive_accept_key;
use tenon_peer::Answered;
use tenon_types::limits::{KIB, SizeLimit};
use tenon_types::peer::IceServer;
use tenon_types::{Code, Error, WorkspaceName};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use self::passage::Passage;
use crate::Shared;
use crate::extract::{Path, Upload};
use crate::failure::Reply;
use crate::routes::{InWorkspace, Routes};

const OFFER: SizeLimit = SizeLimit { what: "an offer", bytes: 32 * KIB, flag: None };

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(connect_peer))
        .routes(routes!(list_ice_servers, answer_offer))
        .routes(routes!(hang_up))
        // WHIP requires these two. They tell a program nothing, so the OpenAPI document leaves them out.
        .route("/v1/workspaces/{workspace}/peers/webrtc", options(tell_what_is_taken))
        .route("/v1/workspaces/{workspace}/peers/webrtc/{id}", get(find_connection))
}

pub(crate) fn is_its_path(path: &str) -> bool {
    transport_of(path).is_some()
}

/// Whether it costs the host so little that it need not count among requests without a token.
pub(crate) fn is_free(head: &Parts) -> bool {
    head.method != Method::POST && transport_of(head.uri.path()).is_some_and(|it| it != "websocket")
}

fn transport_of(path: &str) -> Option<&str> {
    let transport =
        path.strip_prefix("/v1/workspaces/")?.split_once('/')?.1.strip_prefix("peers/")?;
    (["websocket", "webrtc"].contains(&transport) || transport.starts_with("webrtc/"))
        .then_some(transport)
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
    passage: Passage,
    request: Request,
) -> Reply<impl IntoResponse> {
    let field = |name| request.headers().get(name).cloned();
    let is = |name, wanted: &str| {
        field(name).is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(wanted.as_bytes()))
    };
    let is_websocket = is(header::UPGRADE, "websocket") && is(header::SEC_WEBSOCKET_VERSION, "13");
    let Some(key) = field(header::SEC_WEBSOCKET_KEY).filter(|_| is_websocket) else {
        return Err(Error::invalid("this route takes a WebSocket, of version 13").into());
    };
    let (upgraded, peers) = (hyper::upgrade::on(request), app.peers.clone());
    app.connections.spawn(async move {
        if let Ok(connection) = upgraded.await {
            peers.serve_websocket(TokioIo::new(connection), passage.to(at.workspace)).await;
        }
    });
    let fields = [(header::CONNECTION, "upgrade"), (header::UPGRADE, "websocket")];
    let accept = [(header::SEC_WEBSOCKET_ACCEPT, derive_accept_key(key.as_bytes()))];
    Ok((StatusCode::SWITCHING_PROTOCOLS, fields, accept))
}

#[derive(Serialize, ToSchema)]
struct IceServers {
    ice_servers: Vec<IceServer>,
}

/// List the STUN and TURN servers that a WebRTC peer may use.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/peers/webrtc", tag = "devices", params(InWorkspace),
    responses((status = 200, description = "None, unless the operator has named some", body = IceServers)),
)]
async fn list_ice_servers(State(app): Shared) -> Json<IceServers> {
    Json(IceServers { ice_servers: app.ice_servers.for_a_peer() })
}

/// Speak the peer protocol on WebRTC.
///
/// The request needs no token. One that it has stands for the token of the peer's hello.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/peers/webrtc", tag = "devices", params(InWorkspace),
    request_body(content = String, content_type = "application/sdp"),
    responses((status = 201, description = "The answer. `Location` names the connection", body = String, content_type = "application/sdp")),
)]
async fn answer_offer(
    State(app): Shared,
    Path(at): Path<InWorkspace>,
    passage: Passage,
    offer: Upload,
) -> Reply<impl IntoResponse> {
    let (workspace, offer) = (at.workspace.parse::<WorkspaceName>()?, offer.whole(OFFER).await?);
    if !app.has_room_to_spare() {
        return Err(Error::new(Code::Unavailable, "the host has too many connections").into());
    }
    let (addresses, token) = (passage.entrance.addresses.clone(), passage.token.clone());
    let Answered { answer, id, serving } =
        app.peers.answer(&offer, &addresses, passage.to(at.workspace))?;
    if let Some(token) = token {
        app.kernel.authenticate(token.reveal()).await?;
    }
    app.connections.spawn(serving);
    let location = format!("/v1/workspaces/{workspace}/peers/webrtc/{id}");
    let fields = [(header::CONTENT_TYPE, "application/sdp".into()), (header::LOCATION, location)];
    let links = app.ice_servers.for_a_peer().into_iter().map(|it| (header::LINK, link_to(it)));
    Ok((StatusCode::CREATED, fields, AppendHeaders(links), answer))
}

async fn tell_what_is_taken() -> impl IntoResponse {
    [("allow", "GET, HEAD, OPTIONS, POST"), ("accept-post", "application/sdp")]
}

/// As WHIP has it.
fn link_to(IceServer { urls, username, credential }: IceServer) -> String {
    let proof = username
        .zip(credential)
        .map(|(name, it)| format!("; username={name:?}; credential={it:?}"));
    format!("<{urls}>; rel=\"ice-server\"{}", proof.unwrap_or_default())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfConnection {
    /// The workspace's name.
    #[expect(dead_code, reason = "the id is enough")]
    workspace: String,
    id: String,
}

async fn find_connection(State(app): Shared, Path(at): Path<OfConnection>) -> Reply<StatusCode> {
    Ok(app.peers.find_connection(&at.id).map(|()| StatusCode::NO_CONTENT)?)
}

/// End a WebRTC connection, by the `Location` that its answer had.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/peers/webrtc/{id}", tag = "devices", params(OfConnection),
    responses((status = 200, description = "It is ending")),
)]
async fn hang_up(State(app): Shared, Path(at): Path<OfConnection>) -> Reply<StatusCode> {
    Ok(app.peers.hang_up(&at.id).map(|()| StatusCode::OK)?)
}
