//! Cuts a client's bytes into lines, and reads each as a message or a reason to refuse it.

use std::io;

use bytes::{Buf, Bytes, BytesMut};
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use tenon_types::limits::SizeLimit;
use tenon_types::{Code, Error, json};
use tokio_util::codec::{AnyDelimiterCodec, Decoder};

use super::ENVELOPE;
use super::tool_call::ToolCall;
use crate::intake::{Claim, FREE, Sender};

/// A line is read this many times past the limit on arguments, and past the memory for bodies, so
/// that the refusal has its id.
const LEEWAY: u64 = 2;
const LONGEST_ID: usize = 1024;
const USUAL_BUFFER: usize = 8 * 1024;

pub(super) enum Line {
    Call(ToolCall),
    Message(ClientJsonRpcMessage),
    Refused(ServerJsonRpcMessage),
    Ignored,
}

pub(super) struct LineDecoder {
    lines: AnyDelimiterCodec,
    limit: SizeLimit,
    memory: u64,
    sender: Sender,
    /// For the line that is still arriving.
    unfinished: Claim,
    /// That line has been refused.
    is_skipping: bool,
}

impl LineDecoder {
    /// `memory` is that of all calls.
    pub(super) fn new(limit: SizeLimit, memory: u64, sender: Sender) -> Self {
        let longest = (limit.bytes * LEEWAY + ENVELOPE) as usize;
        Self {
            lines: AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), longest),
            limit,
            memory,
            sender,
            unfinished: Claim::new(memory.saturating_mul(LEEWAY), sender),
            is_skipping: false,
        }
    }

    /// The codec's one error is a line that is too long.
    fn read<E>(
        &mut self,
        line: Result<Option<Bytes>, E>,
        rest: &mut BytesMut,
    ) -> Option<(Line, Claim)> {
        let mut claim = Claim::new(self.memory, self.sender);
        let error = match line {
            Ok(Some(line)) => {
                self.unfinished = Claim::new(self.memory.saturating_mul(LEEWAY), self.sender);
                if line.len() as u64 > FREE {
                    shrink(rest);
                }
                let line = json::without_bom(&line).trim_ascii();
                let charged = claim.grow_to(line.len() as u64);
                return Some(match charged.and_then(|()| claim.grow_for_parsing(line)) {
                    Ok(()) => (parse(line), claim),
                    Err(error) => {
                        (refused(&error, id_of(line)), Claim::new(self.memory, self.sender))
                    }
                });
            }
            Ok(None) => self.unfinished.grow_to(rest.len() as u64).err()?,
            Err(_) => self.limit.refusal(),
        };
        *self = Self::new(self.limit, self.memory, self.sender);
        self.skip_line(rest);
        shrink(rest);
        Some((refused(&error, None), claim))
    }

    fn skip_line(&mut self, bytes: &mut BytesMut) {
        let end = bytes.iter().position(|byte| *byte == b'\n');
        let length = end.map_or(bytes.len(), |end| end + 1);
        bytes.advance(length);
        self.is_skipping = end.is_none();
    }
}

impl Decoder for LineDecoder {
    /// The claim is to be held until the line has its answer.
    type Item = (Line, Claim);
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        if self.is_skipping {
            self.skip_line(bytes);
        }
        let line = self.lines.decode(bytes);
        Ok(self.read(line, bytes))
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        if self.is_skipping {
            self.skip_line(bytes);
        }
        let line = self.lines.decode_eof(bytes);
        Ok(self.read(line, bytes))
    }
}

/// A connection would otherwise keep the room of its longest line, which no claim covers.
fn shrink(buffer: &mut BytesMut) {
    let mut smaller = BytesMut::with_capacity(USUAL_BUFFER);
    smaller.extend_from_slice(&buffer[..]);
    *buffer = smaller;
}

fn refused(error: &Error, id: Option<RequestId>) -> Line {
    let refusal = match error.code {
        Code::TooLarge => ErrorData::invalid_request(error.with_hint(), None),
        _ => ErrorData::internal_error(error.with_hint(), None),
    };
    Line::Refused(JsonRpcMessage::error(refusal, id))
}

/// It builds none of the line's values.
fn id_of(line: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Request<'a> {
        #[serde(borrow)]
        id: &'a RawValue,
    }
    let id = serde_json::from_slice::<Request>(line).ok()?.id.get();
    if id.len() > LONGEST_ID { None } else { serde_json::from_str(id).ok() }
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
