//! The checkout, and what cargo builds from it.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::CommandExt as _;

pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    target: PathBuf,
}

impl Workspace {
    pub(crate) fn find() -> Result<Self> {
        let metadata = metadata(cargo())?;
        let path = |key: &str| {
            metadata[key].as_str().map(PathBuf::from).with_context(|| format!("no `{key}`"))
        };
        Ok(Self { root: path("workspace_root")?, target: path("target_directory")? })
    }

    /// Where programs from other ecosystems are installed.
    pub(crate) fn tools(&self) -> PathBuf {
        self.target.join("tools")
    }

    /// Where archives are written.
    pub(crate) fn dist(&self) -> PathBuf {
        self.target.join("dist")
    }

    /// Where the fuzzers keep their corpora and findings.
    pub(crate) fn fuzzing(&self) -> PathBuf {
        self.target.join("fuzz")
    }

    /// Builds one example alone. The default members are selected with its package, so that features
    /// are those of `cargo test`, and the two share their dependencies.
    pub(crate) fn dev_example(&self, name: &str, variables: &[(&str, &OsStr)]) -> Result<PathBuf> {
        let metadata = metadata(self.cargo())?;
        let members = metadata["workspace_default_members"].as_array().context("no members")?;
        let packages = members.iter().filter_map(Value::as_str).chain([name]);
        self.cargo()
            .args(["build", "--example", name])
            .args(packages.map(|package| format!("--package={package}")))
            .envs(variables.iter().copied())
            .run()?;
        Ok(self.target.join("debug/examples").join(name))
    }

    pub(crate) fn cargo(&self) -> Command {
        let mut cargo = cargo();
        cargo.current_dir(&self.root);
        cargo
    }

    /// The `tenon` that `TENON_BIN` names, or else a dev build.
    pub(crate) fn dev_host(&self) -> Result<PathBuf> {
        if let Some(binary) = binary_named_by("TENON_BIN")? {
            return Ok(binary);
        }
        // With no `--package`, features are those of `cargo run`, so the two share one build.
        self.cargo().arg("build").run()?;
        Ok(self.target.join("debug/tenon"))
    }

    /// The `tenon` that `TENON_BIN` names, or else the release build that all benchmarks share.
    pub(crate) fn release_host(&self) -> Result<PathBuf> {
        self.released("TENON_BIN", "tenon")
    }

    /// The `tenon` that `TENON_BIN` names, or else a release build that is sure to have its console.
    pub(crate) fn shipped_host(&self) -> Result<PathBuf> {
        if let Some(binary) = binary_named_by("TENON_BIN")? {
            return Ok(binary);
        }
        self.cargo()
            .args(["build", "--release", "--locked", "--package=tenon"])
            .env("TENON_BUILD_CONSOLE", "require")
            .run()?;
        Ok(self.target.join("release/tenon"))
    }

    /// `tenon` and its bare baseline, as `TENON_BIN` and `BARE_BIN` name them or built for release.
    pub(crate) fn release_host_and_bare(&self) -> Result<(PathBuf, PathBuf)> {
        Ok((self.release_host()?, self.released("BARE_BIN", "examples/bare")?))
    }

    pub(crate) fn release_crowd(&self) -> Result<PathBuf> {
        self.released("CROWD_BIN", "examples/crowd")
    }

    fn released(&self, variable: &str, program: &str) -> Result<PathBuf> {
        if let Some(binary) = binary_named_by(variable)? {
            return Ok(binary);
        }
        // One command unifies their features: all link the very same wasmtime and axum.
        self.cargo()
            .args(["build", "--release", "--package=tenon", "--package=bare", "--package=crowd"])
            .args(["--bin=tenon", "--example=bare", "--example=crowd"])
            .run()?;
        Ok(self.target.join("release").join(program))
    }

    /// The SurrealDB server that `SURREAL_BIN` names, or else one built from its crate.
    pub(crate) fn surreal(&self) -> Result<PathBuf> {
        if let Some(binary) = binary_named_by("SURREAL_BIN")? {
            return Ok(binary);
        }
        let manifest = "--manifest-path=tests/interop/cluster/surreal/Cargo.toml";
        self.cargo()
            .args(["build", "--locked", manifest, "--target-dir"])
            .arg(&self.target)
            .run()?;
        Ok(self.target.join("debug/surreal"))
    }

    /// Builds a component of `tests/fixtures`.
    pub(crate) fn fixture(&self, package: &str) -> Result<PathBuf> {
        let mut built =
            tenon_guest_build::build(&self.root, &self.target.join("guests"), &[package])?;
        built.pop().with_context(|| format!("`{package}` gave no component"))
    }
}

fn metadata(mut cargo: Command) -> Result<Value> {
    let json = cargo.args(["metadata", "--no-deps", "--format-version=1"]).read()?;
    Ok(serde_json::from_str(&json)?)
}

fn binary_named_by(variable: &str) -> Result<Option<PathBuf>> {
    let Some(path) = env::var_os(variable) else { return Ok(None) };
    let absolute = Path::new(&path).canonicalize();
    absolute.map(Some).with_context(|| format!("{variable} names {}", path.display()))
}

fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // `cargo run` describes xtask in these. Ring's build script watches them, so passing them on
    // would rebuild it and all that depends on it.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}
