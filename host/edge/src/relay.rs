//! The edge's UDP port. All clients share one lane, so it lets in only what the host has a use for: ICE
//! checks, and the packets of those whom the host has answered.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use bytes::Bytes;
use parking_lot::Mutex;
use tenon_types::{Allowance, Rate};
use tokio::net::UdpSocket;
use tokio::sync::mpsc;

use crate::Datagram;

const LARGEST_PACKET: usize = 4096;
const SECOND: Duration = Duration::from_secs(1);
/// Here and in the next two, a packet counts once for each KiB that it begins.
const OF_A_CLIENT: Rate = Rate::new(10_000, SECOND);
const OF_A_STRANGER: Rate = Rate::new(500, SECOND);
const OF_ALL_STRANGERS: Rate = Rate::new(5000, SECOND);
/// After so long with nothing from the host, a client is a stranger again.
const MEMORY: Duration = Duration::from_secs(120);
const MOST_CLIENTS: usize = 200_000;
/// Bytes 4 to 8 of any STUN message.
const STUN_COOKIE: [u8; 4] = [0x21, 0x12, 0xa4, 0x42];

pub(crate) struct Relay {
    socket: UdpSocket,
    known: Mutex<Known>,
}

struct Known {
    /// With when the host last sent them something.
    clients: HashMap<SocketAddr, Instant>,
    /// Of each machine, as a client and as a stranger.
    allowances: HashMap<(IpAddr, bool), Allowance>,
    all_strangers: Allowance,
    swept: Instant,
}

impl Relay {
    pub(crate) fn new(socket: UdpSocket) -> Self {
        let (clients, allowances, all_strangers) = Default::default();
        let known = Known { clients, allowances, all_strangers, swept: Instant::now() };
        Self { socket, known: Mutex::new(known) }
    }

    /// It never ends.
    pub(crate) async fn listen(&self, to_host: mpsc::Sender<Datagram>) {
        let mut buffer = vec![0; LARGEST_PACKET];
        let _ = self.socket.writable().await;
        loop {
            let Ok((length, from)) = self.socket.recv_from(&mut buffer).await else { continue };
            let (from, packet) =
                (SocketAddr::new(from.ip().to_canonical(), from.port()), &buffer[..length]);
            if self.known.lock().admits(from, packet, Instant::now()) {
                let _ = to_host.try_send((from, Bytes::copy_from_slice(packet)));
            }
        }
    }

    pub(crate) fn send(&self, (mut to, packet): Datagram) {
        let (mut known, now) = (self.known.lock(), Instant::now());
        if known.clients.len() < MOST_CLIENTS || known.clients.contains_key(&to) {
            known.clients.insert(to, now);
        }
        drop(known);
        if let IpAddr::V4(ip) = to.ip()
            && self.socket.local_addr().is_ok_and(|own| own.is_ipv6())
        {
            to.set_ip(ip.to_ipv6_mapped().into());
        }
        let _ = self.socket.try_send_to(&packet, to);
    }

    pub(crate) fn has_clients(&self) -> bool {
        !self.known.lock().clients.is_empty()
    }
}

impl Known {
    fn admits(&mut self, from: SocketAddr, packet: &[u8], now: Instant) -> bool {
        if now - self.swept > 10 * SECOND {
            self.clients.retain(|_, answered| now.saturating_duration_since(*answered) < MEMORY);
            self.allowances.retain(|_, allowance| !allowance.is_full(now));
            self.swept = now;
        }
        let machine = match from.ip() {
            IpAddr::V6(ip) => IpAddr::V6((u128::from(ip) >> 64 << 64).into()),
            ip => ip,
        };
        let (is_client, cost) =
            (self.clients.contains_key(&from), packet.len().div_ceil(1024).max(1) as u32);
        let mut own = self.allowances.get(&(machine, is_client)).copied().unwrap_or_default();
        let is_admitted = match is_client {
            true => own.take(OF_A_CLIENT, cost, now).is_ok(),
            false => {
                packet.get(4..8) == Some(&STUN_COOKIE)
                    && own.take(OF_A_STRANGER, cost, now).is_ok()
                    && self.all_strangers.take(OF_ALL_STRANGERS, cost, now).is_ok()
            }
        };
        if is_admitted {
            self.allowances.insert((machine, is_client), own);
        }
        is_admitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stranger_gets_only_checks_through_and_its_flood_shuts_out_nobody_else() {
        let (now, (clients, allowances, all_strangers)) = (Instant::now(), Default::default());
        let mut known = Known { clients, allowances, all_strangers, swept: now };
        let [flooder, other] = ["192.0.2.1:9", "192.0.2.2:9"].map(|it| it.parse().unwrap());
        let check = [[0; 4], STUN_COOKIE].concat();
        assert!(!known.admits(flooder, &[23; 40], now));
        assert_eq!((0..9000).filter(|_| known.admits(flooder, &check, now)).count(), 500);
        assert!(known.admits(other, &check, now));
        known.clients.insert(other, now);
        assert_eq!((0..9000).filter(|_| known.admits(other, &[23; 1200], now)).count(), 5000);
    }

    #[test]
    fn strangers_share_one_allowance() {
        let (now, (clients, allowances, all_strangers)) = (Instant::now(), Default::default());
        let mut known = Known { clients, allowances, all_strangers, swept: now };
        let check = [[0; 4], STUN_COOKIE].concat();
        let strangers = (1..=100).cycle().map(|last: u8| SocketAddr::from(([192, 0, 2, last], 9)));
        let admitted = strangers.take(5001).filter(|from| known.admits(*from, &check, now));
        assert_eq!(admitted.count(), 5000);
    }
}
