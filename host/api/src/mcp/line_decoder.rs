//! Cuts a client's bytes into lines, and reads each as a message or a reason to refuse it.

use std::io;

use bytes::{Bytes, BytesMut};
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use tenon_types::json;
use tenon_types::limits::SizeLimit;
use tokio_util::codec::{AnyDelimiterCodec, Decoder};

use super::ENVELOPE;
use super::tool_call::ToolCall;

/// A line is read this many times past the limit on arguments, so that the refusal has its id.
const LEEWAY: u64 = 2;

pub(super) enum Line {
    Call(ToolCall),
    Message(ClientJsonRpcMessage),
    Refused(ServerJsonRpcMessage),
    Ignored,
}

pub(super) struct LineDecoder {
    lines: AnyDelimiterCodec,
    limit: SizeLimit,
}

impl LineDecoder {
    pub(super) fn new(limit: SizeLimit) -> Self {
        let longest = (limit.bytes * LEEWAY + ENVELOPE) as usize;
        Self {
            lines: AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), longest),
            limit,
        }
    }

    /// The codec's one error is a line that is too long, which it then skips.
    fn read<E>(&self, line: Result<Option<Bytes>, E>) -> Option<Line> {
        let Ok(line) = line else {
            let refusal = ErrorData::invalid_request(self.limit.refusal().with_hint(), None);
            return Some(Line::Refused(JsonRpcMessage::error(refusal, None)));
        };
        line.map(|line| parse(json::without_bom(&line).trim_ascii()))
    }
}

impl Decoder for LineDecoder {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Line>> {
        let line = self.lines.decode(bytes);
        Ok(self.read(line))
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Line>> {
        let line = self.lines.decode_eof(bytes);
        Ok(self.read(line))
    }
}

fn parse(line: &[u8]) -> Line {
    /// Unknown fields are skipped without recursion, so this also reads a message that is too deep.
    #[derive(Deserialize)]
    struct Envelope {
        id: Option<RequestId>,
        method: Option<Value>,
    }

    if line.is_empty() {
        return Line::Ignored;
    }
    if let Some(call) = ToolCall::parse(line) {
        return Line::Call(call);
    }
    let fault = match serde_json::from_slice(line) {
        Ok(message) => return Line::Message(message),
        Err(fault) => fault,
    };
    let (error, id) =
        match (serde_json::from_slice::<IgnoredAny>(line), serde_json::from_slice(line)) {
            (Err(fault), _) => {
                (ErrorData::parse_error(format!("the line is not valid JSON: {fault}"), None), None)
            }
            // A notification gets no answer, even a wrong one.
            (_, Ok(Envelope { id: None, method: Some(_) })) => return Line::Ignored,
            (_, envelope) => {
                let id = envelope.ok().and_then(|envelope| envelope.method.and(envelope.id));
                (
                    ErrorData::invalid_request(
                        format!("the line is not an MCP message: {fault}"),
                        None,
                    ),
                    id,
                )
            }
        };
    Line::Refused(JsonRpcMessage::error(error, id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scrambled_request_is_read_or_refused_as_the_standard_says() {
        let whole = br#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"a","arguments":{"b":[1]}}}"#;
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let mut line = whole.to_vec();
            line[random.usize(..whole.len())] = random.u8(b' '..=b'~');
            let by_rmcp = serde_json::from_slice::<ClientJsonRpcMessage>(&line).ok();
            match parse(&line) {
                Line::Call(call) => assert_eq!(
                    serde_json::json!(ClientJsonRpcMessage::from(call)),
                    serde_json::json!(by_rmcp)
                ),
                Line::Message(message) => {
                    assert_eq!(serde_json::json!(message), serde_json::json!(by_rmcp))
                }
                Line::Refused(refusal) => {
                    let code = if serde_json::from_slice::<Value>(&line).is_ok() {
                        -32600
                    } else {
                        -32700
                    };
                    assert_eq!(
                        (serde_json::json!(refusal)["error"]["code"].as_i64(), by_rmcp.is_none()),
                        (Some(code), true)
                    );
                }
                Line::Ignored => assert!(by_rmcp.is_none()),
            }
        }
    }
}
