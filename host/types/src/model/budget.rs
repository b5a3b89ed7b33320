use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Money;
use crate::{Error, ModelName, Result};

/// A bound on what models may cost. With none of `person`, `token` and `model`, in the whole workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub limit: Money,
    pub period: Period,
    /// Calls go on past the limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub warn: bool,
    /// As records name them. `*` gives each one a budget of this size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    /// A token's id, or `*` for each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelName>,
}

/// In UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Daily,
    Monthly,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Spent {
    pub name: String,
    pub budget: Budget,
    /// With what running calls have reserved. Under `*`, by whoever has spent most.
    pub spent: Money,
}

/// The attempts at models that share the first four fields. In a sum, those that it spans are absent.
/// This is a stored format.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct UsageRow {
    pub day: Option<String>,
    pub person: Option<String>,
    pub token: Option<String>,
    pub model: Option<String>,
    pub requests: u64,
    pub failures: u64,
    /// Those whose tokens are a guess, since the vendor gave no count.
    pub estimated: u64,
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    pub reasoning_tokens: u64,
    pub seconds: f64,
    pub cost: Money,
}

impl Budget {
    pub fn validate(&self) -> Result<()> {
        let scopes = [self.person.as_deref(), self.token.as_deref(), self.model.as_deref()];
        match scopes.into_iter().flatten().collect::<Vec<_>>()[..] {
            [_, _, ..] => Err(Error::invalid("a budget is for a person, a token or a model")),
            [name] if !(1..=300).contains(&name.len()) => {
                Err(Error::invalid("a budget's person or token is 1 to 300 bytes"))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = if self.period == Period::Daily { "day" } else { "month" };
        write!(f, "{} a {period}", self.limit)?;
        match (self.person.as_deref(), self.token.as_deref(), &self.model) {
            (Some("*"), ..) => f.write_str(" for each person"),
            (Some(person), ..) => write!(f, " for {person}"),
            (_, Some("*"), _) => f.write_str(" for each token"),
            (_, Some(token), _) => write!(f, " for the token {token}"),
            (.., Some(model)) => write!(f, " for the model {model}"),
            _ => Ok(()),
        }?;
        f.write_str(if self.warn { ", as a warning" } else { "" })
    }
}

impl UsageRow {
    pub fn add(&mut self, other: &Self) {
        for (sum, more) in [
            (&mut self.requests, other.requests),
            (&mut self.failures, other.failures),
            (&mut self.estimated, other.estimated),
            (&mut self.input_tokens, other.input_tokens),
            (&mut self.cache_read_tokens, other.cache_read_tokens),
            (&mut self.cache_write_tokens, other.cache_write_tokens),
            (&mut self.output_tokens, other.output_tokens),
            (&mut self.reasoning_tokens, other.reasoning_tokens),
        ] {
            // The database has no larger whole number.
            *sum = sum.saturating_add(more).min(i64::MAX as u64);
        }
        self.seconds += other.seconds;
        self.cost += other.cost;
    }
}
