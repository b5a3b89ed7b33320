//! A link on one WebSocket: each frame is a binary message.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde_json::json;
use tenon_types::text::truncate;
use tenon_types::{Allowance, Code, Error, Rate, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout};
use tokio_tungstenite::WebSocketStream;
pub use tokio_tungstenite::tungstenite::handshake::client::generate_key;
pub use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};

use crate::outbox::gone;
use crate::{End, Frame, Head, Incoming, LARGEST_FRAME, Link, Outbox};

/// Past it, the other end is read more slowly.
const MESSAGES: Rate = Rate::new(20_000, Duration::from_secs(1));
/// For the last frames, and for the other end to close.
const PARTING: Duration = Duration::from_secs(2);
/// Of a goodbye's message and of its hint, so that it fits the smallest frame.
const LONGEST_REASON: usize = 190;

pub struct Carrier {
    pub end: End,
    pub link: Link,
    pub outbox: Outbox,
    /// Reading waits while it is full.
    pub incoming: mpsc::Sender<Incoming>,
    /// How long the other end may be silent, or take no frame.
    pub patience: watch::Receiver<Duration>,
}

impl Carrier {
    /// On a connection that has been upgraded, until the link closes. The host then says why.
    pub async fn carry(self, connection: impl AsyncRead + AsyncWrite + Unpin) {
        let Self { end, link, mut outbox, incoming, patience } = self;
        let config = WebSocketConfig::default()
            .read_buffer_size(4096)
            .write_buffer_size(LARGEST_FRAME)
            .max_write_buffer_size(4 * LARGEST_FRAME)
            .max_frame_size(Some(LARGEST_FRAME))
            .max_message_size(Some(LARGEST_FRAME));
        let role = if end == End::Host { Role::Server } else { Role::Client };
        let (mut sink, mut stream) =
            WebSocketStream::from_raw_socket(connection, role, Some(config)).await.split();
        let (ping, mut pings) = mpsc::channel(1);

        let read = async {
            let (mut allowance, mut silences) = (Allowance::default(), 0);
            let mut patience = patience.clone();
            loop {
                let third = *patience.borrow_and_update() / 3;
                let heard = tokio::select! {
                    biased;
                    heard = timeout(third, stream.next()) => heard,
                    Ok(()) = patience.changed() => continue,
                };
                let Ok(message) = heard else {
                    silences += 1;
                    if silences == 3 {
                        return Err(lost("has been silent for too long"));
                    }
                    let _ = ping.try_send(());
                    continue;
                };
                silences = 0;
                if let Some(news) = receive(&link, message.ok_or_else(gone)?)? {
                    incoming.send(news).await.map_err(|_| gone())?;
                }
                while let Err(wait) = allowance.take(MESSAGES, 1, Instant::now().into_std()) {
                    sleep(wait).await;
                }
            }
        };
        let write = async {
            loop {
                let first = tokio::select! {
                    frame = outbox.next() => Message::Binary(frame.ok_or_else(gone)?),
                    _ = pings.recv() => Message::Ping(Default::default()),
                };
                let patience = *patience.borrow();
                let stalled = |_| lost("takes no frames");
                let mut next = Some(first);
                while let Some(message) = next {
                    timeout(patience, sink.feed(message))
                        .await
                        .map_err(stalled)?
                        .map_err(explain)?;
                    next = outbox.try_next().map(Message::Binary);
                }
                timeout(patience, sink.flush()).await.map_err(stalled)?.map_err(explain)?;
            }
        };
        let ended: Result<()> = tokio::select! {
            ended = read => ended,
            ended = write => ended,
            cause = link.closed() => Err(cause),
        };
        link.close(ended.err().unwrap_or_else(gone));

        let part = async {
            let goodbye = (end == End::Host).then_some(goodbye(link.closed().await).encode());
            for frame in std::iter::from_fn(|| outbox.try_next()).chain(goodbye) {
                sink.feed(Message::Binary(frame)).await?;
            }
            sink.close().await?;
            // Closing a socket that has unread bytes resets it, and the goodbye would be lost.
            while stream.next().await.transpose()?.is_some() {}
            Ok::<_, tungstenite::Error>(())
        };
        let _ = timeout(PARTING, part).await;
    }
}

fn receive(link: &Link, message: tungstenite::Result<Message>) -> Result<Option<Incoming>> {
    match message.map_err(explain)? {
        Message::Binary(frame) => match link.receive(frame)? {
            Some(Incoming::Event(head, body)) if head.line == "goodbye" => {
                let said = serde_json::from_slice::<serde_json::Value>(&body).unwrap_or_default();
                Err(serde_json::from_value(said["error"].clone()).unwrap_or_else(|_| gone()))
            }
            news => Ok(news),
        },
        Message::Text(_) => Err(Error::invalid("a frame is a binary message, and not text")),
        Message::Close(_) => Err(gone()),
        _ => Ok(None),
    }
}

fn goodbye(cause: Error) -> Frame {
    let short = |text: &str| truncate(text, LONGEST_REASON).into_owned();
    let error = Error {
        hint: cause.hint.as_deref().map(short),
        ..Error::new(cause.code, short(&cause.message))
    };
    Frame::Event { head: Head::new("goodbye"), body: json!({ "error": error }).to_string().into() }
}

fn lost(what: &str) -> Error {
    Error::new(Code::Unavailable, format!("the other end {what}"))
}

fn explain(error: tungstenite::Error) -> Error {
    match error {
        tungstenite::Error::Capacity(_) => {
            Error::new(Code::TooLarge, format!("a frame may have {LARGEST_FRAME} bytes"))
        }
        error => Error::new(Code::Unavailable, format!("the connection has ended: {error}")),
    }
}
