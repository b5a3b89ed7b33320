use clap::Subcommand;
use reqwest::Method;
use serde_json::json;
use tenon_types::text::size;
use tenon_types::view::{Installed, PluginDetails, PluginSummary, Version};
use tenon_types::{Code, Grant, PluginName, Result, WorkspaceName};

use super::call::print_tools;
use crate::client::Client;
use crate::input;
use crate::terminal::{self, Spinner, count};

#[derive(Subcommand)]
pub(crate) enum Plugin {
    /// Add a plugin, or replace the one of the same name while it runs
    Install {
        /// A component, by its path or URL
        #[arg(value_name = "FILE|URL")]
        source: String,
        /// The plugin's name [default: the one in its manifest, or else its file's]
        #[arg(long)]
        name: Option<PluginName>,
        /// Accept imports that this host lacks; calls that reach one fail
        #[arg(long)]
        allow_missing_imports: bool,
    },
    /// List the installed plugins
    #[command(alias = "ls")]
    List,
    /// Show what a plugin offers, asks for and imports, and its versions
    Inspect { name: PluginName },
    /// Go back to the version that the current one replaced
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
        /// Also delete what it put in key-value storage
        #[arg(long)]
        delete_data: bool,
    },
}

impl Plugin {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Install { source, name, allow_missing_imports } => {
                install(client, &source, name, allow_missing_imports).await
            }
            Self::List => client.show(
                &client.ask(client.request(Method::GET, &["plugins"])).await?,
                "plugins",
                list,
            ),
            Self::Inspect { name } => client.show(
                &client.ask(client.request(Method::GET, &["plugins", &name])).await?,
                "",
                inspect,
            ),
            Self::Rollback { name, to } => {
                let request = client
                    .request(Method::POST, &["plugins", &name, "rollback"])
                    .json(&json!({ "to": to }));
                client.show(&client.ask(request).await?, "", |installed| {
                    report(&installed, "Rolled back")
                })
            }
            Self::Remove { name, delete_data } => {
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

async fn install(
    client: &Client,
    source: &str,
    name: Option<PluginName>,
    allow_missing_imports: bool,
) -> Result<()> {
    let file = input::component(source).await?;
    let spinner =
        Spinner::start(format!("Compiling {} ({})", file.name, size(file.bytes.len() as u64)));
    let request = (client.request(Method::POST, &["plugins"]))
        .query(&[("name", name.as_deref()), ("file_name", Some(&file.name))])
        .query(&[("allow_missing_imports", allow_missing_imports)]);
    let reply = client.ask(request.body(file.bytes)).await.map_err(|error| match error.code {
        Code::InvalidComponent => error.context(source),
        _ => error,
    })?;
    drop(spinner);
    client.show(&reply, "", |installed: Installed| {
        report(&installed, "Replaced");
        let PluginSummary { name, workspaces, .. } = installed.plugin.summary;
        if workspaces.is_empty() {
            terminal::hint(&format!(
                "to offer its tools, run `tenon enable {name}{}`",
                client.workspace.flag()
            ));
        }
    })
}

/// `moved` is the word for a change from one version to another.
pub(crate) fn report(Installed { plugin, previous }: &Installed, moved: &str) {
    let PluginSummary { name, digest, tool_count, .. } = &plugin.summary;
    let (now, tools) = (plugin.summary.label(), count(*tool_count, "tool"));
    terminal::line(match previous {
        None => format!("Installed {name} {now}, with {tools}"),
        Some(previous) if previous.digest == *digest => format!("{name} is already at {now}"),
        Some(previous) => format!("{moved} {name}: {} → {now}, with {tools}", previous.label()),
    });
    plugin.warnings.iter().for_each(|warning| terminal::warning(warning));
}

fn list(plugins: Vec<PluginSummary>) {
    let row = |it: &PluginSummary| {
        [
            it.name.to_string(),
            it.label(),
            it.tool_count.to_string(),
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

fn inspect(PluginDetails { summary, manifest, imports, tools, warnings, versions }: PluginDetails) {
    let built_in = if summary.built_in { ", built in" } else { "" };
    terminal::line(format_args!("{} {}{built_in}", summary.name, summary.label()));
    if !summary.description.is_empty() {
        terminal::line(&summary.description);
    }
    terminal::line(format_args!("Enabled in: {}\n", some_of(&summary.workspaces)));
    print_tools(&tools);

    if let Some(manifest) = manifest {
        let asks = manifest.unmet(&Grant::default());
        section(
            ["ASKS FOR", "REASON"],
            asks.iter().map(|(grant, reason)| [grant.flags().join(" "), reason.to_string()]),
        );
        section(
            ["SETTING", "DEFAULT", "DESCRIPTION"],
            manifest.config.into_iter().map(|(key, setting)| {
                let fallback = if setting.required { "(required)" } else { "-" };
                [key, setting.default.unwrap_or_else(|| fallback.into()), setting.description]
            }),
        );
    }
    let mut packages: Vec<&str> =
        imports.iter().filter_map(|import| import.split(['/', '@']).next()).collect();
    packages.sort_unstable();
    packages.dedup();
    section(["IMPORTS"], (!packages.is_empty()).then(|| [packages.join(", ")]).into_iter());
    let mark = |version: &Version| {
        if version.digest == summary.digest { "current" } else { "" }.to_string()
    };
    section(
        ["VERSION", "SIZE", "INSTALLED", ""],
        versions.iter().map(|it| [it.label(), size(it.size), it.installed_at.clone(), mark(it)]),
    );
    warnings.iter().for_each(|warning| terminal::warning(warning));
    warn_of_problem(&summary);
}

fn section<const N: usize>(header: [&str; N], rows: impl ExactSizeIterator<Item = [String; N]>) {
    if rows.len() > 0 {
        terminal::line("");
        terminal::table(header, rows);
    }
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
