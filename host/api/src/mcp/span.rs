//! The span of a `tools/call`.

use http::request::Parts;
use rmcp::model::{CallToolResult, RequestId, RequestMetaObject};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tenon_observe::spans::{self, McpCall, Operation};
use tracing::Span;

use super::tool_call::ToolCall;

/// For a call that is answered in the task that has received it.
pub(super) fn of_direct(workspace: &str, ToolCall { id, params }: &ToolCall) -> Operation {
    if !spans::are_exported() {
        return Operation::none();
    }
    let meta = params.meta.as_ref();
    let revision = meta.and_then(RequestMetaObject::protocol_version);
    let revision = revision.as_ref().map(|it| it.as_str());
    begin((workspace, &params.name), id, revision, meta, &Span::current())
}

/// rmcp answers in a task of its own, so the request's span comes in the request's extensions.
pub(super) fn of_handled(
    workspace: &str,
    tool: &str,
    context: &RequestContext<RoleServer>,
) -> Operation {
    if !spans::are_exported() {
        return Operation::none();
    }
    let request = context.extensions.get::<Parts>().and_then(|it| it.extensions.get::<Span>());
    let (request, revision) =
        (request.cloned().unwrap_or_else(Span::none), context.protocol_version());
    let revision = revision.as_ref().map(|it| it.as_str());
    begin((workspace, tool), &context.id, revision, Some(&context.meta), &request)
}

fn begin(
    (workspace, tool): (&str, &str),
    id: &RequestId,
    revision: Option<&str>,
    meta: Option<&RequestMetaObject>,
    request: &Span,
) -> Operation {
    let traceparent = meta.and_then(|it| it.get_traceparent());
    let tracestate = meta.and_then(|it| it.get_tracestate());
    McpCall { workspace, tool, id: &id.to_string(), revision, traceparent, tracestate, request }
        .begin()
}

pub(super) fn end(mut operation: Operation, result: &Result<CallToolResult, ErrorData>) {
    match result {
        Ok(result) if result.is_error == Some(true) => operation.fail("tool_error"),
        Ok(_) => operation.succeed(),
        Err(error) => operation.fail_as_json_rpc(error.code.0),
    }
}
