//! Devices, and the ways by which they join a workspace.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::peer::PeerTool;
use crate::text::excerpt;
use crate::{AgentName, DeviceName, Digest, Error, Result, Timestamp};

/// The public half of an Ed25519 key. It is written in hex, and read in base64 too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceKey(pub [u8; 32]);

crate::as_text!(DeviceKey);

/// What a device may do, and for whom. This is also its stored form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct DeviceTerms {
    /// As `tenon whoami` names them. They may manage it, and their runs get its tools.
    pub owner: Option<String>,
    /// The one that it may talk to.
    pub agent: Option<AgentName>,
    /// Glob patterns of the tools that it may call by itself.
    pub tools: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewDevice {
    pub key: DeviceKey,
    /// Absent, its id.
    pub name: Option<DeviceName>,
    #[serde(flatten)]
    pub terms: DeviceTerms,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Device {
    pub id: String,
    pub name: DeviceName,
    pub key: DeviceKey,
    #[serde(flatten)]
    pub terms: DeviceTerms,
    pub created_at: Timestamp,
    #[schema(required)]
    pub blocked_by: Option<String>,
    /// Present while it is connected.
    #[schema(required)]
    pub connection: Option<DeviceConnection>,
    /// When it last left, if that was since the host started.
    #[schema(required)]
    pub last_seen: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DeviceConnection {
    pub since: Timestamp,
    /// Those that it has declared.
    pub tools: Vec<PeerTool>,
    /// Of those tools. Until it is accepted, its owner does not get them.
    pub digest: Digest,
    pub is_accepted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Devices {
    pub devices: Vec<Device>,
    /// Give it as `after` for the next page.
    #[schema(required)]
    pub next: Option<DeviceName>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportedDevices {
    pub added: Vec<Device>,
    /// Their keys were known, and they stay as they were.
    pub known: Vec<Device>,
}

/// What is absent stays as it is, and null takes an owner or an agent away.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DeviceChange {
    pub name: Option<DeviceName>,
    /// Taking a device from its owner deletes its threads and its memory.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub owner: Option<Option<String>>,
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub agent: Option<Option<AgentName>>,
    pub tools: Option<Vec<String>>,
    pub blocked: Option<bool>,
    /// The `digest` of its connection.
    pub accept: Option<Digest>,
}

/// A device that waits for someone to enter its code.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Pairing {
    pub code: String,
    pub key: DeviceKey,
    /// What it would like to be called.
    #[schema(required)]
    pub name: Option<DeviceName>,
    pub expires_at: Timestamp,
}

/// Someone who is no admin becomes its owner, and can give only a name and an agent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct PairingApproval {
    pub name: Option<DeviceName>,
    #[serde(flatten)]
    pub terms: DeviceTerms,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct NewRegistration {
    /// How many devices may join by it. Absent, one.
    pub uses: Option<u32>,
    /// In seconds. Absent, a week.
    pub expires_in: Option<u64>,
    #[serde(flatten)]
    pub terms: DeviceTerms,
}

/// A token by which devices join. This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Registration {
    pub id: String,
    pub uses_left: u32,
    pub expires_at: Timestamp,
    #[serde(flatten)]
    pub terms: DeviceTerms,
    /// Shown only when it is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

/// Tells null from a field that is absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

impl DeviceKey {
    pub fn id(&self) -> String {
        Digest::of(self.0).hex()[..20].into()
    }
}

impl FromStr for DeviceKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let in_base64 = || BASE64.decode(text.replace('-', "+").replace('_', "/")).ok();
        let bytes = hex::decode(text).ok().or_else(in_base64).and_then(|it| it.try_into().ok());
        bytes.map(Self).ok_or_else(|| {
            Error::invalid(format!(
                "`{}` is not a public key of Ed25519: that is 32 bytes, in hex or in base64",
                excerpt(text)
            ))
        })
    }
}

impl fmt::Display for DeviceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};

    use super::*;

    #[test]
    fn a_key_is_the_same_however_it_is_written() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..500 {
            let key = DeviceKey(std::array::from_fn(|_| random.u8(..)));
            let [standard, for_urls] =
                [BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD].map(|it| it.encode(key.0));
            for text in [key.to_string(), key.to_string().to_uppercase(), standard, for_urls] {
                assert_eq!(format!(" {text}\r").parse::<DeviceKey>().unwrap(), key);
                assert!(text[4..].parse::<DeviceKey>().is_err());
            }
        }
    }
}
