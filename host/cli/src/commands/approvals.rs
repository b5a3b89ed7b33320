use clap::{Args, Subcommand};
use serde_json::Value;
use tenon_types::text::truncate;
use tenon_types::view::{Approval, ApprovalStatus};
use tenon_types::{Result, json};

use crate::client::{Client, segment};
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
    Show {
        #[arg(value_parser = segment)]
        id: String,
    },
    /// Let that call run once, with exactly those arguments
    Approve {
        #[arg(value_parser = segment)]
        id: String,
        /// Do not show it and ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// Refuse that call
    Deny {
        #[arg(value_parser = segment)]
        id: String,
    },
}

impl Approvals {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self.action.unwrap_or(Action::List) {
            Action::List => client.show(&client.get(&["approvals"]).await?, "approvals", list),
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

async fn one(client: &Client, id: &str) -> Result<Value> {
    client.get(&["approvals", id]).await
}

async fn decide(client: &Client, id: &str, decision: &str) -> Result<()> {
    let reply = client.post(&["approvals", id, decision]).await?;
    client.show(
        &reply,
        "",
        |Approval { status, who, tool, arguments, expires_at, thread, .. }| {
            let (call, until) = (
                format!("{tool} {}", truncate(&arguments.to_string(), 500)),
                expires_at.to_the_second(),
            );
            terminal::line(match (status, thread) {
                (ApprovalStatus::Denied, Some(thread)) => {
                    format!("Denied: the run in thread {thread} goes on without calling {call}")
                }
                (_, Some(thread)) => {
                    format!("Approved: the run in thread {thread} goes on, and calls {call}")
                }
                (ApprovalStatus::Denied, None) => {
                    format!("Denied, until {until}: {who} may not call {call}")
                }
                (_, None) => format!("Approved, until {until}: {who} may once call {call}"),
            });
        },
    )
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

pub(super) fn in_full(
    Approval { id, status, who, tool, digest, arguments, asked_at, thread, .. }: &Approval,
) -> String {
    let run = thread.as_ref().map(|thread| format!(", in thread {thread}")).unwrap_or_default();
    format!(
        "{id}: {}, asked at {}{run}\n{who} calls {tool}, of plugin version {}, with:\n{}",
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
