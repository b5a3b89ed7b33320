//! Opus as RTP, both ways.

use std::time::{Duration, Instant};

use bytes::Bytes;
use rtc::media_stream::MediaStreamTrack;
use rtc::peer_connection::RTCPeerConnection;
use rtc::peer_connection::configuration::media_engine::{MIME_TYPE_OPUS, MediaEngine};
use rtc::rtp::{Header, Packet};
use rtc::rtp_transceiver::RTCRtpSenderId;
use rtc::rtp_transceiver::rtp_sender::{
    RTCRtpCodec, RTCRtpCodecParameters, RTCRtpCodingParameters, RTCRtpEncodingParameters,
    RtpCodecKind,
};
use tenon_types::{Result, random};

use super::failed;
use crate::Incoming;

/// RTP counts Opus at this rate, whatever it was sampled at.
const CLOCK: u32 = 48_000;
/// Of each packet that is sent.
const FRAME: Duration = Duration::from_millis(20);
/// A packet that is so much later than its place begins a new stretch of speech.
const PAUSE: Duration = Duration::from_millis(60);

pub(super) struct Track {
    sender: RTCRtpSenderId,
    /// Of the next packet.
    header: Header,
    /// When the next would follow the last without a gap.
    due: Option<Instant>,
    /// The last number that has come, with the bits that RTP lacks.
    received: u32,
}

pub(super) fn codecs() -> rtc::shared::error::Result<MediaEngine> {
    let mut engine = MediaEngine::default();
    let opus = RTCRtpCodecParameters { rtp_codec: opus(), payload_type: 111 };
    engine.register_codec(opus, RtpCodecKind::Audio).map(|()| engine)
}

fn opus() -> RTCRtpCodec {
    RTCRtpCodec {
        mime_type: MIME_TYPE_OPUS.into(),
        clock_rate: CLOCK,
        channels: 2,
        ..Default::default()
    }
}

impl Track {
    pub(super) fn add_to(rtc: &mut RTCPeerConnection) -> Result<Self> {
        let ssrc = u32::from_be_bytes(random()?);
        let encoding = RTCRtpEncodingParameters {
            rtp_coding_parameters: RTCRtpCodingParameters {
                ssrc: Some(ssrc),
                ..Default::default()
            },
            codec: opus(),
            ..Default::default()
        };
        let [stream, id, label] = ["tenon", "voice", "voice"].map(String::from);
        let track = MediaStreamTrack::new(stream, id, label, RtpCodecKind::Audio, vec![encoding]);
        let header = Header { version: 2, ssrc, ..Header::default() };
        Ok(Self { sender: rtc.add_track(track).map_err(failed)?, header, due: None, received: 0 })
    }

    pub(super) fn send(&mut self, rtc: &mut RTCPeerConnection, sound: Bytes, now: Instant) {
        let Some(mut sender) = rtc.rtp_sender(self.sender) else { return };
        let ticks = |time: Duration| (time.as_millis() * u128::from(CLOCK / 1000)) as u32;
        let (header, due) = (&mut self.header, self.due.unwrap_or(now));
        let gap = Some(now.saturating_duration_since(due)).filter(|gap| *gap > PAUSE);
        if self.due.is_none() {
            let codecs = &sender.get_parameters().rtp_parameters.codecs;
            header.payload_type = codecs.first().map_or(0, |codec| codec.payload_type);
        }
        header.marker = self.due.is_none() || gap.is_some();
        header.timestamp = header.timestamp.wrapping_add(ticks(gap.unwrap_or_default() + FRAME));
        header.sequence_number = header.sequence_number.wrapping_add(1);
        self.due = Some(due + gap.unwrap_or_default() + FRAME);
        let _ = sender.write_rtp(now, Packet { header: header.clone(), payload: sound });
    }

    pub(super) fn take(&mut self, packet: Packet) -> Incoming {
        let ahead = packet.header.sequence_number.wrapping_sub(self.received as u16).cast_signed();
        self.received = self.received.wrapping_add_signed(ahead.into());
        Incoming::Audio { sequence: self.received, sound: packet.payload }
    }
}
