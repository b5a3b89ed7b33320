use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::json;
use tenon_types::Result;
use tenon_types::view::Rule;

use crate::client::Client;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Policy {
    /// Let tools be called, as they are with no rule
    Allow(Tools),
    /// Have an admin approve each call of them
    Ask(Tools),
    /// Hide them, and refuse their calls
    Deny(Tools),
    /// Remove a rule
    #[command(alias = "rm")]
    Remove(Tools),
    /// List the rules, with the tools that each decides
    #[command(alias = "ls")]
    List,
}

#[derive(Args)]
pub(crate) struct Tools {
    /// A tool's name, or a pattern such as 'files_*'; the most specific rule decides
    #[arg(value_name = "GLOB")]
    tools: String,
}

impl Policy {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let (policy, Tools { tools }) = match self {
            Self::Allow(tools) => (tenon_types::Policy::Allow, tools),
            Self::Ask(tools) => (tenon_types::Policy::Ask, tools),
            Self::Deny(tools) => (tenon_types::Policy::Deny, tools),
            Self::Remove(Tools { tools }) => {
                client.send(client.in_workspace(Method::DELETE, &["policy", &tools])).await?;
                return client.show(&json!({ "removed": tools }), "removed", |tools: String| {
                    terminal::line(format_args!("Removed the rule for {tools}"));
                });
            }
            Self::List => {
                return client.show(
                    &client.ask(client.in_workspace(Method::GET, &["policy"])).await?,
                    "rules",
                    list,
                );
            }
        };
        let request = client
            .in_workspace(Method::PUT, &["policy", &tools])
            .json(&json!({ "policy": policy }));
        client.show(&client.ask(request).await?, "", |Rule { tools, policy, decides }| {
            terminal::line(format_args!(
                "The policy for {tools} in {} is {policy}",
                client.workspace
            ));
            match &decides[..] {
                [] => terminal::warning(
                    "it decides no tool now: none matches, or other rules are more specific",
                ),
                [only] if *only == tools => {}
                several => {
                    terminal::line(format_args!("  it decides: {}", terminal::list(several)))
                }
            }
        })
    }
}

fn list(rules: Vec<Rule>) {
    let row =
        |Rule { tools, policy, decides }| [tools, policy.to_string(), terminal::list(decides)];
    terminal::table_or(
        "No rules: every enabled tool is allowed.",
        ["TOOLS", "POLICY", "DECIDES"],
        rules.into_iter().map(row),
    );
}
