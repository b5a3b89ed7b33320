//! What a call costs in Python and in JavaScript, beside the same component on bare wasmtime.
//! docs/performance.md has the method.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::report::{Report, Target};
use super::wrk::Wrk;
use super::{Comparison, words};
use crate::host::Host;
use crate::process::CommandExt as _;
use crate::scripts::{Scripts, copy_folder};
use crate::server::Server;
use crate::workspace::Workspace;

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let wrk = Wrk::find(workspace)?;
    let (tenon, bare) = workspace.release_host_and_bare()?;
    let mut report = Report::default();
    for (language, component) in build(workspace)? {
        let host = Host::start(workspace, tenon.clone(), "bench-guests")?;
        host.add_plugin(words::PLUGIN, &component)?;
        let bare = Server::announced_by(Command::new(&bare).arg(&component))?;
        let post = words::post(&host);
        let mut compare = |name: String, cost: &dyn Fn(&str) -> Result<f64>| {
            Comparison::measure(&name, || cost(&host.url), || cost(&bare.origin))
                .map(|figures| report.relative(&name, figures, Target::AtMost(1.3)))
        };
        compare(format!("{language}, median µs"), &|origin| post.median_microseconds(origin))?;
        compare(format!("{language} under load, µs a call"), &|origin| {
            Ok(1e6 / wrk.requests_per_second(origin, &post)?)
        })?;
    }
    report.finish()
}

/// With each language's stock toolchain.
fn build(workspace: &Workspace) -> Result<[(&'static str, PathBuf); 2]> {
    let scripts = Scripts::install(workspace, "tests/interop/guests")?;
    for package in ["tool", "wasi-config"] {
        let among_deps = scripts.copy().join("wit/deps").join(package);
        copy_folder(&workspace.root.join("wit").join(package), &among_deps)?;
    }
    scripts
        .command("componentize-py")
        .args(["--quiet", "--wit-path=wit", "--world=words"])
        .args(["componentize", "--python-path=python", "words", "--output=python.wasm"])
        .run()?;
    scripts
        .command("jco")
        .args(["componentize", "javascript/words.ts", "--wit=wit", "--world-name=words"])
        // The baseline links no `wasi:http`.
        .args(["--out=javascript.wasm", "--disable", "http", "fetch-event"])
        .run()?;
    let built = |file| scripts.copy().join(file);
    Ok([("Python", built("python.wasm")), ("JavaScript", built("javascript.wasm"))])
}
