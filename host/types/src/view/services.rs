//! Services, as a workspace offers them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::service::{Callers, Delivery};
use crate::{PluginName, ToolSpec};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ServiceSummary {
    pub name: PluginName,
    pub plugin: PluginName,
    pub version: String,
    pub description: String,
    pub data_version: u32,
    pub methods: Vec<Method>,
    /// The origin at which it serves HTTP, for members. Whoever has it can reach the service.
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ServiceMethod)]
pub struct Method {
    /// Its name is without the service's.
    #[serde(flatten)]
    pub spec: ToolSpec,
    pub callers: BTreeSet<Callers>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DeadLetters {
    pub letters: Vec<Delivery>,
    /// The `after` of the next page.
    pub next: Option<String>,
}
