//! A real model, small enough for any machine, behind llama.cpp's OpenAI-compatible server.

use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::process::CommandExt as _;
use crate::programs;
use crate::scripts::Scripts;
use crate::server::Server;
use crate::workspace::Workspace;

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

/// Any real model, and not only this one.
pub(crate) fn is_wanted() -> bool {
    env::var_os("TENON_SKIP_REAL_MODEL").is_none_or(|value| value != "1")
}

/// Runs `test` with the origin of a server that has those `options`, unless told to skip it.
pub(crate) fn with_model(
    workspace: &Workspace,
    options: &[&str],
    test: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    if !is_wanted() {
        eprintln!("skipped: the real model, since TENON_SKIP_REAL_MODEL is 1");
        return Ok(());
    }
    test(&serve(workspace, options)?.origin)
}

fn serve(workspace: &Workspace, options: &[&str]) -> Result<Server> {
    let tools = workspace.tools();
    let mut server = Command::new(programs::llama_server(&tools)?);
    let weights = tools.join(format!("{}.gguf", MODEL.replace('/', "-")));
    if !weights.exists() {
        let scripts = Scripts::install(workspace, "tests/interop/models/weights")?;
        eprintln!("fetching {MODEL}");
        let unfinished = weights.with_extension("part");
        scripts.command("python").args(["convert.py", MODEL]).arg(&unfinished).run()?;
        fs::rename(unfinished, &weights)?;
    }
    // One thread, since llama.cpp's threads spin while they wait for each other on a busy machine.
    server.arg("--model").arg(weights).args(["--threads", "1", "--parallel", "1", "--offline"]);
    server.args(options);
    Server::on_free_port(&mut server, "/health", &tools.join("llama-server.log"))
}
