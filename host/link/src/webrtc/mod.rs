//! A link on WebRTC: frames on two data channels, and sound on a track. It has no socket, so that many
//! connections can share a port.

mod driver;
mod offer;
mod track;

use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bytes::BytesMut;
use rtc::crypto::{SignatureScheme, default_provider};
use rtc::data_channel::RTCDataChannelInit;
use rtc::ice::candidate::unmarshal_candidate;
use rtc::ice::mdns::MulticastDnsMode;
use rtc::peer_connection::certificate::{CertificateParams, RTCCertificate};
use rtc::peer_connection::configuration::RTCConfigurationBuilder;
use rtc::peer_connection::configuration::setting_engine::{
    SctpMaxMessageSize, SettingEngineBuilder,
};
use rtc::peer_connection::sdp::RTCSessionDescription;
use rtc::peer_connection::transport::RTCIceCandidateInit;
use rtc::peer_connection::{RTCPeerConnection, RTCPeerConnectionBuilder};
use rtc::stun::attributes::ATTR_USERNAME;
use rtc::stun::message::{Message, is_stun_message};
use tenon_types::{Error, Result};
use tokio::net::UdpSocket;

pub use self::driver::Opened;
pub use self::offer::Offer;
use self::track::Track;
use crate::LARGEST_FRAME;

/// Larger than any path's, with room for a certificate.
pub const LARGEST_PACKET: usize = 4096;

const RELIABLE: &str = "tenon";
const LOSSY: &str = "tenon-lossy";
/// What a peer may have on its way, or waiting for a lost packet.
const RECEIVE_WINDOW: u32 = 256 * 1024;
const MOST_CHANNELS: u16 = 16;
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// At first, at least and at most. SCTP's own second would stall a conversation at each loss.
const RESEND_TIMES: [u64; 3] = [500, 250, 3000];

/// Each offer and answer names it, so it needs no authority and no file.
static CERTIFICATE: LazyLock<Result<RTCCertificate>> = LazyLock::new(|| {
    let (provider, scheme) =
        (default_provider().map_err(failed)?, SignatureScheme::EcdsaP256Sha256);
    RTCCertificate::generate(provider.crypto(), scheme, CertificateParams::default())
        .map_err(failed)
});

/// What the other end's packets are known by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Remote {
    pub address: SocketAddr,
    pub is_tcp: bool,
}

/// One connection's packets.
pub trait Wire: Send {
    /// `None` ends the connection.
    fn receive(&mut self) -> impl Future<Output = Option<(Remote, BytesMut)>> + Send;

    /// One that finds no room is lost.
    fn send(&mut self, to: Remote, packet: BytesMut);
}

/// One that has been negotiated, or is being.
pub struct Connection {
    rtc: Box<RTCPeerConnection>,
    /// Those of this end.
    addresses: Vec<SocketAddr>,
    track: Option<Track>,
}

impl Connection {
    /// For the host, which is found at each of `addresses` by UDP and by TCP, and which checks no
    /// address itself. Gives the answer too.
    pub fn answer(offer: &Offer, name: &str, addresses: &[SocketAddr]) -> Result<(Self, String)> {
        let password = tenon_types::Digest::of(tenon_types::random::<32>()?).hex()[..32].into();
        let settings = settings().with_lite(true).with_ice_credentials(name.into(), password);
        let mut it = Self::new(settings, offer.has_audio)?;
        let refused = |cause| Error::invalid(format!("the offer cannot be answered: {cause}"));
        it.rtc
            .set_remote_description(Instant::now(), offer.description.clone())
            .map_err(refused)?;
        for address in addresses {
            it.add_candidate(*address, false)?;
            it.add_candidate(*address, true)?;
        }
        it.rtc.add_local_candidate(RTCIceCandidateInit::default()).map_err(failed)?;
        let answer = it.rtc.create_answer(None).map_err(refused)?;
        let text = answer.sdp.clone();
        it.rtc.set_local_description(Instant::now(), answer).map_err(refused)?;
        Ok((it, text))
    }

    /// For a peer. Gives the offer too.
    pub fn offer(has_track: bool) -> Result<(Self, String)> {
        let mut it = Self::new(settings(), has_track)?;
        let lossy =
            RTCDataChannelInit { ordered: false, max_retransmits: Some(0), ..Default::default() };
        it.rtc.create_data_channel(RELIABLE, None).map_err(failed)?;
        it.rtc.create_data_channel(LOSSY, Some(lossy)).map_err(failed)?;
        let offer = it.rtc.create_offer(None).map_err(failed)?;
        let text = offer.sdp.clone();
        it.rtc.set_local_description(Instant::now(), offer).map_err(failed)?;
        Ok((it, text))
    }

    /// For a peer. It takes the first of the host's UDP addresses that this machine has a route to.
    pub async fn accept(&mut self, answer: &str) -> Result<UdpSocket> {
        let wrong = |cause| Error::invalid(format!("the answer is not valid: {cause}"));
        let description = RTCSessionDescription::answer(answer.into()).map_err(wrong)?;
        self.rtc.set_remote_description(Instant::now(), description).map_err(wrong)?;
        let candidates = answer.lines().filter_map(|line| line.strip_prefix("a=candidate:"));
        let candidates = candidates.filter_map(|text| unmarshal_candidate(text).ok());
        let addresses = candidates.filter(|it| it.network_type().is_udp()).map(|it| it.addr());
        for address in Vec::from_iter(addresses) {
            let socket = UdpSocket::bind(if address.is_ipv4() { "0.0.0.0:0" } else { "[::]:0" });
            if let Ok(socket) = socket.await
                && socket.connect(address).await.is_ok()
                && socket.writable().await.is_ok()
            {
                self.add_candidate(socket.local_addr().map_err(failed)?, false)?;
                return Ok(socket);
            }
        }
        Err(Error::invalid("the answer has no address that this machine can reach"))
    }

    fn new(settings: SettingEngineBuilder, has_track: bool) -> Result<Self> {
        let certificates = vec![CERTIFICATE.clone()?];
        let builder = RTCPeerConnectionBuilder::new()
            .with_configuration(
                RTCConfigurationBuilder::new().with_certificates(certificates).build(),
            )
            .with_setting_engine(settings.build())
            .with_media_engine(track::codecs().map_err(failed)?);
        let mut rtc = Box::new(builder.build(Instant::now()).map_err(failed)?);
        let track = has_track.then(|| Track::add_to(&mut rtc)).transpose()?;
        Ok(Self { rtc, addresses: Vec::new(), track })
    }

    fn add_candidate(&mut self, address: SocketAddr, is_tcp: bool) -> Result<()> {
        if !is_tcp {
            self.addresses.push(address);
        }
        let (rank, ip, port) = (self.addresses.len() as u32, address.ip(), address.port());
        // RFC 8445's priority of a host candidate: UDP first, and then in their order.
        let priority = (126 << 24) + ((if is_tcp { 0x4000 } else { 0xffff } - rank) << 8) + 255;
        let (protocol, kind) = if is_tcp { ("tcp", " tcptype passive") } else { ("udp", "") };
        let candidate =
            format!("candidate:{priority} 1 {protocol} {priority} {ip} {port} typ host{kind}");
        let candidate = RTCIceCandidateInit { candidate, ..Default::default() };
        self.rtc.add_local_candidate(candidate).map_err(failed)
    }
}

impl Wire for UdpSocket {
    async fn receive(&mut self) -> Option<(Remote, BytesMut)> {
        let mut packet = BytesMut::with_capacity(LARGEST_PACKET);
        // It fails once nothing listens there.
        let (_, address) = self.recv_buf_from(&mut packet).await.ok()?;
        Some((Remote { address, is_tcp: false }, packet))
    }

    fn send(&mut self, to: Remote, packet: BytesMut) {
        if !to.is_tcp && self.peer_addr().is_ok_and(|it| it == to.address) {
            let _ = self.try_send(&packet);
        }
    }
}

pub fn is_check(packet: &[u8]) -> bool {
    is_stun_message(packet)
}

/// The `name` of the connection that an ICE check is for.
pub fn addressee(packet: &[u8]) -> Option<String> {
    let mut message = Message { raw: packet.into(), ..Message::default() };
    message.decode().ok()?;
    let username = String::from_utf8(message.get(ATTR_USERNAME).ok()?).ok()?;
    Some(username.split_once(':')?.0.into())
}

fn settings() -> SettingEngineBuilder {
    let [first, least, most] = RESEND_TIMES.map(Duration::from_millis);
    SettingEngineBuilder::new()
        .with_multicast_dns_mode(MulticastDnsMode::Disabled)
        // The link's patience tells when the other end has gone.
        .with_ice_timeouts(Some(Duration::ZERO), Some(Duration::ZERO), Some(KEEP_ALIVE))
        // More than a frame, so that one which is too large gets a goodbye.
        .with_sctp_max_message_size(SctpMaxMessageSize::Bounded(2 * LARGEST_FRAME as u32))
        .with_sctp_max_receive_buffer_size(RECEIVE_WINDOW)
        .with_sctp_max_inbound_streams(MOST_CHANNELS)
        .with_sctp_rto(first, least, most)
        .with_sctp_rack_tlp(true)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::internal("use WebRTC", cause)
}
