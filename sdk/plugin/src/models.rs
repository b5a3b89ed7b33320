//! Asks the workspace's models, as far as the grant lists them.

use std::fmt;

use anyhow::Result;

use crate::bindings::tenon::host::models;
pub use crate::bindings::tenon::host::models::{Answer, Message, Prompt, Role};

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        let messages = vec![Message { role: Role::User, text: text.into() }];
        Self { messages, schema: None, max_output_tokens: None, temperature: None, extra: None }
    }
}

/// Takes one text, or a whole [`Prompt`]. The error is a [`ModelError`].
pub fn chat(model: &str, prompt: impl Into<Prompt>) -> Result<Answer> {
    Ok(models::chat(model, &prompt.into()).map_err(ModelError::from)?)
}

/// One vector for each text.
pub fn embed(model: &str, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    Ok(models::embed(model, texts).map_err(ModelError::from)?)
}

#[derive(Debug)]
pub struct ModelError {
    /// As in the HTTP API, or `over_budget`, or a provider's kind, such as `rate_limit`.
    pub code: String,
    pub message: String,
}

impl From<models::Error> for ModelError {
    fn from(models::Error { code, message }: models::Error) -> Self {
        Self { code, message }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the model failed ({}): {}", self.code, self.message)
    }
}

impl std::error::Error for ModelError {}
