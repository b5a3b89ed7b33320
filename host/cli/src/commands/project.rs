use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::agent::{self, EVERYONE, ProjectChange};
use tenon_types::text::{excerpt, shell_word};
use tenon_types::{Error, Result};

use crate::client::{Client, segment};
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Project {
    /// Create a project, which is yours alone until you share it
    Create { name: String },
    /// List the projects that you can use
    #[command(alias = "ls")]
    List,
    /// Give a project another name
    Rename {
        #[arg(value_parser = segment)]
        project: String,
        name: String,
    },
    /// Let others use a project's files and threads
    Share {
        #[arg(value_parser = segment)]
        project: String,
        /// People, as `tenon whoami` names them
        #[arg(value_name = "PERSON", required_unless_present = "everyone")]
        people: Vec<String>,
        /// All who have a role in the workspace
        #[arg(long)]
        everyone: bool,
    },
    /// Take a project back from some people, or from all
    Unshare {
        #[arg(value_parser = segment)]
        project: String,
        /// [default: all whom it is shared with]
        #[arg(value_name = "PERSON")]
        people: Vec<String>,
    },
    /// Delete a project with its files and threads
    #[command(alias = "rm")]
    Delete {
        #[arg(value_parser = segment)]
        project: String,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

impl Project {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Create { name } => {
                let new = ProjectChange { name: Some(name), shared_with: None };
                let request = client.in_workspace(Method::POST, &["projects"]).json(&new);
                client.show(&client.ask(request).await?, "name", |name: String| {
                    terminal::line(format_args!("Created the project {name}"));
                    terminal::hint(&format!(
                        "`tenon files` and `tenon chat` take `--project {}`",
                        shell_word(&name)
                    ));
                })
            }
            Self::List => client.show(&client.get(&["projects"]).await?, "projects", list),
            Self::Rename { project, name } => {
                let renamed = ProjectChange { name: Some(name), shared_with: None };
                change(client, &project, renamed, |it| format!("Renamed {project} to {}", it.name))
                    .await
            }
            Self::Share { project, people, everyone } => {
                let mut project = fetch(client, &project).await?;
                for person in people.into_iter().chain(everyone.then(|| EVERYONE.into())) {
                    if !project.shared_with.contains(&person) {
                        project.shared_with.push(person);
                    }
                }
                save_sharing(client, project).await
            }
            Self::Unshare { project, people } => {
                let mut project = fetch(client, &project).await?;
                if let Some(stranger) = people.iter().find(|it| !project.shared_with.contains(it)) {
                    let message = format!("`{}` is not among its people", excerpt(stranger));
                    return Err(Error::not_found(message).hint(sharing(&project)));
                }
                project.shared_with.retain(|it| !people.is_empty() && !people.contains(it));
                save_sharing(client, project).await
            }
            Self::Delete { project, yes } => {
                let agent::Project { id, name, .. } = fetch(client, &project).await?;
                terminal::make_sure(yes, &format!("Delete {name} with its files and threads?"))?;
                client.delete(&["projects", &id]).await?;
                client.show(&json!({ "deleted": name }), "deleted", |name: String| {
                    terminal::line(format_args!("Deleted the project {name}"))
                })
            }
        }
    }
}

async fn fetch(client: &Client, project: &str) -> Result<agent::Project> {
    client.part(&client.get(&["projects", project]).await?, "")
}

async fn change(
    client: &Client,
    project: &str,
    change: ProjectChange,
    report: impl FnOnce(&agent::Project) -> String,
) -> Result<()> {
    let request = client.in_workspace(Method::PATCH, &["projects", project]).json(&change);
    client.show(&client.ask(request).await?, "", |it| terminal::line(report(&it)))
}

async fn save_sharing(client: &Client, project: agent::Project) -> Result<()> {
    let shared = ProjectChange { name: None, shared_with: Some(project.shared_with) };
    change(client, &project.id, shared, sharing).await
}

fn sharing(project: &agent::Project) -> String {
    match project.shared_with.is_empty() {
        true => format!("{} is shared with nobody", project.name),
        false => format!("{} is shared with {}", project.name, people(project)),
    }
}

fn people(project: &agent::Project) -> String {
    terminal::list(
        project.shared_with.iter().map(|it| if it == EVERYONE { "everyone" } else { it }),
    )
}

fn list(projects: Vec<agent::Project>) {
    let row = |it: &agent::Project| [it.name.clone(), it.id.clone(), it.owner.clone(), people(it)];
    let header = ["PROJECT", "ID", "OWNER", "SHARED WITH"];
    terminal::table_or("No projects.", header, projects.iter().map(row));
}
