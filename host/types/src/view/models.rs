use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ModelName;
use crate::model::Model;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ModelSummary {
    pub name: ModelName,
    pub settings: Model,
    /// Of `chat`, `embed`, `transcribe` and `speak`, those that its provider exports.
    pub abilities: Vec<String>,
    /// Why it takes no requests now.
    pub problem: Option<String>,
}
