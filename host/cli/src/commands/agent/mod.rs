mod diff;
mod settings;
mod view;

use clap::Subcommand;
use reqwest::Method;
use serde_json::{Value, json};
use tenon_types::agent::{self, AgentSummary, NewAgent};
use tenon_types::{AgentName, Error, ModelName, Result};

use self::settings::{Settings, Undoing};
use crate::client::Client;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Agent {
    /// Create an agent
    Create {
        name: AgentName,
        /// Its model, as `tenon model list` names it
        #[arg(long, value_name = "NAME")]
        model: ModelName,
        #[command(flatten)]
        settings: Settings,
    },
    /// Make a new version: the active one, changed by the flags that you give
    Edit {
        name: AgentName,
        /// Its model, as `tenon model list` names it
        #[arg(long, value_name = "NAME")]
        model: Option<ModelName>,
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        undoing: Undoing,
        /// Save the version, and leave the active one as it is
        #[arg(long)]
        draft: bool,
    },
    /// List a workspace's agents
    #[command(alias = "ls")]
    List,
    /// Show an agent's active version in full
    Show { name: AgentName },
    /// List an agent's versions, newest first
    Versions {
        name: AgentName,
        /// Only those older than this one
        #[arg(long, value_name = "VERSION")]
        before: Option<u32>,
    },
    /// Show what changed between two versions
    Diff {
        name: AgentName,
        /// [default: the one before the active one]
        from: Option<u32>,
        /// [default: the active one]
        to: Option<u32>,
    },
    /// Have new runs use this version
    Activate { name: AgentName, version: u32 },
    /// Go back to the version that was active before
    Rollback { name: AgentName },
    /// Delete an agent with its versions; its threads stay
    #[command(alias = "rm")]
    Delete {
        name: AgentName,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

impl Agent {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Create { name, model, settings } => {
                let mut definition = agent::Agent::new(model);
                settings.apply(&mut definition)?;
                let request = client.in_workspace(Method::POST, &["agents"]);
                let reply = client.ask(request.json(&NewAgent { name, definition })).await?;
                client.show(&reply, "", |it: AgentSummary| {
                    view::report(&format!("Created the agent {}", it.name), &it);
                    let (name, flag) = (it.name, client.workspace.flag());
                    terminal::hint(&format!("talk to it with `tenon chat --agent {name}{flag}`"));
                })
            }
            Self::Edit { name, model, settings, undoing, draft } => {
                if model.is_none() && settings.is_empty() && undoing.is_empty() {
                    return Err(Error::invalid("no flag says what to change")
                        .hint("`tenon agent edit --help` lists them"));
                }
                let before: AgentSummary = client.part(&fetch(client, &name).await?, "")?;
                let mut definition = before.definition.clone();
                definition.model = model.unwrap_or(definition.model);
                undoing.apply(&mut definition)?;
                settings.apply(&mut definition)?;
                save(client, &before, &definition, draft).await
            }
            Self::List => {
                let reply = client.get(&["agents"]).await?;
                client.show(&reply, "agents", |it: Vec<_>| view::list(&it, &client.workspace))
            }
            Self::Show { name } => {
                client.show(&fetch(client, &name).await?, "", |it| view::in_full(&it))
            }
            Self::Versions { name, before } => {
                let active = client.part(&fetch(client, &name).await?, "version")?;
                let request = client.in_workspace(Method::GET, &["agents", &name, "versions"]);
                let reply = client.ask(request.query(&[("before", before)])).await?;
                client.show(&reply, "versions", |it: Vec<_>| view::versions(&it, active))
            }
            Self::Diff { name, from, to } => {
                let request = client.in_workspace(Method::GET, &["agents", &name, "compare"]);
                let reply = client.ask(request.query(&[("from", from), ("to", to)])).await?;
                client.show(&reply, "", |it| diff::print(&it))
            }
            Self::Activate { name, version } => {
                let request = client.in_workspace(Method::POST, &["agents", &name, "activate"]);
                let reply = client.ask(request.json(&json!({ "version": version }))).await?;
                client.show(&reply, "", |it| view::activated(&it))
            }
            Self::Rollback { name } => {
                let reply = client.post(&["agents", &name, "rollback"]).await?;
                client.show(&reply, "", |it| view::activated(&it))
            }
            Self::Delete { name, yes } => {
                terminal::make_sure(yes, &format!("Delete {name} with all its versions?"))?;
                client.delete(&["agents", &name]).await?;
                client.show(&json!({ "deleted": name }), "deleted", |name: String| {
                    terminal::line(format_args!("Deleted the agent {name}"))
                })
            }
        }
    }
}

async fn fetch(client: &Client, name: &AgentName) -> Result<Value> {
    client.get(&["agents", name]).await
}

async fn save(
    client: &Client,
    before: &AgentSummary,
    definition: &agent::Agent,
    draft: bool,
) -> Result<()> {
    let name = &before.name;
    let request = client.in_workspace(Method::PUT, &["agents", name]);
    let reply = client.ask(request.query(&[("activate", !draft)]).json(definition)).await?;
    client.show(&reply, "", |it: AgentSummary| {
        let AgentSummary { version, latest, .. } = it;
        if latest == before.latest {
            terminal::line(format_args!("Nothing changed: {name} stays at version {version}"));
        } else if draft {
            terminal::line(format_args!("Saved version {latest}; {name} stays at {version}"));
            let flag = client.workspace.flag();
            terminal::hint(&format!("to use it, run `tenon agent activate {name} {latest}{flag}`"));
        } else {
            view::activated(&it);
        }
    })
}
