//! A short cut for reading `tools/call`. rmcp buffers a message and then tries each kind in turn.

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, JsonObject, JsonRpcMessage,
    RequestId, RequestMetaObject,
};
use serde::Deserialize;

pub(super) struct ToolCall {
    pub(super) id: RequestId,
    pub(super) params: Params,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Params {
    pub(super) name: String,
    pub(super) arguments: JsonObject,
    #[serde(rename = "_meta")]
    pub(super) meta: Option<RequestMetaObject>,
}

impl ToolCall {
    /// Gives `None` for any other message, and for a call with anything unusual. Those are rmcp's.
    pub(super) fn parse(message: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Request<'a> {
            jsonrpc: &'a str,
            id: RequestId,
            method: &'a str,
            params: Params,
        }
        // serde would also take an array of the four values.
        message.trim_ascii_start().strip_prefix(b"{")?;
        let Request { jsonrpc, id, method, params } = serde_json::from_slice(message).ok()?;
        (jsonrpc == "2.0" && method == "tools/call").then_some(Self { id, params })
    }
}

impl From<ToolCall> for ClientJsonRpcMessage {
    fn from(ToolCall { id, params }: ToolCall) -> Self {
        let mut request = CallToolRequest::new(
            CallToolRequestParams::new(params.name).with_arguments(params.arguments),
        );
        if let Some(meta) = params.meta {
            request.extensions.insert(meta);
        }
        JsonRpcMessage::request(request.into(), id)
    }
}
