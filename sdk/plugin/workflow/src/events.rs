//! Reading what an event brings.

use serde::de::DeserializeOwned;

use crate::{Call, Result, Settings, Start};

impl Start {
    /// The agent's settings. A key that is not among `known` is an error.
    pub fn settings(&self, known: &[&str]) -> Result<Settings<'_>> {
        Settings::checked(&self.config, known)
    }
}

impl Call {
    /// The arguments of a declared tool. The error suits [`Call::refuse`].
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.arguments.as_deref().unwrap_or("{}"))
            .map_err(|fault| format!("wrong arguments for `{}`: {fault}", self.name))
    }
}
