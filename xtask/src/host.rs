//! A real `tenon serve` with its shipped defaults, on a new data folder and a free port.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Seek as _, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Background, CommandExt as _, wait_for};
use crate::server::answers;
use crate::workspace::Workspace;

/// A first start compiles the built-in plugins, which takes a dev build a while.
const STARTUP: Duration = Duration::from_secs(180);

pub(crate) struct Host {
    pub(crate) url: String,
    /// A member's, as a client would hold.
    pub(crate) token: String,
    // Declared before `installation`, so the server stops before its data folder goes.
    pub(crate) process: Background,
    installation: Installation,
}

impl Host {
    /// Logs to `<target>/tools/<name>.log`.
    pub(crate) fn start(workspace: &Workspace, binary: PathBuf, name: &str) -> Result<Self> {
        let tools = workspace.tools();
        fs::create_dir_all(&tools)?;
        // Beside the build and not in /tmp, which may be memory and would flatter a benchmark.
        let data = TempDir::with_prefix_in("data-", &tools)?;
        let installation = Installation { binary, data, log: tools.join(format!("{name}.log")) };
        File::create(&installation.log)?;
        eprintln!("starting a host, which logs to {}", installation.log.display());

        let (process, url) = installation.serve()?;
        let token = installation.tenon().args(["token", "create", "--role", "member"]).read()?;
        Ok(Self { url, token, process, installation })
    }

    /// Stops it in good order, and starts it on the same data folder and another port. Gives the
    /// time from that start until it was ready.
    pub(crate) fn restart(&mut self) -> Result<Duration> {
        self.process.terminate()?;
        let began = Instant::now();
        (self.process, self.url) = self.installation.serve()?;
        Ok(began.elapsed())
    }

    /// On its data folder, whoever has started it.
    pub(crate) fn wait_until_none_runs(&self) -> Result<()> {
        let lock = File::open(self.installation.data.path().join("lock"))?;
        wait_for("the host to stop", STARTUP, || Ok(lock.try_lock().ok()))
    }

    pub(crate) fn admin_token(&self) -> Result<String> {
        Ok(fs::read_to_string(self.installation.data.path().join("admin.token"))?.trim().into())
    }

    /// The command line, pointed at this host.
    pub(crate) fn tenon(&self) -> Command {
        self.installation.tenon()
    }

    /// Installs `component` and enables it in the workspace `default`, with all that it asks for.
    pub(crate) fn add_plugin(&self, name: &str, component: &Path) -> Result<()> {
        self.tenon().args(["plugin", "install", "--name", name]).arg(component).read()?;
        self.tenon().args(["enable", name, "--yes"]).read()?;
        Ok(())
    }

    /// Keeps `value` in the workspace `default`, for requests to `origin` alone.
    pub(crate) fn set_secret(&self, name: &str, value: &str, origin: &str) -> Result<()> {
        let mut input = tempfile::tempfile()?;
        input.write_all(value.as_bytes())?;
        input.rewind()?;
        let host = origin.trim_start_matches("http://");
        self.tenon().args(["secret", "set", name, "--host", host]).stdin(input).read()?;
        Ok(())
    }

    /// Tells a script where this host is and how to run its command line.
    pub(crate) fn introduce_to<'a>(&self, script: &'a mut Command) -> &'a mut Command {
        self.installation
            .configure(script)
            .env("TENON_BIN", &self.installation.binary)
            .env("HOST_URL", &self.url)
            .env("MEMBER_TOKEN", &self.token)
    }
}

struct Installation {
    binary: PathBuf,
    data: TempDir,
    log: PathBuf,
}

impl Installation {
    /// Gives the host's URL too, once it is ready.
    fn serve(&self) -> Result<(Background, String)> {
        let log = File::options().append(true).open(&self.log)?;
        let mut serve = self.tenon();
        serve.args(["serve", "--listen", "127.0.0.1:0"]).stdout(log.try_clone()?).stderr(log);
        let mut process = serve.start()?;
        let url = wait_for("the host to be ready", STARTUP, || {
            if let Some(status) = process.0.try_wait()? {
                bail!("the host ended with {status}:\n{}", fs::read_to_string(&self.log)?);
            }
            Ok(self.url().filter(|url| answers(url, "/readyz")))
        })?;
        Ok((process, url))
    }

    fn tenon(&self) -> Command {
        let mut tenon = Command::new(&self.binary);
        self.configure(&mut tenon).stdin(Stdio::null());
        tenon
    }

    /// Also drops the developer's own settings, which could point a test at a host in use.
    fn configure<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let is_setting = |name: &OsStr| name.as_encoded_bytes().starts_with(b"TENON_");
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_setting(name)) {
            command.env_remove(name);
        }
        command
            .env("TENON_DATA", self.data.path())
            .env("TENON_CACHE", self.data.path().join("compiled"))
    }

    fn url(&self) -> Option<String> {
        let announcement = fs::read(self.data.path().join("host.json")).ok()?;
        let announcement: Value = serde_json::from_slice(&announcement).ok()?;
        announcement["url"].as_str().map(str::to_owned)
    }
}
