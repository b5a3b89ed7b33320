//! What the system allows this process, and so would allow a host that was started in the same way.

use std::process::{Output, Stdio};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use tenon_types::limits::GIB;
use tenon_types::text::size;
use tenon_types::{Error, Result};
use tokio::process::Command;

use super::report::Report;

/// The host takes 10,000 connections, and its calls open files too.
const ENOUGH_FILES: u64 = 16_384;
/// The pool has 4 GiB for each of some 6,000 memories.
const ENOUGH_ADDRESS_SPACE: u64 = 32 * 1024 * GIB;
const OLDEST_BUBBLEWRAP: [u32; 2] = [0, 8];
/// What the driver asks of the kernel.
const TRIAL: &str = "--unshare-all --unshare-user --disable-userns --die-with-parent \
                     --ro-bind / / --proc /proc --dev /dev -- /bin/sh -c :";
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) async fn check(report: &mut Report) {
    // The host raises its own limit to the hard one.
    match getrlimit(Resource::Nofile).maximum {
        Some(most @ ..ENOUGH_FILES) => report.warn(
            "open files",
            Error::invalid(format!("only {most} may be open, and each connection is one")).hint(
                format!("raise the hard limit to {ENOUGH_FILES} or more: LimitNOFILE in a unit, or --ulimit nofile for Docker"),
            ),
        ),
        Some(most) => report.pass("open files", format_args!("up to {most}")),
        None => report.pass("open files", "no limit"),
    }
    match getrlimit(Resource::As).current {
        Some(most @ ..ENOUGH_ADDRESS_SPACE) => report.warn(
            "address space",
            Error::invalid(format!(
                "{} is too little for the pool of instances, so calls are slower",
                size(most)
            ))
            .hint("lift `ulimit -v` or LimitAS, and bound memory with --max-memory"),
        ),
        Some(most) => report.pass("address space", format_args!("up to {}", size(most))),
        None => report.pass("address space", "no limit"),
    }
    if cfg!(target_os = "linux") {
        match try_bubblewrap().await {
            Ok(version) => report.pass("bubblewrap", format_args!("{version} makes sandboxes")),
            Err(error) => report.warn("bubblewrap", error.context("there are no Linux sandboxes")),
        }
    }
}

async fn try_bubblewrap() -> Result<String> {
    const INSTALL: &str = "for `shell` and `browser`, install bubblewrap 0.8 or later";
    let said = bwrap("--version").await.map_err(|error| error.hint(INSTALL))?.stdout;
    let said = String::from_utf8_lossy(&said);
    let version = said.split_whitespace().last().unwrap_or_default();
    if version.split('.').map(|it| it.parse().unwrap_or(0)).lt(OLDEST_BUBBLEWRAP) {
        return Err(Error::invalid(format!("version {version} is too old")).hint(INSTALL));
    }
    let trial = bwrap(TRIAL).await?;
    if !trial.status.success() {
        return Err(Error::forbidden(String::from_utf8_lossy(&trial.stderr).trim()).hint(
            "allow user namespaces: see the sysctls user.max_user_namespaces and \
             kernel.apparmor_restrict_unprivileged_userns, or a container's seccomp profile",
        ));
    }
    Ok(version.into())
}

async fn bwrap(arguments: &str) -> Result<Output> {
    let mut command = Command::new("bwrap");
    command.args(arguments.split_whitespace()).stdin(Stdio::null()).kill_on_drop(true);
    let ended = tokio::time::timeout(PATIENCE, command.output()).await;
    ended.unwrap_or_else(|late| Err(late.into())).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::NotFound => Error::not_found("`bwrap` is not on the PATH"),
        _ => Error::internal("run `bwrap`", cause),
    })
}
