use std::time::Duration;

use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::device::{NewRegistration, Registration};
use tenon_types::{Digest, Result};

use super::Terms;
use crate::client::{Client, segment};
use crate::grant_flags::duration;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Token {
    /// Make a token by which devices join, and print it alone
    Create {
        /// How many devices may join by it [default: 1]
        #[arg(long, value_name = "N")]
        uses: Option<u32>,
        /// How long it lasts, as in 12h or 90d [default: 7d]
        #[arg(long, value_name = "TIME", value_parser = duration)]
        expires: Option<Duration>,
        #[command(flatten)]
        terms: Terms,
    },
    /// List those that still work, without their values
    #[command(alias = "ls")]
    List,
    /// Let no more devices join by one
    Revoke {
        /// As `tenon device token list` shows it, or the token itself
        #[arg(value_parser = segment)]
        id: String,
    },
}

impl Token {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Create { uses, expires, terms } => {
                let new = NewRegistration {
                    uses,
                    expires_in: expires.map(|it| it.as_secs()),
                    terms: terms.into(),
                };
                let request = client.in_workspace(Method::POST, &["registrations"]).json(&new);
                client.show(&client.ask(request).await?, "", |it: Registration| {
                    terminal::line(it.token.unwrap_or_default());
                    let (devices, end) = (
                        terminal::count(it.uses_left as usize, "device"),
                        it.expires_at.to_the_second(),
                    );
                    terminal::aside(format_args!(
                        "It is shown this once, and lets {devices} join until {end}."
                    ));
                })
            }
            Self::List => {
                client.show(&client.get(&["registrations"]).await?, "registrations", list)
            }
            Self::Revoke { id } => {
                let id = if id.starts_with("tenon_") { Digest::of(id).short() } else { id };
                client.delete(&["registrations", &id]).await?;
                client.show(&json!({ "revoked": id }), "revoked", |id: String| {
                    terminal::line(format_args!("Revoked {id}"))
                })
            }
        }
    }
}

fn list(registrations: Vec<Registration>) {
    let row = |Registration { id, uses_left, expires_at, terms, .. }| {
        let [owner, agent, tools] =
            [terminal::list(terms.owner), terminal::list(terms.agent), terminal::list(terms.tools)];
        [id, uses_left.to_string(), expires_at.to_the_second(), owner, agent, tools]
    };
    let header = ["ID", "USES LEFT", "EXPIRES", "OWNER", "AGENT", "TOOLS"];
    terminal::table_or("No registration tokens.", header, registrations.into_iter().map(row));
}
