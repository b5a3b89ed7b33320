use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tenon_types::Result;

use super::{cell, cells, confirm, entries, items, table};
use crate::client::Client;
use crate::methods::{Instance, Methods};
use crate::terminal;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const CHART_WIDTH: usize = 72;

#[derive(Args)]
pub(crate) struct Telemetry {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the devices that have sent readings, with their alerts
    #[command(alias = "ls")]
    List,
    /// Show a device's latest readings
    Show { device: String },
    /// Show a metric over time
    Query {
        device: String,
        /// As in battery.percent
        metric: String,
        /// A time in UTC, or how long ago [default: 24h]
        #[arg(long, value_name = "TIME")]
        from: Option<String>,
        /// The same [default: now]
        #[arg(long, value_name = "TIME")]
        to: Option<String>,
        /// The width of a window; 1ms gives each reading [default: one that gives up to 200]
        #[arg(long, value_name = "TIME")]
        step: Option<String>,
        /// Draw the means, in place of the table
        #[arg(long)]
        chart: bool,
    },
    /// Set, list and remove thresholds
    #[command(subcommand)]
    Alert(Alert),
}

#[derive(Subcommand)]
enum Alert {
    /// Raise an alert for each device whose metric passes a threshold
    #[command(allow_negative_numbers = true)]
    Set {
        name: String,
        /// As in battery.percent
        metric: String,
        #[arg(long, value_name = "N", required_unless_present = "below")]
        above: Option<f64>,
        #[arg(long, value_name = "N")]
        below: Option<f64>,
        /// How far back a value has to come for the alert to clear
        #[arg(long, value_name = "N", default_value_t = 0.0)]
        margin: f64,
    },
    /// List the rules
    #[command(alias = "ls")]
    List,
    /// Delete a rule
    #[command(alias = "rm")]
    Remove { name: String },
}

impl Telemetry {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = Methods::of(client, "telemetry", self.instance);
        match self.action {
            Action::List => {
                client.show(&service.pages("devices", json!({})).await?, "", print_devices)
            }
            Action::Show { device } => {
                service.show("latest", json!({ "device": device }), print_state).await
            }
            Action::Query { device, metric, from, to, step, chart } => {
                let arguments = json!({ "device": device, "metric": metric, "from": from, "to": to, "step": step });
                let print = |mut history: Value| match history["windows"].take() {
                    Value::Array(windows) if chart && !windows.is_empty() => print_chart(&windows),
                    windows => table(
                        "No readings in that time.",
                        ["at", "count", "mean", "min", "max", "last"],
                    )(windows),
                };
                service.show("query", arguments, print).await
            }
            Action::Alert(Alert::Set { name, metric, above, below, margin }) => {
                let rule = json!({ "name": name, "metric": metric, "above": above, "below": below, "margin": margin });
                service.show("set_alert", rule, confirm("Set", "name")).await
            }
            Action::Alert(Alert::List) => {
                let none = "No alerts. `tenon telemetry alert set` makes one.";
                service
                    .show(
                        "alerts",
                        json!({}),
                        table(none, ["name", "metric", "above", "below", "margin"]),
                    )
                    .await
            }
            Action::Alert(Alert::Remove { name }) => {
                service
                    .show("remove_alert", json!({ "name": name }), confirm("Removed", "name"))
                    .await
            }
        }
    }
}

fn print_devices(devices: Value) {
    let row = |it: &Value| {
        let ([name, reported_at], battery) =
            (cells(it, ["name", "reported_at"]), &it["metrics"]["battery.percent"]["value"]);
        [
            name,
            reported_at,
            cell(battery),
            terminal::list(entries(&it["alerts"]).map(|(name, _)| name)),
        ]
    };
    terminal::table_or(
        "No device has sent readings.",
        ["DEVICE", "REPORTED", "BATTERY", "ALERTS"],
        items(&devices).map(row),
    );
}

fn print_state(state: Value) {
    let row =
        |(metric, it): (&String, &Value)| [metric.clone(), cell(&it["value"]), cell(&it["at"])];
    terminal::table(["METRIC", "VALUE", "AT"], entries(&state["metrics"]).map(row));
    for (name, since) in entries(&state["alerts"]) {
        terminal::line(format_args!("The alert {name} has been raised since {}", cell(since)));
    }
}

/// A bar for each few windows. Time with no reading takes no room.
fn print_chart(windows: &[Value]) {
    let means = Vec::from_iter(windows.iter().filter_map(|it| it["mean"].as_f64()));
    let bars = means.chunks(means.len().div_ceil(CHART_WIDTH).max(1));
    let bars = Vec::from_iter(bars.map(|few| few.iter().sum::<f64>() / few.len() as f64));
    let [least, most] =
        [f64::min, f64::max].map(|pick| bars.iter().copied().reduce(pick).unwrap_or(0.0));
    let height =
        |mean: &f64| ((mean - least) / (most - least) * (BARS.len() - 1) as f64).round() as usize;
    terminal::line(String::from_iter(
        bars.iter().map(|mean| BARS[height(mean).min(BARS.len() - 1)]),
    ));
    let [first, last] = [0, windows.len() - 1].map(|place| cell(&windows[place]["at"]));
    terminal::line(format_args!(
        "The means go from {} to {}, between {first} and {last}",
        cell(&json!(least)),
        cell(&json!(most))
    ));
}
