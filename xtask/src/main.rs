//! `cargo xtask`: the checks and measurements that need more than Rust.
//!
//! Whatever a task needs from npm, PyPI or conda-forge it installs under `<target>/tools`.

mod bench;
mod changed;
mod dist;
mod footprint;
mod fuzz;
mod generate;
mod host;
mod interop;
mod lint;
mod llama;
mod node;
mod process;
mod programs;
mod rust_client;
mod scripts;
mod server;
mod web;
mod workspace;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::workspace::Workspace;

/// An entry of [`interop::SUITES`] or [`bench::BENCHMARKS`].
struct Task {
    name: &'static str,
    about: &'static str,
    run: fn(&Workspace) -> Result<()>,
}

fn main() -> ExitCode {
    if let Some(ended) = fuzz::stand_in_for_rustc() {
        return ended;
    }
    match dispatch() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        [] | [.., "help" | "-h" | "--help"] => {
            print!("{}", usage());
            Ok(())
        }
        ["interop"] => run(interop::SUITES, &interop::usual(&Workspace::find()?), changed::attend),
        ["interop", "--within", minutes] => {
            let minutes: u32 = minutes.parse().context("--within takes a number of minutes")?;
            let until = Instant::now() + Duration::from_secs(60) * minutes;
            let attend = |suite: &Task, it: &Workspace| changed::attend_until(until, suite, it);
            run(interop::SUITES, &interop::usual(&Workspace::find()?), attend)
        }
        ["interop", "--all"] => run(interop::SUITES, &[], changed::attend),
        ["interop", names @ ..] => run(interop::SUITES, names, changed::attend),
        ["bench", names @ ..] => run(bench::BENCHMARKS, names, |it, workspace| (it.run)(workspace)),
        ["dist"] => dist::run(&Workspace::find()?, dist::Build::Release),
        ["dist", "--dev"] => dist::run(&Workspace::find()?, dist::Build::Dev),
        ["fuzz", names @ .., "--seconds", seconds] | ["fuzz", "--seconds", seconds, names @ ..] => {
            let seconds = seconds.parse().context("--seconds takes a number above 0")?;
            fuzz::run(&Workspace::find()?, names, seconds)
        }
        ["fuzz", names @ ..] => fuzz::run(&Workspace::find()?, names, fuzz::USUAL_SECONDS),
        ["generate"] => generate::run(&Workspace::find()?, generate::Mode::Write),
        ["generate", "--check"] => generate::run(&Workspace::find()?, generate::Mode::Check),
        ["lint"] => lint::run(&Workspace::find()?),
        _ => bail!("`{}` is not a task\n\n{}", arguments.join(" "), usage()),
    }
}

/// Runs the named tasks, or all of them. One that fails does not stop the rest.
fn run(
    tasks: &[Task],
    names: &[&str],
    attend: impl Fn(&Task, &Workspace) -> Result<()>,
) -> Result<()> {
    for name in names {
        let is_known = tasks.iter().any(|task| task.name == *name);
        ensure!(is_known, "`{name}` is not one of:\n{}", list(tasks));
    }
    let workspace = Workspace::find()?;
    let mut failed = Vec::new();
    for task in tasks.iter().filter(|task| names.is_empty() || names.contains(&task.name)) {
        eprintln!("== {}: {}", task.name, task.about);
        let began = Instant::now();
        if let Err(error) = attend(task, &workspace) {
            eprintln!("error: {error:#}");
            failed.push(task.name);
        }
        eprintln!("== {} took {} s", task.name, began.elapsed().as_secs());
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

fn usage() -> String {
    format!(
        "\
cargo xtask interop              run the quick suites, and the slow ones whose code has changed
cargo xtask interop --within N   the same, but begin no slow one after N minutes
cargo xtask interop --all        run every suite
cargo xtask interop SUITE...     test against other people's clients, servers and toolchains
{}
cargo xtask bench [NAME]...      measure a release build beside its baselines
{}
cargo xtask dist [--dev]         pack a release build, or the dev build, into an archive
cargo xtask fuzz [TARGET]...     fuzz our own parsers, each for 20 seconds or for --seconds N
cargo xtask generate [--check]   write the client SDKs' types, or fail if they are stale
cargo xtask lint                 check the style and types of the Python and TypeScript

Set TENON_BIN to use that binary in place of one built from this checkout.
Set TENON_RECORDINGS to the folder of recordings, if that is not ../shared/recordings.
Set TENON_SKIP_REAL_MODEL=1 to leave the real model out of `models` and `agents`.
",
        list(interop::SUITES),
        list(bench::BENCHMARKS),
    )
}

fn list(tasks: &[Task]) -> String {
    tasks.iter().map(|task| format!("    {:<11} {}\n", task.name, task.about)).collect()
}
