//! Builds this workspace's WebAssembly components with a cargo of their own.
//!
//! The host's build script embeds the built-in plugins with [`embed`]. Tests and benchmarks get
//! their fixtures from [`build`].

mod environment;
mod target;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::target::Target;

const PROFILE: &str = "guest";

/// What the built-in plugins are made from, relative to the workspace.
const SOURCES: [&str; 10] = [
    "plugins/providers",
    "plugins/sandboxes",
    "plugins/services",
    "plugins/text",
    "plugins/tools",
    "plugins/workflows",
    "sdk/plugin",
    "wit",
    "Cargo.toml",
    "Cargo.lock",
];

/// The packages that are workspaces of their own.
const APART: [(&str, &str); 1] = [("tenon-js", "plugins/sandboxes/js")];

/// Builds `packages` of `workspace` in `target_dir`, and returns their components in that order.
///
/// `target_dir` must not be the folder of a cargo that waits for this call.
pub fn build(workspace: &Path, target_dir: &Path, packages: &[&str]) -> Result<Vec<PathBuf>> {
    let target = Target::from_env();
    target.install_if_missing()?;
    compile(&target, workspace, target_dir, packages)
}

/// For a build script: builds `packages` and writes each to `$OUT_DIR/<package>.wasm`, with
/// its digest in `<package>.digest`.
pub fn embed(packages: &[&str]) -> Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    let package_dir =
        PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").context("CARGO_MANIFEST_DIR is not set")?);
    let workspace = package_dir
        .ancestors()
        .find(|folder| folder.join("Cargo.lock").is_file())
        .with_context(|| format!("no folder above {} has a Cargo.lock", package_dir.display()))?;

    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }
    println!("cargo::rerun-if-env-changed={}", target::OVERRIDE);

    let target = Target::from_env();
    if target.install_if_missing()? {
        println!("cargo::warning=added the {} target for the built-in plugins", target.triple());
    }
    let target_dir = outer_target_dir(&out_dir, &env::var("TARGET")?).join("guests");
    let components = compile(&target, workspace, &target_dir, packages)?;
    for (package, component) in packages.iter().zip(components) {
        let bytes =
            fs::read(&component).with_context(|| format!("cannot read {}", component.display()))?;
        let digest = format!("sha256:{}", hex::encode(Sha256::digest(&bytes)));
        fs::write(out_dir.join(format!("{package}.digest")), digest)?;
        fs::write(out_dir.join(format!("{package}.wasm")), bytes)?;
    }
    Ok(())
}

fn compile(
    target: &Target,
    workspace: &Path,
    target_dir: &Path,
    packages: &[&str],
) -> Result<Vec<PathBuf>> {
    let target_dir = std::path::absolute(target_dir)?;
    let artifacts = target_dir.join(target.triple()).join(PROFILE);
    // One at a time, or each would carry the features that the others ask of a library.
    let component = |package: &&str| {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        environment::forget_outer_build(&mut cargo);
        let folder =
            APART.iter().find(|(name, _)| name == package).map_or("", |(_, folder)| folder);
        cargo
            .current_dir(workspace.join(folder))
            .env("CARGO_TARGET_DIR", &target_dir)
            .env("CARGO_BUILD_BUILD_DIR", &target_dir)
            .args(["build", "--locked", "--profile", PROFILE, "--package", package]);
        target.configure(&mut cargo);
        run(&mut cargo).with_context(|| format!("cannot build {package}"))?;
        Ok(artifacts.join(format!("{}.wasm", package.replace('-', "_"))))
    };
    packages.iter().map(component).collect()
}

/// Cargo tells a build script only `<target dir>[/<triple>]/<profile>/build/…/out`.
fn outer_target_dir<'a>(out_dir: &'a Path, triple: &str) -> &'a Path {
    let mut above_profile =
        out_dir.ancestors().skip_while(|folder| !folder.ends_with("build")).skip(2);
    above_profile.find(|folder| !folder.ends_with(triple)).unwrap_or(out_dir)
}

/// Returns what the command printed, or fails with its diagnostics.
fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_profile_and_triple_shares_one_target_dir() {
        for out_dir in [
            "/build/target/debug/build/tenon-1f/out",
            "/build/target/release/build/tenon/1f/out",
            "/build/target/aarch64-apple-darwin/release/build/tenon-1f/out",
        ] {
            let found = outer_target_dir(Path::new(out_dir), "aarch64-apple-darwin");
            assert_eq!(found, Path::new("/build/target"), "{out_dir}");
        }
    }
}
