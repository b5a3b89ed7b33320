//! `install`, and what is said whenever a plugin moves to another version.

use std::path::Path;

use clap::Args;
use reqwest::Method;
use serde_json::Value;
use tenon_registry::oci::Reference;
use tenon_types::text::size;
use tenon_types::view::{Canary, Difference, Installed, PluginSummary, Shift};
use tenon_types::{CanaryShare, Code, Origin, PluginName, Result, Signer, Wanted};

use crate::address::{Address, ComponentFile, blame};
use crate::catalog::CatalogFlag;
use crate::client::Client;
use crate::keys;
use crate::terminal::{self, Spinner, count};

#[derive(Args)]
pub(crate) struct Install {
    /// A file, a URL, an oci:// reference, or NAME[@RANGE] in a catalog
    source: String,
    /// The plugin's name [default: the one in its manifest, or else its file's]
    #[arg(long)]
    name: Option<PluginName>,
    #[command(flatten)]
    catalog: CatalogFlag,
    #[command(flatten)]
    rollout: Rollout,
}

/// How a new version comes into use.
#[derive(Args)]
pub(super) struct Rollout {
    /// Who has to have signed it, from now on: a public key's file, a fingerprint, or `none`
    #[arg(long, value_name = "KEY")]
    pub(super) signer: Option<String>,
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

pub(super) struct Upload<'a> {
    pub(super) file: ComponentFile,
    pub(super) name: Option<&'a PluginName>,
    pub(super) origin: Option<&'a Origin>,
    pub(super) is_download: bool,
}

impl Install {
    pub(super) async fn run(self, client: &Client) -> Result<()> {
        let Self { source, name, catalog, rollout } = self;
        let address = Address::parse(&source, Path::new(""), catalog.url()?.as_ref())?;
        let may_be_name = address.origin().is_none() && source.parse::<Wanted>().is_ok();
        let fetched = address.fetch().await.map_err(|error| match error.code {
            Code::NotFound if may_be_name => {
                error.hint("to install by name, give --catalog or set TENON_CATALOG")
            }
            Code::NotFound
                if matches!(address, Address::File(_)) && source.parse::<Reference>().is_ok() =>
            {
                error.hint(format!("for a registry, write oci://{source}"))
            }
            _ => error,
        })?;
        let (file, name, origin) = (fetched.file, name.as_ref(), address.origin());
        let is_download = matches!(address, Address::Remote(_));
        let upload = Upload { file, name, origin, is_download };
        let reply = rollout.send(client, upload, "Replaced").await.map_err(blame(&source))?;
        client.show(&reply, "", |installed: Installed| {
            let PluginSummary { name, workspaces, .. } = &installed.plugin.summary;
            if workspaces.is_empty() && !rollout.dry_run {
                let flag = client.workspace.flag();
                terminal::hint(&format!("to offer its tools, run `tenon enable {name}{flag}`"));
            }
        })
    }
}

impl Rollout {
    /// Tells a person what happened, and gives the reply for a program.
    pub(super) async fn send(
        &self,
        client: &Client,
        upload: Upload<'_>,
        moved: &str,
    ) -> Result<Value> {
        let (&Self { canary, dry_run, .. }, Upload { file, name, origin, is_download }) =
            (self, &upload);
        let signer =
            self.signer.as_ref().map(|key| keys::signer(key, Path::new(""))).transpose()?;
        let spinner =
            Spinner::start(format!("Compiling {} ({})", file.name, size(file.bytes.len() as u64)));
        let request = (client.request(Method::POST, &["plugins"]))
            .query(&[("name", name.map(|name| &**name)), ("file_name", Some(&file.name))])
            .query(&[("allow_missing_imports", self.allow_missing_imports), ("dry_run", dry_run)])
            .query(&[("downloaded", is_download)])
            .query(&[("canary", canary)])
            .query(&[("signer", signer)])
            .query(origin);
        let reply = client.ask(request.body(file.bytes.clone())).await?;
        drop(spinner);
        let installed: Installed = client.part(&reply, "")?;
        match (client.json, dry_run) {
            (true, _) => {}
            (_, true) => rehearsal(&installed),
            _ => report(&installed, moved),
        }
        if canary.is_some() && !client.json && !dry_run {
            let name = &installed.plugin.summary.name;
            terminal::hint(&format!(
                "`tenon plugin inspect {name}` shows how it fares; end it with `promote` or `rollback`"
            ));
        }
        Ok(reply)
    }
}

/// `moved` is the word for a change from one version to another.
pub(crate) fn report(installed: &Installed, moved: &str) {
    let Installed { plugin, previous, .. } = installed;
    let PluginSummary { name, digest, canary, .. } = &plugin.summary;
    let is_service = plugin.manifest.as_ref().is_some_and(|it| it.service.is_some());
    let tools = count(plugin.tools.len(), if is_service { "method" } else { "tool" });
    let now = plugin.summary.label();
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

fn details(Installed { plugin, previous, changes }: &Installed) {
    if let (None, Signer::Key(key)) = (previous, plugin.summary.signer) {
        terminal::line(format_args!("  signed by {key}, as its upgrades have to be"));
    }
    for Difference { shift, subject, name, after, .. } in changes {
        let mark = match shift {
            Shift::Added => '+',
            Shift::Removed => '-',
            Shift::Changed => '~',
        };
        let required = if after["required"] == true { " (required)" } else { "" };
        terminal::line(format_args!("  {mark} {subject}: {name}{required}"));
    }
    let (summary, current) =
        (&plugin.summary, plugin.versions.iter().find(|it| it.digest == plugin.summary.digest));
    if summary.canary.is_none() && current.is_some_and(|version| version.signer != summary.signer) {
        terminal::warning(&format!(
            "its next version still has to be {}",
            summary.signer.in_words()
        ));
    }
    if changes.iter().any(|it| it.shift == Shift::Added && it.subject == "request") {
        terminal::warning("it asks for more than before, and no grant grows by itself");
    }
    plugin.warnings.iter().for_each(|warning| terminal::warning(warning));
}
