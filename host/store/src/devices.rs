//! Devices and their registration tokens. These types are a stored format.

use serde::{Deserialize, Serialize};
use tenon_types::device::{DeviceKey, DeviceTerms, Registration};
use tenon_types::{DeviceName, Digest, Timestamp, WorkspaceId};

use crate::{Document, Mandate};

/// Among the host's own documents, so that a start reads all of them in one pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeviceRecord {
    pub workspace: WorkspaceId,
    pub key: DeviceKey,
    pub name: DeviceName,
    pub terms: DeviceTerms,
    /// New at a block and whenever the terms are, which ends all that was begun before.
    pub revision: u64,
    /// A member who has claimed it. It works only while they may talk to agents.
    pub sponsor: Option<Mandate>,
    pub blocked_by: Option<String>,
    /// The digest of the tools that its owner gets.
    pub accepted: Option<Digest>,
    pub created_at: Timestamp,
}

/// By the name that records give a device, for as long as its threads are being deleted.
#[derive(Serialize, Deserialize)]
pub struct Leaving {}

impl Document for Leaving {
    const KIND: &'static str = "leaving";
}

impl DeviceRecord {
    pub fn place(&self) -> String {
        format!("{}/{}", self.workspace, self.key.id())
    }
}

impl Document for DeviceRecord {
    const KIND: &'static str = "device";
}

/// By the hash of its token.
impl Document for Registration {
    const KIND: &'static str = "registration";
}
