//! The built-in `web-search` plugin. All that differs between services is in [`service`].

mod service;

use std::fmt;
use std::io::Read as _;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_plugin::http::{self, Deadline};
use tenon_plugin::{Context, Reply, Result, config, ensure, invalid, tool};

use crate::service::Service;

tenon_plugin::manifest!();

const PATIENCE: Duration = Duration::from_secs(25);
const LARGEST_ANSWER_MIB: usize = 4;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// What to look for.
    #[schemars(length(min = 1, max = 400))]
    query: String,
    /// The most results to give.
    #[serde(default = "usual_limit")]
    #[schemars(range(min = 1, max = 20))]
    limit: usize,
    /// Only pages from the last day, week, month or year.
    within: Option<Period>,
}

fn usual_limit() -> usize {
    8
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Period {
    Day,
    Week,
    Month,
    Year,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    /// Best first.
    results: Vec<Page>,
}

#[derive(Serialize, JsonSchema)]
struct Page {
    title: String,
    url: String,
    /// A passage from the page.
    snippet: String,
}

/// Searches the web, and gives each page's title, URL and a passage from it.
#[tool(read_only)]
fn query(#[arguments] search: Search) -> Result<Reply<Found>> {
    if search.query.trim().is_empty() {
        return Err(invalid!("the query is blank"));
    }
    let base = service::address(&config::require::<String>("url")?)?;
    let service = config::get("service")?.unwrap_or_else(|| Service::at(&base));
    let mut request = service.request(&base, config::get("SEARCH_KEY")?, &search)?;
    request.extensions_mut().insert(Deadline::after(PATIENCE));

    let (head, body) = http::send(request)?.into_parts();
    ensure!(head.status.is_success(), service.explain(head.status, &head.headers));
    let (mut answer, most) = (Vec::new(), LARGEST_ANSWER_MIB << 20);
    body.take(most as u64 + 1).read_to_end(&mut answer)?;
    ensure!(answer.len() <= most, "{service} answered with more than {LARGEST_ANSWER_MIB} MiB");

    let answer = serde_json::from_slice(&answer)
        .with_context(|| format!("the answer of {base} is not {service}'s JSON"))?;
    let mut results = service.pages(&answer)?;
    results.truncate(search.limit);
    Ok(Reply::displayed(Found { results }))
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = |(Page { title, url, snippet }, rank): (&Page, usize)| {
            format!("{rank}. {title}\n   {url}\n   {snippet}")
        };
        match self.results.iter().zip(1..).map(entry).collect::<Vec<_>>() {
            entries if entries.is_empty() => f.write_str("Nothing was found."),
            entries => f.write_str(&entries.join("\n\n")),
        }
    }
}
