//! `install`, and what is said whenever a plugin moves to another version.

use clap::Args;
use reqwest::Method;
use tenon_types::text::size;
use tenon_types::view::{Canary, Difference, Installed, PluginSummary, Shift};
use tenon_types::{CanaryShare, Code, PluginName, Result};

use crate::client::Client;
use crate::input;
use crate::terminal::{self, Spinner, count};

#[derive(Args)]
pub(crate) struct Install {
    /// A component, by its path or URL
    #[arg(value_name = "FILE|URL")]
    source: String,
    /// The plugin's name [default: the one in its manifest, or else its file's]
    #[arg(long)]
    name: Option<PluginName>,
    /// Accept imports that this host lacks; calls that reach one fail
    #[arg(long)]
    allow_missing_imports: bool,
    /// Give it this share of the calls, such as 10%, and withdraw it if it fails more often
    #[arg(long, value_name = "SHARE")]
    canary: Option<CanaryShare>,
    /// Check it and show what would change, but change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let Self { source, name, allow_missing_imports, canary, dry_run } = self;
        let file = input::component(&source).await?;
        let spinner =
            Spinner::start(format!("Compiling {} ({})", file.name, size(file.bytes.len() as u64)));
        let request = (client.request(Method::POST, &["plugins"]))
            .query(&[("name", name.as_deref()), ("file_name", Some(&file.name))])
            .query(&[("allow_missing_imports", allow_missing_imports), ("dry_run", dry_run)])
            .query(&[("canary", canary)]);
        let reply =
            client.ask(request.body(file.bytes)).await.map_err(|error| match error.code {
                Code::InvalidComponent => error.context(&source),
                _ => error,
            })?;
        drop(spinner);
        client.show(&reply, "", |installed: Installed| {
            let PluginSummary { name, workspaces, .. } = &installed.plugin.summary;
            if dry_run {
                return rehearsal(&installed);
            }
            report(&installed, "Replaced");
            if workspaces.is_empty() {
                let flag = client.workspace.flag();
                terminal::hint(&format!("to offer its tools, run `tenon enable {name}{flag}`"));
            } else if canary.is_some() {
                terminal::hint(&format!(
                    "`tenon plugin inspect {name}` shows how it fares; end it with `promote` or `rollback`"
                ));
            }
        })
    }
}

/// `moved` is the word for a change from one version to another.
pub(crate) fn report(installed: &Installed, moved: &str) {
    let Installed { plugin, previous, .. } = installed;
    let PluginSummary { name, digest, tool_count, canary, .. } = &plugin.summary;
    let (now, tools) = (plugin.summary.label(), count(*tool_count, "tool"));
    terminal::line(match (previous, canary) {
        (_, Some(Canary { version, share, .. })) => {
            format!(
                "{share} of the calls to {name} now go to {}, and the rest to {now}",
                version.label()
            )
        }
        (None, _) => format!("Installed {name} {now}, with {tools}"),
        (Some(previous), _) if previous.digest == *digest => format!("{name} is already at {now}"),
        (Some(previous), _) => {
            format!("{moved} {name}: {} → {now}, with {tools}", previous.label())
        }
    });
    details(installed);
}

fn rehearsal(installed: &Installed) {
    let summary = &installed.plugin.summary;
    let new = summary.canary.as_ref().map_or_else(|| summary.label(), |it| it.version.label());
    terminal::line(match installed.previous.as_ref().map(|previous| previous.label()) {
        Some(old) if old == new => format!("{} is already at {new}", summary.name),
        Some(old) => format!("Would move {}: {old} → {new}", summary.name),
        None => format!("Would install {} {new}", summary.name),
    });
    details(installed);
}

fn details(Installed { plugin, changes, .. }: &Installed) {
    for Difference { shift, subject, name, after, .. } in changes {
        let mark = match shift {
            Shift::Added => '+',
            Shift::Removed => '-',
            Shift::Changed => '~',
        };
        let required = if after["required"] == true { " (required)" } else { "" };
        terminal::line(format_args!("  {mark} {subject}: {name}{required}"));
    }
    if changes.iter().any(|it| it.shift == Shift::Added && it.subject == "request") {
        terminal::warning("it asks for more than before, and no grant grows by itself");
    }
    plugin.warnings.iter().for_each(|warning| terminal::warning(warning));
}
