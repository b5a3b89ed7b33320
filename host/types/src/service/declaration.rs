use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Collection, Layout, Series};

const USUAL_ATTEMPTS: u32 = 10;
const MOST_ATTEMPTS: u32 = 100;

/// The `[service]` table of a manifest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServiceTraits {
    /// Raising it has `migrate` run.
    pub data_version: u32,
    /// Who may call each of its exports.
    pub methods: BTreeMap<String, BTreeSet<Callers>>,
    /// Who may reach its HTTP handler through the host's own routes.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub http: BTreeSet<Visitors>,
    /// Glob patterns of its own topics that `on-event` gets.
    pub subscribes: Vec<String>,
    /// At an event or a timer, before it is a dead letter.
    pub attempts: u32,
    pub collections: BTreeMap<String, Collection>,
    pub series: BTreeMap<String, Series>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Callers {
    /// The method is one of the workspace's tools.
    Agent,
    Member,
    Device,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visitors {
    Anonymous,
    Member,
    Device,
    Admin,
}

impl Default for ServiceTraits {
    fn default() -> Self {
        Self {
            data_version: 1,
            methods: BTreeMap::new(),
            http: BTreeSet::new(),
            subscribes: Vec::new(),
            attempts: USUAL_ATTEMPTS,
            collections: BTreeMap::new(),
            series: BTreeMap::new(),
        }
    }
}

impl ServiceTraits {
    pub fn layout(&self) -> Layout {
        Layout { collections: self.collections.clone(), series: self.series.clone() }
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        if let Some((name, _)) = self.methods.iter().find(|(_, callers)| callers.is_empty()) {
            return Err(format!("nobody may call the method `{name}`"));
        }
        if self.data_version == 0 {
            return Err("`data_version` begins at 1".into());
        }
        if !(1..=MOST_ATTEMPTS).contains(&self.attempts) {
            return Err(format!("`attempts` is from 1 to {MOST_ATTEMPTS}"));
        }
        self.layout().check()
    }
}
