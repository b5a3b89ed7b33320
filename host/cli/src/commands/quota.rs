use std::str::FromStr;

use clap::{Args, Subcommand};
use reqwest::Method;
use tenon_types::text::size;
use tenon_types::view::Usage;
use tenon_types::{Rate, Result};

use crate::client::Client;
use crate::{grant_flags, terminal};

#[derive(Args)]
pub(crate) struct Quota {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show the limits, and what is in use [default]
    Show,
    /// Change some limits; the value `default` puts one back
    Set(Limits),
}

#[derive(Args)]
#[group(required = true)]
struct Limits {
    /// Files, threads and plugins' storage together [default: 10GiB]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| or_default(text, grant_flags::size))]
    storage: Option<OrDefault<u64>>,
    /// Calls at once [default: 256]
    #[arg(long, value_name = "N", value_parser = |text: &str| or_default(text, usize::from_str))]
    calls: Option<OrDefault<usize>>,
    /// Calls in a span of time, as in 100/s or 5000/h [default: none]
    #[arg(long, value_parser = rate)]
    rate: Option<OrDefault<Rate>>,
}

#[derive(Clone)]
struct OrDefault<T>(Option<T>);

fn or_default<T, E>(text: &str, read: impl Fn(&str) -> Result<T, E>) -> Result<OrDefault<T>, E> {
    (!text.eq_ignore_ascii_case("default")).then(|| read(text)).transpose().map(OrDefault)
}

fn rate(text: &str) -> Result<OrDefault<Rate>> {
    if text.eq_ignore_ascii_case("none") {
        Ok(OrDefault(None))
    } else {
        or_default(text, Rate::from_str)
    }
}

impl Quota {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let usage = || client.ask(client.in_workspace(Method::GET, &["quota"]));
        if let Some(Action::Set(Limits { storage, calls, rate })) = self.action {
            let before: tenon_types::Quota = client.part(&usage().await?, "quota")?;
            let quota = tenon_types::Quota {
                storage_bytes: storage.map_or(before.storage_bytes, |given| given.0),
                calls: calls.map_or(before.calls, |given| given.0),
                rate: rate.map_or(before.rate, |given| given.0),
            };
            client.send(client.in_workspace(Method::PUT, &["quota"]).json(&quota)).await?;
        }
        client.show(&usage().await?, "", |usage: Usage| {
            let rate = usage.quota.rate.map_or("none".into(), |rate| rate.to_string());
            let rows = [
                ["storage".into(), size(usage.storage_limit), size(usage.storage_used)],
                [
                    "calls at once".into(),
                    usage.calls_limit.to_string(),
                    usage.calls_running.to_string(),
                ],
                ["rate".into(), rate, "-".into()],
            ];
            terminal::table(["QUOTA", "LIMIT", "IN USE"], rows);
        })
    }
}
