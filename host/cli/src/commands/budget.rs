use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::json;
use tenon_types::model::{self, Money, Period, Spent};
use tenon_types::view::ModelSummary;
use tenon_types::{BudgetName, ModelName, Result};

use crate::client::Client;
use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Budget {
    /// Set a budget, or replace the one of that name
    Set(Set),
    /// List the budgets, with what has been spent of each
    #[command(alias = "ls")]
    List,
    /// Remove a budget
    #[command(alias = "rm")]
    Remove { name: BudgetName },
}

#[derive(Args)]
pub(crate) struct Set {
    name: BudgetName,
    /// The limit for each day in UTC, in the currency of the models' prices
    #[arg(long, value_name = "AMOUNT", required_unless_present = "monthly")]
    daily: Option<Money>,
    /// The limit for each calendar month
    #[arg(long, value_name = "AMOUNT", conflicts_with = "daily")]
    monthly: Option<Money>,
    /// Let requests go on past it
    #[arg(long)]
    warn: bool,
    /// For one person, as `tenon usage --by person` names them, or with '*' for each
    #[arg(long, group = "scope")]
    person: Option<String>,
    /// For one token, or with '*' for each
    #[arg(long, group = "scope", value_name = "ID")]
    token: Option<String>,
    /// For one model
    #[arg(long, group = "scope", value_name = "NAME")]
    model: Option<ModelName>,
}

impl Budget {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Set(Set { name, daily, monthly, warn, person, token, model }) => {
                let period = if daily.is_some() { Period::Daily } else { Period::Monthly };
                let limit = daily.or(monthly).unwrap_or_default();
                let budget = model::Budget { limit, period, warn, person, token, model };
                client
                    .send(client.in_workspace(Method::PUT, &["budgets", &name]).json(&budget))
                    .await?;
                warn_of_free_models(client, &budget).await?;
                client.show(&json!(budget), "", |it: model::Budget| {
                    terminal::line(format_args!("{name} is now {it}"))
                })
            }
            Self::List => {
                let reply = client.ask(client.in_workspace(Method::GET, &["budgets"])).await?;
                client.show(&reply, "budgets", |budgets: Vec<Spent>| {
                    let row = |Spent { name, budget, spent }| {
                        let mark = if spent >= budget.limit { "reached" } else { "" };
                        [name, budget.to_string(), spent.to_string(), mark.into()]
                    };
                    terminal::table_or(
                        "No budgets.",
                        ["BUDGET", "LIMIT", "SPENT", ""],
                        budgets.into_iter().map(row),
                    );
                })
            }
            Self::Remove { name } => {
                client.send(client.in_workspace(Method::DELETE, &["budgets", &name])).await?;
                client.show(&json!({ "removed": name }), "removed", |name: String| {
                    terminal::line(format_args!("Removed {name}"))
                })
            }
        }
    }
}

async fn warn_of_free_models(client: &Client, budget: &model::Budget) -> Result<()> {
    let reply = client.ask(client.in_workspace(Method::GET, &["models"])).await?;
    let mut models: Vec<ModelSummary> = client.part(&reply, "models")?;
    models.retain(|it| {
        it.settings.prices.is_none() && budget.model.as_ref().is_none_or(|own| *own == it.name)
    });
    if !models.is_empty() {
        let names = terminal::list(models.iter().map(|model| &model.name));
        terminal::warning(&format!(
            "a model with no --price costs nothing, so this does not bound {names}"
        ));
    }
    Ok(())
}
