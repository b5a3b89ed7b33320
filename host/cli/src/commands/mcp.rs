use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use reqwest::{Method, header};
use serde_json::{Map, Value, json};
use tenon_api::{Handover, STDIO_PROTOCOL, hand_over};
use tenon_types::text::slug;
use tenon_types::view::NewWorkspace;
use tenon_types::{Access, Code, Digest, Error, Mount, Result, WorkspaceName};

use crate::bridge::bridge;
use crate::client::Client;
use crate::options::Options;
use crate::{built_ins, launch, terminal};

#[derive(Args)]
pub(crate) struct Mcp {
    /// Serve the file and time tools on this project folder, in a workspace of its own
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Allow no changes to that folder
    #[arg(long, requires = "dir")]
    read_only: bool,
    /// Print the entry for an MCP client's settings, and exit
    #[arg(long)]
    print_config: bool,
}

impl Mcp {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let project = self.dir.as_deref().map(project_folder).transpose()?;
        if self.print_config {
            let mut flags: Vec<&str> =
                project.iter().flat_map(|folder| ["--dir", folder]).collect();
            flags.extend(self.read_only.then_some("--read-only"));
            terminal::line(format_args!("{:#}", client_entry(options, &flags, true)?));
            return Ok(());
        }
        let access = if self.read_only { Access::Read } else { Access::Write };
        if io::stdin().is_terminal() {
            terminal::hint(
                "this command is for an MCP client to run; add --print-config to see its settings",
            );
        }
        let serve = || serve(options, project.as_deref(), access);
        let finished = match serve().await {
            // The host may have been just leaving for want of clients.
            Err(error) if error.code == Code::Unavailable && options.url()?.is_none() => {
                serve().await
            }
            served => served,
        }?;
        match finished {
            true => Ok(()),
            false => Err(Error::new(Code::Unavailable, "the host closed the connection")
                .hint("restart this MCP server in its client")),
        }
    }
}

/// What an MCP client needs in its settings to run `tenon mcp` with `flags` as we would.
pub(crate) fn client_entry(options: &Options, flags: &[&str], follow_url: bool) -> Result<Value> {
    let program =
        std::env::current_exe().map_err(|cause| Error::internal("find this program", cause))?;
    let mut arguments: Vec<String> = ["mcp"].iter().chain(flags).map(ToString::to_string).collect();
    let workspace = options.workspace()?;
    if !workspace.is_default() && !flags.contains(&"--dir") {
        arguments.extend(["--workspace".into(), workspace.to_string()]);
    }
    let follow_url = follow_url && options.context().is_none();
    let variables = [
        (
            "TENON_DATA",
            options.chosen_data().map(|data| data.path().to_string_lossy().into_owned()),
        ),
        ("TENON_CONTEXT", options.context().map(String::from)),
        ("TENON_URL", options.url()?.filter(|_| follow_url).map(String::from)),
        ("TENON_EXTRA_CA", options.extra_ca().map(|file| file.to_string_lossy().into_owned())),
        ("TENON_TOKEN", options.token().filter(|_| follow_url)),
    ];
    let variables: Map<String, Value> = variables
        .into_iter()
        .filter_map(|(name, value)| Some((name.into(), value?.into())))
        .collect();
    let mut entry = json!({ "command": program.to_string_lossy(), "args": arguments });
    if !variables.is_empty() {
        entry["env"] = variables.into();
    }
    Ok(json!({ "mcpServers": { "tenon": entry } }))
}

/// Tells whether our client had finished when the host closed. An error means that nothing was read.
async fn serve(options: &Options, project: Option<&str>, access: Access) -> Result<bool> {
    if options.url()?.is_none() {
        launch::ensure_host(options)?;
    }
    let mut client = Client::new(options)?;
    if let Some(folder) = project {
        client.workspace = project_workspace(&client, folder, access).await?;
        terminal::remark(format_args!("Serving {folder} in workspace {}", client.workspace));
    }
    if let Some(data) = options.data().ok().filter(|data| client.reaches_host_of(data)) {
        match hand_over(&data.socket_path(), &client.token, &client.workspace) {
            Handover::Declined => {}
            Handover::Finished => return Ok(true),
            Handover::BrokenOff => return Ok(false),
        }
    }
    let request = client.in_workspace(Method::GET, &["mcp", "stdio"]);
    let request =
        request.header(header::CONNECTION, "upgrade").header(header::UPGRADE, STDIO_PROTOCOL);
    let upgraded = client.send(request).await?.upgrade().await;
    Ok(bridge(upgraded.map_err(|cause| client.unreachable(&cause))?).await)
}

fn project_folder(path: &Path) -> Result<String> {
    let refused = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("cannot serve {}: {cause}", path.display()))
            .hint("give --dir the project's folder")
    };
    match path.canonicalize().map_err(|cause| refused(&cause))? {
        real if real.is_dir() => {
            real.into_os_string().into_string().map_err(|_| refused(&"its path is not UTF-8"))
        }
        _ => Err(refused(&"it is not a folder")),
    }
}

/// The name follows from the folder and the access, so that every editor on a project finds the same
/// workspace, with whatever has been enabled there since.
async fn project_workspace(client: &Client, folder: &str, access: Access) -> Result<WorkspaceName> {
    if !client.is_local() {
        return Err(Error::invalid("--dir needs a host on this machine").hint("unset TENON_URL"));
    }
    let last = slug(folder.rsplit('/').next().unwrap_or_default());
    let label = if last.is_empty() { "project" } else { &last };
    let suffix = if access == Access::Read { "-ro" } else { "" };
    let name: WorkspaceName =
        format!("{label:.40}-{}{suffix}", Digest::of(folder).short()).parse()?;

    let workspace = NewWorkspace {
        name: name.clone(),
        mount: Some(Mount { path: folder.into(), access }),
        plugins: built_ins::for_project(folder, access)?,
    };
    match client.send(client.request(Method::POST, &["workspaces"]).json(&workspace)).await {
        Err(error) if error.code != Code::Conflict => Err(error),
        _ => Ok(name),
    }
}
