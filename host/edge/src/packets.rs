//! The lane of packets, at either end. Each message is its length, the client's address and a packet.
//! An empty one is a heartbeat.

use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use bytes::{Buf, BufMut, Bytes, BytesMut};
use futures::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::codec::LengthDelimitedCodec;

use crate::{HEARTBEAT, Stream};

/// That wait each way. Further ones are lost, as on any network.
pub(crate) const BACKLOG: usize = 4096;

/// A packet, and the client that it is from or for.
pub type Datagram = (SocketAddr, Bytes);

/// Until the lane is lost.
pub(crate) async fn exchange(
    lane: impl Stream,
    outgoing: &mut mpsc::Receiver<Datagram>,
    arrive: impl Fn(Datagram),
) -> io::Result<()> {
    let framed = LengthDelimitedCodec::builder().length_field_type::<u16>().new_framed(lane);
    let (mut sink, mut stream) = framed.split();
    let read = async {
        while let Some(message) = timeout(3 * HEARTBEAT, stream.next()).await? {
            decode(message?.freeze()).map(&arrive);
        }
        Ok(())
    };
    let write = async {
        loop {
            let first = timeout(HEARTBEAT, outgoing.recv()).await.ok().flatten();
            sink.feed(first.map(encode).unwrap_or_default()).await?;
            while let Ok(next) = outgoing.try_recv() {
                sink.feed(encode(next)).await?;
            }
            sink.flush().await?;
        }
    };
    tokio::select! {
        ended = read => ended,
        ended = write => ended,
    }
}

pub fn encode((client, packet): Datagram) -> Bytes {
    let mut message = BytesMut::with_capacity(18 + packet.len());
    message.put_u128(match client.ip() {
        IpAddr::V4(ip) => ip.to_ipv6_mapped().into(),
        IpAddr::V6(ip) => ip.into(),
    });
    message.put_u16(client.port());
    message.put(packet);
    message.freeze()
}

pub fn decode(mut message: Bytes) -> Option<Datagram> {
    let ip = Ipv6Addr::from(message.try_get_u128().ok()?).to_canonical();
    Some((SocketAddr::new(ip, message.try_get_u16().ok()?), message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_keeps_its_address_and_a_short_message_is_none() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let ip = match random.bool() {
                true => IpAddr::V4(random.u32(..).into()),
                false => IpAddr::V6(random.u128(..).into()),
            };
            let packet = Bytes::from_iter((0..random.usize(..99)).map(|_| random.u8(..)));
            let datagram = (SocketAddr::new(ip, random.u16(..)), packet);
            assert_eq!(decode(encode(datagram.clone())), Some(datagram.clone()));
            assert_eq!(decode(encode(datagram).slice(..random.usize(..18))), None);
        }
    }
}
