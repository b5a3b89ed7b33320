//! Workspaces, their files and their quotas.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Grant, Mount, PluginName, Quota, WorkspaceName};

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

/// A workspace's quota, and how much of it is in use.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// What has been set. The host's defaults stand for the rest.
    pub quota: Quota,
    pub storage_limit: u64,
    /// Files and key-value storage, in bytes.
    pub storage_used: u64,
    pub calls_limit: usize,
    pub calls_running: u64,
}
