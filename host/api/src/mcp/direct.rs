//! Answers the commonest HTTP request, a lone call that wants one JSON reply, without the tasks and
//! channels that rmcp sets up for each. Whatever is in doubt here goes to rmcp, which also refuses it.

use axum::Json;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, header};
use rmcp::model::{JsonRpcMessage, ProtocolVersion, ServerJsonRpcMessage, ServerResult};

use super::server::Server;
use super::tool_call::ToolCall;

const SESSIONLESS: ProtocolVersion = ProtocolVersion::V_2026_07_28;

pub(super) async fn answer(server: &Server, headers: &HeaderMap, body: &[u8]) -> Option<Response> {
    let call = ToolCall::parse(body).filter(|call| wants_only_the_result(call, headers))?;
    let is_current = revision(server, &call, headers)? == SESSIONLESS;
    let ToolCall { id, params } = call;
    let reply: ServerJsonRpcMessage =
        match server.call(&params.name, params.arguments.into(), None).await.0 {
            Ok(mut result) => {
                result.result_type = result.result_type.filter(|_| is_current);
                JsonRpcMessage::response(ServerResult::CallToolResult(result), id)
            }
            Err(error) => JsonRpcMessage::error(error, Some(id)),
        };
    Some(Json(reply).into_response())
}

fn wants_only_the_result(call: &ToolCall, headers: &HeaderMap) -> bool {
    let accepted = only(headers, header::ACCEPT.as_str()).unwrap_or_default();
    let accepts = |kind| accepted.split(',').any(|entry| entry.trim() == kind);
    accepts("application/json")
        && accepts("text/event-stream")
        && only(headers, header::CONTENT_TYPE.as_str()) == Some("application/json")
        && call
            .params
            .meta
            .as_ref()
            .is_none_or(|meta| meta.get_progress_token().is_none() && meta.log_level().is_none())
}

/// The revision, if the headers and the body agree on everything that it has them repeat.
fn revision(server: &Server, call: &ToolCall, headers: &HeaderMap) -> Option<ProtocolVersion> {
    let named = only(headers, "mcp-protocol-version")?;
    let revision = ProtocolVersion::KNOWN_VERSIONS.iter().find(|known| known.as_str() == named)?;
    let (tool, meta) = (&call.params.name, call.params.meta.as_ref());
    let agree = match meta.and_then(|meta| meta.protocol_version()) {
        None => {
            revision.has_initialize()
                && !headers.contains_key("mcp-method")
                && !headers.contains_key("mcp-name")
        }
        Some(repeated) => {
            repeated == *revision
                && repeated == SESSIONLESS
                && meta?.missing_required_keys(revision).is_empty()
                && only(headers, "mcp-method") == Some("tools/call")
                && only(headers, "mcp-name") == Some(tool)
                && !server.spec(tool)?.input_schema.values().any(mirrors_a_header)
        }
    };
    agree.then(|| revision.clone())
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
