use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Timestamp;

/// One process of a cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Node {
    /// New at each start.
    pub id: String,
    /// The machine's name.
    pub machine: String,
    /// Where it listens, as its own machine sees that.
    pub url: Option<String>,
    pub version: String,
    pub state: NodeState,
    pub started_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeState {
    Starting,
    Serving,
    /// It has been told to stop, and takes no new work.
    Draining,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Nodes {
    /// Empty for a host that is no cluster.
    pub nodes: Vec<Node>,
    /// The id of the node that has answered.
    pub own: Option<String>,
}
