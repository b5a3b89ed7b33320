mod add;
mod view;

use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::agent::{self, TriggerSummary};
use tenon_types::{Error, Result, TriggerName};

use crate::client::Client;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Trigger {
    /// Add a trigger, or replace the one of that name
    Add(Box<add::Add>),
    /// List the triggers
    #[command(alias = "ls")]
    List,
    /// Show one in full
    Show { name: TriggerName },
    /// List its last firings, newest first
    History { name: TriggerName },
    /// Fire it now
    Run { name: TriggerName },
    /// Keep it from firing; slots that pass meanwhile are not made up for
    Pause { name: TriggerName },
    /// Let it fire again
    Resume { name: TriggerName },
    /// Replace the secret that signs its requests, and print the new one
    Secret {
        name: TriggerName,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// Remove a trigger with its history
    #[command(alias = "rm")]
    Remove { name: TriggerName },
}

impl Trigger {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Add(add) => {
                let (name, trigger) = add.into_trigger()?;
                let request = client.in_workspace(Method::PUT, &["triggers", &name]).json(&trigger);
                client.show(&client.ask(request).await?, "", |it| {
                    view::in_full(&format!("Set the trigger {name}"), &it)
                })
            }
            Self::List => client.show(&client.get(&["triggers"]).await?, "triggers", view::list),
            Self::Show { name } => {
                let reply = client.get(&["triggers", &name]).await?;
                client.show(&reply, "", |it| view::in_full(&name, &it))
            }
            Self::History { name } => {
                let reply = client.get(&["triggers", &name, "history"]).await?;
                client.show(&reply, "firings", view::history)
            }
            Self::Run { name } => {
                client.show(&client.post(&["triggers", &name, "run"]).await?, "id", |_: String| {
                    terminal::line(format_args!("Fired {name}"));
                    let flag = client.workspace.flag();
                    terminal::hint(&format!(
                        "`tenon trigger history {name}{flag}` shows how it went"
                    ));
                })
            }
            Self::Pause { name } => {
                let reply = client.post(&["triggers", &name, "pause"]).await?;
                client
                    .show(&reply, "name", |it: String| terminal::line(format_args!("Paused {it}")))
            }
            Self::Resume { name } => {
                let reply = client.post(&["triggers", &name, "resume"]).await?;
                client.show(&reply, "", |it: TriggerSummary| {
                    let next =
                        it.next.map(|at| format!(", which next fires at {}", at.to_the_second()));
                    terminal::line(format_args!("Resumed {name}{}", next.unwrap_or_default()))
                })
            }
            Self::Secret { name, yes } => renew_secret(client, &name, yes).await,
            Self::Remove { name } => {
                client.delete(&["triggers", &name]).await?;
                client.show(&json!({ "removed": name }), "removed", |name: String| {
                    terminal::line(format_args!("Removed {name}"))
                })
            }
        }
    }
}

async fn renew_secret(client: &Client, name: &TriggerName, yes: bool) -> Result<()> {
    let path = ["triggers", name];
    let trigger: agent::Trigger = client.part(&client.get(&path).await?, "definition")?;
    if !trigger.webhook && trigger.url.is_none() {
        return Err(Error::invalid(format!("`{name}` has no secret"))
            .hint("only a trigger with --webhook or --url has one"));
    }
    terminal::make_sure(yes, &format!("Replace the secret of {name}? The old one stops working."))?;
    let request = client.in_workspace(Method::PUT, &path).query(&[("renew_secret", true)]);
    client
        .show(&client.ask(request.json(&trigger)).await?, "secret", |it: String| terminal::line(it))
}
