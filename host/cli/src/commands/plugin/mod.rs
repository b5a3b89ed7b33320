mod author;
mod catalog;
mod dev;
mod inspect;
mod install;
mod sign;
mod test;
mod transfer;
mod upgrade;

use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::view::PluginSummary;
use tenon_types::{PluginName, Result, WorkspaceName};

pub(crate) use self::install::report;
use crate::client::Client;
use crate::options::Options;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Plugin {
    /// Make the folder of a new plugin
    New(author::New),
    /// Build a plugin, run it on a host, and do both again at each save
    Dev(dev::Dev),
    /// Build a plugin, and run the cases in its tests.toml
    Test(test::Test),
    /// Build a plugin into one file
    Build(author::Build),
    /// Build a plugin and sign it, or sign a component
    Sign(sign::Sign),
    /// Upload a plugin to an OCI registry
    Push(transfer::Push),
    /// Save a plugin from an OCI registry as a file
    Pull(transfer::Pull),
    /// Make a catalog of a folder of plugins, which any web server can then host
    Index(catalog::MakeIndex),
    /// Find plugins in a catalog
    Search(catalog::Search),
    /// Add a plugin, or replace the one of the same name while it runs
    Install(install::Install),
    /// List the plugins of which their catalog has a newer version
    Outdated,
    /// Move plugins to the newest version that their catalog has within their range
    Upgrade(upgrade::Upgrade),
    /// List the installed plugins
    #[command(alias = "ls")]
    List,
    /// Show what a plugin offers, asks for and imports, and its versions
    Inspect(inspect::Inspect),
    /// Give a canary all the calls
    Promote { name: PluginName },
    /// End a canary, or go back to the version that the current one replaced
    Rollback {
        name: PluginName,
        /// Go to this version instead, by number or digest
        #[arg(long, value_name = "VERSION")]
        to: Option<String>,
    },
    /// Disable a plugin everywhere, and delete its versions
    #[command(alias = "rm")]
    Remove {
        name: PluginName,
        /// Also delete what it has stored, in every workspace
        #[arg(long)]
        delete_data: bool,
    },
}

impl Plugin {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let client = || Client::new(options);
        match self {
            Self::New(command) => command.run(options),
            Self::Dev(command) => command.run(options).await,
            Self::Test(command) => command.run(options).await,
            Self::Build(command) => command.run(options).await,
            Self::Inspect(command) => command.run(options).await,
            Self::Install(command) => command.run(&client()?).await,
            Self::Sign(command) => command.run(options).await,
            Self::Push(command) => command.run(options).await,
            Self::Pull(command) => command.run(options).await,
            Self::Index(command) => command.run(options),
            Self::Search(command) => command.run(options).await,
            Self::Outdated => upgrade::outdated(&client()?).await,
            Self::Upgrade(command) => command.run(&client()?).await,
            Self::List => {
                let client = client()?;
                client.show(
                    &client.ask(client.request(Method::GET, &["plugins"])).await?,
                    "plugins",
                    list,
                )
            }
            Self::Promote { name } => {
                let client = client()?;
                let request = client.request(Method::POST, &["plugins", &name, "promote"]);
                client.show(&client.ask(request).await?, "", |it| report(&it, "Promoted"))
            }
            Self::Rollback { name, to } => {
                let client = client()?;
                let request = client
                    .request(Method::POST, &["plugins", &name, "rollback"])
                    .json(&json!({ "to": to }));
                client.show(&client.ask(request).await?, "", |installed| {
                    report(&installed, "Rolled back")
                })
            }
            Self::Remove { name, delete_data } => {
                let client = client()?;
                let request = client
                    .request(Method::DELETE, &["plugins", &name])
                    .query(&[("delete_data", delete_data)]);
                client.show(
                    &client.ask(request).await?,
                    "disabled_in",
                    |workspaces: Vec<WorkspaceName>| match workspaces.is_empty() {
                        true => terminal::line(format_args!("Removed {name}")),
                        false => terminal::line(format_args!(
                            "Removed {name}, and disabled it in {}",
                            some_of(&workspaces)
                        )),
                    },
                )
            }
        }
    }
}

fn list(plugins: Vec<PluginSummary>) {
    let row = |it: &PluginSummary| {
        [
            it.name.to_string(),
            it.label() + if it.canary.is_some() { " and a canary" } else { "" },
            terminal::list(it.tool_count),
            some_of(&it.workspaces),
            it.description.clone(),
        ]
    };
    terminal::table(
        ["PLUGIN", "VERSION", "TOOLS", "ENABLED IN", "DESCRIPTION"],
        plugins.iter().map(row),
    );
    plugins.iter().for_each(warn_of_problem);
}

fn warn_of_problem(plugin: &PluginSummary) {
    if let Some(problem) = &plugin.problem {
        terminal::warning(&format!("{} cannot be loaded: {problem}", plugin.name));
    }
}

fn some_of(workspaces: &[WorkspaceName]) -> String {
    match workspaces {
        [] => "-".into(),
        [first, _, _, _, ..] => format!("{first} and {} more", workspaces.len() - 1),
        few => few.iter().map(|name| &**name).collect::<Vec<_>>().join(", "),
    }
}
