//! The target that guests are built for, and how a machine comes to have it.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::run;

/// Holds a target and then further arguments for cargo, separated by white space.
pub(crate) const OVERRIDE: &str = "TENON_GUEST_BUILD";

const STANDARD: &str = "wasm32-wasip2";

pub(crate) enum Target {
    Standard,
    /// For toolchains that rustup cannot extend. Whoever sets it provides the standard library.
    Custom {
        triple: String,
        arguments: Vec<String>,
    },
}

impl Target {
    pub(crate) fn from_env() -> Self {
        let setting = env::var(OVERRIDE).unwrap_or_default();
        let mut words = setting.split_whitespace().map(String::from);
        match words.next() {
            Some(triple) => Self::Custom { triple, arguments: words.collect() },
            None => Self::Standard,
        }
    }

    pub(crate) fn triple(&self) -> &str {
        match self {
            Self::Standard => STANDARD,
            Self::Custom { triple, .. } => triple,
        }
    }

    pub(crate) fn configure(&self, cargo: &mut Command) {
        cargo.args(["--target", self.triple()]);
        match self {
            // Overrules the flags in the user's cargo configuration, which are meant for the host.
            Self::Standard => cargo.env("CARGO_ENCODED_RUSTFLAGS", ""),
            Self::Custom { arguments, .. } => cargo.args(arguments),
        };
    }

    /// Returns whether it had to be installed.
    pub(crate) fn install_if_missing(&self) -> Result<bool> {
        if matches!(self, Self::Custom { .. }) || is_installed()? {
            return Ok(false);
        }
        let missing =
            format!("the {STANDARD} target is missing: run `rustup target add {STANDARD}`");
        let offline = env::var("CARGO_NET_OFFLINE").is_ok_and(|offline| offline == "true");
        ensure!(!offline, "cargo is offline and {missing}");
        run(Command::new("rustup").args(["target", "add", STANDARD]))
            .with_context(|| format!("{missing}, or name another target in {OVERRIDE}"))?;
        Ok(true)
    }
}

fn is_installed() -> Result<bool> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let libraries = run(rustc.args(["--print", "target-libdir", "--target", STANDARD]))?;
    Ok(Path::new(libraries.trim_end()).read_dir().is_ok_and(|mut files| files.next().is_some()))
}
