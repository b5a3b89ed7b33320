//! Runs `tenon` as one user, in a home folder of their own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::assert_mentions;

pub(crate) struct Home(TempDir);

/// A command that has ended.
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Home {
    pub(crate) fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        std::fs::create_dir(home.path("work")).unwrap();
        home
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(relative)
    }

    /// Writes a file, and its folders, in the folder where commands run. Gives its whole path.
    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path("work").join(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, relative: &str) -> Vec<u8> {
        std::fs::read(self.path("work").join(relative)).unwrap()
    }

    /// `line` is split at spaces. All tests share one compile cache, and none takes a fixed port.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tenon"));
        command
            .args(line.split_whitespace())
            .current_dir(self.path("work"))
            .env_clear()
            .env("HOME", self.path(""))
            .env("TENON_DATA", self.path("data"))
            .env("TENON_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled"))
            .env("TENON_LISTEN", "127.0.0.1:0")
            .stdin(Stdio::null());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// For arguments that may hold spaces.
    pub(crate) fn run_with(&self, line: &str, more: &[&str]) -> Ran {
        Ran::of(self.command(line).args(more))
    }

    pub(crate) fn pipe(&self, line: &str, input: &[u8]) -> Ran {
        Ran::fed(&mut self.command(line), input)
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    pub(crate) fn fed(command: &mut Command, input: &[u8]) -> Self {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(input).unwrap();
        Self::of(command.stdin(file.reopen().unwrap()))
    }

    /// Standard output of a command that has to succeed.
    #[track_caller]
    pub(crate) fn ok(&self) -> &str {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.ok()).unwrap()
    }

    #[track_caller]
    pub(crate) fn fails(&self, saying: &[&str]) {
        assert!(
            matches!(self.code, Some(1 | 2)),
            "it ended with {:?}: {}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        assert_mentions(&self.stderr, saying);
    }
}
