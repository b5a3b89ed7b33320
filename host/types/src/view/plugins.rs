//! Plugins, and how workspaces enable them.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    CanaryShare, Digest, Grant, Manifest, Origin, PluginName, Service, Signer, ToolSpec,
    WorkspaceName,
};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PluginSummary {
    pub name: PluginName,
    pub version: Option<String>,
    pub digest: Digest,
    pub description: String,
    pub built_in: bool,
    /// From a provider's manifest.
    pub services: Vec<Service>,
    /// From a sandbox driver's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<crate::DriverTraits>,
    /// Who has to sign its next version.
    pub signer: Signer,
    /// That of its current version.
    pub origin: Option<Origin>,
    /// The versions that the host has ended as canaries.
    pub withdrawn: Vec<Digest>,
    /// Absent where its code is not loaded.
    pub tool_count: Option<usize>,
    /// The workspaces that enable it.
    pub workspaces: Vec<WorkspaceName>,
    /// Why it could not be loaded.
    pub problem: Option<String>,
    pub canary: Option<Canary>,
}

/// A version that takes a share of the calls.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Canary {
    pub version: Version,
    pub share: CanaryShare,
    pub calls: Calls,
    /// Those that went to the current version meanwhile.
    pub other_calls: Calls,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Calls {
    pub ended: u64,
    pub failed: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PluginDetails {
    #[serde(flatten)]
    pub summary: PluginSummary,
    pub manifest: Option<Manifest>,
    pub imports: Vec<String>,
    /// The interfaces that it exports.
    pub contracts: Vec<String>,
    /// What it offers with no settings but its defaults.
    pub tools: Vec<ToolSpec>,
    pub warnings: Vec<String>,
    /// Newest first.
    pub versions: Vec<Version>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Version {
    pub version: Option<String>,
    pub digest: Digest,
    pub signer: Signer,
    pub size: u64,
    pub installed_at: String,
    /// Why the host ended it as a canary.
    pub withdrawn: Option<String>,
}

/// The answer to an install, a promotion or a rollback.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Installed {
    #[serde(flatten)]
    pub plugin: PluginDetails,
    /// What was current before. The same digest means that nothing changed.
    pub previous: Option<Version>,
    /// From that version to the new one, under their default settings.
    pub changes: Vec<Difference>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    pub shift: Shift,
    /// `tool`, `argument`, `input schema`, `result schema`, `description`, `hints`, `request`,
    /// `setting`, `secret`, `signer`, `data version` or `callers`.
    pub subject: String,
    pub name: String,
    pub before: Value,
    pub after: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shift {
    Added,
    Removed,
    Changed,
}

/// Enables a plugin, or changes how it is enabled.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Enable {
    /// The plugin, where this is a second copy under a name of its own.
    pub plugin: Option<PluginName>,
    /// Added to the grant that it has.
    pub grant: Grant,
    /// Starts from an empty grant and no pin.
    pub reset: bool,
    /// Also grants all that the manifest asks for.
    pub grant_requests: bool,
    /// Holds the workspace at a version: `current`, a version number, or the start of a digest.
    pub pin: Option<String>,
    pub unpin: bool,
}

/// A plugin as one workspace enables it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Enabled {
    pub name: PluginName,
    pub plugin: PluginName,
    pub version: Option<String>,
    pub digest: Option<Digest>,
    pub pinned: bool,
    pub grant: Grant,
    pub tools: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_service: bool,
    /// What the manifest asks for and the grant lacks.
    pub requests: Vec<Request>,
    pub warnings: Vec<String>,
    /// Why it offers no tools.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Request {
    pub grant: Grant,
    /// In the plugin's own words.
    pub reason: String,
}

/// What a catalog has of the plugins that match a search.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CatalogPage {
    /// That of its index.
    pub url: String,
    pub plugins: Vec<CatalogEntry>,
}

/// A plugin's newest version.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CatalogEntry {
    pub name: PluginName,
    pub version: String,
    pub description: String,
    /// From the index's folder.
    pub path: String,
    pub size: u64,
    pub digest: Digest,
    pub signer: Signer,
}

impl Version {
    /// `1.2.0 (0123456789ab)`, or the short digest alone.
    pub fn label(&self) -> String {
        version_label(self.version.as_deref(), self.digest)
    }
}

impl fmt::Display for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} calls failed", self.failed, self.ended)
    }
}

impl PluginSummary {
    pub fn label(&self) -> String {
        version_label(self.version.as_deref(), self.digest)
    }
}

pub fn version_label(version: Option<&str>, digest: Digest) -> String {
    match version {
        Some(version) => format!("{version} ({})", digest.short()),
        None => digest.short(),
    }
}
