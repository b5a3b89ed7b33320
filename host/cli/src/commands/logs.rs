//! Call records and the audit log, which are read in the same way.

use std::time::Duration;

use clap::Args;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_client::{Method, Request};
use tenon_types::text::size;
use tenon_types::view::{AuditEntry, CallFacts, CallRecord, Event, Filter, Page};
use tenon_types::{Code, LogLine, PluginName, Result, Timestamp};
use tokio::sync::watch;

use crate::client::Client;
use crate::grant_flags::duration;
use crate::options::Options;
use crate::terminal;

const LARGEST_PAGE: usize = 1000;
const CALL_HEADER: &str = "ENDED                     TOOL                   OUTCOME               TIME    MEMORY  PLUGIN        WHO";
const AUDIT_HEADER: &str =
    "WHEN                      WHO                  WORKSPACE  ACTION               WHAT";
const POLL: Duration = Duration::from_millis(250);

#[derive(Args)]
pub(crate) struct Logs {
    /// Only calls of these tools
    #[arg(long, value_name = "GLOB")]
    tool: Option<String>,
    /// Only calls of this plugin's tools
    #[arg(long, value_name = "NAME", conflicts_with = "tool")]
    plugin: Option<String>,
    /// Only calls that ended so: ok, failed, cancelled, trap, timeout, forbidden, …
    #[arg(long)]
    outcome: Option<String>,
    /// Only calls that sent a request to this host
    #[arg(long)]
    host: Option<String>,
    /// Only calls that policy denied, or whose plugin was denied something
    #[arg(long)]
    denied: bool,
    /// Also print what the plugins printed
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    span: Span,
}

#[derive(Args)]
#[command(
    after_help = "For a host administrator it is the whole host's, unless -w names a workspace."
)]
pub(crate) struct Audit {
    /// Only these actions, as in 'secret.*'
    #[arg(long, value_name = "GLOB")]
    action: Option<String>,
    #[command(flatten)]
    span: Span,
}

#[derive(Args)]
struct Span {
    /// Only this person or token
    #[arg(long, alias = "user", value_name = "NAME")]
    who: Option<String>,
    /// From then on: an age such as 2h, or a time in UTC such as 2026-01-31T09:30
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Timestamp>,
    /// Up to then
    #[arg(long, value_name = "TIME", value_parser = moment, conflicts_with = "follow")]
    until: Option<Timestamp>,
    /// How many of the newest to print
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(..=100_000))]
    limit: u32,
    /// Go on printing new ones; with --json, one on each line
    #[arg(short, long)]
    follow: bool,
}

fn moment(text: &str) -> Result<Timestamp> {
    duration(text).map(|age| Timestamp::now() - age).or_else(|_| text.parse())
}

impl Logs {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let Self { tool, plugin, outcome, host, denied, verbose, span } = self;
        let name = tool.or(plugin.map(|plugin| format!("{plugin}_*")));
        let filter =
            Filter { name, outcome, host, denied: denied.then_some(true), ..Filter::default() };
        let client = &Client::new(options)?;
        let request = || client.in_workspace(Method::GET, &["calls"]);
        span.print(client, options, request, filter, CALL_HEADER, |record| {
            call_line(&record, verbose)
        })
        .await
    }
}

impl Audit {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let filter = || Filter { name: self.action.clone(), ..Filter::default() };
        let client = &Client::new(options)?;
        if !options.names_workspace() {
            let request = || client.request(Method::GET, &["audit"]);
            match self
                .span
                .print(client, options, request, filter(), AUDIT_HEADER, audit_line)
                .await
            {
                Err(error) if error.code == Code::Forbidden => {}
                printed => return printed,
            }
        }
        let request = || client.in_workspace(Method::GET, &["audit"]);
        self.span.print(client, options, request, filter(), AUDIT_HEADER, audit_line).await
    }
}

impl Span {
    async fn print<T: DeserializeOwned>(
        &self,
        client: &Client,
        options: &Options,
        request: impl Fn() -> Request,
        filter: Filter,
        header: &str,
        line: impl Fn(T) -> String,
    ) -> Result<()> {
        let filter =
            Filter { who: self.who.clone(), since: self.since, until: self.until, ..filter };
        let page = async |filter: Filter| -> Result<Page<Value>> {
            client.part(&client.ask(request().query(&filter)).await?, "")
        };
        let wanted = self.limit as usize;
        let (mut entries, mut before, mut after) = (Vec::new(), None, 0);
        loop {
            let limit = Some((wanted - entries.len()).clamp(1, LARGEST_PAGE));
            let older = page(Filter { before, limit, ..filter.clone() }).await?;
            (before, after) = (older.older, after.max(older.newer));
            entries.splice(..0, older.entries.into_iter().take(wanted));
            if before.is_none() || entries.len() >= wanted {
                break;
            }
        }
        if options.json && !self.follow {
            terminal::json(&json!({ "entries": entries }));
            return Ok(());
        }
        if entries.is_empty() && !self.follow {
            terminal::remark("Nothing matches.");
        } else if !options.json {
            terminal::aside(header);
        }
        loop {
            for entry in &entries {
                let is_read = match options.json {
                    true => terminal::json_line(entry),
                    false => terminal::try_line(line(client.part(entry, "")?)),
                };
                if !is_read {
                    return Ok(());
                }
            }
            if !self.follow {
                return Ok(());
            }
            if entries.len() < LARGEST_PAGE {
                tokio::time::sleep(POLL).await;
            }
            let newer =
                page(Filter { after: Some(after), limit: Some(LARGEST_PAGE), ..filter.clone() })
                    .await?;
            (entries, after) = (newer.entries, newer.newer);
        }
    }
}

/// Prints the calls that end from now on, with their logs, of whichever plugin `running` names.
pub(super) async fn follow_plugin(
    options: &Options,
    running: watch::Receiver<Option<PluginName>>,
) -> Result<()> {
    let client = &Client::new(options)?;
    let page = async |filter: Filter| -> Result<Page<CallRecord>> {
        client.part(
            &client.ask(client.in_workspace(Method::GET, &["calls"]).query(&filter)).await?,
            "",
        )
    };
    let mut after = page(Filter { limit: Some(1), ..Filter::default() }).await?.newer;
    loop {
        tokio::time::sleep(POLL).await;
        let Page { entries, newer, .. } =
            page(Filter { after: Some(after), limit: Some(LARGEST_PAGE), ..Filter::default() })
                .await?;
        let is_its = |record: &&CallRecord| {
            record.facts.tool.split('_').next() == running.borrow().as_deref()
        };
        entries.iter().filter(is_its).for_each(|record| terminal::line(call_line(record, true)));
        after = newer;
    }
}

/// Whatever a plugin wrote is kept to indented lines, so that it cannot pass for a record.
fn call_line(CallRecord { at, duration_us, facts, .. }: &CallRecord, verbose: bool) -> String {
    let CallFacts {
        actor,
        tool,
        digest,
        via,
        outcome,
        error,
        peak_memory,
        hosts,
        denials,
        logs,
        ..
    } = facts;
    let time = format!("{:.1?}", Duration::from_micros(*duration_us));
    let memory = if *peak_memory == 0 { "-".into() } else { size(*peak_memory) };
    let digest = digest.map_or("-".into(), |digest| digest.short());
    let mut line = format!(
        "{at}  {tool:<22} {outcome:<17} {time:>8} {memory:>9}  {digest:<12}  {}",
        actor.who
    );
    line.extend(via.iter().map(|parent| format!(" via {parent}")));
    line.extend((!hosts.is_empty()).then(|| format!("  → {}", hosts.join(" "))));
    // An error repeats a guest's last words.
    let is_said = |line: &LogLine| {
        error.as_ref().is_some_and(|error| {
            error.contains(line.message.trim()) || line.message.contains("RUST_BACKTRACE")
        })
    };
    let error = error
        .iter()
        .filter(|error| !denials.contains(error))
        .map(|error| format!("error: {error}"));
    let logs = logs
        .iter()
        .filter(|line| verbose && !is_said(line))
        .map(|line| format!("{} {}", terminal::label(line.level), line.message));
    let details = denials.iter().map(|denial| format!("denied: {denial}")).chain(error).chain(logs);
    [line].into_iter().chain(details).collect::<Vec<_>>().join("\n").replace('\n', "\n    ")
}

fn audit_line(AuditEntry { at, actor, event, .. }: AuditEntry) -> String {
    let Event { action, workspace, target, before, after } = event;
    let detail = match (before, after) {
        (None, None) => String::new(),
        (Some(before), None) => format!(": was {before}"),
        (Some(before), Some(after)) if before != after => format!(": {before} → {after}"),
        (_, Some(after)) => format!(": {after}"),
    };
    let (who, place) = (actor.who, terminal::list(workspace));
    format!("{at}  {who:<20} {place:<10} {action:<20} {target}{detail}").replace('\n', " ")
}
