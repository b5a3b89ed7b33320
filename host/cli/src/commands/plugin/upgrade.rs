//! `outdated` and `upgrade`, for the plugins that came from a catalog.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use clap::Args;
use serde_json::{Value, json};
use tenon_registry::catalog::Release;
use tenon_registry::remote::Catalog;
use tenon_types::view::PluginSummary;
use tenon_types::{Code, Error, Origin, PluginName, Result};

use super::install::{Rollout, Upload};
use crate::address::LIMIT;
use crate::client::Client;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Upgrade {
    /// [default: all that came from a catalog]
    #[arg(value_name = "NAME")]
    names: Vec<PluginName>,
    /// Go beyond the range that was given at install, and from now on have none
    #[arg(long)]
    latest: bool,
    #[command(flatten)]
    rollout: Rollout,
}

/// A plugin beside what its catalog has now.
struct Standing {
    plugin: PluginSummary,
    origin: Origin,
    catalog: Rc<Catalog>,
}

impl Standing {
    /// A canary counts, or each run would start it again.
    fn current(&self) -> Option<&str> {
        let canary = self.plugin.canary.as_ref().map(|canary| &canary.version.version);
        canary.unwrap_or(&self.plugin.version).as_deref()
    }

    fn wanted(&self) -> Option<&Release> {
        self.if_newer(self.catalog.index.find(&self.origin.wanted).ok())
    }

    fn latest(&self) -> Option<&Release> {
        self.if_newer(self.catalog.index.latest(&self.origin.wanted.name)).or(self.wanted())
    }

    fn mention_withdrawn(&self) {
        let newest = self.catalog.index.find(&self.origin.wanted).ok();
        if let Some(Release { version, .. }) =
            newest.filter(|it| self.plugin.withdrawn.contains(&it.digest))
        {
            let name = &self.plugin.name;
            terminal::hint(&format!(
                "{name} {version} was withdrawn as a canary; only `install` takes it again"
            ));
        }
    }

    fn if_newer<'a>(&self, release: Option<&'a Release>) -> Option<&'a Release> {
        let current = self.current().and_then(|version| version.parse().ok());
        // Or a scheduled upgrade would give all the calls to what failed with a share of them.
        let release = release.filter(|release| !self.plugin.withdrawn.contains(&release.digest));
        release.filter(|release| current.is_none_or(|current| release.version > current))
    }
}

/// One plugin's failure, such as a catalog that is down, does not hold up the others.
#[derive(Default)]
struct Failures(Vec<Error>);

impl Failures {
    fn note<T>(&mut self, name: &PluginName, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.0.push(error.context(name))).ok()
    }

    fn finish(mut self) -> Result<()> {
        let last = self.0.pop();
        self.0.iter().for_each(terminal::error);
        last.map_or(Ok(()), Err)
    }
}

async fn survey(client: &Client, names: &[PluginName]) -> Result<(Vec<Standing>, Failures)> {
    let mut plugins = client.installed_plugins().await?;
    for name in names {
        let plugin = plugins.iter().find(|plugin| plugin.name == *name);
        let plugin =
            plugin.ok_or_else(|| Error::not_found(format!("there is no plugin `{name}`")))?;
        if plugin.origin.is_none() {
            return Err(Error::new(
                Code::Conflict,
                format!("`{name}` did not come from a catalog"),
            )
            .hint("`tenon plugin install` replaces it with a newer file"));
        }
    }
    plugins.retain(|plugin| names.is_empty() || names.contains(&plugin.name));

    let (mut catalogs, mut standings, mut failures) =
        (BTreeMap::new(), Vec::new(), Failures::default());
    for plugin in plugins {
        let Some(origin) = plugin.origin.clone() else { continue };
        if !catalogs.contains_key(&origin.catalog) {
            let open =
                async { Catalog::open(&Catalog::locate(&origin.catalog, Path::new(""))?).await };
            catalogs.insert(origin.catalog.clone(), open.await.map(Rc::new));
        }
        let catalog = failures.note(&plugin.name, catalogs[&origin.catalog].clone());
        standings.extend(catalog.map(|catalog| Standing { plugin, origin, catalog }));
    }
    Ok((standings, failures))
}

pub(super) async fn outdated(client: &Client) -> Result<()> {
    let (mut standings, failures) = survey(client, &[]).await?;
    let none = match standings.len() {
        0 => "No plugin came from a catalog",
        _ => "Each plugin from a catalog is up to date",
    };
    standings.retain(|standing| standing.latest().is_some());
    let version = |release: Option<&Release>| release.map(|it| it.version.to_string());
    if client.json {
        let entry = |it: &Standing| {
            let (wanted, latest) = (version(it.wanted()), version(it.latest()));
            json!({ "name": it.plugin.name, "current": it.current(), "wanted": wanted, "latest": latest, "origin": it.origin })
        };
        terminal::json(&json!({ "plugins": standings.iter().map(entry).collect::<Vec<_>>() }));
    } else if failures.0.is_empty() || !standings.is_empty() {
        let row = |it: &Standing| {
            let [current, wanted, latest] =
                [it.current().map(Into::into), version(it.wanted()), version(it.latest())]
                    .map(|version| version.unwrap_or_else(|| "-".into()));
            [
                it.plugin.name.to_string(),
                current,
                it.origin.wanted.range.to_string(),
                wanted,
                latest,
            ]
        };
        let header = ["PLUGIN", "CURRENT", "RANGE", "UPGRADE", "LATEST"];
        terminal::table_or(none, header, standings.iter().map(row));
    }
    failures.finish()
}

impl Upgrade {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        if self.rollout.signer.is_some() && self.names.len() != 1 {
            return Err(Error::invalid("--signer is for one plugin").hint("give its name"));
        }
        let (standings, mut failures) = survey(client, &self.names).await?;
        let mut upgraded = Vec::new();
        for standing in &standings {
            let (name, origin) = (&standing.plugin.name, &standing.origin);
            match (
                if self.latest { standing.latest() } else { standing.wanted() },
                standing.latest(),
            ) {
                (Some(release), _) => {
                    upgraded
                        .extend(failures.note(name, self.move_to(client, standing, release).await));
                }
                (None, Some(Release { version, .. })) => terminal::hint(&format!(
                    "{name} {version} is outside the range {}; --latest takes it",
                    origin.wanted.range
                )),
                (None, None) => standing.mention_withdrawn(),
            }
        }
        if client.json {
            terminal::json(&json!({ "upgraded": upgraded }));
        } else if upgraded.is_empty() && failures.0.is_empty() {
            terminal::line("Nothing to upgrade");
        }
        failures.finish()
    }

    async fn move_to(&self, client: &Client, standing: &Standing, to: &Release) -> Result<Value> {
        let mut origin = standing.origin.clone();
        if self.latest {
            origin.wanted.range = Default::default();
        }
        let spinner = terminal::Spinner::start(format!("Downloading {}", origin.wanted.name));
        let file =
            standing.catalog.fetch(&origin.wanted.name, to, LIMIT, &spinner.progress()).await?;
        drop(spinner);
        let upload = Upload {
            file,
            is_download: true,
            name: Some(&standing.plugin.name),
            origin: Some(&origin),
        };
        self.rollout.send(client, upload, "Upgraded").await
    }
}
