use std::time::Duration;

use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::view::{NewEndUserToken, NewToken, TokenSummary};
use tenon_types::{Digest, Result, Role, Timestamp, UserName};

use crate::client::Client;
use crate::grant_flags::duration;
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
        /// Let it reach only these tools, and nothing else in the workspace
        #[arg(long, value_name = "GLOB")]
        tool: Vec<String>,
        /// How long it lasts, as in 12h or 90d [default: until it is revoked]
        #[arg(long, alias = "expires-in", value_name = "TIME", value_parser = duration)]
        expires: Option<Duration>,
        /// Make a key that signs requests with HMAC, and is never sent itself
        #[arg(long)]
        signing: bool,
        /// Have it act for this person, and end with them [default: you]
        #[arg(long, value_name = "NAME")]
        user: Option<UserName>,
    },
    /// Mint a short-lived token for one of your application's users, and print it alone
    Mint {
        /// Your application's id for the person
        subject: String,
        /// The tools that it reaches
        #[arg(long, value_name = "GLOB", required = true)]
        tool: Vec<String>,
        /// How long it lasts, up to 24h [default: 15m]
        #[arg(long, value_name = "TIME", value_parser = duration)]
        expires: Option<Duration>,
    },
    /// List the workspace's tokens, without their values
    #[command(alias = "ls")]
    List,
    /// Make a token stop working at once
    Revoke {
        /// As `tenon token list` shows it, or the token itself
        id: String,
    },
}

impl Token {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let seconds = |time: Option<Duration>| time.map(|time| time.as_secs());
        let making = match self {
            Self::Create { role, name, tool, expires, signing, user } => {
                let token = NewToken {
                    role,
                    name,
                    tools: tool,
                    expires_in: seconds(expires),
                    signing,
                    user,
                };
                client.in_workspace(Method::POST, &["tokens"]).json(&token)
            }
            Self::Mint { subject, tool, expires } => {
                let token = NewEndUserToken { subject, tools: tool, expires_in: seconds(expires) };
                client.in_workspace(Method::POST, &["end-user-tokens"]).json(&token)
            }
            Self::List => {
                let reply = client.ask(client.in_workspace(Method::GET, &["tokens"])).await?;
                return client.show(&reply, "tokens", |tokens: Vec<TokenSummary>| {
                    let header = ["ID", "ROLE", "TOOLS", "USER", "CREATED", "EXPIRES", "NAME"];
                    terminal::table_or("No tokens.", header, tokens.into_iter().map(row));
                });
            }
            Self::Revoke { id } => {
                let id = if id.starts_with("tenon_") { Digest::of(id.trim()).short() } else { id };
                client.send(client.in_workspace(Method::DELETE, &["tokens", &id])).await?;
                return client.show(&json!({ "revoked": id }), "revoked", |id: String| {
                    terminal::line(format_args!("Revoked {id}"))
                });
            }
        };
        let reply = client.ask(making).await?;
        let (id, end): (Option<String>, Option<Timestamp>) =
            (client.part(&reply, "id")?, client.part(&reply, "expires_at")?);
        client.show(&reply, "token", |token: String| {
            terminal::line(token);
            let end = end.map_or("it is revoked".into(), Timestamp::to_the_second);
            let id = id.map(|id| format!(" Its id is {id}.")).unwrap_or_default();
            terminal::aside(format_args!("It is shown this once, and lasts until {end}.{id}"));
        })
    }
}

fn row(token: TokenSummary) -> [String; 7] {
    let TokenSummary { id, role, name, created_at, expires_at, tools, signing, user } = token;
    let role = if signing { format!("{role}, signing") } else { role.to_string() };
    let tools = if tools.is_empty() { "all".into() } else { terminal::list(tools) };
    let expires = match expires_at {
        Some(end) if end.has_passed() => "expired".into(),
        Some(end) => end.to_the_second(),
        None => "never".into(),
    };
    [id, role, tools, terminal::list(user), created_at, expires, name.unwrap_or_default()]
}
