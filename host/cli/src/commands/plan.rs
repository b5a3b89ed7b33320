use std::path::PathBuf;

use clap::Args;
use reqwest::Method;
use tenon_types::view::{Applied, Event, Plan};
use tenon_types::{Error, PluginName, Result};

use crate::client::Client;
use crate::plan_file::{self, Lock, Locking};
use crate::terminal::{self, Spinner, count};
use crate::toml_file::Source;

#[derive(Args)]
pub(crate) struct Apply {
    /// The file, or - for standard input
    #[arg(short, long, default_value = "tenon.toml")]
    file: String,
    #[arg(hide = true, conflicts_with = "file")]
    without_flag: Option<String>,
    /// Check everything and show the difference, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also remove, from the workspaces that the file names, what it does not name in them
    #[arg(long)]
    prune: bool,
    /// Look every URL, reference and range up again, and renew the lock file
    #[arg(long)]
    upgrade: bool,
    /// Refuse a source that the lock file does not pin
    #[arg(long, conflicts_with = "upgrade")]
    locked: bool,
}

#[derive(Args)]
pub(crate) struct Export {
    /// Also save the plugins' files in this folder, so that another host can apply the result
    #[arg(long, value_name = "DIR")]
    components: Option<PathBuf>,
}

impl Apply {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let Self { file, without_flag, dry_run, prune, upgrade, locked } = self;
        let file = without_flag.unwrap_or(file);
        let locking = match (upgrade, locked) {
            (true, _) => Locking::Renew,
            (_, true) => Locking::Frozen,
            _ => Locking::Follow,
        };
        let (source, mut lock) = (Source::load(&file)?, Lock::beside(&file, locking)?);
        let current =
            client.part(&client.ask(client.request(Method::GET, &["plan"])).await?, "")?;
        let plan = plan_file::read(&source, &current, &mut lock).await?;
        let new = plan.plugins.values().filter(|planned| planned.component.is_some()).count();
        let spinner =
            (new > 0).then(|| Spinner::start(format!("Compiling {}", count(new, "plugin"))));
        let request = client
            .request(Method::POST, &["plan"])
            .query(&[("dry_run", dry_run), ("prune", prune)]);
        let reply = client.ask(request.json(&plan)).await.map_err(|error| source.locate(error))?;
        drop(spinner);
        client.show(&reply, "", |applied| report(&applied, dry_run))?;
        match if dry_run { Ok(None) } else { lock.save() } {
            Ok(Some(path)) => terminal::remark(format_args!("Wrote {}", path.display())),
            Ok(None) => {}
            Err(error) => {
                terminal::warning(&format!("the plan is applied, but not locked: {error}"))
            }
        }
        Ok(())
    }
}

fn report(Applied { changes, unlisted, warnings }: &Applied, dry_run: bool) {
    changes.iter().for_each(|event| terminal::line(difference(event)));
    terminal::line(match (changes.len(), dry_run) {
        (0, _) => "No changes: the host matches the file".into(),
        (number, true) => format!("{} to make. This was a dry run", count(number, "change")),
        (number, false) => format!("Applied {}", count(number, "change")),
    });
    warnings.iter().for_each(|warning| terminal::warning(warning));
    if !unlisted.is_empty() {
        let lines: Vec<String> =
            unlisted.iter().map(|event| format!("  {}", heading(event))).collect();
        terminal::hint(&format!(
            "the host has more than the file names, so --prune would also do:\n{}",
            lines.join("\n")
        ));
    }
}

fn heading(Event { action, workspace, target, .. }: &Event) -> String {
    let place =
        workspace.as_ref().filter(|name| ***name != *target).map(|name| format!(" in {name}"));
    format!("{action} {target}{}", place.unwrap_or_default())
}

fn difference(event: &Event) -> String {
    let heading = heading(event);
    match (&event.before, &event.after) {
        (None, None) => format!("+ {heading}"),
        (None, Some(after)) => format!("+ {heading}: {after}"),
        (Some(before), None) => format!("- {heading}: {before}"),
        (Some(before), Some(after)) if before == after => format!("~ {heading}: a new value"),
        (Some(before), Some(after)) => format!("~ {heading}\n    was: {before}\n    now: {after}"),
    }
}

impl Export {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let reply = client.ask(client.request(Method::GET, &["plan"])).await?;
        let plan: Plan = client.part(&reply, "")?;
        let path = |name: &PluginName| Some(self.components.as_ref()?.join(format!("{name}.wasm")));
        for (name, path) in plan.plugins.keys().filter_map(|name| Some((name, path(name)?))) {
            let response =
                client.send(client.request(Method::GET, &["plugins", name, "component"])).await?;
            let bytes = response.bytes().await.map_err(|cause| client.unreachable(&cause))?;
            let folder = self.components.iter().try_for_each(std::fs::create_dir_all);
            let saved = folder.and_then(|()| std::fs::write(&path, bytes));
            saved.map_err(|cause| {
                Error::internal(format_args!("write {}", path.display()), cause)
            })?;
        }
        let text = plan_file::write(plan, |name| Some(path(name)?.to_string_lossy().into()))?;
        client.show(&reply, "", |_: Plan| terminal::document(text.trim_end()))
    }
}
