//! The limits that more than one crate must agree on. docs/limits.md lists them all.

use std::time::Duration;

use crate::{Code, Error, text};

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;
pub const GIB: u64 = 1024 * MIB;

pub const CALL_TIME: Duration = Duration::from_secs(30);
/// For a script, a driver, and a tool that may use a sandbox.
pub const SANDBOX_TIME: Duration = Duration::from_secs(10 * 60);
pub const LONGEST_CALL_TIME: Duration = Duration::from_secs(24 * 60 * 60);
pub const CALL_MEMORY: u64 = 256 * MIB;
/// All that a 32-bit guest can address.
pub const LARGEST_CALL_MEMORY: u64 = 4 * GIB;
/// What one call may write to files and key-value storage together.
pub const CALL_WRITES: u64 = GIB;
/// Files and all other storage of one workspace, unless its quota says otherwise.
pub const WORKSPACE_STORAGE: u64 = 10 * GIB;
/// What a key-value entry counts for beside its bytes, so that empty ones are bounded too.
pub const ENTRY_OVERHEAD: u64 = 256;
/// The same for a file or a folder.
pub const FILE_OVERHEAD: u64 = 4 * KIB;
/// serde_json's own bound, which it enforces while parsing.
pub const JSON_DEPTH: usize = 128;
/// Each element of a plain export's list is a separate value of 32 bytes or more in the host.
pub const LIST_ELEMENTS: usize = 1_000_000;
pub const NESTED_DEPTH: u32 = 8;
/// Of a path in a workspace, whether a guest or a client names it.
pub const LONGEST_PATH: usize = 4096;
pub const DEEPEST_PATH: usize = 128;

/// Calls that clients may have running on the whole host.
pub const ROOT_CALLS: u32 = 896;
/// Instances kept for nested calls, which never queue behind their own parents.
pub const NESTED_RESERVE: u32 = 128;

/// Requests to models on the whole host. Each holds an instance for as long as its stream lasts.
pub const MODEL_STREAMS: u32 = 4096;

/// The limits that `tenon serve` sets for the whole host.
#[derive(Clone, Copy, Debug)]
pub struct HostLimits {
    pub calls_per_workspace: usize,
    /// Guest memory of all calls together. `None` is half of the machine's.
    pub total_memory: Option<u64>,
    /// The arguments of a call, and its result.
    pub payload: u64,
    pub component: u64,
    /// One file sent to a workspace over HTTP.
    pub upload: u64,
    pub sandboxes: usize,
    /// A plugin's code leaves memory once it has had no call for this long, or at most twice that.
    pub idle_code: Duration,
}

impl Default for HostLimits {
    fn default() -> Self {
        Self {
            calls_per_workspace: 256,
            total_memory: None,
            payload: 16 * MIB,
            component: 256 * MIB,
            upload: GIB,
            sandboxes: 128,
            idle_code: Duration::from_secs(60),
        }
    }
}

impl HostLimits {
    pub fn payload_limit(&self) -> SizeLimit {
        SizeLimit { what: "the arguments", bytes: self.payload, flag: Some("--max-payload") }
    }

    pub fn component_limit(&self) -> SizeLimit {
        SizeLimit { what: "a component", bytes: self.component, flag: Some("--max-component") }
    }

    pub fn upload_limit(&self) -> SizeLimit {
        SizeLimit { what: "an uploaded file", bytes: self.upload, flag: Some("--max-upload") }
    }
}

/// A bound on a size, with the words for its refusal.
#[derive(Clone, Copy, Debug)]
pub struct SizeLimit {
    pub what: &'static str,
    pub bytes: u64,
    /// The flag of `tenon serve` that raises it.
    pub flag: Option<&'static str>,
}

impl SizeLimit {
    pub fn check(&self, bytes: u64) -> Result<(), Error> {
        if bytes <= self.bytes { Ok(()) } else { Err(self.refusal()) }
    }

    pub fn refusal(&self) -> Error {
        let message = format!("{} may be at most {}", self.what, text::size(self.bytes));
        let hint = self.flag.map(|flag| format!("raise the limit with `tenon serve {flag} SIZE`"));
        Error { hint, ..Error::new(Code::TooLarge, message) }
    }
}
