use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tenon_types::Result;
use tenon_types::limits::{MIB, SizeLimit};

use super::{cell, cells, confirm, entries, items, mime_type_of, size, table};
use crate::client::Client;
use crate::methods::{Instance, Methods};
use crate::{input, terminal};

const SOUND: SizeLimit = SizeLimit { what: "a voice message", bytes: 2 * MIB, flag: None };

#[derive(Args)]
pub(crate) struct Social {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print a code by which one other person or device can become your friend
    Invite {
        /// What others are to call you
        #[arg(long)]
        name: Option<String>,
    },
    /// Become the friend of whoever has made the code
    Accept {
        code: String,
        /// What others are to call you
        #[arg(long)]
        name: Option<String>,
    },
    /// List your contacts
    Contacts,
    /// Give a contact a name or a note that only you see, or add an entry
    Save {
        /// [default: a new entry]
        contact: Option<String>,
        #[arg(long)]
        name: Option<String>,
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Delete a contact, which ends a friendship for both
    #[command(alias = "rm")]
    Remove { contact: String },
    /// Let nothing of theirs reach you
    Block { contact: String },
    /// Lift a block
    Unblock { contact: String },
    /// Make groups, and say who is in them
    #[command(subcommand)]
    Group(Group),
    /// Send a message to a friend or a group
    Send {
        to: String,
        #[arg(required_unless_present = "voice")]
        text: Vec<String>,
        /// A file of sound, in place of a text
        #[arg(long, value_name = "FILE", conflicts_with = "text")]
        voice: Option<String>,
    },
    /// List the messages that wait for you
    Inbox,
    /// Download a voice message
    Get { id: u64, file: PathBuf },
    /// Delete your messages, up to this one and with it
    #[command(alias = "ack")]
    Acknowledge { id: u64 },
}

#[derive(Subcommand)]
enum Group {
    /// List your groups
    #[command(alias = "ls")]
    List,
    /// Make a group that you own
    Create { name: String },
    /// Add a friend of yours
    Add { group: String, contact: String },
    /// Give a member a role; making one the owner makes you an admin
    Role {
        group: String,
        member: String,
        #[arg(value_parser = ["owner", "admin", "member"], ignore_case = true)]
        role: String,
    },
    /// Remove a member of a lower role
    Remove { group: String, member: String },
    /// Leave a group
    Leave { group: String },
    /// Delete a group that you own
    Delete { group: String },
}

impl Social {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = Methods::of(client, "social", self.instance);
        let (method, arguments, done) = match self.action {
            Action::Invite { name } => {
                return service.show("invite", json!({ "name": name }), print_invite).await;
            }
            Action::Contacts => {
                let print = table(
                    "No contacts. `tenon social invite` makes a friend.",
                    ["name", "friend", "blocked", "id", "note"],
                );
                return service.show("contacts", json!({}), print).await;
            }
            Action::Group(Group::List) => {
                return service.show("groups", json!({}), print_groups).await;
            }
            Action::Send { to, voice: Some(file), .. } => {
                let envelope = json!({ "to": to, "mime_type": mime_type_of(&file).unwrap_or_default().replace("video/", "audio/") });
                let sent =
                    service.upload(&["voice"], envelope, input::file_within(&file, SOUND)?).await?;
                return client.show(&sent, "", confirm("Sent to", "to"));
            }
            Action::Send { to, text, .. } => {
                return service
                    .show(
                        "send",
                        json!({ "to": to, "text": text.join(" ") }),
                        confirm("Sent to", "to"),
                    )
                    .await;
            }
            Action::Inbox => return client.show(&json!(inbox(&service).await?), "", print_inbox),
            Action::Get { id, file } => {
                return service.download(&["voice", &id.to_string()], &file).await;
            }
            Action::Acknowledge { id } => {
                let print = |left| {
                    terminal::line(format_args!("{} left", terminal::count(left, "message")))
                };
                return service.show("acknowledge", json!({ "id": id }), print).await;
            }
            Action::Accept { code, name } => {
                ("accept", json!({ "code": code, "name": name }), "You are now a friend of")
            }
            Action::Save { contact, name, note } => {
                ("save_contact", json!({ "contact": contact, "name": name, "note": note }), "Saved")
            }
            Action::Remove { contact } => {
                ("remove_contact", json!({ "contact": contact }), "Removed")
            }
            Action::Block { contact } => ("block", json!({ "contact": contact }), "Blocked"),
            Action::Unblock { contact } => ("unblock", json!({ "contact": contact }), "Unblocked"),
            Action::Group(Group::Create { name }) => {
                ("create_group", json!({ "name": name }), "Created")
            }
            Action::Group(Group::Add { group, contact }) => {
                ("add_member", json!({ "group": group, "contact": contact }), "Added them to")
            }
            Action::Group(Group::Role { group, member, role }) => (
                "set_role",
                json!({ "group": group, "member": member, "role": role.to_lowercase() }),
                "Changed their role in",
            ),
            Action::Group(Group::Remove { group, member }) => {
                ("remove_member", json!({ "group": group, "member": member }), "Removed them from")
            }
            Action::Group(Group::Leave { group }) => {
                ("remove_member", json!({ "group": group }), "Left")
            }
            Action::Group(Group::Delete { group }) => {
                ("delete_group", json!({ "group": group }), "Deleted")
            }
        };
        service.show(method, arguments, confirm(done, "name")).await
    }
}

async fn inbox(service: &Methods<'_>) -> Result<Vec<Value>> {
    let mut messages = Vec::<Value>::new();
    loop {
        let after = messages.last().map_or(json!(0), |last| last["id"].clone());
        match service.call::<Vec<Value>>("inbox", json!({ "after": after, "limit": 256 })).await? {
            page if page.is_empty() => return Ok(messages),
            page => messages.extend(page),
        }
    }
}

fn print_invite(invite: Value) {
    terminal::line(cell(&invite["code"]));
    let life =
        humantime::format_duration(Duration::from_secs(invite["expires_in"].as_u64().unwrap_or(0)));
    terminal::aside(format_args!("It works once, for {life}."));
}

fn print_groups(groups: Value) {
    let row = |it: &Value| {
        let members =
            entries(&it["members"]).map(|(_, member)| match cells(member, ["name", "role"]) {
                [name, role] if role == "member" => name,
                [name, role] => format!("{name} ({role})"),
            });
        [cell(&it["name"]), cell(&it["id"]), terminal::list(members)]
    };
    terminal::table_or("You are in no group.", ["GROUP", "ID", "MEMBERS"], items(&groups).map(row));
}

/// Not a table, which would cut a long text. A text's own lines are indented, so none passes for a message.
fn print_inbox(messages: Vec<Value>) {
    if messages.is_empty() {
        terminal::remark("No messages.");
    }
    for it in &messages {
        let place =
            it["group"]["name"].as_str().map(|group| format!(" in {group}")).unwrap_or_default();
        let sound = || {
            format!(
                "[{} of sound: `tenon social get {} FILE`]",
                size(&it["voice"]["size"]),
                it["id"]
            )
        };
        let text = it["text"].as_str().map_or_else(sound, |text| text.replace('\n', "\n    "));
        terminal::line(format_args!(
            "{}  {}  {} <{}>{place}: {text}",
            it["id"],
            cell(&it["at"]),
            cell(&it["from"]["name"]),
            cell(&it["from"]["id"])
        ));
    }
}
