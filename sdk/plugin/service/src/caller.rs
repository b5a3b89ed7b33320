use serde::Deserialize;
use serde_json::Value;

use crate::bindings::context;
pub use crate::bindings::context::Caller;

#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Device {
    pub name: String,
    /// As that person's `id` would be.
    pub owner: Option<String>,
}

/// On whose behalf this call runs.
pub fn caller() -> Caller {
    context::current()
}

impl Caller {
    /// An admin of the workspace has called the method themselves, with no agent or plugin between.
    pub fn is_admin(&self) -> bool {
        self.kind == "admin"
    }

    /// The one whose `id` this is, also in its runs.
    pub fn device(&self) -> Option<Device> {
        Device::deserialize(&self.extra.as_ref()?.parse::<Value>().ok()?["device"]).ok()
    }

    /// The call is an HTTP request with no token.
    pub fn is_anonymous(&self) -> bool {
        self.kind == "anonymous"
    }
}
