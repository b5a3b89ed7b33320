//! Style and types of the code that is not Rust. The settings are in `xtask/linters`.

use anyhow::{Result, ensure};

use crate::process::CommandExt as _;
use crate::scripts::Scripts;
use crate::web::{self, Web};
use crate::workspace::Workspace;

/// Types are checked against the packages that each of these installs.
const TYPESCRIPT: &[&str] = &[
    "tests/bench/gateway/portkey",
    "tests/bench/sdk",
    "tests/interop/agents",
    "tests/interop/console",
    "tests/interop/identity",
    "tests/interop/mcp",
    "tests/interop/models",
];
const PYTHON: &[&str] = &[
    "sdk/python",
    "tests/bench/agents",
    "tests/interop/agents",
    "tests/interop/authoring",
    "tests/interop/guests",
    "tests/interop/knowledge",
    "tests/interop/mcp",
    "tests/interop/models",
    "tests/interop/models/weights",
    "tests/interop/peers",
    "tests/interop/recordings",
    "tests/interop/sandboxes",
    "tests/interop/sdks",
];

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let linters = Scripts::install(workspace, "xtask/linters")?;
    let mut checks = Vec::new();

    for (program, arguments) in [
        ("ruff", ["check", "--no-cache", "--config=xtask/linters/ruff.toml"].as_slice()),
        ("ruff", &["format", "--check", "--no-cache", "--config=xtask/linters/ruff.toml"]),
        (
            "biome",
            &[
                "ci",
                "--error-on-warnings",
                "--config-path=xtask/linters",
                "host/console",
                "sdk",
                "tests",
            ],
        ),
    ] {
        let mut check = linters.command(program);
        check.current_dir(&workspace.root).args(arguments);
        checks.push(check);
    }
    let web = Web::install(workspace)?;
    for folder in [web::CLIENT, web::CONSOLE] {
        checks.extend(["lint", "typecheck"].map(|script| web.script(folder, script)));
    }
    for folder in TYPESCRIPT {
        let mut tsc = linters.command("tsc");
        tsc.current_dir(Scripts::install(workspace, folder)?.copy());
        checks.push(tsc);
    }
    for folder in PYTHON {
        let scripts = Scripts::install(workspace, folder)?;
        let mut mypy = linters.command("mypy");
        mypy.current_dir(scripts.copy()).args(["--cache-dir=../mypy", "--python-executable"]);
        mypy.arg(scripts.python());
        checks.push(mypy);
    }
    // They depend on no package.
    for folder in ["sdk/plugin/python", "plugins/sandboxes/python"] {
        let mut mypy = linters.command("mypy");
        mypy.current_dir(workspace.root.join(folder)).arg("--cache-dir=/dev/null");
        checks.push(mypy);
    }

    let failures = checks.iter_mut().filter_map(|check| check.run().err());
    let failures: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}
