//! What operators ask of the host and are told by it. These types are the public JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Digest, Grant, Manifest, Mount, PluginName, Role, ToolSpec, WorkspaceName};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PluginSummary {
    pub name: PluginName,
    pub version: Option<String>,
    pub digest: Digest,
    pub description: String,
    pub built_in: bool,
    pub tool_count: usize,
    /// The workspaces that enable it.
    pub workspaces: Vec<WorkspaceName>,
    /// Why it could not be loaded.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PluginDetails {
    #[serde(flatten)]
    pub summary: PluginSummary,
    pub manifest: Option<Manifest>,
    pub imports: Vec<String>,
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
    pub size: u64,
    pub installed_at: String,
}

/// The answer to an install or a rollback.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Installed {
    #[serde(flatten)]
    pub plugin: PluginDetails,
    /// What was current before. The same digest means that nothing changed.
    pub previous: Option<Version>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WorkspaceSummary {
    pub name: WorkspaceName,
    pub created_at: String,
    pub mount: Option<Mount>,
    pub plugins: Vec<PluginName>,
    pub tool_count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkspace {
    pub name: WorkspaceName,
    #[serde(default)]
    pub mount: Option<Mount>,
    /// Plugins to enable from the start, with their grants.
    #[serde(default)]
    pub plugins: BTreeMap<PluginName, Grant>,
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

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    pub role: Role,
    /// A note on who holds it.
    #[serde(default)]
    pub name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TokenSummary {
    pub id: String,
    pub role: Role,
    pub name: Option<String>,
    pub created_at: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    /// Shown this once.
    pub token: String,
    #[serde(flatten)]
    pub summary: TokenSummary,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FileEntry {
    pub name: String,
    pub kind: FileKind,
    /// In bytes. 0 for a folder.
    pub size: u64,
    pub modified_at: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    File,
    Folder,
    /// A link, a pipe or a device.
    Other,
}

impl Version {
    /// `1.2.0 (0123456789ab)`, or the short digest alone.
    pub fn label(&self) -> String {
        version_label(self.version.as_deref(), self.digest)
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
