//! Runs libFuzzer on our own parsers. tests/fuzz/README.md has the targets.

mod instrument;
mod seeds;

use std::fs::{self, File};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) use self::instrument::stand_in_for_rustc;
use crate::process::{CommandExt as _, require};
use crate::workspace::Workspace;

/// libFuzzer takes 0 for no limit.
pub(crate) const USUAL_SECONDS: NonZeroU32 = NonZeroU32::new(20).expect("it is not 0");
/// Before the name of a target in sdk/c/fuzz.
const IN_C: &str = "c-";
/// Bytes in an input, seconds for one, and megabytes in all.
const CAPS: [&str; 3] = ["-max_len=8192", "-timeout=10", "-rss_limit_mb=1024"];

/// Runs the named targets, or all of them. One that fails does not stop the rest.
pub(crate) fn run(workspace: &Workspace, names: &[&str], seconds: NonZeroU32) -> Result<()> {
    let mut targets = seeds::targets(workspace)?;
    for name in names {
        let is_known = targets.iter().any(|target| target == name);
        ensure!(is_known, "`{name}` is not one of: {}", targets.join(", "));
    }
    targets.retain(|target| names.is_empty() || names.contains(&target.as_str()));

    let has_rust = targets.iter().any(|target| !target.starts_with(IN_C));
    let in_rust = has_rust.then(|| instrument::build(workspace)).transpose()?;
    let mut rows =
        vec![row(["target", "runs", "edges", "features", "corpus", "verdict"]), row(["---"; 6])];
    let mut failed = Vec::new();
    for target in &targets {
        eprintln!("== {target}");
        let program = match target.strip_prefix(IN_C) {
            Some(name) => build_in_c(workspace, name)?,
            None => in_rust.clone().context("the Rust targets were not built")?,
        };
        let (has_passed, log) = fuzz(workspace, target, &program, seconds)?;
        if !has_passed {
            // The lines of progress, and the functions that each has reached.
            let causes = log.lines().filter(|line| !line.starts_with(['#', '\t']));
            causes.for_each(|line| eprintln!("{line}"));
            failed.push(target.as_str());
        }
        let [runs, edges, features, corpus] =
            ["stat::number_of_executed_units:", " cov:", " ft:", " corp:"]
                .map(|label| last_figure(&log, label));
        let verdict = if has_passed { "passed" } else { "FAILED" };
        rows.push(row([target.as_str(), runs, edges, features, corpus, verdict]));
    }
    println!("\n{}", rows.join("\n"));
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

fn build_in_c(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    require("clang", "install clang with its runtime: on Debian, clang and libclang-rt-dev")?;
    let build = workspace.fuzzing().join("c");
    let program = build.join("fuzz").join(name);
    Command::new("make")
        .current_dir(workspace.root.join("sdk/c"))
        .args(["--silent", &format!("BUILD={}", build.display())])
        .arg(&program)
        .run()?;
    Ok(program)
}

/// Gives whether it has found nothing, and what it has printed.
fn fuzz(
    workspace: &Workspace,
    target: &str,
    program: &Path,
    seconds: NonZeroU32,
) -> Result<(bool, String)> {
    let folder = workspace.fuzzing().join(target);
    let (corpus, log) = (folder.join("corpus"), folder.join("log"));
    seeds::sow(workspace, target, &corpus)?;
    let status = Command::new(program)
        .env("TENON_FUZZ_TARGET", target)
        .args(CAPS)
        .args(["-print_final_stats=1", &format!("-max_total_time={seconds}")])
        .arg(format!("-artifact_prefix={}/", folder.display()))
        .arg(corpus)
        .stderr(File::create(&log)?)
        .status()
        .with_context(|| format!("cannot start `{}`", program.display()))?;
    Ok((status.success(), String::from_utf8_lossy(&fs::read(log)?).into_owned()))
}

fn last_figure<'a>(log: &'a str, label: &str) -> &'a str {
    let after = log.rsplit_once(label).map(|(_, after)| after.trim_start());
    after.and_then(|after| after.split(|c: char| !c.is_ascii_digit()).next()).unwrap_or("-")
}

fn row([target, runs, edges, features, corpus, verdict]: [&str; 6]) -> String {
    format!(
        "| {target:<12} | {runs:>9} | {edges:>6} | {features:>8} | {corpus:>6} | {verdict:<7} |"
    )
}
