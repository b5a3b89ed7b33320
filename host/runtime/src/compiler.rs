//! Compiles in a child process, so that a hostile component can exhaust only that.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tenon_types::limits::GIB;
use tenon_types::text::{size, truncate};
use tenon_types::{Code, Error, Result};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use wasmtime::Engine;

use crate::engine::Layout;

/// The binary must answer this subcommand by passing its one argument to [`compile_standard_input`].
pub const COMPILE_COMMAND: &str = "compile-component";

const ADDRESS_SPACE: u64 = 8 * GIB;
const LONGEST: Duration = Duration::from_secs(10 * 60);

/// The parent's half: writes the machine code of `component` to `output`. If only
/// [`Layout::Concurrent`] can hold the component, the code is for that.
pub(crate) async fn compile(component: &[u8], layout: Layout, output: File) -> Result<()> {
    let broken = |cause| Error::internal("run the compiler", cause);
    let mut child = Command::new(this_program().map_err(broken)?)
        .arg0("tenon")
        .args([COMPILE_COMMAND, layout.name()])
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(output)
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(broken)?;

    let exchange = async {
        if let Some(mut input) = child.stdin.take() {
            // A child that stops reading has died, and its status says why.
            let _ = input.write_all(component).await;
        }
        child.wait_with_output().await
    };
    let refused = |message| Error::new(Code::InvalidComponent, message);
    let finished = tokio::time::timeout(LONGEST, exchange)
        .await
        .map_err(|_| {
            refused(format!("compiling took more than {} minutes", LONGEST.as_secs() / 60))
        })?
        .map_err(broken)?;
    let said = String::from_utf8_lossy(&finished.stderr);
    let said = truncate(said.trim(), 1000);
    match finished.status.code() {
        Some(0) => Ok(()),
        Some(1) => Err(refused(said.into()).hint("build the component again")),
        _ => Err(refused(format!(
            "the compiler, which may use {} of memory, stopped with {}: {said}",
            size(ADDRESS_SPACE),
            finished.status
        ))),
    }
}

/// On Linux this is the running program even after an upgrade has replaced its file.
pub(crate) fn this_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// The child's half: reads a component on standard input and writes machine code to standard
/// output. The caller prints an error to standard error and exits with 1.
pub fn compile_standard_input(layout: &str) -> Result<()> {
    let layout = Layout::ALL.into_iter().find(|known| known.name() == layout);
    let layout = layout.ok_or_else(|| Error::invalid("unknown memory layout"))?;
    let most =
        getrlimit(Resource::As).current.map_or(ADDRESS_SPACE, |limit| limit.min(ADDRESS_SPACE));
    // macOS refuses this limit. The parent's clock still holds there.
    let _ = setrlimit(Resource::As, Rlimit { current: Some(most), maximum: Some(most) });
    crate::schedule::lower_priority();

    let mut component = Vec::new();
    io::stdin()
        .read_to_end(&mut component)
        .map_err(|cause| Error::internal("read the component", cause))?;
    let compile = |layout: Layout| Engine::new(&layout.config())?.precompile_component(&component);
    let code = match compile(layout) {
        Err(_) if layout != Layout::Quick => compile(Layout::Concurrent),
        code => code,
    };
    let code = code.map_err(|cause| {
        let message = format!("the component is not valid: {}", cause.root_cause());
        Error::new(Code::InvalidComponent, message)
    })?;
    let mut output = io::stdout().lock();
    output
        .write_all(&code)
        .and_then(|()| output.flush())
        .map_err(|cause| Error::internal("save the code", cause))
}
