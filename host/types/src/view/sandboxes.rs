use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DriverTraits, PluginName, Timestamp};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewLease {
    /// Kinds, or enabled drivers, in the order to try them. Empty, `linux`.
    pub drivers: Vec<String>,
    /// Leasing a name again takes it over, with a higher `fence`. Absent, it is the sandbox that
    /// your tool calls use.
    pub name: Option<String>,
    /// A project's id or name, for its folder in place of the workspace's.
    pub project: Option<String>,
    /// Seconds from its last use. Absent, the driver's `expiry`.
    pub expires_in: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Lease {
    pub id: String,
    pub driver: PluginName,
    pub kind: String,
    /// Absent for a plugin's own sandbox.
    pub owner: Option<String>,
    pub name: Option<String>,
    pub thread: Option<String>,
    pub plugin: Option<PluginName>,
    pub project: Option<String>,
    /// A request that gives another is refused.
    pub fence: u64,
    pub asleep: bool,
    /// Those that are running.
    pub jobs: usize,
    /// How often its sandbox has failed and been replaced.
    pub restarts: u32,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SandboxDriver {
    pub name: PluginName,
    pub plugin: PluginName,
    pub traits: DriverTraits,
    pub image: Option<String>,
    /// Leased, warm, or on their way.
    pub sandboxes: usize,
    pub warm: usize,
    /// Absent where each job is a fresh instance.
    pub most: Option<usize>,
    /// Why it cannot be used, or why its last sandbox could not be made.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Sandboxes {
    pub leases: Vec<Lease>,
    pub drivers: Vec<SandboxDriver>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Exec {
    /// In the language of the sandbox's kind: JavaScript, Python, or that of `sh`.
    pub script: String,
    pub arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// Where it starts, relative to the sandbox's folder.
    pub folder: Option<String>,
    pub input: String,
    /// Absent, 10 minutes.
    pub timeout_ms: Option<u64>,
    pub fence: Option<u64>,
    /// Answers with server-sent events: `stdout` and `stderr` with `data` in base64, and then `exit`
    /// with `exit_code`, or `error`.
    pub stream: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ExecResult {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Whether either was longer than 1 MiB, and is cut off there.
    pub truncated: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Renewal {
    /// Seconds from now, and from each later use. Absent, as before.
    pub expires_in: Option<u64>,
    pub fence: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewPreview {
    pub port: u16,
    /// Seconds. Absent, an hour.
    pub expires_in: Option<u64>,
    pub fence: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Preview {
    /// It needs no token, and ends sooner if its lease does.
    pub url: String,
    pub expires_at: Timestamp,
}
