use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::view::{NewToken, TokenSummary};
use tenon_types::{Result, Role};

use crate::client::Client;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Token {
    /// Make a token for one workspace, and print it alone
    Create {
        /// A viewer lists and reads; a member also calls and writes; an admin also enables plugins
        #[arg(long, value_name = "viewer|member|admin")]
        role: Role,
        /// A note on who holds it
        #[arg(long)]
        name: Option<String>,
    },
    /// List the workspace's tokens, without their values
    #[command(alias = "ls")]
    List,
    /// Make a token stop working at once
    Revoke {
        /// As `tenon token list` shows it
        id: String,
    },
}

impl Token {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Create { role, name } => {
                let request =
                    client.in_workspace(Method::POST, &["tokens"]).json(&NewToken { role, name });
                client.show(&client.ask(request).await?, "token", |token: String| {
                    terminal::line(token)
                })
            }
            Self::List => {
                let reply = client.ask(client.in_workspace(Method::GET, &["tokens"])).await?;
                client.show(&reply, "tokens", |tokens: Vec<TokenSummary>| {
                    let row = |it: TokenSummary| {
                        [it.id, it.role.to_string(), it.created_at, it.name.unwrap_or_default()]
                    };
                    terminal::table(["ID", "ROLE", "CREATED", "NAME"], tokens.into_iter().map(row));
                })
            }
            Self::Revoke { id } => {
                client.send(client.in_workspace(Method::DELETE, &["tokens", &id])).await?;
                client.show(&json!({ "revoked": id }), "revoked", |id: String| {
                    terminal::line(format_args!("Revoked {id}"))
                })
            }
        }
    }
}
