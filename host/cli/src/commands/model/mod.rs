mod add;
mod detect;
mod test;

use clap::Subcommand;
use reqwest::Method;
use tenon_types::view::ModelSummary;
use tenon_types::{ModelName, Result};

use crate::client::Client;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Model {
    /// Give a name to a vendor's model, or replace the one of that name
    Add(Box<add::Add>),
    /// List a workspace's models
    #[command(alias = "ls")]
    List,
    /// Send a model one small request
    Test(test::Test),
    /// Find vendors' keys in the environment, and servers on this machine
    Detect(detect::Detect),
    /// Remove a model, and stop its requests
    #[command(alias = "rm")]
    Remove { name: ModelName },
}

impl Model {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Add(command) => command.run(client).await,
            Self::Test(command) => command.run(client).await,
            Self::Detect(command) => command.run(client).await,
            Self::List => {
                let reply = client.ask(client.in_workspace(Method::GET, &["models"])).await?;
                client.show(&reply, "models", |models: Vec<ModelSummary>| list(&models))
            }
            Self::Remove { name } => {
                client.send(client.in_workspace(Method::DELETE, &["models", &name])).await?;
                let removed = serde_json::json!({ "removed": name });
                client.show(&removed, "removed", |name: String| {
                    terminal::line(format_args!("Removed {name}"))
                })
            }
        }
    }
}

fn list(models: &[ModelSummary]) {
    let row = |ModelSummary { name, settings: it, .. }: &ModelSummary| {
        [
            name.to_string(),
            it.provider.to_string(),
            it.model.clone(),
            it.prices.map_or("-".into(), |prices| format!("{} / {}", prices.input, prices.output)),
            terminal::list(&it.fallbacks),
            terminal::list(&it.secret),
            terminal::list(&it.base_url),
        ]
    };
    let header = ["MODEL", "PROVIDER", "ID", "PRICE", "FALLBACKS", "SECRET", "URL"];
    terminal::table_or(
        "No models. `tenon model detect` looks for some",
        header,
        models.iter().map(row),
    );
    for (name, problem) in models.iter().filter_map(|it| Some((&it.name, it.problem.as_ref()?))) {
        terminal::warning(&format!("{name}: {problem}"));
    }
}
