//! How WebRTC peers find the host, and the edges that it connects to.

use std::net::SocketAddr;
use std::sync::Arc;

use clap::Args;
use tenon_api::WebRtc;
use tenon_edge::Uplink;
use tenon_peer::IceServers;
use tenon_types::{Concealed, Error, Result, WebRtcPort, network};
use url::Url;

use crate::commands::edge;
use crate::{input, ports, terminal};

const FLAG: &str = "--webrtc-listen";

#[derive(Args)]
#[command(next_help_heading = "WebRTC and edges")]
pub(super) struct Peers {
    /// The address of WebRTC's packets, by UDP and TCP [default: that of --listen]
    #[arg(long, env = "TENON_WEBRTC_LISTEN", value_name = "ADDR", value_parser = ports::address)]
    pub(super) webrtc_listen: Option<SocketAddr>,
    /// Where peers reach that from beyond a NAT [default: the address that their request came to]
    #[arg(long, env = "TENON_PUBLIC_ADDRESS", value_name = "IP[:PORT]", value_delimiter = ',', value_parser = ports::public_address)]
    public_address: Vec<SocketAddr>,
    /// A STUN or TURN server for peers, as in turn:turn.example.com:3478; TURN needs TENON_TURN_SECRET
    #[arg(long, env = "TENON_ICE_SERVER", value_name = "URL", value_delimiter = ',', value_parser = ice_server)]
    ice_server: Vec<String>,
    /// The user whose password that secret is [default: it is the server's shared secret]
    #[arg(long, env = "TENON_TURN_USER", value_name = "NAME")]
    turn_user: Option<String>,
    /// Serve the clients of the `tenon edge` whose tunnel is there; it needs TENON_EDGE_SECRET
    #[arg(long, env = "TENON_EDGE", value_name = "URL", value_delimiter = ',', value_parser = tunnel)]
    edge: Vec<Url>,
}

impl Peers {
    pub(super) fn turn_secret(&self) -> Result<Option<Concealed>> {
        let secret = input::secret_from_environment("TENON_TURN_SECRET");
        if secret.is_none() && self.ice_server.iter().any(|url| url.starts_with("turn")) {
            return Err(Error::invalid("a TURN server needs TENON_TURN_SECRET")
                .hint("set it to the server's shared secret, or to the password of --turn-user"));
        }
        Ok(secret)
    }

    /// `http` is the address that the host listens on.
    pub(super) fn listen(self, http: SocketAddr) -> Result<WebRtc> {
        let secret = self.turn_secret()?;
        let apart = |address| ports::tcp_and_udp(address, FLAG).map(|(tcp, udp)| (Some(tcp), udp));
        let (listener, socket) = match self.webrtc_listen.filter(|it| *it != http) {
            Some(address) => apart(address)?,
            // A host that needs no WebRTC must start whatever has that port.
            None => ports::udp(http, FLAG).map(|socket| (None, socket)).or_else(|taken| {
                terminal::warning(&format!(
                    "WebRTC takes another port, since UDP {}",
                    taken.message
                ));
                apart(SocketAddr::new(http.ip(), 0))
            })?,
        };
        let bound = listener.as_ref().map_or(Ok(http), ports::address_of)?;
        let ice_servers = IceServers { urls: self.ice_server, user: self.turn_user, secret };
        Ok(WebRtc {
            port: WebRtcPort { bound, public: self.public_address },
            socket,
            listener,
            ice_servers,
        })
    }

    pub(super) fn uplinks(&self) -> Result<Vec<Uplink>> {
        let uplink = |url: &Url| {
            if !network::is_confidential(url) {
                terminal::warning(&format!(
                    "the tunnel to {url} is not encrypted: give the edge --tls-cert"
                ));
            }
            let tls = Arc::new(tenon_egress::client_config_for(url));
            Ok(Uplink { url: url.clone(), secret: edge::secret()?, tls })
        };
        // Two tunnels to one edge would take it from each other.
        std::collections::BTreeSet::from_iter(&self.edge).into_iter().map(uplink).collect()
    }
}

fn ice_server(text: &str) -> Result<String, &'static str> {
    let (scheme, rest) = text.trim().split_once(':').unwrap_or_default();
    let (scheme, rest) = (scheme.to_ascii_lowercase(), rest.trim_start_matches('/'));
    let is_plain = |it: char| it.is_ascii_alphanumeric() || ".-:[]?=".contains(it);
    let is_valid = ["stun", "stuns", "turn", "turns"].contains(&&*scheme) && !rest.is_empty();
    (is_valid && rest.chars().all(is_plain))
        .then(|| format!("{scheme}:{rest}"))
        .ok_or("write it as stun:HOST:PORT, turn:HOST:PORT or turns:HOST:PORT, with no user")
}

fn tunnel(text: &str) -> Result<Url, &'static str> {
    let is_bare = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.username().is_empty()
    };
    Url::parse(text.trim()).ok().filter(is_bare).ok_or("write it as https://edge.example.com:7880")
}
