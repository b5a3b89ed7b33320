//! The vocabulary that every part of the host shares. Nothing here does I/O.

pub mod agent;
mod allowance;
mod asked_host;
mod command;
mod concealed;
pub mod device;
mod digest;
mod error;
mod grant;
mod host_pattern;
pub mod json;
pub mod limits;
mod manifest;
pub mod model;
mod names;
pub mod network;
mod origin;
pub mod peer;
mod people;
mod policy;
mod quota;
mod role;
mod secret;
pub mod service;
mod share;
mod signer;
pub mod text;
mod timestamp;
mod tool;
pub mod view;
mod webrtc_port;

pub use allowance::Allowance;
pub use asked_host::AskedHost;
pub use command::{CommandTemplate, Hole, Word};
pub use concealed::Concealed;
pub use digest::Digest;
pub use error::{Code, Error, Reason, Result};
pub use grant::{Access, Folder, Grant, Mount};
pub use host_pattern::HostPattern;
pub use manifest::{
    Capabilities, DriverTraits, FilesRequest, Manifest, NamesRequest, NetworkRequest, Place,
    ProcessRequest, SecretRequest, Service, Setting,
};
pub use names::{
    AgentName, BudgetName, DeviceName, ModelName, PluginName, SecretName, TriggerName, WorkspaceId,
    WorkspaceName,
};
pub use origin::{Origin, Wanted};
pub use people::{Actor, Member, UserName};
pub use policy::Policy;
pub use quota::{Quota, Rate};
pub use role::Role;
pub use secret::{OAuth, PLACEHOLDER, SecretHost, SecretTerms};
pub use share::CanaryShare;
pub use signer::Signer;
pub use timestamp::Timestamp;
pub use tool::{LogLevel, LogLine, Outcome, Output, Part, Progress, ToolSpec, tool_name};
pub use webrtc_port::WebRtcPort;

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|cause| Error::internal("get random bytes", cause))?;
    Ok(bytes)
}

/// Implements serde and the OpenAPI schema for a type that travels as its `Display` text.
macro_rules! as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl utoipa::PartialSchema for $type {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                <String as utoipa::PartialSchema>::schema()
            }
        }

        impl utoipa::ToSchema for $type {}
    };
}
pub(crate) use as_text;
