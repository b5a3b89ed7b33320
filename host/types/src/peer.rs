//! What peers and the host say to each other, beside routes. docs/peer-protocol.md has the order.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::agent::Author;
use crate::device::DeviceKey;
use crate::{AgentName, Concealed, DeviceName, Digest};

/// What a signature is bound to, where the channel has no fingerprint.
pub const OVER_WEBSOCKET: &str = "websocket";

/// The same for WebRTC. These two name both ends' certificates, so nobody between can pass it on.
pub fn over_webrtc(offer: &[u8], answer: &[u8]) -> String {
    format!("webrtc {} {}", Digest::of(offer).hex(), Digest::of(answer).hex())
}

/// A STUN or TURN server for peers, as `RTCPeerConnection` takes it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IceServer {
    pub urls: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credential: Option<String>,
}

/// The host's first event.
#[derive(Debug, Serialize, Deserialize)]
pub struct Challenge {
    pub nonce: String,
}

/// The peer's first event. It has a `token`, or a `key` and a `signature`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hello {
    pub token: Option<Concealed>,
    /// Or the key of a browser's session, whose cookie has come with the request.
    pub session: Option<Concealed>,
    pub key: Option<DeviceKey>,
    /// In hex, of [`signed_text`].
    pub signature: Option<String>,
    /// For a key that is not known: a token to join by.
    pub registration: Option<Concealed>,
    /// Or else whether to wait until someone enters a code.
    pub pair: bool,
    /// What such a device would like to be called. It is made into a valid name.
    pub name: Option<String>,
    /// The largest that the peer takes.
    pub frame: Option<usize>,
    pub window: Option<usize>,
    /// Seconds of silence after which it counts as gone.
    pub patience: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PairingCode {
    pub code: String,
    /// In seconds, since a device may have no clock.
    pub expires_in: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    /// As records name it.
    pub who: String,
    /// These two are a device's.
    pub name: Option<DeviceName>,
    pub agent: Option<AgentName>,
}

/// A tool that a device or a page serves.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PeerTool {
    pub name: String,
    pub description: String,
    /// JSON Schema 2020-12 of the arguments. Absent, it takes none.
    #[schema(value_type = Option<Object>)]
    pub input_schema: Option<Map<String, Value>>,
    #[serde(default)]
    pub read_only: bool,
    #[serde(default)]
    pub idempotent: bool,
}

/// The body of `tools.declare`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub tools: Vec<PeerTool>,
}

/// What a device signs. `binding` ties that to one channel.
pub fn signed_text(workspace: &str, nonce: &str, binding: &str) -> String {
    format!("tenon-device-1\n{workspace}\n{nonce}\n{binding}")
}

/// The body of `voice.start`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct VoiceStart {
    /// To go on in. Absent, a new one.
    pub thread: Option<String>,
    /// Of a new thread. Absent, the device's.
    pub agent: Option<AgentName>,
    pub codec: Codec,
    /// Samples a second, both ways. Absent, 16,000.
    pub rate: Option<u32>,
    /// The host tells when someone speaks. Otherwise the peer does, by `voice.press` and `voice.release`.
    pub detect: bool,
    /// The milliseconds of quiet that end what was detected. Absent, 700.
    pub pause: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Codec {
    #[default]
    Opus,
    /// 16 bits a sample, the low byte first.
    Pcm,
}

/// The event `voice.state`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum VoiceState {
    Idle,
    Hearing,
    Thinking,
    Speaking,
}

/// The event `voice.caption`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Caption {
    pub role: Author,
    /// The person, where the agent's recogniser knows their voice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    pub text: String,
}
