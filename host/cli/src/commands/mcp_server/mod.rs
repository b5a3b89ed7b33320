//! An MCP server is a copy of the built-in plugin `mcp`, so that its tools are under the same
//! grants, policy and records as any other's.

mod add;
mod changes;
mod credentials;
mod draft;
mod editor_file;
mod import;

use clap::Subcommand;
use reqwest::Method;
use serde_json::{Value, json};
use tenon_types::view::{Enable, Enabled};
use tenon_types::{Error, Grant, PluginName, Result, Timestamp, ToolSpec};

use self::changes::Changes;
use crate::client::Client;
use crate::terminal::{self, Spinner};

const PLUGIN: &str = "mcp";

#[derive(Subcommand)]
pub(crate) enum McpServer {
    /// Offer a server's tools as NAME_TOOL, or replace the server of that name
    Add(Box<add::Add>),
    /// Add the servers in an editor's settings
    Import(Box<import::Import>),
    /// List a workspace's servers
    #[command(alias = "ls")]
    List,
    /// Take up a server's tools as they are now, and show what has changed
    Accept { name: PluginName },
    /// Take a server's tools out of the workspace
    #[command(alias = "rm")]
    Remove { name: PluginName },
}

impl McpServer {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Add(add) => add.run(client).await,
            Self::Import(import) => import.run(client).await,
            Self::List => {
                client.show(&json!({ "servers": servers(client).await? }), "servers", list)
            }
            Self::Accept { name } => {
                let before = tools(client, &find(client, &name).await?).await?;
                let enabled: Enabled =
                    client.part(&enable(client, &name, Grant::default(), false).await?, "")?;
                let changes = Changes::between(before, tools(client, &enabled).await?);
                enabled.warnings.iter().for_each(|warning| terminal::warning(warning));
                client.show(&json!(changes), "", |it: Changes| it.print(&name))
            }
            Self::Remove { name } => {
                find(client, &name).await?;
                client.delete(&["plugins", &name]).await?;
                client.show(&json!({ "removed": name }), "removed", |name: String| {
                    terminal::line(format_args!("Removed {name}"))
                })
            }
        }
    }
}

/// The host refuses this where `name` is another plugin's.
async fn enable(client: &Client, name: &str, mut grant: Grant, reset: bool) -> Result<Value> {
    // The host keeps a list of tools for as long as the settings stay the same.
    grant.config.insert("revision".into(), Timestamp::now().to_string());
    let request = Enable { plugin: Some(PLUGIN.parse()?), grant, reset, ..Enable::default() };
    let _spinner = Spinner::start(format!("Asking {name} for its tools"));
    client.ask(client.in_workspace(Method::POST, &["plugins", name]).json(&request)).await
}

async fn servers(client: &Client) -> Result<Vec<Enabled>> {
    let plugins: Vec<Enabled> = client.part(&client.get(&["plugins"]).await?, "plugins")?;
    Ok(plugins.into_iter().filter(|it| &*it.plugin == PLUGIN).collect())
}

async fn find(client: &Client, name: &PluginName) -> Result<Enabled> {
    servers(client).await?.into_iter().find(|it| it.name == *name).ok_or_else(|| {
        let workspace = &client.workspace;
        Error::not_found(format!("workspace `{workspace}` has no MCP server `{name}`"))
            .hint(format!("`tenon mcp-server list{}` lists them", workspace.flag()))
    })
}

async fn tools(client: &Client, server: &Enabled) -> Result<Vec<ToolSpec>> {
    let tools: Vec<ToolSpec> = client.part(&client.get(&["tools"]).await?, "tools")?;
    Ok(tools.into_iter().filter(|tool| server.tools.contains(&tool.name)).collect())
}

fn report(client: &Client, Enabled { name, grant, tools, warnings, .. }: &Enabled) {
    let count = terminal::count(tools.len(), "tool");
    terminal::line(format_args!("Added {name} to {}, with {count}", client.workspace));
    tools.iter().for_each(|tool| terminal::line(format_args!("  {tool}")));
    warnings.iter().for_each(|warning| terminal::warning(&format!("{name}: {warning}")));
    if is_program(grant) && !grant.secrets.is_empty() {
        terminal::hint(&format!(
            "{name} can send such a value to any host that it is allowed: {}",
            if grant.hosts.is_empty() {
                "none so far".into()
            } else {
                terminal::list(&grant.hosts)
            }
        ));
    }
}

fn is_program(grant: &Grant) -> bool {
    grant.config.get("command").is_some_and(|command| !command.is_empty())
}

fn list(servers: Vec<Enabled>) {
    let row = |Enabled { name, grant, tools, .. }: &Enabled| {
        let (key, mark) =
            if is_program(grant) { ("command", " (real value)") } else { ("url", "") };
        let secrets = terminal::list(grant.secrets.values().map(|it| format!("{it}{mark}")));
        [name.to_string(), tools.len().to_string(), secrets, terminal::list(grant.config.get(key))]
    };
    terminal::table_or(
        "No MCP servers. `tenon mcp-server add NAME --url URL`, or `… NAME -- COMMAND`, adds one.",
        ["SERVER", "TOOLS", "SECRET", "URL OR COMMAND"],
        servers.iter().map(row),
    );
    for (name, problem) in servers.iter().filter_map(|it| Some((&it.name, it.problem.as_ref()?))) {
        terminal::warning(&format!("{name} offers no tools: {problem}"));
    }
}
