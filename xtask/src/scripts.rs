//! Folders of Python and TypeScript, with their packages installed outside the checkout.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::node;
use crate::process::{CommandExt as _, require};
use crate::workspace::Workspace;

/// Python modules that every suite may import.
pub(crate) const SHARED: &str = "tests/interop/shared";
/// The suites whose devices use the client of the suite `peers`.
const WITH_DEVICES: &[&str] = &["cluster", "fleet", "soak"];

/// A folder with a `package.json`, a `requirements.txt` or both, ready to run.
///
/// Node.js looks for packages in the folders above a script, so the scripts run from a copy:
///
/// ```text
/// <target>/tools/<folder>/node_modules
///                         venv
///                         src            the copy, made afresh each time
/// ```
pub(crate) struct Scripts {
    home: PathBuf,
    path: OsString,
    /// Where a suite finds the Python modules that are not its own.
    modules: Option<OsString>,
}

impl Scripts {
    /// `folder` is relative to the checkout.
    pub(crate) fn install(workspace: &Workspace, folder: &str) -> Result<Self> {
        let home = workspace.tools().join(folder.replace('/', "-"));
        let source = workspace.root.join(folder);
        let mut path = vec![home.join("node_modules/.bin"), home.join("venv/bin")];
        if source.join("package.json").exists() {
            path.extend(node::provide(&workspace.tools())?);
        }
        path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));

        let modules = modules_for(&workspace.root, folder)?;
        let scripts = Self { home, path: env::join_paths(path)?, modules };
        remove(&scripts.copy())?;
        copy_folder(&source, &scripts.copy()).with_context(|| format!("cannot copy {folder}"))?;
        scripts.when_changed(folder, "package.json", Self::install_from_npm)?;
        scripts.when_changed(folder, "requirements.txt", Self::install_from_pypi)?;
        Ok(scripts)
    }

    /// Programs in `folders` are found first.
    pub(crate) fn with_programs(self, folders: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let path = env::join_paths(folders.into_iter().chain(env::split_paths(&self.path)))?;
        Ok(Self { path, ..self })
    }

    /// `program`, found among the installed packages first, and run beside the scripts.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.copy()).env("PATH", &self.path);
        if let Some(modules) = &self.modules {
            // They lie in the checkout, which is to stay clean.
            command.env("PYTHONPATH", modules).env("PYTHONDONTWRITEBYTECODE", "1");
        }
        self.show_modules_to_mypy(&mut command);
        command
    }

    /// Node's own runner, with `minutes` for a test. One file runs at a time, since they may share a host.
    pub(crate) fn node_tests(&self, minutes: u32) -> Command {
        let mut node = self.command("node");
        node.args(["--test", "--test-concurrency=1", "--test-reporter=spec"]);
        node.arg(format!("--test-timeout={}", minutes * 60_000));
        node
    }

    /// `command` is mypy, or may run it.
    pub(crate) fn show_modules_to_mypy(&self, command: &mut Command) {
        if let Some(modules) = &self.modules {
            command.env("MYPYPATH", modules);
        }
    }

    pub(crate) fn copy(&self) -> PathBuf {
        self.home.join("src")
    }

    pub(crate) fn python(&self) -> PathBuf {
        self.home.join("venv/bin/python")
    }

    /// Installs unless the last installation that finished was of this very `manifest`.
    fn when_changed(
        &self,
        folder: &str,
        manifest: &str,
        install: fn(&Self) -> Result<()>,
    ) -> Result<()> {
        let Ok(wanted) = fs::read(self.copy().join(manifest)) else { return Ok(()) };
        let receipt = self.home.join(format!("{manifest}.installed"));
        if fs::read(&receipt).is_ok_and(|installed| installed == wanted) {
            return Ok(());
        }
        eprintln!("installing {folder}/{manifest}");
        fs::write(&receipt, "")?;
        fs::write(self.home.join(manifest), &wanted)?;
        install(self).with_context(|| format!("cannot install {folder}/{manifest}"))?;
        Ok(fs::write(receipt, wanted)?)
    }

    fn install_from_npm(&self) -> Result<()> {
        remove(&self.home.join("node_modules"))?;
        self.command("npm")
            .current_dir(&self.home)
            .args(["install", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"])
            .arg("--ignore-scripts")
            .run()
    }

    fn install_from_pypi(&self) -> Result<()> {
        require("python3", "install Python 3.11 or later, with its venv module")?;
        Command::new("python3")
            .args(["-m", "venv", "--clear"])
            .arg(self.home.join("venv"))
            .run()?;
        self.command("pip")
            .args(["install", "--quiet", "--disable-pip-version-check", "-r", "requirements.txt"])
            .run()
    }
}

/// `None` for a folder that is no suite.
fn modules_for(root: &Path, folder: &str) -> Result<Option<OsString>> {
    let Some(suite) = folder.strip_prefix("tests/interop/") else { return Ok(None) };
    let mut folders = vec![root.join(SHARED)];
    if WITH_DEVICES.contains(&suite) {
        folders.push(root.join("tests/interop/peers"));
    }
    Ok(Some(env::join_paths(folders)?))
}

pub(crate) fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

/// Without the packages that someone has installed in the checkout.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        if entry.file_name() == "node_modules" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
