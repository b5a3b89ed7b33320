use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tenon_types::{Result, random};

use super::{Whom, cell, cells, entries, items, table};
use crate::client::Client;
use crate::methods::{Instance, Methods};
use crate::terminal;

#[derive(Args)]
pub(crate) struct Gameplay {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show your points, level, badges and pets
    Status,
    /// Adopt a pet, whose species is drawn by lot
    Adopt { name: String },
    /// Feed, bathe, play with or heal a pet
    Care {
        #[arg(value_parser = ["feed", "bathe", "play", "heal"], ignore_case = true)]
        action: String,
        /// [default: your only one]
        pet: Option<String>,
    },
    /// List the best players
    Leaderboard {
        /// [default: by experience]
        game: Option<String>,
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// List what has changed your points, or as an admin another's
    Ledger {
        #[command(flatten)]
        whose: Whom,
    },
    /// List all players
    Players,
    /// Give a player points, or take some
    #[command(allow_negative_numbers = true)]
    Grant {
        #[arg(requires = "whom")]
        amount: i32,
        #[command(flatten)]
        player: Whom,
        #[arg(long, value_name = "TEXT", default_value = "grant")]
        reason: String,
        /// With it, running this again never pays twice
        #[arg(long, value_name = "ID")]
        request: Option<String>,
    },
    /// Show the rules, which `tenon enable gameplay --config` changes
    Rules,
}

impl Gameplay {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = Methods::of(client, "gameplay", self.instance);
        match self.action {
            Action::Status => service.show("status", json!({}), print_status).await,
            Action::Adopt { name } => {
                service.show("adopt", json!({ "name": name }), print_status).await
            }
            Action::Care { action, pet } => {
                service
                    .show(
                        "care",
                        json!({ "action": action.to_lowercase(), "pet": pet }),
                        print_status,
                    )
                    .await
            }
            Action::Leaderboard { game, limit } => {
                let print = table("Nobody has scored yet.", ["rank", "name", "score"]);
                service.show("leaderboard", json!({ "game": game, "limit": limit }), print).await
            }
            Action::Ledger { whose } => {
                let entries =
                    service.pages("ledger", json!({ "player": whose.id(client).await? })).await?;
                client.show(
                    &entries,
                    "",
                    table("No entries.", ["at", "amount", "balance", "reason", "request"]),
                )
            }
            Action::Players => {
                let print = table(
                    "Nobody has played yet.",
                    ["name", "level", "experience", "points", "id"],
                );
                client.show(&service.pages("players", json!({})).await?, "", print)
            }
            Action::Grant { amount, player, reason, request } => {
                let (player, request) =
                    (player.id(client).await?, request.unwrap_or(hex::encode(random::<8>()?)));
                let print = |it: Value| {
                    terminal::line(format_args!(
                        "{} now has {} points",
                        cell(&it["id"]),
                        it["points"]
                    ))
                };
                service.show("grant", json!({ "player": player, "request": request, "amount": amount, "reason": reason }), print).await
            }
            Action::Rules => service.show("rules", json!({}), print_rules).await,
        }
    }
}

fn print_status(status: Value) {
    let [points, level, experience, left] =
        cells(&status, ["points", "level", "experience", "left_today"]);
    terminal::line(format_args!(
        "Level {level}, with {experience} experience and {points} points. Games can give {left} more today."
    ));
    let badges = Vec::from_iter(entries(&status["badges"]).map(|(name, _)| name));
    if !badges.is_empty() {
        terminal::line(format_args!("Badges: {}", terminal::list(badges)));
    }
    let fields = ["name", "species", "mood", "food", "cleanliness", "fun", "health"];
    table("No pet. `tenon gameplay adopt NAME` gets one.", fields)(status["pets"].clone());
}

/// As they would be set.
fn print_rules(rules: Value) {
    fn written(rule: &Value) -> String {
        match rule {
            Value::Object(badge) if badge.get("count").is_some_and(Value::is_string) => {
                cells(rule, ["count", "least"]).join(":")
            }
            Value::Object(_) => {
                terminal::list(entries(rule).map(|(name, it)| format!("{name}:{}", written(it))))
            }
            Value::Array(_) => terminal::list(items(rule)),
            _ => cell(rule),
        }
    }
    terminal::table(
        ["RULE", "VALUE"],
        entries(&rules).map(|(name, rule)| [name.clone(), written(rule)]),
    );
}
