//! Other programs' servers on loopback, and how to know that they are up.

use std::fs::{self, File};
use std::io::{BufRead as _, BufReader, Write as _};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::process::{Background, CommandExt as _, wait_for};

const STARTUP: Duration = Duration::from_secs(180);

/// It is stopped when dropped.
pub(crate) struct Server {
    pub(crate) origin: String,
    _process: Background,
}

impl Server {
    /// Starts a program that prints its origin once it listens.
    pub(crate) fn announced_by(program: &mut Command) -> Result<Self> {
        let mut process = program.stdout(Stdio::piped()).start()?;
        let mut origin = String::new();
        BufReader::new(process.0.stdout.as_mut().context("no output")?).read_line(&mut origin)?;
        let name = program.get_program().display();
        ensure!(!origin.is_empty(), "`{name}` ended before it listened");
        Ok(Self { origin: origin.trim().to_owned(), _process: process })
    }

    /// Starts a program that takes `--host` and `--port`, and waits for a 200 at the path `health`.
    pub(crate) fn on_free_port(program: &mut Command, health: &str, log: &Path) -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let origin = format!("http://127.0.0.1:{port}");
        let name = program.get_program().display().to_string();
        eprintln!("starting {name}, which logs to {}", log.display());

        let output = File::create(log)?;
        program.args(["--host", "127.0.0.1", "--port", &port.to_string()]);
        let mut process = program.stdout(output.try_clone()?).stderr(output).start()?;
        wait_for(&format!("`{name}` to be ready"), STARTUP, || {
            if let Some(status) = process.0.try_wait()? {
                bail!("`{name}` ended with {status}:\n{}", fs::read_to_string(log)?);
            }
            Ok(answers(&origin, health).then_some(()))
        })?;
        Ok(Self { origin, _process: process })
    }
}

/// Whether a `GET` of `path` gives a 200.
pub(crate) fn answers(origin: &str, path: &str) -> bool {
    status_line(origin, path).is_ok_and(|line| line.starts_with("HTTP/1.1 200"))
}

fn status_line(origin: &str, path: &str) -> Result<String> {
    let address = origin.strip_prefix("http://").context("not an HTTP address")?;
    let mut stream = TcpStream::connect(address)?;
    stream.set_read_timeout(Some(Duration::from_secs(5)))?;
    let request = format!("GET {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes())?;
    let mut line = String::new();
    BufReader::new(stream).read_line(&mut line)?;
    Ok(line)
}
