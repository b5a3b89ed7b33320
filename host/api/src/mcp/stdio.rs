//! MCP's stdio transport is served on an upgraded connection, so that `tenon mcp` only has to copy
//! bytes, and on streams that it [hands over](super::handover).

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::response::IntoResponse;
use http::{StatusCode, header};
use hyper_util::rt::TokioIo;
use rmcp::service::serve_server_with_ct;

use tenon_kernel::{Action, Principal};
use tenon_types::Error;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::sync::CancellationToken;

use super::line_decoder::LineDecoder;
use super::lines::Lines;
use super::server::{Holder, Server};
use crate::extract::{Path, Who};
use crate::failure::Reply;
use crate::intake::Sender;
use crate::routes::InWorkspace;
use crate::{App, Shared};

/// The value of the `Upgrade` header.
pub const STDIO_PROTOCOL: &str = "mcp-stdio";

/// Speak MCP, one message a line, on this connection.
///
/// The request must have `Connection: upgrade` and `Upgrade: mcp-stdio`.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/mcp/stdio", tag = "mcp", params(InWorkspace),
    responses((status = 101, description = "The connection now carries MCP")),
)]
pub(super) async fn mcp_stdio(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    request: Request,
) -> Reply<impl IntoResponse> {
    app.kernel.authorise(&who, &at.workspace, Action::ListTools)?;
    if request.headers().get(header::UPGRADE).is_none_or(|protocol| protocol != STDIO_PROTOCOL) {
        return Err(Error::invalid(format!("this route needs `Upgrade: {STDIO_PROTOCOL}`"))
            .hint("`tenon mcp` uses it")
            .into());
    }
    app.connections.clone().spawn(async move {
        if let Ok(connection) = hyper::upgrade::on(request).await {
            let (input, output) = tokio::io::split(TokioIo::new(connection));
            converse(&app, &who, &at.workspace, input, output).await;
        }
    });
    Ok((
        StatusCode::SWITCHING_PROTOCOLS,
        [(header::CONNECTION, "upgrade"), (header::UPGRADE, STDIO_PROTOCOL)],
    ))
}

/// Serves one client until its input ends, it loses its rights, or the host stops. The first
/// and the last let its calls finish.
pub(super) async fn converse(
    app: &App,
    principal: &Principal,
    workspace: &str,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) {
    let mut server = Server::new(app, Holder::new(principal), workspace);
    server.ending = app.stopping.child_token();
    let server = Arc::new(server);
    let (limit, memory) = (app.kernel.limits().payload_limit(), app.kernel.memory_for_calls());
    let decoder = LineDecoder::new(limit, memory, Sender::of(principal));
    let lines = Lines::new(input, output, decoder, server.clone());
    let Ok(mut changes) = app.kernel.tool_changes(principal, workspace) else { return };

    let over = CancellationToken::new();
    let _cancels_what_still_runs = over.clone().drop_guard();
    let serve = async {
        match serve_server_with_ct(server, lines, over).await {
            Ok(running) => drop(running.waiting().await),
            Err(cause) => tracing::debug!("an MCP client left before it began: {cause}"),
        }
    };
    tokio::select! {
        () = serve => {}
        // Its token has been revoked, or the workspace deleted.
        () = async { while changes.next(|| principal.clone()).await {} } => {}
    }
}
