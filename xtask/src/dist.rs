//! The archive that runs on a machine with no Rust and no Node.js.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use sha2::{Digest as _, Sha256};

use crate::process::{CommandExt as _, require};
use crate::workspace::Workspace;

/// Beside the binary, which holds the console, the built-in plugins and the SDKs.
const FROM_CHECKOUT: [&str; 4] = ["LICENSE", "README.md", "deploy", "docs"];

#[derive(Clone, Copy)]
pub(crate) enum Build {
    Release,
    Dev,
}

pub(crate) fn run(workspace: &Workspace, build: Build) -> Result<()> {
    println!("{}", pack(workspace, build)?.display());
    Ok(())
}

/// Gives the archive's path. Its checksum lies beside it, as `sha256sum --check` reads it.
pub(crate) fn pack(workspace: &Workspace, build: Build) -> Result<PathBuf> {
    require("gzip", "install gzip")?;
    let (binary, suffix, level) = match build {
        Build::Release => (workspace.shipped_host()?, "", "-9"),
        Build::Dev => (workspace.dev_host()?, "-dev", "-1"),
    };
    let said = Command::new(&binary).arg("--version").read()?;
    let version = said.strip_prefix("tenon ");
    let version = version.with_context(|| format!("{} is not tenon", binary.display()))?;
    let name = format!("tenon-{version}-{ARCH}-{OS}{suffix}");

    fs::create_dir_all(workspace.dist())?;
    let file = format!("{name}.tar.gz");
    let archive = workspace.dist().join(&file);
    // The dev profile would leave a compressor in Rust unoptimised.
    let mut gzip = Command::new("gzip");
    let mut gzip =
        gzip.args(["-n", level]).stdin(Stdio::piped()).stdout(File::create(&archive)?).start()?;
    let mut tar = tar::Builder::new(gzip.0.stdin.take().context("gzip takes no input")?);
    // With no owner and no time, the same files give the same archive.
    tar.mode(tar::HeaderMode::Deterministic);
    add(&mut tar, &binary, &Path::new(&name).join("tenon"))?;
    for entry in FROM_CHECKOUT {
        add(&mut tar, &workspace.root.join(entry), &Path::new(&name).join(entry))?;
    }
    drop(tar.into_inner()?);
    ensure!(gzip.0.wait()?.success(), "gzip failed");

    let sum = hex::encode(Sha256::digest(fs::read(&archive)?));
    fs::write(archive.with_added_extension("sha256"), format!("{sum}  {file}\n"))?;
    Ok(archive)
}

/// Leaves out hidden files, since `deploy/.env` holds the secrets of whoever has run Compose here.
fn add(tar: &mut tar::Builder<impl Write>, path: &Path, name: &Path) -> Result<()> {
    let added = tar.append_path_with_name(path, name);
    added.with_context(|| format!("cannot pack {}", path.display()))?;
    if path.is_dir() {
        let names = path.read_dir()?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        for inner in names.iter().filter(|it| !it.as_encoded_bytes().starts_with(b".")) {
            add(tar, &path.join(inner), &name.join(inner))?;
        }
    }
    Ok(())
}
