//! From a WebRTC offer to a peer that is served.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tenon_link::webrtc::{Connection, Offer};
use tenon_types::peer::over_webrtc;
use tenon_types::{Code, Digest, Error, Result, random};
use tokio_util::sync::CancellationToken;

use crate::{Arrival, Channel, Peers};

/// An offer costs its sender nothing to keep open, and so must not take all of the host's connections.
const MOST_OPENING: usize = 2000;
const MOST_OPENING_FROM_ONE: usize = 50;

#[derive(Default)]
pub(crate) struct Offers {
    /// Where each has come from, until its channel is open.
    opening: HashMap<Digest, IpAddr>,
    digests: HashSet<Digest>,
    hang_ups: HashMap<String, CancellationToken>,
}

pub struct Answered {
    pub answer: String,
    /// Whoever knows it can end the connection.
    pub id: String,
    /// Runs until the peer has gone.
    pub serving: BoxFuture<'static, ()>,
}

/// An offer's place among the live ones.
struct Entry {
    peers: Arc<Peers>,
    id: String,
    digest: Digest,
}

impl Peers {
    /// `addresses` are where this peer can find a port of the switchboard.
    pub fn answer(
        self: &Arc<Self>,
        text: &[u8],
        addresses: &[SocketAddr],
        mut arrival: Arrival,
    ) -> Result<Answered> {
        let offer = Offer::parse(text)?;
        arrival.stopping = arrival.stopping.child_token();
        let id = hex::encode(random::<16>()?);
        let entry = self.enter(&id, Digest::of(text), &arrival)?;
        let line = self.switchboard.new_line()?;
        let (connection, answer) = Connection::answer(&offer, line.name(), addresses)?;
        // The port 0 declines a section, and with this one gone no channel could open.
        if answer.lines().any(|it| it.starts_with("m=application 0 ")) {
            return Err(Error::invalid("the offer's data channels are turned off, or not bundled")
                .hint("name every section in its `a=group:BUNDLE`"));
        }
        let channel =
            Channel { binding: over_webrtc(text, answer.as_bytes()), has_track: offer.has_audio() };
        let serve = async move {
            let opened = arrival.stopping.run_until_cancelled(connection.open(line)).await;
            entry.peers.offers.lock().opening.remove(&entry.digest);
            match opened {
                Some(Ok(opened)) => {
                    let peers = entry.peers.clone();
                    Box::pin(peers.serve(arrival, channel, |it| it.on_webrtc(opened))).await;
                }
                Some(Err(cause)) => {
                    tracing::debug!("an offer of {} has failed: {cause}", arrival.from)
                }
                None => {}
            }
            drop(entry);
        };
        Ok(Answered { answer, id, serving: serve.boxed() })
    }

    pub fn find_connection(&self, id: &str) -> Result<()> {
        self.offers.lock().hang_ups.contains_key(id).then_some(()).ok_or_else(no_connection)
    }

    pub fn hang_up(&self, id: &str) -> Result<()> {
        let found = self.offers.lock().hang_ups.remove(id);
        found.map(|it| it.cancel()).ok_or_else(no_connection)
    }

    fn enter(self: &Arc<Self>, id: &str, digest: Digest, arrival: &Arrival) -> Result<Entry> {
        let mut live = self.offers.lock();
        if live.opening.len() >= MOST_OPENING {
            return Err(Error::new(
                Code::Unavailable,
                format!("{MOST_OPENING} peers are connecting"),
            ));
        }
        if live.opening.values().filter(|from| **from == arrival.from).count()
            >= MOST_OPENING_FROM_ONE
        {
            let message = format!("{MOST_OPENING_FROM_ONE} peers are connecting from this address");
            return Err(Error::new(Code::TooManyCalls, message));
        }
        if !live.digests.insert(digest) {
            return Err(Error::conflict("this offer has been answered").hint("make a new one"));
        }
        live.opening.insert(digest, arrival.from);
        live.hang_ups.insert(id.into(), arrival.stopping.clone());
        Ok(Entry { peers: self.clone(), id: id.into(), digest })
    }
}

fn no_connection() -> Error {
    Error::not_found("there is no such connection")
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut live = self.peers.offers.lock();
        live.opening.remove(&self.digest);
        live.digests.remove(&self.digest);
        live.hang_ups.remove(&self.id);
    }
}
