//! A link on one WebSocket: each frame is a binary message.

use futures::{SinkExt, StreamExt};
use tenon_types::{Allowance, Code, Error, Result};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
pub use tokio_tungstenite::tungstenite::handshake::client::generate_key;
pub use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};

use crate::carrier::{self, PARTING, goodbye, silent, slow_down, stalled};
use crate::outbox::gone;
use crate::{Carrier, End, Incoming, LARGEST_FRAME, Link};

impl Carrier {
    /// On a connection that has been upgraded, until the link closes. The host then says why.
    pub async fn on_websocket(self, connection: impl AsyncRead + AsyncWrite + Unpin) {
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
                        return Err(silent());
                    }
                    let _ = ping.try_send(());
                    continue;
                };
                silences = 0;
                if let Some(news) = receive(&link, message.ok_or_else(gone)?)? {
                    incoming.send(news).await.map_err(|_| gone())?;
                }
                slow_down(&mut allowance).await;
            }
        };
        let write = async {
            loop {
                let first = tokio::select! {
                    frame = outbox.next() => Message::Binary(frame.ok_or_else(gone)?),
                    _ = pings.recv() => Message::Ping(Default::default()),
                };
                let patience = *patience.borrow();
                let stalled = |_| stalled();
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
            let goodbye = goodbye(end, &link.closed().await);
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
        Message::Binary(frame) => carrier::receive(link, frame),
        Message::Text(_) => Err(Error::invalid("a frame is a binary message, and not text")),
        Message::Close(_) => Err(gone()),
        _ => Ok(None),
    }
}

fn explain(error: tungstenite::Error) -> Error {
    match error {
        tungstenite::Error::Capacity(_) => {
            Error::new(Code::TooLarge, format!("a frame may have {LARGEST_FRAME} bytes"))
        }
        error => Error::new(Code::Unavailable, format!("the connection has ended: {error}")),
    }
}
