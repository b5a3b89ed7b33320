//! What has happened on a host, and what waits to.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::{Actor, Digest, Grant, LogLine, PluginName, Policy, Timestamp, WorkspaceName};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CallRecord {
    /// Grows with each call that ends.
    pub id: u64,
    /// When it ended.
    pub at: Timestamp,
    pub duration_us: u64,
    #[serde(flatten)]
    pub facts: CallFacts,
}

/// What repeated calls tend to have in common. This is also a stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct CallFacts {
    #[serde(flatten)]
    pub actor: Actor,
    #[schema(required)]
    pub tool: String,
    /// Of the plugin. Absent where there is no such tool.
    #[schema(required)]
    pub digest: Option<Digest>,
    /// The tool that made this call, if a plugin did.
    #[schema(required)]
    pub via: Option<String>,
    /// `ok`, `cancelled`, the reason of a `tool_failed`, or the code of a refusal.
    #[schema(required)]
    pub outcome: String,
    #[schema(required)]
    pub error: Option<String>,
    /// In bytes.
    #[schema(required)]
    pub peak_memory: u64,
    /// Those that it sent a request to, as `host:port`.
    #[schema(required)]
    pub hosts: Vec<String>,
    /// What its grant, or policy, kept it from.
    #[schema(required)]
    pub denials: Vec<String>,
    /// What would lift those denials, but for any that only a host administrator could.
    #[schema(required)]
    pub remedies: Vec<Remedy>,
    /// The end of what it printed.
    #[schema(required)]
    pub logs: Vec<LogLine>,
}

/// This is also a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Remedy {
    /// As the workspace enables it.
    pub plugin: PluginName,
    /// To add to the grant that it has.
    pub grant: Grant,
}

/// The span of time to sum up, which ends now.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Span {
    /// A day ago if absent.
    #[param(value_type = Option<String>)]
    pub since: Option<Timestamp>,
    /// In seconds: an hour if absent. A span has at most 500.
    pub step: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Activity {
    /// Oldest first, and also those with no call.
    pub steps: Vec<ActivityStep>,
    /// The 100 most called, in that order.
    pub tools: Vec<ToolActivity>,
    /// False where there were too many records, and only the newest are counted.
    pub complete: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ActivityStep {
    /// Its start, which is a whole number of steps from 1970.
    pub at: Timestamp,
    #[serde(flatten)]
    pub figures: CallFigures,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ToolActivity {
    pub tool: String,
    #[serde(flatten)]
    pub figures: CallFigures,
}

/// The times are within 2%, and 0 where there was no call.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CallFigures {
    pub calls: u64,
    /// Those whose outcome is none of `ok`, `cancelled` and `approval_required`.
    pub failed: u64,
    pub median_us: u64,
    pub p95_us: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntry {
    /// Grows with each entry.
    pub id: u64,
    pub at: Timestamp,
    #[serde(flatten)]
    pub actor: Actor,
    #[serde(flatten)]
    pub event: Event,
}

/// One thing that a change did, or would do. This is also a stored format.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    /// Such as `plugin.install` or `secret.set`.
    pub action: String,
    pub workspace: Option<WorkspaceName>,
    pub target: String,
    /// In words. Absent for something new.
    pub before: Option<String>,
    /// In words. Absent for something removed.
    pub after: Option<String>,
}

/// Which call records or audit entries to give. Without `after`, the newest that match.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// A glob pattern for the tool, or for an audit entry's action.
    pub name: Option<String>,
    /// A person or a token, as `who` or `token` gives it.
    pub who: Option<String>,
    /// A call's outcome, or `failed` for all but `ok`.
    pub outcome: Option<String>,
    /// Calls that sent a request to this host.
    pub host: Option<String>,
    /// Calls that policy denied, or whose plugin was denied something.
    pub denied: Option<bool>,
    #[param(value_type = Option<String>)]
    pub since: Option<Timestamp>,
    #[param(value_type = Option<String>)]
    pub until: Option<Timestamp>,
    /// Goes back from this id: a page's `older`.
    pub before: Option<u64>,
    /// Goes on from this id: a page's `newer`.
    pub after: Option<u64>,
    /// 100 if absent, and 1000 at most.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    /// Oldest first.
    pub entries: Vec<T>,
    /// Give it as `before` for more. Absent once there is no more. A page that has it may be short.
    #[schema(required)]
    pub older: Option<u64>,
    /// Give it as `after` for what follows this page.
    pub newer: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rule {
    /// A tool's name, or a glob pattern.
    pub tools: String,
    pub policy: Policy,
    /// The workspace's tools that this rule decides.
    pub decides: Vec<String>,
}

/// One call that needs a person's consent.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub id: String,
    pub status: ApprovalStatus,
    pub who: String,
    pub tool: String,
    /// Of the plugin. Another version needs another approval.
    pub digest: Digest,
    pub arguments: Value,
    pub asked_at: Timestamp,
    pub expires_at: Timestamp,
    pub decided_by: Option<String>,
    /// The thread whose run waits for it, and goes on as soon as it is decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalStatus {
    Pending,
    /// And not yet used.
    Approved,
    Denied,
}
