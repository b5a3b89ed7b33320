//! Secrets. No reply ever holds a value.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Concealed, PluginName, SecretName, SecretTerms};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSecret {
    pub terms: SecretTerms,
    /// The key, or with OAuth the client's secret. A personal key has none here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Concealed>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SecretSummary {
    pub name: SecretName,
    pub terms: SecretTerms,
    /// Whether a call of yours could use it now. If not, it lacks your value or an authorisation.
    pub ready: bool,
    /// How many personal values and authorisations it has.
    pub values: usize,
    /// The plugins that are granted it.
    pub plugins: Vec<PluginName>,
    pub updated_at: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rotation {
    /// Names the new key, and tells nothing of it.
    pub key_id: String,
    /// How many values are now encrypted under it.
    pub values: usize,
}
