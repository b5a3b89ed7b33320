//! What a host and an edge both know of the port that WebRTC's packets come to.

use std::net::{IpAddr, SocketAddr};

/// It has the same number for UDP and for TCP.
#[derive(Clone, Debug)]
pub struct WebRtcPort {
    pub bound: SocketAddr,
    /// Where others find it, behind a NAT. Port 0 stands for the bound one.
    pub public: Vec<SocketAddr>,
}

impl WebRtcPort {
    /// For a peer whose request has come to `asked_at`.
    pub fn addresses(&self, asked_at: IpAddr) -> Vec<SocketAddr> {
        let ip = Some(self.bound.ip()).filter(|ip| !ip.is_unspecified()).unwrap_or(asked_at);
        let own = [SocketAddr::new(ip.to_canonical(), 0)];
        let known = if self.public.is_empty() { &own[..] } else { &self.public };
        let port = |it: &SocketAddr| if it.port() == 0 { self.bound.port() } else { it.port() };
        known.iter().map(|it| SocketAddr::new(it.ip(), port(it))).collect()
    }

    /// ICE-TCP begins with the length of a small packet. HTTP begins with a letter, and TLS with 22.
    pub fn begins_ice(first_byte: u8) -> bool {
        first_byte < 8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_peer_is_sent_to_the_public_addresses_or_else_to_where_it_has_asked() {
        let told = |bound: &str, public: &[&str]| {
            let public = public.iter().map(|it| it.parse().unwrap()).collect();
            let port = WebRtcPort { bound: bound.parse().unwrap(), public };
            format!("{:?}", port.addresses("::ffff:10.0.0.1".parse().unwrap()))
        };
        assert_eq!(told("[::]:7", &[]), "[10.0.0.1:7]");
        assert_eq!(told("10.0.0.2:7", &[]), "[10.0.0.2:7]");
        assert_eq!(told("[::]:7", &["192.0.2.1:0", "[::2]:443"]), "[192.0.2.1:7, [::2]:443]");
    }
}
