//! Outside programs that the suites drive, unpacked under the target folder so that none needs root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::process::{CommandExt as _, require};

const OCI_CLIENTS: [&str; 2] = ["oras=1.2.3", "cosign=3.0.4"];
const LLAMA_CPP: &str = "llama.cpp=9222=cpu*";
const GO: [&str; 2] = ["go-nocgo=1.26.3", "staticcheck=2026.1"];
const DART: &str = "3.12.1";
const SEAWEEDFS: &str = "seaweedfs=4.18";
const DEPLOYERS: [&str; 5] = [
    "caddy=2.11.2",
    "docker-compose=5.5.1",
    "etcd=3.4.16",
    "kubernetes-helm=4.2.0",
    "kubernetes-server=1.34.3",
];

/// The folder that holds `oras` and `cosign`.
pub(crate) fn oci_clients(tools: &Path) -> Result<PathBuf> {
    let prefix = tools.join(OCI_CLIENTS.join("-"));
    if !prefix.join("bin/oras").exists() || !prefix.join("bin/cosign").exists() {
        from_conda_forge(
            &prefix,
            &OCI_CLIENTS,
            "install micromamba, which fetches oras and cosign",
        )?;
    }
    Ok(prefix.join("bin"))
}

pub(crate) fn llama_server(tools: &Path) -> Result<PathBuf> {
    let prefix = tools.join(LLAMA_CPP.trim_end_matches('*'));
    let server = prefix.join("bin/llama-server");
    if !server.exists() {
        let hint = "install micromamba, which fetches llama.cpp, or set TENON_SKIP_REAL_MODEL=1";
        from_conda_forge(&prefix, &[LLAMA_CPP], hint)?;
    }
    Ok(server)
}

/// The folders of `go` and `staticcheck`, and of `dart`.
pub(crate) fn go_and_dart(tools: &Path) -> Result<[PathBuf; 2]> {
    let (go, dart) = (tools.join(GO.join("-")), tools.join(format!("dart-{DART}")));
    let hint = "install micromamba, which fetches Go and Dart";
    if !go.join("bin/staticcheck").exists() {
        from_conda_forge(&go, &GO, hint)?;
    }
    if !dart.join("version").exists() {
        from_conda_forge(&dart, &[&format!("dart-sdk={DART}")], hint)?;
        // The package lacks it, and the analyser cannot do without.
        fs::write(dart.join("version"), DART)?;
    }
    Ok([go, dart].map(|prefix| prefix.join("bin")))
}

pub(crate) fn seaweedfs(tools: &Path) -> Result<PathBuf> {
    let prefix = tools.join(SEAWEEDFS);
    if !prefix.join("bin/weed").exists() {
        from_conda_forge(&prefix, &[SEAWEEDFS], "install micromamba, which fetches SeaweedFS")?;
    }
    Ok(prefix.join("bin/weed"))
}

/// The folder of `caddy`, `docker-compose`, `helm`, `kube-apiserver` and `etcd`.
pub(crate) fn deployers(tools: &Path) -> Result<PathBuf> {
    let prefix = tools.join(DEPLOYERS.join("-"));
    if !prefix.join("bin/helm").exists() {
        let hint =
            "install micromamba, which fetches Caddy, Compose, Helm and Kubernetes' API server";
        from_conda_forge(&prefix, &DEPLOYERS, hint)?;
    }
    Ok(prefix.join("bin"))
}

pub(crate) fn docker_registry(tools: &Path) -> Result<PathBuf> {
    installed_or_unpacked(tools, "docker-registry", "usr/bin")
}

pub(crate) fn nats_server(tools: &Path) -> Result<PathBuf> {
    installed_or_unpacked(tools, "nats-server", "usr/sbin")
}

/// Debian's package has the program's name.
fn installed_or_unpacked(tools: &Path, program: &str, folder: &str) -> Result<PathBuf> {
    let root = tools.join(program);
    let unpacked = root.join(folder).join(program);
    if require(program, "").is_ok() {
        return Ok(program.into());
    }
    if !unpacked.exists() {
        from_debian(&root, program)?;
    }
    Ok(unpacked)
}

pub(crate) fn libfaketime(tools: &Path) -> Result<PathBuf> {
    let root = tools.join("libfaketime");
    let triple = format!("{}-linux-gnu", std::env::consts::ARCH);
    let library = root.join("usr/lib").join(triple).join("faketime/libfaketimeMT.so.1");
    if !library.exists() {
        from_debian(&root, "libfaketime")?;
    }
    Ok(library)
}

/// It needs many of the system's libraries, so it is not unpacked here.
pub(crate) fn chromium() -> Result<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path =
        std::env::split_paths(&path).map(|it| it.join("chromium")).find(|it| it.is_file());
    let named = std::env::var_os("CHROMIUM").map(PathBuf::from);
    named.or(on_path).context("install Chromium, or name its program in CHROMIUM")
}

pub(crate) fn from_conda_forge(prefix: &Path, packages: &[&str], hint: &str) -> Result<()> {
    require("micromamba", hint)?;
    eprintln!("installing {}", packages.join(" and "));
    Command::new("micromamba")
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel=conda-forge"])
        .arg("--prefix")
        .arg(prefix)
        .args(packages)
        .run()
}

fn from_debian(root: &Path, package: &str) -> Result<()> {
    require("apt-get", &format!("install {package}"))?;
    eprintln!("installing {package}");
    let (lists, download) = (TempDir::new()?, TempDir::new()?);
    fs::create_dir(lists.path().join("partial"))?;
    for words in [&["update"][..], &["download", package]] {
        Command::new("apt-get")
            .current_dir(&download)
            .args(["-qq", "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache="])
            .arg(format!("-oDir::State::Lists={}", lists.path().display()))
            .args(words)
            .read()?;
    }
    let archive = download.path().read_dir()?.next().context("apt-get downloaded nothing")??;
    Command::new("dpkg-deb").arg("--extract").arg(archive.path()).arg(root).run()
}
