//! The Model Context Protocol, on rmcp. One [`Server`](server::Server) answers on both transports.

mod content;
mod direct;
mod handover;
mod http;
mod line_decoder;
mod lines;
mod server;
mod sessions;
mod span;
mod stdio;
mod tool_call;

use utoipa_axum::routes;

pub(crate) use self::http::{McpFailure, receive};
pub(crate) use handover::take_over;
pub use handover::{Handover, hand_over};
pub(crate) use sessions::Sessions;
pub use stdio::STDIO_PROTOCOL;

use crate::routes::Routes;

/// Room for the JSON-RPC around arguments of the largest size.
pub(crate) const ENVELOPE: u64 = 64 * 1024;

pub(crate) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(http::mcp_message, http::mcp_stream, http::mcp_end))
        .routes(routes!(stdio::mcp_stdio))
}
