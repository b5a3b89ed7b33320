//! Runs `tests/bench/crowd`, whose devices join a host by one registration token.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::host::Host;
use crate::process::CommandExt as _;

pub(super) struct Crowd {
    program: PathBuf,
    url: String,
    registration: String,
}

impl Crowd {
    /// `terms` are flags of `tenon device token create`.
    pub(super) fn of(program: PathBuf, host: &Host, terms: &[&str]) -> Result<Self> {
        let registration =
            host.tenon().args(["device", "token", "create", "--uses=10000"]).args(terms).read()?;
        Ok(Self { program, url: host.url.clone(), registration })
    }

    pub(super) fn at(&self, url: &str) -> Self {
        Self {
            program: self.program.clone(),
            url: url.into(),
            registration: self.registration.clone(),
        }
    }

    /// One run, and those of its figures.
    pub(super) fn run<const N: usize>(
        &self,
        what: &str,
        devices: u32,
        number: u32,
        names: [&str; N],
    ) -> Result<[f64; N]> {
        let mut command = Command::new(&self.program);
        command
            .args([what, &self.url, &self.registration])
            .args([devices, number].map(|it| it.to_string()));
        let figures: Value = command.read()?.parse()?;
        let found = names.iter().map(|name| figures[*name].as_f64()).collect::<Option<Vec<_>>>();
        found
            .and_then(|it| it.try_into().ok())
            .with_context(|| format!("a figure is missing from {figures}"))
    }
}
