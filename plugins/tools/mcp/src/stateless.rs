//! The revision in which each request stands alone, and says what a handshake once did.

use serde_json::{Value, json};
use tenon_plugin::Result;

use crate::endpoint::{Endpoint, Headers, VERSION_HEADER, client_info};
use crate::message::Raw;

pub(crate) const VERSION: &str = "2026-07-28";

pub(crate) fn request(
    endpoint: &Endpoint,
    method: &str,
    mut params: Value,
    mut headers: Headers,
) -> Result<Raw> {
    params["_meta"] = meta();
    headers.push((VERSION_HEADER.into(), VERSION.into()));
    headers.push(("mcp-method".into(), method.into()));
    endpoint.request(method, params, &headers)
}

pub(crate) fn meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": client_info(),
    })
}
