use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::view::WorkspaceSummary;
use tenon_types::{Result, WorkspaceName};

use crate::client::Client;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Workspace {
    /// Create an empty workspace
    Create { name: WorkspaceName },
    /// List the workspaces
    #[command(alias = "ls")]
    List,
    /// Delete a workspace with all that it holds
    #[command(alias = "rm")]
    Delete {
        name: WorkspaceName,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

impl Workspace {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Create { name } => {
                let request =
                    client.request(Method::POST, &["workspaces"]).json(&json!({ "name": name }));
                client.show(&client.ask(request).await?, "name", |name: WorkspaceName| {
                    terminal::line(format_args!("Created the workspace {name}"));
                    terminal::hint(&format!(
                        "to give it tools, run `tenon enable PLUGIN{}`",
                        name.flag()
                    ));
                })
            }
            Self::List => {
                let reply = client.ask(client.request(Method::GET, &["workspaces"])).await?;
                client.show(&reply, "workspaces", |workspaces: Vec<WorkspaceSummary>| {
                    terminal::table(
                        ["WORKSPACE", "CREATED", "TOOLS", "PLUGINS", "MOUNT"],
                        workspaces.into_iter().map(row),
                    );
                })
            }
            Self::Delete { name, yes } => {
                terminal::make_sure(yes, &format!("Delete {name} with its files and data?"))?;
                client.send(client.request(Method::DELETE, &["workspaces", &name])).await?;
                client.show(&json!({ "deleted": name }), "deleted", |name: String| {
                    terminal::line(format_args!("Deleted the workspace {name}"));
                })
            }
        }
    }
}

fn row(workspace: WorkspaceSummary) -> [String; 5] {
    let WorkspaceSummary { name, created_at, mount, plugins, tool_count } = workspace;
    let plugins: Vec<&str> = plugins.iter().map(|name| &**name).collect();
    let project = mount.map_or("-".into(), |mount| mount.path.display().to_string());
    [name.to_string(), created_at, tool_count.to_string(), plugins.join(", "), project]
}
