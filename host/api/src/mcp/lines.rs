//! MCP's stdio transport: one message a line. Unlike rmcp's own, it answers a line that is not JSON,
//! and at the end of the input it waits until every request has its answer.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use rmcp::RoleServer;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Mutex, watch};
use tokio_util::codec::{BytesCodec, FramedRead, FramedWrite};
use tokio_util::task::AbortOnDropHandle;

use super::direct::{self, Era};
use super::line_decoder::{Line, LineDecoder};
use super::server::Server;
use super::tool_call::ToolCall;
use crate::intake::Claim;

/// Past this, the input is not read until the client has taken some answers.
const MOST_UNANSWERED: usize = 2048;

type Task = AbortOnDropHandle<io::Result<()>>;
/// Each request, with its memory, and its task where it is not rmcp that answers it.
type Unanswered = watch::Sender<HashMap<RequestId, (Claim, Option<Task>)>>;

pub(super) struct Lines<R, W> {
    input: FramedRead<R, LineDecoder>,
    /// It buffers whole lines, so a write that is abandoned never leaves half of one.
    output: Arc<Mutex<FramedWrite<W, BytesCodec>>>,
    server: Arc<Server>,
    unanswered: Unanswered,
    refusal: Option<Task>,
    has_shaken_hands: bool,
    wants_logs: bool,
}

impl<R: AsyncRead, W: AsyncWrite + Send + Unpin + 'static> Lines<R, W> {
    /// The end of the input cancels the server's `ending`.
    pub(super) fn new(input: R, output: W, decoder: LineDecoder, server: Arc<Server>) -> Self {
        Self {
            input: FramedRead::new(input, decoder),
            output: Arc::new(Mutex::new(FramedWrite::new(output, BytesCodec::new()))),
            server,
            unanswered: Unanswered::default(),
            refusal: None,
            has_shaken_hands: false,
            wants_logs: false,
        }
    }

    /// Keeps track of a message on its way to rmcp.
    fn note(&mut self, message: ClientJsonRpcMessage, claim: Claim) -> ClientJsonRpcMessage {
        match &message {
            JsonRpcMessage::Request(request) => {
                self.wants_logs |= matches!(request.request, ClientRequest::SetLevelRequest(_));
                self.unanswered
                    .send_modify(|ids| _ = ids.entry(request.id.clone()).or_insert((claim, None)));
            }
            JsonRpcMessage::Notification(notice) => match &notice.notification {
                ClientNotification::InitializedNotification(_) => self.has_shaken_hands = true,
                ClientNotification::CancelledNotification(cancelled) => {
                    let id = cancelled.params.request_id.as_ref();
                    self.unanswered
                        .send_if_modified(|ids| id.and_then(|id| ids.remove(id)).is_some());
                }
                _ => {}
            },
            _ => {}
        }
        message
    }

    /// The era of a call that needs nothing of rmcp.
    fn direct_era(&self, call: &ToolCall) -> Option<Era> {
        direct::era(call).filter(|era| {
            (*era == Era::Handshake) == self.has_shaken_hands
                && !self.wants_logs
                && !self.unanswered.borrow().contains_key(&call.id)
        })
    }

    /// Most calls end at their first poll, and so never need a task.
    async fn answer(&mut self, call: ToolCall, era: Era, claim: Claim) {
        let (id, server) = (call.id.clone(), self.server.clone());
        let (output, unanswered) = (self.output.clone(), self.unanswered.clone());
        let mut answer = Box::pin(async move {
            write(output, unanswered, direct::reply(&server, call, era).await).await
        });
        if futures::poll!(&mut answer).is_pending() {
            self.unanswered.send_modify(|ids| {
                ids.insert(id, (claim, Some(Task::new(tokio::spawn(answer)))));
            });
        }
    }
}

async fn write<W: AsyncWrite + Unpin>(
    output: Arc<Mutex<FramedWrite<W, BytesCodec>>>,
    unanswered: Unanswered,
    message: ServerJsonRpcMessage,
) -> io::Result<()> {
    let mut line = serde_json::to_vec(&message)?;
    line.push(b'\n');
    let written = output.lock().await.send(Bytes::from(line)).await;
    let answered = match &message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        _ => None,
    };
    unanswered.send_if_modified(|ids| answered.and_then(|id| ids.remove(id)).is_some());
    written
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
        write(self.output.clone(), self.unanswered.clone(), message)
    }

    /// rmcp drops this future whenever it has something else to do, so it keeps nothing across a wait.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let mut unanswered = self.unanswered.subscribe();
        while !self.server.ending.is_cancelled() {
            if let Some(refusal) = &mut self.refusal {
                let _ = refusal.await;
                self.refusal = None;
            }
            unanswered.wait_for(|ids| ids.len() < MOST_UNANSWERED).await.ok()?;
            match self.server.ending.run_until_cancelled(self.input.next()).await.flatten() {
                Some(Ok((Line::Call(call), claim))) => match self.direct_era(&call) {
                    Some(era) => self.answer(call, era, claim).await,
                    None => return Some(self.note(call.into(), claim)),
                },
                Some(Ok((Line::Message(message), claim))) => {
                    return Some(self.note(message, claim));
                }
                Some(Ok((Line::Refused(refusal), _))) => {
                    self.refusal = Some(Task::new(tokio::spawn(self.send(refusal))))
                }
                Some(Ok((Line::Ignored, _))) => {}
                Some(Err(_)) | None => self.server.ending.cancel(),
            }
        }
        let _ = unanswered.wait_for(HashMap::is_empty).await;
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        SinkExt::<Bytes>::close(&mut *self.output.lock().await).await
    }
}

impl<R, W> Drop for Lines<R, W> {
    /// The tasks hold this map too, so they would otherwise keep themselves running.
    fn drop(&mut self) {
        self.unanswered.send_replace(HashMap::new());
    }
}
