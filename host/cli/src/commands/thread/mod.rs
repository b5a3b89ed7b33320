mod view;

use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::json;
use tenon_types::Result;
use tenon_types::agent::{self, ThreadLink};

use crate::client::{Client, segment};
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Thread {
    /// List threads, newest first
    #[command(alias = "ls")]
    List {
        /// Only those of this project
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        #[command(flatten)]
        page: Page,
    },
    /// Show a thread with its last messages
    Show {
        #[command(flatten)]
        thread: Named,
        #[command(flatten)]
        page: Page,
    },
    /// Give a thread another title
    Rename {
        #[command(flatten)]
        thread: Named,
        title: String,
    },
    /// Stop the run that is under way
    Cancel(Named),
    /// Go on from where a run failed or was cancelled
    Retry(Named),
    /// Print a whole thread as Markdown, or with --json all its events
    Export(Named),
    /// Make a link that shows the thread, as it is now, to whoever has it
    Share(Named),
    /// List a thread's links
    Links(Named),
    /// Revoke a link, or all of them
    Unshare {
        #[command(flatten)]
        thread: Named,
        /// The link's id [default: every link]
        #[arg(value_parser = segment)]
        link: Option<String>,
    },
    /// Delete a thread with its attachments and links
    #[command(alias = "rm")]
    Delete {
        #[command(flatten)]
        thread: Named,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Args)]
pub(crate) struct Named {
    /// The thread, as `tenon thread list` names it
    #[arg(value_parser = segment)]
    id: String,
}

#[derive(Args, serde::Serialize)]
pub(crate) struct Page {
    /// How many to print
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Go on to older ones, from where the last page ended
    #[arg(long, value_name = "PLACE")]
    before: Option<String>,
}

impl Thread {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let flag = client.workspace.flag();
        match self {
            Self::List { project, page } => {
                let request = client.in_workspace(Method::GET, &["threads"]).query(&page);
                let reply = client.ask(request.query(&[("project", project)])).await?;
                client.show(&reply, "", view::list)
            }
            Self::Show { thread: Named { id }, page } => {
                let request = client.in_workspace(Method::GET, &["threads", &id, "messages"]);
                let mut reply = client.ask(request.query(&page)).await?;
                let messages = client.part(&reply, "")?;
                reply["thread"] = client.get(&["threads", &id]).await?;
                let project: String = client.part(&reply["thread"], "project")?;
                let project: String =
                    client.part(&client.get(&["projects", &project]).await?, "name")?;
                client.show(&reply, "thread", |it| view::in_full(&it, &project, &messages))
            }
            Self::Rename { thread: Named { id }, title } => {
                let request = client.in_workspace(Method::PATCH, &["threads", &id]);
                let reply = client.ask(request.json(&json!({ "title": title }))).await?;
                client.show(&reply, "title", |title: String| {
                    terminal::line(format_args!("Renamed {id} to {title}"))
                })
            }
            Self::Cancel(Named { id }) => {
                let reply = client.post(&["threads", &id, "cancel"]).await?;
                client.show(&reply, "", |it: agent::Thread| {
                    terminal::line(format_args!("{id} is {}", view::status(&it)))
                })
            }
            Self::Retry(Named { id }) => {
                let reply = client.post(&["threads", &id, "retry"]).await?;
                client.show(&reply, "id", |id: String| {
                    terminal::line(format_args!("{id} runs again"));
                    terminal::hint(&format!("follow it with `tenon chat --thread {id}{flag}`"));
                })
            }
            Self::Export(Named { id }) => export(client, &id).await,
            Self::Share(Named { id }) => {
                let reply = client.post(&["threads", &id, "links"]).await?;
                client.show(&reply, "", |link: ThreadLink| {
                    terminal::line(link.url.unwrap_or_default());
                    terminal::hint(&format!(
                        "anyone who has it can read the thread, until `tenon thread unshare {id} {}{flag}`",
                        link.id
                    ));
                })
            }
            Self::Links(Named { id }) => {
                client.show(&client.get(&["threads", &id, "links"]).await?, "links", view::links)
            }
            Self::Unshare { thread: Named { id }, link } => unshare(client, &id, link).await,
            Self::Delete { thread: Named { id }, yes } => {
                let title: String = client.part(&client.get(&["threads", &id]).await?, "title")?;
                terminal::make_sure(yes, &format!("Delete the thread \"{title}\"?"))?;
                client.delete(&["threads", &id]).await?;
                client.show(&json!({ "deleted": id }), "deleted", |id: String| {
                    terminal::line(format_args!("Deleted the thread {id}"))
                })
            }
        }
    }
}

async fn export(client: &Client, id: &str) -> Result<()> {
    let format = if client.json { "json" } else { "markdown" };
    let request = client.in_workspace(Method::GET, &["threads", id, "export"]);
    let response = client.send(request.query(&[("format", format)])).await?;
    let text = response.text().await.map_err(|cause| client.unreachable(&cause))?;
    terminal::document(text.trim_end());
    Ok(())
}

async fn unshare(client: &Client, id: &str, link: Option<String>) -> Result<()> {
    let links = match link {
        Some(link) => vec![link],
        None => {
            let reply = client.get(&["threads", id, "links"]).await?;
            client.part::<Vec<ThreadLink>>(&reply, "links")?.into_iter().map(|it| it.id).collect()
        }
    };
    for link in &links {
        client.delete(&["threads", id, "links", link]).await?;
    }
    client.show(&json!({ "revoked": links }), "revoked", |links: Vec<String>| {
        terminal::line(format_args!("Revoked {}", terminal::count(links.len(), "link")))
    })
}
