use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A password or a key. It has no `Display`, and its `Debug` shows nothing, so that it reaches a
/// log or a message only through [`reveal`](Self::reveal).
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct Concealed(String);

impl Concealed {
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl From<String> for Concealed {
    fn from(value: String) -> Self {
        Self(value)
    }
}

impl fmt::Debug for Concealed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Concealed(…)")
    }
}
