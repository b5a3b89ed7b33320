//! Answers the commonest request, a call that wants only its result, without the tasks and channels
//! that rmcp sets up for each. Whatever is in doubt here goes to rmcp, which also refuses it.

use http::{HeaderMap, header};
use rmcp::model::{JsonRpcMessage, ProtocolVersion, ServerJsonRpcMessage, ServerResult};

use super::server::{LOG_LEVEL, Server};
use super::span;
use super::tool_call::ToolCall;

const SESSIONLESS: ProtocolVersion = ProtocolVersion::V_2026_07_28;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Era {
    /// The revisions that begin with `initialize`.
    Handshake,
    Sessionless,
}

/// `None` for a call that wants progress or logs, or whose `_meta` is not in order.
pub(super) fn era(call: &ToolCall) -> Option<Era> {
    let Some(meta) = &call.params.meta else { return Some(Era::Handshake) };
    match meta.protocol_version() {
        _ if meta.get_progress_token().is_some() || meta.contains_key(LOG_LEVEL) => None,
        None => Some(Era::Handshake),
        Some(named) => (named == SESSIONLESS && meta.missing_required_keys(&named).is_empty())
            .then_some(Era::Sessionless),
    }
}

/// Like [`era`], where the headers must also agree with the body.
pub(super) fn era_on_http(server: &Server, call: &ToolCall, headers: &HeaderMap) -> Option<Era> {
    let accepted = only(headers, header::ACCEPT.as_str())?;
    let accepts = |kind| accepted.split(',').any(|entry| entry.trim() == kind);
    let named = only(headers, "mcp-protocol-version")?;
    let revision = ProtocolVersion::KNOWN_VERSIONS.iter().find(|known| known.as_str() == named)?;
    let (era, tool) = (era(call)?, &call.params.name);
    let agree = match era {
        Era::Handshake => {
            revision.has_initialize()
                && !headers.contains_key("mcp-method")
                && !headers.contains_key("mcp-name")
        }
        Era::Sessionless => {
            *revision == SESSIONLESS
                && only(headers, "mcp-method") == Some("tools/call")
                && only(headers, "mcp-name") == Some(tool)
                && !server.spec(tool)?.input_schema.values().any(mirrors_a_header)
        }
    };
    let is_json = only(headers, header::CONTENT_TYPE.as_str()) == Some("application/json");
    (agree && is_json && accepts("application/json") && accepts("text/event-stream")).then_some(era)
}

pub(super) async fn reply(server: &Server, call: ToolCall, era: Era) -> ServerJsonRpcMessage {
    let operation = span::of_direct(&server.workspace, &call);
    let ToolCall { id, params } = call;
    match server.call(operation, &params.name, params.arguments.into(), None).await.0 {
        Ok(mut result) => {
            result.result_type = result.result_type.filter(|_| era == Era::Sessionless);
            JsonRpcMessage::response(ServerResult::CallToolResult(result), id)
        }
        Err(error) => JsonRpcMessage::error(error, Some(id)),
    }
}

/// Whether a schema has an argument that a client must also send as a header.
fn mirrors_a_header(schema: &serde_json::Value) -> bool {
    schema.as_object().is_some_and(|fields| {
        fields.contains_key("x-mcp-header") || fields.values().any(mirrors_a_header)
    })
}

fn only<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let mut values = headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}
