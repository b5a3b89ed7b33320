use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, Result};

/// What a workspace does when a tool is called. Each is stricter than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    Allow,
    /// Each call needs a person's approval.
    Ask,
    Deny,
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&crate::json::variant_name(self))
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Allow, Self::Ask, Self::Deny]
            .into_iter()
            .find(|policy| text.eq_ignore_ascii_case(&policy.to_string()))
            .ok_or_else(|| Error::invalid("a policy is `allow`, `ask` or `deny`"))
    }
}
