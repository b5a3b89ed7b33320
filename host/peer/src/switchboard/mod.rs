//! Lets all WebRTC connections share their ports. An ICE check goes to the connection that its username
//! names. Once that has answered it, which takes the password, other packets go by their address.

mod ports;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::BytesMut;
use parking_lot::RwLock;
use tenon_link::webrtc::{self, Remote, Wire};
use tenon_types::{Result, random};
use tokio::sync::mpsc;

use self::ports::Port;

/// Packets that wait for one connection. It alone loses those that do not fit.
const BACKLOG: usize = 256;
/// Of one connection: each of the peer's networks, by UDP and TCP. A new one replaces the least used.
const MOST_PATHS: usize = 16;

type Inbox = mpsc::Sender<(Path, BytesMut)>;

#[derive(Default)]
pub struct Switchboard {
    by_name: RwLock<HashMap<String, Inbox>>,
    by_path: RwLock<HashMap<Path, Inbox>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Path {
    port: Port,
    from: SocketAddr,
}

/// One connection's share.
pub(crate) struct Line {
    switchboard: Arc<Switchboard>,
    name: String,
    inbox: Inbox,
    arrived: mpsc::Receiver<(Path, BytesMut)>,
    /// That of the check which is being read.
    checking: Option<Path>,
    /// The one that was checked last comes last.
    paths: Vec<Path>,
}

impl Switchboard {
    pub(crate) fn new_line(self: &Arc<Self>) -> Result<Line> {
        let (name, (inbox, arrived)) = (hex::encode(random::<8>()?), mpsc::channel(BACKLOG));
        self.by_name.write().insert(name.clone(), inbox.clone());
        Ok(Line {
            switchboard: self.clone(),
            name,
            inbox,
            arrived,
            checking: None,
            paths: Vec::new(),
        })
    }

    fn deliver(&self, path: Path, packet: &[u8]) {
        let inbox = match webrtc::is_check(packet) {
            true => {
                webrtc::addressee(packet).and_then(|name| self.by_name.read().get(&name).cloned())
            }
            false => self.by_path.read().get(&path).cloned(),
        };
        if let Some(Ok(place)) = inbox.as_ref().map(Inbox::try_reserve) {
            place.send((path, packet.into()));
        }
    }
}

impl Path {
    fn remote(&self) -> Remote {
        let address = SocketAddr::new(self.from.ip().to_canonical(), self.from.port());
        Remote { address, is_tcp: self.port.is_tcp() }
    }
}

impl Line {
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    fn keep(&mut self, path: Path) {
        self.paths.retain(|known| *known != path);
        self.switchboard.by_path.write().insert(path.clone(), self.inbox.clone());
        self.paths.push(path);
        if self.paths.len() > MOST_PATHS {
            let oldest = self.paths.remove(0);
            self.release(&oldest);
        }
    }

    fn release(&self, path: &Path) {
        let mut known = self.switchboard.by_path.write();
        // The peer may have connected again from there.
        if known.get(path).is_some_and(|inbox| inbox.same_channel(&self.inbox)) {
            known.remove(path);
            path.port.hang_up();
        }
    }
}

impl Wire for Line {
    async fn receive(&mut self) -> Option<(Remote, BytesMut)> {
        let (path, packet) = self.arrived.recv().await?;
        let from = path.remote();
        self.checking = webrtc::is_check(&packet).then_some(path);
        Some((from, packet))
    }

    fn send(&mut self, to: Remote, packet: BytesMut) {
        let is_answered = |path: &mut Path| path.remote() == to && webrtc::is_check(&packet);
        if let Some(path) = self.checking.take_if(is_answered) {
            self.keep(path);
        }
        if let Some(Path { port, from }) = self.paths.iter().rfind(|path| path.remote() == to) {
            port.send(*from, packet);
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.switchboard.by_name.write().remove(&self.name);
        self.paths.iter().for_each(|path| self.release(path));
    }
}
