//! Where packets come in and go out: the UDP socket, an edge, or one connection of ICE-TCP.

use std::hash::{Hash, Hasher};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::{SinkExt, StreamExt};
use tenon_link::webrtc::LARGEST_PACKET;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UdpSocket;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_util::codec::LengthDelimitedCodec;
use tokio_util::sync::CancellationToken;

use super::{BACKLOG, Path, Switchboard};

/// For a connection of ICE-TCP to pass its first check.
const CHECK_TIME: Duration = Duration::from_secs(10);
/// For its last packets.
const PARTING: Duration = Duration::from_secs(1);

type Datagram = (SocketAddr, Bytes);

/// Only its clones are equal to it.
#[derive(Clone)]
pub(super) struct Port(Arc<Exit>);

enum Exit {
    Udp(Arc<UdpSocket>),
    Edge(mpsc::Sender<Datagram>),
    Tcp(mpsc::Sender<Bytes>, CancellationToken),
}

impl Switchboard {
    /// It never ends.
    pub async fn serve_udp(self: Arc<Self>, socket: UdpSocket) {
        let (socket, mut buffer) = (Arc::new(socket), vec![0; LARGEST_PACKET]);
        let port = Port(Arc::new(Exit::Udp(socket.clone())));
        // Until it has been asked once, it takes nothing.
        let _ = socket.writable().await;
        loop {
            if let Ok((length, from)) = socket.recv_from(&mut buffer).await {
                self.deliver(Path { port: port.clone(), from }, &buffer[..length]);
            }
        }
    }

    /// For the packets of a UDP socket that is elsewhere.
    pub async fn serve_edge(
        self: Arc<Self>,
        mut arriving: mpsc::Receiver<Datagram>,
        leaving: mpsc::Sender<Datagram>,
    ) {
        let port = Port(Arc::new(Exit::Edge(leaving)));
        while let Some((from, packet)) = arriving.recv().await {
            self.deliver(Path { port: port.clone(), from }, &packet);
        }
    }

    /// Each packet has its length before it, as in RFC 4571. It lasts no longer than its peer.
    pub async fn serve_tcp(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin,
        from: SocketAddr,
        stopping: &CancellationToken,
    ) {
        let ((queue, mut queued), hung_up) = (mpsc::channel(BACKLOG), CancellationToken::new());
        let path = Path { port: Port(Arc::new(Exit::Tcp(queue, hung_up.clone()))), from };
        let mut framing = LengthDelimitedCodec::builder();
        framing.length_field_type::<u16>().max_frame_length(LARGEST_PACKET);
        let (mut sink, mut packets) = framing.new_framed(stream).split();
        let read = async {
            while let Some(Ok(packet)) = packets.next().await {
                self.deliver(path.clone(), &packet);
                tokio::task::consume_budget().await;
            }
        };
        let write = async {
            while let Some(packet) = queued.recv().await
                && sink.send(packet).await.is_ok()
            {}
        };
        let outstay = async {
            stopping.run_until_cancelled(sleep(CHECK_TIME)).await;
            if self.by_path.read().contains_key(&path) {
                hung_up.cancelled().await;
            }
        };
        tokio::select! {
            () = read => return,
            () = write => return,
            () = outstay => {}
            () = hung_up.cancelled() => {}
        }
        let mut last = futures::stream::iter(std::iter::from_fn(|| queued.try_recv().ok().map(Ok)));
        let _ = timeout(PARTING, sink.send_all(&mut last)).await;
    }
}

impl Port {
    pub(super) fn is_tcp(&self) -> bool {
        matches!(*self.0, Exit::Tcp(..))
    }

    /// It is lost if it finds no room.
    pub(super) fn send(&self, to: SocketAddr, packet: BytesMut) {
        match &*self.0 {
            Exit::Udp(socket) => drop(socket.try_send_to(&packet, to)),
            Exit::Edge(queue) => drop(queue.try_send((to, packet.freeze()))),
            Exit::Tcp(queue, _) => drop(queue.try_send(packet.freeze())),
        }
    }

    /// Does nothing to one that is shared.
    pub(super) fn hang_up(&self) {
        if let Exit::Tcp(_, hung_up) = &*self.0 {
            hung_up.cancel();
        }
    }
}

impl PartialEq for Port {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Port {}

impl Hash for Port {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
