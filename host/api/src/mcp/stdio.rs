//! MCP's stdio framing on an upgraded connection, so that `tenon mcp` only has to copy bytes.

use axum::extract::{Request, State};
use axum::response::IntoResponse;
use http::{StatusCode, header};
use hyper_util::rt::TokioIo;
use rmcp::service::serve_server_with_ct;
use rmcp::transport::async_rw::AsyncRwTransport;
use tenon_kernel::Action;
use tenon_types::Error;

use super::ENVELOPE;
use super::server::Server;
use crate::Shared;
use crate::extract::{Path, Who};
use crate::failure::Reply;
use crate::routes::InWorkspace;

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
    app.kernel.authorise(who, &at.workspace, Action::View)?;
    if request.headers().get(header::UPGRADE).is_none_or(|protocol| protocol != STDIO_PROTOCOL) {
        return Err(Error::invalid(format!("this route needs `Upgrade: {STDIO_PROTOCOL}`"))
            .hint("`tenon mcp` uses it")
            .into());
    }
    let server = Server::new(&app, who, &at.workspace);
    let (longest_line, stopping) =
        (app.kernel.limits().payload + ENVELOPE, app.stopping.child_token());
    app.connections.spawn(async move {
        let Ok(connection) = hyper::upgrade::on(request).await else { return };
        let (reader, writer) = tokio::io::split(TokioIo::new(connection));
        let transport = AsyncRwTransport::new_server(reader, writer)
            .with_max_line_length(longest_line as usize);
        match serve_server_with_ct(server, transport, stopping).await {
            Ok(running) => drop(running.waiting().await),
            Err(cause) => tracing::debug!("an MCP client left before it began: {cause}"),
        }
    });
    Ok((
        StatusCode::SWITCHING_PROTOCOLS,
        [(header::CONNECTION, "upgrade"), (header::UPGRADE, STDIO_PROTOCOL)],
    ))
}
