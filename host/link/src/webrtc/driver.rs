//! Turns packets and time into frames, and frames into packets.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};
use rtc::data_channel::RTCDataChannelId;
use rtc::peer_connection::event::{RTCDataChannelEvent, RTCPeerConnectionEvent};
use rtc::peer_connection::message::RTCMessage;
use rtc::peer_connection::state::RTCPeerConnectionState;
use rtc::sansio::Protocol;
use rtc::shared::{TaggedBytesMut, TransportContext, TransportProtocol};
use tenon_types::{Allowance, Code, Error, Result};
use tokio::time::{Sleep, sleep, timeout};

use super::{Connection, LOSSY, RELIABLE, Remote, Wire};
use crate::carrier::{self, PARTING, goodbye, silent, slow_down, stalled};
use crate::outbox::{Place, gone};
use crate::{Carrier, Frame, Incoming, Link};

/// From the answer until the reliable channel is open.
const OPENING_TIME: Duration = Duration::from_secs(20);
/// Bytes that a channel has been given, and that the other end has not confirmed.
const SEND_WINDOW: usize = 128 * 1024;
/// Of RTP and RTCP, since SRTP keeps state for each for ever.
const MOST_SOURCES: usize = 16;
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

/// A connection whose reliable channel is open. Dropping it tells the other end.
pub struct Opened<W: Wire> {
    connection: Connection,
    wire: W,
    reliable: Option<RTCDataChannelId>,
    lossy: Option<RTCDataChannelId>,
    /// For the reliable channel. They keep their places, so sound passes them and they stay few.
    waiting: VecDeque<(Bytes, Option<Place>)>,
    unconfirmed: usize,
    sources: Vec<[u8; 4]>,
    /// Thirds of the patience that have begun with nothing heard, and with nothing confirmed.
    silences: u8,
    stalls: u8,
    allowance: Allowance,
    timer: Pin<Box<Sleep>>,
}

impl Connection {
    pub async fn open<W: Wire>(self, wire: W) -> Result<Opened<W>> {
        let mut it = Opened {
            connection: self,
            wire,
            reliable: None,
            lossy: None,
            waiting: VecDeque::new(),
            unconfirmed: 0,
            sources: Vec::new(),
            silences: 0,
            stalls: 0,
            allowance: Allowance::default(),
            timer: Box::pin(sleep(LONGEST_SLEEP)),
        };
        let opening = async {
            it.settle()?;
            while it.reliable.is_none() {
                // Or a stranger's sound would pile up.
                it.discard_messages();
                it.advance().await?;
                it.settle()?;
            }
            Ok::<_, Error>(())
        };
        let late = |_| {
            let message = format!("no data channel `{RELIABLE}` has opened in {OPENING_TIME:?}");
            Error::new(Code::Unavailable, message)
        };
        timeout(OPENING_TIME, opening).await.map_err(late)?.map(|()| it)
    }
}

impl Carrier {
    /// Until the link closes. The host then says why.
    pub async fn on_webrtc(mut self, mut opened: Opened<impl Wire>) {
        let link = self.link.clone();
        let cause = tokio::select! {
            Err(cause) = opened.carry(&mut self) => cause,
            cause = link.closed() => cause,
        };
        link.close(cause);
        let last = std::iter::from_fn(|| self.outbox.try_next()).filter(|it| !Frame::is_lossy(it));
        let last = last.chain(goodbye(self.end, &link.closed().await));
        opened.waiting.extend(last.map(|frame| (frame, None)));
        let part = async {
            opened.settle()?;
            while opened.unconfirmed > 0 {
                opened.advance().await?;
                opened.discard_messages();
                opened.settle()?;
            }
            Ok::<_, Error>(())
        };
        let _ = timeout(PARTING, part).await;
    }
}

impl<W: Wire> Opened<W> {
    async fn carry(&mut self, carrier: &mut Carrier) -> Result<Infallible> {
        let Carrier { link, outbox, incoming, patience, .. } = carrier;
        let mut third = Box::pin(sleep(*patience.borrow_and_update() / 3));
        loop {
            // Before the events, since the last message may say why the connection has ended.
            while let Some(message) = self.connection.rtc.poll_read() {
                if let Some(news) = self.take(link, message.message)? {
                    incoming.send(news).await.map_err(|_| gone())?;
                }
                slow_down(&mut self.allowance).await;
            }
            while let Ok((frame, place)) = outbox.0.try_recv() {
                self.queue(frame, place);
            }
            if self.settle()? {
                continue;
            }
            tokio::select! {
                advanced = self.advance() => advanced?,
                Some((frame, place)) = outbox.0.recv() => self.queue(frame, place),
                Ok(()) = patience.changed() => third.set(sleep(*patience.borrow() / 3)),
                () = &mut third => {
                    self.check_on(link)?;
                    third.set(sleep(*patience.borrow() / 3));
                }
            }
        }
    }

    fn discard_messages(&mut self) {
        while self.connection.rtc.poll_read().is_some() {}
    }

    /// Waits for a packet, or for a timer of the protocols.
    async fn advance(&mut self) -> Result<()> {
        slow_down(&mut self.allowance).await;
        let Connection { rtc, addresses, .. } = &mut self.connection;
        let due = rtc.poll_timeout().unwrap_or_else(|| Instant::now() + LONGEST_SLEEP);
        self.timer.as_mut().reset(due.into());
        let (from, message) = tokio::select! {
            biased;
            () = &mut self.timer => return rtc.handle_timeout(Instant::now()).map_err(broken),
            packet = self.wire.receive() => packet.ok_or_else(gone)?,
        };
        if let Some(source) = source_of(&message).filter(|it| !self.sources.contains(it)) {
            if self.sources.len() == MOST_SOURCES {
                return Ok(());
            }
            self.sources.push(source);
        }
        // Behind a NAT or an edge, nothing tells which of them the packet was sent to.
        let alike = addresses.iter().find(|it| it.is_ipv4() == from.address.is_ipv4());
        let transport = TransportContext {
            local_addr: *alike.or(addresses.first()).ok_or_else(gone)?,
            peer_addr: from.address,
            transport_protocol: if from.is_tcp {
                TransportProtocol::TCP
            } else {
                TransportProtocol::UDP
            },
            ecn: None,
        };
        // Anyone can send a packet that makes no sense.
        let _ = rtc.handle_read(TaggedBytesMut { now: Instant::now(), transport, message });
        Ok(())
    }

    /// Acts on what has happened, and sends what can be sent. Gives whether a channel has opened, whose
    /// messages may be waiting.
    fn settle(&mut self) -> Result<bool> {
        use {RTCDataChannelEvent as Channel, RTCPeerConnectionEvent as Event};
        let before = (self.reliable, self.lossy);
        while let Some(event) = self.connection.rtc.poll_event() {
            match event {
                Event::OnDataChannel(Channel::OnOpen(id)) => self.adopt(id)?,
                Event::OnDataChannel(Channel::OnClose(id)) if self.reliable == Some(id) => {
                    return Err(gone());
                }
                Event::OnDataChannel(Channel::OnClose(id)) if self.lossy == Some(id) => {
                    self.lossy = None;
                }
                Event::OnConnectionStateChangeEvent(
                    RTCPeerConnectionState::Failed | RTCPeerConnectionState::Closed,
                ) => return Err(gone()),
                _ => {}
            }
        }
        self.feed_reliable_channel()?;
        self.flush();
        Ok(before != (self.reliable, self.lossy))
    }

    fn adopt(&mut self, id: RTCDataChannelId) -> Result<()> {
        let Some(channel) = self.connection.rtc.data_channel(id) else { return Ok(()) };
        let limits = channel.max_retransmits().or(channel.max_packet_life_time());
        match channel.label() {
            RELIABLE if !channel.ordered() || limits.is_some() => {
                return Err(Error::invalid(format!("`{RELIABLE}` has to be ordered and reliable")));
            }
            RELIABLE => self.reliable = self.reliable.or(Some(id)),
            LOSSY => self.lossy = Some(id),
            _ => {}
        }
        Ok(())
    }

    fn feed_reliable_channel(&mut self) -> Result<()> {
        let Some(id) = self.reliable else { return Ok(()) };
        let mut channel = self.connection.rtc.data_channel(id).ok_or_else(gone)?;
        if channel.outstanding_bytes() < self.unconfirmed {
            (self.silences, self.stalls) = (0, 0);
        }
        while channel.outstanding_bytes() < SEND_WINDOW
            && let Some((frame, _)) = self.waiting.pop_front()
        {
            channel.send(Instant::now(), frame.into()).map_err(broken)?;
        }
        self.unconfirmed = channel.outstanding_bytes();
        Ok(())
    }

    fn flush(&mut self) {
        while let Some(TaggedBytesMut { transport, message, .. }) = self.connection.rtc.poll_write()
        {
            let is_tcp = transport.transport_protocol == TransportProtocol::TCP;
            self.wire.send(Remote { address: transport.peer_addr, is_tcp }, message);
        }
    }

    fn queue(&mut self, frame: Bytes, place: Place) {
        if !Frame::is_lossy(&frame) {
            return self.waiting.push_back((frame, Some(place)));
        }
        // So that a press leaves before its sound, and the sound before the release.
        let _ = self.feed_reliable_channel();
        self.flush();
        let (Connection { rtc, track, .. }, now) = (&mut self.connection, Instant::now());
        match (track, Frame::decode(frame.clone()), self.lossy) {
            (Some(track), Ok(Frame::Audio { sound, .. }), _) => track.send(rtc, sound, now),
            (_, _, Some(id)) => {
                let channel =
                    rtc.data_channel(id).filter(|it| it.outstanding_bytes() < SEND_WINDOW);
                channel.map(|mut channel| channel.send(now, BytesMut::from(frame)));
            }
            _ => self.waiting.push_back((frame, Some(place))),
        }
        self.flush();
    }

    fn take(&mut self, link: &Link, message: RTCMessage) -> Result<Option<Incoming>> {
        self.silences = 0;
        let (id, message) = match message {
            RTCMessage::DataChannelMessage(id, message) => (id, message),
            RTCMessage::RtpPacket(_, packet) => {
                return Ok(self.connection.track.as_mut().map(|track| track.take(packet)));
            }
            _ => return Ok(None),
        };
        if message.is_string {
            return Err(Error::invalid("a frame is a binary message, and not text"));
        }
        if self.reliable != Some(id) && !Frame::is_lossy(&message.data) {
            return Err(Error::invalid(format!(
                "only notes and sound may come outside `{RELIABLE}`"
            )));
        }
        carrier::receive(link, message.data.freeze())
    }

    /// After each third of the patience. SCTP confirms a ping, so the other end needs no code for it.
    fn check_on(&mut self, link: &Link) -> Result<()> {
        self.silences += 1;
        self.stalls = if self.unconfirmed > 0 { self.stalls + 1 } else { 0 };
        match (self.silences, self.stalls) {
            (4.., _) => Err(silent()),
            (_, 4..) => Err(stalled()),
            (2.., 0) => link.tell("ping", &serde_json::json!({})),
            _ => Ok(()),
        }
    }
}

impl<W: Wire> Drop for Opened<W> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let _ = self.connection.rtc.close();
            self.flush();
        }
    }
}

/// RFC 7983 and RFC 5761 tell the kinds apart.
fn source_of(packet: &[u8]) -> Option<[u8; 4]> {
    let place = match packet {
        [128..=191, 192..=223, ..] => 4,
        [128..=191, ..] => 8,
        _ => return None,
    };
    packet.get(place..place + 4)?.try_into().ok()
}

fn broken(cause: rtc::shared::error::Error) -> Error {
    Error::new(Code::Unavailable, format!("the connection has ended: {cause}"))
}
