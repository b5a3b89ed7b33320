//! Style and types of the code that is not Rust. The settings are in `xtask/linters`.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::CommandExt as _;
use crate::programs;
use crate::scripts::{SHARED, Scripts, copy_folder, remove};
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
    "tests/interop/peers/chromium",
];
const PYTHON: &[&str] = &[
    "sdk/python",
    "tests/bench/agents",
    "tests/interop/agents",
    "tests/interop/authoring",
    "tests/interop/cluster",
    "tests/interop/fleet",
    "tests/interop/guests",
    "tests/interop/knowledge",
    "tests/interop/limits",
    "tests/interop/mcp",
    "tests/interop/models",
    "tests/interop/models/weights",
    "tests/interop/ops",
    "tests/interop/peers",
    "tests/interop/recordings",
    "tests/interop/sandboxes",
    "tests/interop/schema",
    "tests/interop/sdks",
    "tests/interop/soak",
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
        scripts.show_modules_to_mypy(&mut mypy);
        checks.push(mypy);
    }
    // They depend on no package.
    for folder in ["sdk/plugin/python", "plugins/sandboxes/python", SHARED] {
        let mut mypy = linters.command("mypy");
        mypy.current_dir(workspace.root.join(folder)).arg("--cache-dir=/dev/null");
        checks.push(mypy);
    }

    let mut in_c = linters.command("make");
    in_c.current_dir(workspace.root.join("sdk/c")).args(["--silent", "lint"]);
    in_c.arg(format!("RUNNERS={}", workspace.root.join("tests/interop/sdks/c").display()));
    checks.push(in_c);
    checks.extend(go_and_dart(workspace, linters)?);

    let failures = checks.iter_mut().filter_map(|check| check.run().err());
    let failures: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

/// In a copy with the checkout's layout, since Dart leaves files beside the source.
fn go_and_dart(workspace: &Workspace, linters: Scripts) -> Result<Vec<Command>> {
    const GO: [&str; 3] =
        ["! gofmt -l . | grep .", "go vet ./...", "staticcheck -checks=all ./..."];
    const DART: [&str; 3] = [
        "dart pub get --offline",
        "dart format --output=none --set-exit-if-changed .",
        "dart analyze --fatal-infos",
    ];

    let (linters, copy) = (
        linters.with_programs(programs::go_and_dart(&workspace.tools())?)?,
        workspace.tools().join("linted"),
    );
    remove(&copy)?;
    let mut checks = Vec::new();
    for (language, lines) in [("go", GO), ("dart", DART)] {
        for folder in ["sdk", "tests/interop/sdks"].map(|parent| format!("{parent}/{language}")) {
            copy_folder(&workspace.root.join(&folder), &copy.join(&folder))?;
            for line in lines {
                let mut check = linters.command("sh");
                check.current_dir(copy.join(&folder)).args(["-c", line]);
                check.envs([
                    ("GOPROXY", "off"),
                    ("GOTOOLCHAIN", "local"),
                    ("DART_SUPPRESS_ANALYTICS", "true"),
                ]);
                checks.push(check);
            }
        }
    }
    Ok(checks)
}
