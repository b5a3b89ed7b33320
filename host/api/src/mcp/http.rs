//! Streamable HTTP. `initialize` opens a session, and a request that names none stands alone.

use std::borrow::Cow;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::request::Parts;
use http::{HeaderValue, Method, Request, header};
use http_body_util::Full;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use tenon_kernel::{Action, Principal};
use tenon_types::json;
use utoipa::ToSchema;

use super::server::{Holder, Server};
use super::tool_call::ToolCall;
use super::{ENVELOPE, direct};
use crate::extract::{Path, Upload, Who};
use crate::failure::Reply;
use crate::routes::InWorkspace;
use crate::{App, Shared};

const SESSION_HEADER: &str = "mcp-session-id";

/// A JSON-RPC error.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the reply")]
pub(crate) struct McpFailure {
    jsonrpc: String,
    error: McpError,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes the reply")]
struct McpError {
    code: i32,
    message: String,
}

/// Send an MCP message.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/mcp", tag = "mcp", params(InWorkspace), request_body = Object,
    responses(
        (status = 200, description = "The answer", content((Object = "application/json"), (String = "text/event-stream"))),
        (status = 202, description = "A notification was accepted"),
    ),
)]
pub(super) async fn mcp_message(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    head: Parts,
    body: Upload,
) -> Reply<Response> {
    receive(&app, &who, &at.workspace, &head, body).await
}

pub(crate) async fn receive(
    app: &Arc<App>,
    who: &Principal,
    workspace: &str,
    head: &Parts,
    body: Upload,
) -> Reply<Response> {
    app.kernel.authorise(who, workspace, Action::ListTools)?;
    let mut limit = app.kernel.limits().payload_limit();
    (limit.what, limit.bytes) = ("a message with its arguments", limit.bytes + ENVELOPE);
    let body = body.json_text(limit).await?;
    let body = body.slice_ref(json::without_bom(&body));
    if !head.headers.contains_key(SESSION_HEADER)
        && let Some(call) = ToolCall::parse(&body)
        && let server = Server::new(app, Holder::new(who), workspace)
        && let Some(era) = direct::era_on_http(&server, &call, &head.headers)
    {
        return Ok(Json(direct::reply(&server, call, era).await).into_response());
    }
    Ok(Box::pin(exchange(app.clone(), who.clone(), workspace.into(), head.clone(), body)).await)
}

/// Receive a session's notifications.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/mcp", tag = "mcp", params(InWorkspace),
    responses((status = 200, description = "Events", body = String, content_type = "text/event-stream")),
)]
pub(super) async fn mcp_stream(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    head: Parts,
) -> Reply<Response> {
    app.kernel.authorise(&who, &at.workspace, Action::ListTools)?;
    Ok(exchange(app, who, at.workspace, head, Bytes::new()).await)
}

/// End a session.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/mcp", tag = "mcp", params(InWorkspace),
    responses((status = 202, description = "Ended")),
)]
pub(super) async fn mcp_end(
    app: Shared,
    who: Who,
    at: Path<InWorkspace>,
    head: Parts,
) -> Reply<Response> {
    mcp_stream(app, who, at, head).await
}

async fn exchange(
    app: Arc<App>,
    who: Principal,
    workspace: String,
    head: Parts,
    body: Bytes,
) -> Response {
    let session = head.headers.get(SESSION_HEADER).map(|id| id.to_str().unwrap_or_default());
    // A client's next request may come to another node.
    let has_session = app.kernel.cluster().is_none() && (session.is_some() || is_initialize(&body));
    let sessions = has_session.then(|| app.sessions.of(&who, &workspace));
    if let Some((sessions, id)) = sessions.as_ref().zip(session) {
        sessions.touch(id);
    }
    // The guard has checked Host and Origin, and the body has been read under its limit.
    let mut config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(usize::MAX)
        .with_json_response(true)
        .with_legacy_session_mode(sessions.is_some());
    if head.method == Method::GET {
        config = config.with_cancellation_token(app.stopping.clone());
    }
    let holder = sessions.as_ref().map_or_else(|| Holder::new(&who), |set| set.holder.clone());
    let server = move || Ok(Server::new(&app, holder.clone(), &workspace));
    let mut request = Request::from_parts(head, Full::new(body));
    request.extensions_mut().insert(tracing::Span::current());
    let Some(sessions) = sessions else {
        let service =
            StreamableHttpService::new(server, Arc::new(NeverSessionManager::default()), config);
        return with_media_type(service.handle(request).await.map(Body::new));
    };
    let response =
        StreamableHttpService::new(server, sessions.manager.clone(), config).handle(request).await;
    if let Some(id) = response.headers().get(SESSION_HEADER).and_then(|id| id.to_str().ok()) {
        sessions.opened(id).await;
    }
    with_media_type(response.map(Body::new))
}

/// rmcp gives its refusals in plain text none.
fn with_media_type(mut response: Response) -> Response {
    if !response.status().is_success() {
        let text = HeaderValue::from_static("text/plain; charset=utf-8");
        response.headers_mut().entry(header::CONTENT_TYPE).or_insert(text);
    }
    response
}

fn is_initialize(body: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Message<'a> {
        #[serde(borrow)]
        method: Cow<'a, str>,
    }
    serde_json::from_slice::<Message>(body).is_ok_and(|message| message.method == "initialize")
}
