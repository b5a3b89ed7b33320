//! Builds a program outside the workspace against the Rust SDK's packages, as its users would.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::process::CommandExt as _;
use crate::scripts::remove;
use crate::workspace::Workspace;

const PACKAGES: [&str; 3] = ["tenon-types", "tenon-link", "tenon-client"];
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Gives the program that runs the SDKs' shared scenario.
pub(crate) fn scenario(workspace: &Workspace) -> Result<PathBuf> {
    let home = workspace.tools().join("rust-client");
    let (project, target) = (home.join("project"), home.join("target"));
    let mut package = workspace.cargo();
    package.args(["package", "--quiet", "--allow-dirty", "--no-verify", "--exclude-lockfile"]);
    package.args(PACKAGES.map(|name| format!("--package={name}")));
    package.arg("--target-dir").arg(&target).run()?;

    remove(&project)?;
    fs::create_dir_all(&project)?;
    for name in PACKAGES {
        let archive = target.join(format!("package/{name}-{VERSION}.crate"));
        // With the times in the archive, cargo would take a changed source for the old one.
        Command::new("tar").arg("-xmzf").arg(archive).current_dir(&project).run()?;
    }
    fs::write(project.join("Cargo.toml"), manifest())?;
    // So that it builds with the versions that the workspace has been tested with.
    fs::copy(workspace.root.join("Cargo.lock"), project.join("Cargo.lock"))?;
    let mut build = workspace.cargo();
    build.current_dir(&project).args(["build", "--quiet", "--target-dir"]).arg(&target).run()?;
    Ok(target.join("debug/scenario"))
}

fn manifest() -> String {
    let [types, link, client] = PACKAGES;
    format!(
        r#"package = {{ name = "scenario", edition = "2024" }}
bin = [{{ name = "scenario", path = "{client}-{VERSION}/examples/scenario.rs" }}]
workspace = {{}}
profile.dev.debug = false
patch.crates-io.{types}.path = "{types}-{VERSION}"
patch.crates-io.{link}.path = "{link}-{VERSION}"

[dependencies]
serde_json = "1"
{client} = {{ path = "{client}-{VERSION}", default-features = false }}
tokio = {{ version = "1", features = ["macros", "rt"] }}
"#
    )
}
