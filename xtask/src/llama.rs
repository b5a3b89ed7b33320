//! A real model, small enough for any machine, behind llama.cpp's OpenAI-compatible server.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::process::CommandExt as _;
use crate::programs;
use crate::scripts::Scripts;
use crate::server::Server;
use crate::workspace::Workspace;

const MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

pub(crate) fn serve(workspace: &Workspace) -> Result<Server> {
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
    // The context is small so that a test can overflow it.
    server.arg("--model").arg(weights).args(["--threads", "1", "--ctx-size", "512"]);
    server.args(["--parallel", "1", "--offline"]);
    Server::on_free_port(&mut server, "/health", &tools.join("llama-server.log"))
}
