//! Spares a slow suite for as long as its code is as it was when it last passed in this target folder.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::Result;

use crate::Task;
use crate::process::CommandExt as _;
use crate::scripts::SHARED;
use crate::workspace::Workspace;

/// Each with the paths that are its code, beside its own folder and the shared one. `cargo test` covers the rest of the host.
const SLOW: &[(&str, &[&str])] = &[
    ("agents", &["host/agent", "host/kernel/src/triggers", "plugins/workflows"]),
    (
        "authoring",
        &[
            "host/cli/src/project",
            "host/cli/src/commands/plugin",
            "registry",
            "sdk/plugin",
            "wit",
            "docs/authoring.md",
        ],
    ),
    ("cluster", &["host/store", "host/kernel", "host/agent", "tests/interop/peers"]),
    ("console", &["host/console", "sdk/js"]),
    (
        "fleet",
        &[
            "plugins/services",
            "host/kernel/src/services",
            "host/store/src/depot",
            "tests/interop/peers",
        ],
    ),
    ("guests", &["host/runtime", "wit"]),
    ("knowledge", &["plugins/services/knowledge", "host/store/src/depot"]),
    ("limits", &["host", "registry", "plugins", "docs"]),
    (
        "ops",
        &[
            "deploy",
            "host/observe",
            "host/store",
            "host/cli/src/commands/serve",
            "xtask/src/dist.rs",
        ],
    ),
    ("peers", &["host/edge", "host/link", "host/peer", "host/kernel/src/devices", "sdk/js"]),
    ("sandboxes", &["host/sandbox", "host/kernel/src/sandboxes", "plugins/sandboxes"]),
    ("schema", &["host/api", "host/types"]),
    ("sdks", &["sdk/c", "sdk/dart", "sdk/go", "sdk/js", "sdk/python", "sdk/rust"]),
];

/// Runs a suite, and notes that it has passed.
pub(crate) fn attend(suite: &Task, workspace: &Workspace) -> Result<()> {
    // Another binary says nothing of this checkout.
    let receipt = Receipt::of(workspace, suite.name).filter(|_| env::var_os("TENON_BIN").is_none());
    (suite.run)(workspace)?;
    let Some(Receipt { file, code }) = receipt else { return Ok(()) };
    file.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(file, code)?)
}

/// A slow suite that it is too late for gets no receipt, and so is due the next time.
pub(crate) fn attend_until(until: Instant, suite: &Task, workspace: &Workspace) -> Result<()> {
    if Instant::now() >= until && SLOW.iter().any(|(name, _)| *name == suite.name) {
        eprintln!("skipped for lack of time: `cargo xtask interop {}` runs it", suite.name);
        return Ok(());
    }
    attend(suite, workspace)
}

pub(crate) fn has_passed(workspace: &Workspace, suite: &str) -> bool {
    let receipt = Receipt::of(workspace, suite);
    receipt.is_some_and(|it| fs::read_to_string(it.file).is_ok_and(|passed| passed == it.code))
}

struct Receipt {
    file: PathBuf,
    /// Git's hashes of the suite's paths.
    code: String,
}

impl Receipt {
    /// `None` for a quick suite, for one with changes that are not committed, and outside Git.
    fn of(workspace: &Workspace, suite: &str) -> Option<Self> {
        let (_, paths) = SLOW.iter().find(|(name, _)| *name == suite)?;
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.current_dir(&workspace.root).args(arguments).arg("--").args(*paths);
            git.arg(SHARED).arg(format!("tests/interop/{suite}")).read().ok()
        };
        git(&["status", "--porcelain"]).filter(|changes| changes.trim().is_empty())?;
        Some(Self {
            file: workspace.tools().join("passed").join(suite),
            code: git(&["ls-files", "--stage"])?,
        })
    }
}
