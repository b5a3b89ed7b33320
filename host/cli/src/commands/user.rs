use std::collections::BTreeMap;

use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::text::shell_word;
use tenon_types::view::{Identity, Link, Login, NewUser, People, UserChange};
use tenon_types::{Error, Member, Result, Role, UserName, WorkspaceName, json};
use url::Url;

use crate::client::Client;
use crate::options::Options;
use crate::{input, terminal};

#[derive(Subcommand)]
pub(crate) enum User {
    /// Add a person, and print the link where they choose a password
    Invite {
        /// An email address or a handle
        name: UserName,
        /// Their role in the workspace
        #[arg(long, value_name = "viewer|member|admin|none", default_value = "member")]
        role: RoleOrNone,
        /// Let them administer the whole host
        #[arg(long)]
        host_admin: bool,
    },
    /// List people and OIDC groups, with their roles
    #[command(alias = "ls")]
    List,
    /// Set someone's role in the workspace
    Role {
        /// A user's name, oidc:NAME, or group:NAME for an OIDC group
        name: Member,
        #[arg(value_name = "viewer|member|admin|none")]
        role: RoleOrNone,
        /// Set it for the whole host, where it is admin or none
        #[arg(long)]
        host: bool,
    },
    /// Keep a person out, and delete their tokens and personal secrets at once
    Disable { name: UserName },
    /// Let a disabled person in again
    Enable { name: UserName },
    /// Remove a person, with their roles, tokens and personal secrets
    #[command(alias = "rm")]
    Remove {
        name: UserName,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// End a person's password and sign-ins, and print the link where they choose another
    ResetPassword { name: UserName },
    /// Choose your password without a browser; it comes on standard input
    Accept {
        /// From an invitation or a reset
        link: Url,
    },
    /// Sign in with the password on standard input, and print a token for TENON_TOKEN
    Login { name: String },
    /// End the sign-in whose token is in TENON_TOKEN
    Logout,
}

#[derive(Clone, Copy)]
pub(crate) struct RoleOrNone(Option<Role>);

impl std::str::FromStr for RoleOrNone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self((!text.eq_ignore_ascii_case("none")).then(|| text.parse()).transpose()?))
    }
}

impl User {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let client = &match &self {
            Self::Accept { link } => Client::anonymous(options, Some(site_of(link)?.0))?,
            Self::Login { .. } => Client::anonymous(options, None)?,
            _ => Client::new(options)?,
        };
        match self {
            Self::Invite { name, role: RoleOrNone(role), host_admin } => {
                let roles = role.map(|role| (client.workspace.clone(), role)).into_iter().collect();
                let about = format!("Invited {name}, as: {}", describe(host_admin, &roles));
                let request = client.request(Method::POST, &["users"]);
                show_link(
                    client,
                    request.json(&NewUser { name: name.clone(), roles, host_admin }),
                    &name,
                    &about,
                )
                .await
            }
            Self::List => {
                client.show(&client.ask(client.request(Method::GET, &["users"])).await?, "", list)
            }
            Self::Role { name, role: RoleOrNone(role), host: false } => {
                set_role(client, &name, role).await
            }
            Self::Role {
                name: Member::User(name),
                role: RoleOrNone(role @ (None | Some(Role::Admin))),
                ..
            } => {
                let done = if role.is_some() {
                    "now administers the host"
                } else {
                    "no longer administers the host"
                };
                change(
                    client,
                    &name,
                    UserChange { host_admin: Some(role.is_some()), disabled: None },
                    done,
                )
                .await
            }
            Self::Role { .. } => Err(Error::invalid("--host takes a user, and `admin` or `none`")
                .hint("for a group, see `tenon serve --oidc-admin-group`")),
            Self::Disable { name } => {
                let disable = UserChange { disabled: Some(true), host_admin: None };
                change(client, &name, disable, "is disabled, and their tokens have ended").await
            }
            Self::Enable { name } => {
                change(
                    client,
                    &name,
                    UserChange { disabled: Some(false), host_admin: None },
                    "is enabled",
                )
                .await
            }
            Self::Remove { name, yes } => {
                terminal::make_sure(
                    yes,
                    &format!("Remove {name} with their roles, tokens and personal secrets?"),
                )?;
                client.send(client.request(Method::DELETE, &["users", &name])).await?;
                client.show(&json!({ "removed": name }), "removed", |name: String| {
                    terminal::line(format_args!("Removed {name}"))
                })
            }
            Self::ResetPassword { name } => {
                let about = "Their password has ended. Their API tokens have not: `tenon user disable` ends those";
                show_link(
                    client,
                    client.request(Method::POST, &["users", &name, "reset-password"]),
                    &name,
                    about,
                )
                .await
            }
            Self::Accept { link } => {
                let (site, code) = site_of(&link)?;
                let body = json!({ "password": input::password("New password")?, "again": input::password_again()? });
                let reply = client
                    .ask(client.request(Method::POST, &["invitations", code]).json(&body))
                    .await?;
                client.show(&reply, "user", |user: String| {
                    terminal::line(format_args!("Set the password of {user}"));
                    terminal::hint(&format!(
                        "to sign in, run `tenon login --user {} {site}`",
                        shell_word(&user)
                    ));
                })
            }
            Self::Login { name } => {
                let login = Login { user: name, password: input::password("Password")? };
                let reply =
                    client.ask(client.request(Method::POST, &["login"]).json(&login)).await?;
                client.show(&reply, "token", |token: String| terminal::line(token))
            }
            Self::Logout => {
                client.send(client.request(Method::POST, &["logout"])).await?;
                client.show(&json!({ "signed_out": true }), "signed_out", |_: bool| {
                    terminal::line("Signed out")
                })
            }
        }
    }
}

/// The host that a link is for, and its code.
fn site_of(link: &Url) -> Result<(Url, &str)> {
    let parts = link.as_str().rsplit_once("/invite/");
    parts
        .and_then(|(site, code)| Some((site.parse().ok()?, code)))
        .ok_or_else(|| Error::invalid("this is not the link of an invitation"))
}

async fn show_link(
    client: &Client,
    request: tenon_client::Request,
    name: &UserName,
    about: &str,
) -> Result<()> {
    client.show(&client.ask(request).await?, "", |Link { link, expires_at }| {
        terminal::line(link);
        terminal::remark(about);
        terminal::hint(&format!(
            "send this link to {name}: it works once, until {}",
            expires_at.to_the_second()
        ));
    })
}

async fn change(client: &Client, name: &UserName, change: UserChange, done: &str) -> Result<()> {
    client.send(client.request(Method::PATCH, &["users", name]).json(&change)).await?;
    client.show(&json!({ "user": name, "change": change }), "user", |name: String| {
        terminal::line(format_args!("{name} {done}"));
    })
}

async fn set_role(client: &Client, member: &Member, role: Option<Role>) -> Result<()> {
    let request = |method| client.in_workspace(method, &["members", &member.to_string()]);
    let set = role.map(|role| request(Method::PUT).json(&json!({ "role": role })));
    client.send(set.unwrap_or_else(|| request(Method::DELETE))).await?;
    client.show(&json!({ "member": member, "role": role }), "member", |name: String| {
        let role = role.map_or("no role".into(), |role| format!("the role {role}"));
        terminal::line(format_args!("{name} has {role} in {}", client.workspace));
    })
}

fn list(People { users, groups }: People) {
    let users = users.iter().map(|user| {
        let status = json::variant_name(user.status).replace('_', " ");
        [user.name.to_string(), status, describe(user.host_admin, &user.roles)]
    });
    let groups = groups
        .iter()
        .map(|group| [format!("group:{}", group.name), "-".into(), describe(false, &group.roles)]);
    let rows: Vec<_> = users.chain(groups).collect();
    terminal::table_or(
        "Nobody yet. `tenon user invite NAME` adds a person.",
        ["NAME", "STATUS", "ROLES"],
        rows.into_iter(),
    );
}

fn describe(host_admin: bool, roles: &BTreeMap<WorkspaceName, Role>) -> String {
    match host_admin {
        true => "host administrator".into(),
        false => {
            terminal::list(roles.iter().map(|(workspace, role)| format!("{role} in {workspace}")))
        }
    }
}

pub(super) async fn who_am_i(client: &Client) -> Result<()> {
    let reply = client.ask(client.request(Method::GET, &["me"])).await?;
    client.show(&reply, "", |me: Identity| {
        terminal::line(format_args!("{}: {}", me.actor.who, describe(me.host_admin, &me.roles)));
    })
}

pub(super) async fn console_link(client: &Client) -> Result<()> {
    let reply = client.ask(client.request(Method::POST, &["session", "link"])).await?;
    client.show(&reply, "", |Link { link, expires_at }| {
        terminal::line(link);
        terminal::hint(&format!("it works once, until {}", expires_at.to_the_second()));
    })
}
