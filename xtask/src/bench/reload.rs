//! From saving a Rust file to the new answer. docs/performance.md has the method.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Comparison;
use super::http::{Connection, request};
use super::report::{Report, Target};
use crate::host::Host;
use crate::process::{CommandExt as _, wait_for};
use crate::workspace::Workspace;

const FIRST_BUILD: Duration = Duration::from_secs(900);
const POLL: Duration = Duration::from_millis(5);

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let (tenon, _) = workspace.release_host_and_bare()?;
    let host = Host::start(workspace, tenon, "bench-reload")?;
    let [mut watched, mut plain] = [Project::new(&host)?, Project::new(&host)?];

    eprintln!("building two new projects");
    plain.within(&mut host.tenon()).args(["plugin", "test"]).read()?;
    let log = File::create(workspace.tools().join("bench-reload-dev.log"))?;
    let mut dev = host.tenon();
    watched.within(&mut dev).args(["plugin", "dev"]).stdout(log.try_clone()?).stderr(log);
    let _dev = dev.start()?;
    wait_for("the first version", FIRST_BUILD, || {
        Ok(host.tenon().arg("tools").read()?.contains("hello_greet").then_some(()))
    })?;

    let call =
        request("POST /v1/workspaces/default/tools/hello_greet", &host.token, r#"{"name":"Ada"}"#);
    let reloading = || {
        let (mut connection, saved) = (Connection::to(&host)?, Instant::now());
        let expected = watched.edit()?;
        while !connection.ask(&call)?.contains(&expected) {
            ensure!(saved.elapsed() < Duration::from_secs(60), "the new answer never came");
            std::thread::sleep(POLL);
        }
        Ok(saved.elapsed().as_secs_f64() * 1e3)
    };
    let compiling = || {
        let saved = Instant::now();
        plain.edit()?;
        plain
            .within(&mut Command::new("cargo"))
            .args(["build", "--quiet", "--target=wasm32-wasip2"])
            .run()?;
        Ok(saved.elapsed().as_secs_f64() * 1e3)
    };

    let (name, mut report) = ("a save to its answer against cargo, ms", Report::default());
    report.relative(name, Comparison::measure(name, reloading, compiling)?, Target::AtMost(1.5));
    report.finish()
}

/// As `tenon plugin new` makes it.
struct Project {
    folder: PathBuf,
    source: String,
    edits: usize,
    _parent: TempDir,
}

impl Project {
    fn new(host: &Host) -> Result<Self> {
        let parent = TempDir::new()?;
        host.tenon()
            .current_dir(&parent)
            .args(["plugin", "new", "hello", "--lang", "rust"])
            .read()?;
        let folder = parent.path().join("hello");
        let source = fs::read_to_string(folder.join("src/lib.rs"))?;
        Ok(Self { folder, source, edits: 0, _parent: parent })
    }

    fn within<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.current_dir(&self.folder).env("CARGO_TARGET_DIR", self.folder.join("target"))
    }

    /// Gives the end of the new answer.
    fn edit(&mut self) -> Result<String> {
        self.edits += 1;
        let ending = format!(", take {}!", self.edits);
        let source = self.source.replace("{name}!", &format!("{{name}}{ending}"));
        fs::write(self.folder.join("src/lib.rs"), source)?;
        Ok(format!("Ada{ending}"))
    }
}
