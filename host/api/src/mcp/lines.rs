//! MCP's stdio transport: one message a line. Unlike rmcp's own, it answers a line that is not JSON,
//! and at the end of the input it waits until every request has its answer.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use futures::{SinkExt, StreamExt};
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use tenon_types::json;
use tenon_types::limits::SizeLimit;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Mutex, watch};
use tokio_util::codec::{AnyDelimiterCodec, BytesCodec, Decoder, FramedRead, FramedWrite};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::tool_call::ToolCall;

/// Past this, the input is not read until the client has taken some answers.
const MOST_UNANSWERED: usize = 2048;
/// A line is read this many times past the limit on arguments, so that the refusal has its id.
const LEEWAY: u64 = 2;

pub(super) struct Lines<R, W> {
    input: FramedRead<R, LineDecoder>,
    /// It buffers whole lines, so a write that is abandoned never leaves half of one.
    output: Arc<Mutex<FramedWrite<W, BytesCodec>>>,
    unanswered: watch::Sender<HashSet<RequestId>>,
    refusal: Option<AbortOnDropHandle<io::Result<()>>>,
    input_ended: CancellationToken,
}

impl<R: AsyncRead, W: AsyncWrite> Lines<R, W> {
    pub(super) fn new(
        input: R,
        output: W,
        limit: SizeLimit,
        input_ended: CancellationToken,
    ) -> Self {
        let longest = (limit.bytes * LEEWAY + super::ENVELOPE) as usize;
        let lines = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), longest);
        Self {
            input: FramedRead::new(input, LineDecoder { lines, limit }),
            output: Arc::new(Mutex::new(FramedWrite::new(output, BytesCodec::new()))),
            unanswered: watch::Sender::default(),
            refusal: None,
            input_ended,
        }
    }

    fn note(&self, message: &ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(request) => {
                self.unanswered.send_modify(|ids| _ = ids.insert(request.id.clone()))
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.send_modify(|ids| _ = ids.remove(id));
                }
            }
            _ => {}
        }
    }
}

impl<R, W> Transport<RoleServer> for Lines<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (output, unanswered) = (self.output.clone(), self.unanswered.clone());
        async move {
            let mut line = serde_json::to_vec(&message)?;
            line.push(b'\n');
            let written = output.lock().await.send(Bytes::from(line)).await;
            let answered = match &message {
                JsonRpcMessage::Response(response) => Some(&response.id),
                JsonRpcMessage::Error(error) => error.id.as_ref(),
                _ => None,
            };
            unanswered.send_if_modified(|ids| answered.is_some_and(|id| ids.remove(id)));
            written
        }
    }

    /// rmcp drops this future whenever it has something else to do, so it keeps nothing across a wait.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut unanswered = self.unanswered.subscribe();
        while !self.input_ended.is_cancelled() {
            if let Some(refusal) = &mut self.refusal {
                let _ = refusal.await;
                self.refusal = None;
            }
            unanswered.wait_for(|ids| ids.len() < MOST_UNANSWERED).await.ok()?;
            match self.input.next().await {
                Some(Ok(Line::Message(message))) => {
                    self.note(&message);
                    return Some(message);
                }
                Some(Ok(Line::Refused(refusal))) => {
                    self.refusal = Some(AbortOnDropHandle::new(tokio::spawn(self.send(refusal))));
                }
                Some(Ok(Line::Ignored)) => {}
                Some(Err(_)) | None => self.input_ended.cancel(),
            }
        }
        let _ = unanswered.wait_for(HashSet::is_empty).await;
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        SinkExt::<Bytes>::close(&mut *self.output.lock().await).await
    }
}

enum Line {
    Message(ClientJsonRpcMessage),
    Refused(ServerJsonRpcMessage),
    Ignored,
}

struct LineDecoder {
    lines: AnyDelimiterCodec,
    limit: SizeLimit,
}

impl LineDecoder {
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
    let fault = match ToolCall::parse(line)
        .map_or_else(|| serde_json::from_slice(line), |call| Ok(call.into()))
    {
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
