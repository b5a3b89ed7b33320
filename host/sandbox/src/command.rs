use std::path::{Component, Path};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenon_types::limits::{KIB, LONGEST_CALL_TIME, SANDBOX_TIME};
use tenon_types::text::{excerpt, size};
use tenon_types::{Error, Result};

/// Linux takes no longer argument than 128 KiB, and a script travels as one.
const LONGEST: u64 = 120 * KIB;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Command {
    pub script: String,
    pub arguments: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub folder: Option<String>,
    #[serde(skip)]
    pub input: Vec<u8>,
    pub is_interactive: bool,
    pub timeout: Option<Duration>,
}

impl Command {
    pub fn time(&self) -> Duration {
        self.timeout.unwrap_or(if self.is_interactive { LONGEST_CALL_TIME } else { SANDBOX_TIME })
    }

    pub(crate) fn check(&self) -> Result<()> {
        let variables = self.environment.iter().flat_map(|(name, value)| [name, value]);
        let texts = || [&self.script].into_iter().chain(&self.arguments).chain(variables.clone());
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let fault = if texts().map(|text| text.len() as u64 + 1).sum::<u64>() > LONGEST {
            format!("a script may be {} with its arguments and its environment", size(LONGEST))
        } else if texts().any(|text| text.contains('\0')) {
            "a script, its arguments and its environment may hold no NUL character".into()
        } else if let Some((name, _)) = self.environment.iter().find(|(name, _)| !is_name(name)) {
            format!("`{}` is not the name of an environment variable", excerpt(name))
        } else if self.folder.as_deref().is_some_and(|folder| !stays_inside(folder)) {
            "a script's folder is a relative path without `..`".into()
        } else if self.time().is_zero() || self.time() > LONGEST_CALL_TIME {
            "a script's time limit must be between 1ms and 24h".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }
}

pub(crate) fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
}
