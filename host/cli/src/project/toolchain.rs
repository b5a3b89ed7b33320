//! Runs each language's own tools.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;
use tenon_types::{Code, Error, Result};
use tokio::process::Command;

use super::{Language, OWN_FOLDER, Project, save};
use crate::terminal;

const RUST_TARGET: &str = "wasm32-wasip2";
const GET_RUST: &str = "install Rust from https://rustup.rs";
const GET_PYTHON: &str =
    "install Python 3.11 or later, with its venv module (on Debian, python3-venv)";
const GET_NODE: &str = "install Node.js, which brings npm, from https://nodejs.org";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Built as quickly as can be.
    Trying,
    Publishing,
}

impl Project {
    /// Gives the path of the component.
    pub(super) async fn compile(&self, purpose: Purpose) -> Result<PathBuf> {
        let own = self.folder.join(OWN_FOLDER);
        let output = own.join("built.wasm");
        match self.language {
            Language::Rust => return self.cargo_build(purpose).await,
            Language::Python => {
                let python = own.join("venv/bin/python");
                let install = async {
                    self.run(
                        Command::new("python3")
                            .args(["-m", "venv", "--clear"])
                            .arg(own.join("venv")),
                        GET_PYTHON,
                    )
                    .await?;
                    let pip = [
                        "-m",
                        "pip",
                        "install",
                        "--quiet",
                        "--disable-pip-version-check",
                        "-r",
                        "requirements.txt",
                    ];
                    self.run(Command::new(&python).args(pip), GET_PYTHON).await
                };
                self.install_packages("requirements.txt", python.exists(), install).await?;
                self.run(
                    Command::new(&python).arg(own.join("sdk/plugin/python/build.py")).arg(&output),
                    GET_PYTHON,
                )
                .await?;
            }
            Language::TypeScript => {
                let mut npm = Command::new("npm");
                npm.args([
                    "install",
                    "--ignore-scripts",
                    "--no-audit",
                    "--no-fund",
                    "--loglevel=error",
                ]);
                self.install_packages(
                    "package.json",
                    self.folder.join("node_modules").exists(),
                    self.run(&mut npm, GET_NODE),
                )
                .await?;
                self.run(
                    Command::new("node")
                        .arg(own.join("sdk/plugin/typescript/build.mjs"))
                        .arg(&output),
                    GET_NODE,
                )
                .await?;
            }
        }
        Ok(output)
    }

    async fn cargo_build(&self, purpose: Purpose) -> Result<PathBuf> {
        let mut cargo = Command::new("cargo");
        cargo.args([
            "build",
            "--lib",
            "--target",
            RUST_TARGET,
            "--message-format=json-render-diagnostics",
        ]);
        cargo.args((purpose == Purpose::Publishing).then_some("--release"));
        let messages = match self.run(&mut cargo, GET_RUST).await {
            Err(error)
                if error.code == Code::InvalidComponent && self.lacks_rust_target().await =>
            {
                return Err(Error::not_found(format!(
                    "Rust's target {RUST_TARGET} is not installed"
                ))
                .hint(format!("run `rustup target add {RUST_TARGET}`")));
            }
            messages => messages?,
        };
        let messages = messages
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok());
        let files = messages.flat_map(|message: Value| {
            message["filenames"].as_array().cloned().unwrap_or_default()
        });
        let last = files
            .filter_map(|file| file.as_str().map(PathBuf::from))
            .rfind(|file| file.extension() == Some("wasm".as_ref()));
        last.ok_or_else(|| {
            Error::invalid("cargo built no component")
                .hint("give Cargo.toml `[lib] crate-type = [\"cdylib\"]`")
        })
    }

    async fn lacks_rust_target(&self) -> bool {
        let mut rustc = Command::new("rustc");
        let folder = self
            .run(rustc.args(["--print", "target-libdir", "--target", RUST_TARGET]), GET_RUST)
            .await;
        folder.is_ok_and(|folder| !PathBuf::from(String::from_utf8_lossy(&folder).trim()).exists())
    }

    /// Does `install` unless the last one that finished was of this very `list`.
    async fn install_packages(
        &self,
        list: &str,
        is_present: bool,
        install: impl Future<Output = Result<Vec<u8>>>,
    ) -> Result<()> {
        let wanted = crate::input::file(&self.folder.join(list).to_string_lossy())?;
        let receipt = self.folder.join(OWN_FOLDER).join(format!("{list}.installed"));
        if is_present && std::fs::read(&receipt).is_ok_and(|installed| installed == wanted) {
            return Ok(());
        }
        terminal::remark(format_args!("Installing what {list} names…"));
        save(&receipt, b"")?;
        install.await?;
        save(&receipt, &wanted)
    }

    /// Gives what it printed on standard output. `how_to_get` is the hint if there is no such program.
    async fn run(&self, command: &mut Command, how_to_get: &str) -> Result<Vec<u8>> {
        let program = PathBuf::from(command.as_std().get_program());
        let program = program.file_name().unwrap_or_default().display();
        command
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        match async { command.spawn()?.wait_with_output().await }.await {
            Ok(output) if output.status.success() => Ok(output.stdout),
            Ok(output) => {
                // All but cargo's is meant for people.
                if program.to_string() != "cargo" && !output.stdout.is_empty() {
                    terminal::remark(String::from_utf8_lossy(&output.stdout).trim_end());
                }
                Err(Error::new(Code::InvalidComponent, format!("the build failed in `{program}`")))
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => Err(Error::not_found(format!(
                "building this plugin needs `{program}`, which is not on the PATH"
            ))
            .hint(how_to_get)),
            Err(cause) => Err(Error::internal(format_args!("run `{program}`"), cause)),
        }
    }
}
