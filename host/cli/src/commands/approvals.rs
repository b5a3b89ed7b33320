use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};
use tenon_types::text::{excerpt, truncate};
use tenon_types::view::{Approval, ApprovalStatus};
use tenon_types::{Error, Result, json};

use crate::client::Client;
use crate::terminal;

const IN_A_LIST: usize = 60;

#[derive(Args)]
pub(crate) struct Approvals {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the calls that wait, and the decisions that stand [default]
    #[command(alias = "ls")]
    List,
    /// Show one in full
    Show { id: String },
    /// Let that call run once, with exactly those arguments
    Approve {
        id: String,
        /// Do not show it and ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// Refuse that call
    Deny { id: String },
}

impl Approvals {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self.action.unwrap_or(Action::List) {
            Action::List => client.show(&all(client).await?, "approvals", list),
            Action::Show { id } => {
                client.show(&one(client, &id).await?, "", |it| terminal::line(in_full(&it)))
            }
            Action::Approve { id, yes } => {
                let shown = in_full(&client.part(&one(client, &id).await?, "")?);
                terminal::make_sure(yes, &format!("{shown}\nApprove this call?"))?;
                decide(client, &id, "approve").await
            }
            Action::Deny { id } => decide(client, &id, "deny").await,
        }
    }
}

async fn all(client: &Client) -> Result<Value> {
    client.ask(client.in_workspace(Method::GET, &["approvals"])).await
}

async fn one(client: &Client, id: &str) -> Result<Value> {
    let all: Vec<Value> = client.part(&all(client).await?, "approvals")?;
    all.into_iter().find(|approval| approval["id"] == json!(id.to_ascii_lowercase())).ok_or_else(
        || {
            Error::not_found(format!(
                "there is no approval `{}`: it may be used or expired",
                excerpt(id)
            ))
            .hint(format!("see `tenon approvals{}`", client.workspace.flag()))
        },
    )
}

async fn decide(client: &Client, id: &str, decision: &str) -> Result<()> {
    let reply = client.ask(client.in_workspace(Method::POST, &["approvals", id, decision])).await?;
    client.show(&reply, "", |Approval { status, who, tool, arguments, expires_at, .. }| {
        let (call, until) = (
            format!("{tool} {}", truncate(&arguments.to_string(), 500)),
            expires_at.to_the_second(),
        );
        terminal::line(match status {
            ApprovalStatus::Denied => format!("Denied, until {until}: {who} may not call {call}"),
            _ => format!("Approved, until {until}: {who} may once call {call}"),
        });
    })
}

fn list(approvals: Vec<Approval>) {
    if approvals.is_empty() {
        return terminal::remark("No call waits for approval.");
    }
    let row = |it: &Approval| {
        let arguments = truncate(&visibly(&it.arguments.to_string()), IN_A_LIST).into();
        [
            it.id.clone(),
            json::variant_name(it.status),
            it.asked_at.to_the_second(),
            it.who.clone(),
            it.tool.clone(),
            arguments,
        ]
    };
    terminal::table(
        ["ID", "STATUS", "ASKED", "WHO", "TOOL", "ARGUMENTS"],
        approvals.iter().map(row),
    );
    terminal::hint("`tenon approvals show ID` prints the arguments in full");
}

fn in_full(
    Approval { id, status, who, tool, digest, arguments, asked_at, .. }: &Approval,
) -> String {
    format!(
        "{id}: {}, asked at {}\n{who} calls {tool}, of plugin version {}, with:\n{}",
        json::variant_name(status),
        asked_at.to_the_second(),
        digest.short(),
        visibly(&format!("{arguments:#}"))
    )
}

/// JSON in which no character is invisible, or passes for a space.
fn visibly(json: &str) -> String {
    let spell = |c: char| match c.to_string() {
        plain
            if c.is_ascii()
                || !c.is_whitespace()
                    && !c.is_control()
                    && console::measure_text_width(&plain) > 0 =>
        {
            plain
        }
        hidden => hidden.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    json.chars().map(spell).collect()
}
