//! `inspect`: an installed plugin, or a file.

use clap::Args;
use reqwest::Method;
use serde_json::json;
use tenon_kernel::Settings;
use tenon_types::text::size;
use tenon_types::view::{Canary, PluginDetails, Version};
use tenon_types::{Capabilities, Manifest, Origin, PluginName, Result};

use super::{some_of, warn_of_problem};
use crate::client::Client;
use crate::commands::call::print_tools;
use crate::options::Options;
use crate::scratch::Scratch;
use crate::{address, terminal};

#[derive(Args)]
pub(crate) struct Inspect {
    /// An installed plugin's name, or a component by its path, URL or oci:// reference, which needs no host
    #[arg(value_name = "NAME|FILE|URL")]
    subject: String,
    /// Also print each tool's schemas
    #[arg(long)]
    schemas: bool,
}

impl Inspect {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        if let Ok(name) = self.subject.parse::<PluginName>() {
            let client = Client::new(options)?;
            let reply = client.ask(client.request(Method::GET, &["plugins", &name])).await?;
            return client.show(&reply, "", |plugin| self.print(&plugin, true));
        }
        let file = address::component(&self.subject).await?;
        let plugin =
            Scratch::with(options, Settings::default(), async |it| it.install(file, true).await)
                .await;
        let plugin = plugin.map_err(|error| error.context(&self.subject))?;
        if options.json {
            terminal::json(&plugin)
        } else {
            self.print(&plugin, false)
        }
        Ok(())
    }

    fn print(&self, plugin: &PluginDetails, is_installed: bool) {
        let PluginDetails { summary, manifest, imports, contracts, tools, warnings, versions } =
            plugin;
        let current = versions.iter().find(|version| version.digest == summary.digest);
        let (bytes, built_in) = (
            size(current.map_or(0, |it| it.size)),
            if summary.built_in { ", built in" } else { "" },
        );
        terminal::line(format_args!("{} {}, {bytes}{built_in}", summary.name, summary.label()));
        if !summary.description.is_empty() {
            terminal::line(&summary.description);
        }
        let signer = current.map(|it| it.signer).unwrap_or_default();
        terminal::line(format_args!("Signer: {signer}"));
        if summary.signer != signer {
            terminal::line(format_args!(
                "Its next version has to be {}",
                summary.signer.in_words()
            ));
        }
        if let Some(Origin { catalog, wanted }) = &summary.origin {
            terminal::line(format_args!("From: {wanted} in {catalog}"));
        }
        terminal::line(format_args!("Contracts: {}", terminal::list(contracts)));
        if is_installed {
            terminal::line(format_args!("Enabled in: {}", some_of(&summary.workspaces)));
        }
        if let Some(Canary { version, share, calls, other_calls }) = &summary.canary {
            terminal::line(format_args!(
                "Canary: {} takes {share}; {calls}, against {other_calls}",
                version.label()
            ));
        }
        terminal::line("");
        print_tools(tools);
        section(
            ["CAPABILITY", "IMPORTED", "ASKS FOR", "REASON"],
            capabilities(manifest.as_ref(), imports),
        );
        let settings =
            manifest.iter().flat_map(|manifest| &manifest.config).map(|(key, setting)| {
                let fallback = if setting.required { "(required)" } else { "-" };
                [
                    key.clone(),
                    setting.default.clone().unwrap_or_else(|| fallback.into()),
                    setting.description.clone(),
                ]
            });
        section(["SETTING", "DEFAULT", "DESCRIPTION"], settings.collect());
        let secrets = manifest.iter().flat_map(|manifest| &manifest.secrets);
        let secret = secrets
            .map(|(name, it)| [name.to_string(), yes_or_no(it.required), it.description.clone()]);
        section(["SECRET", "REQUIRED", "DESCRIPTION"], secret.collect());
        let mut packages: Vec<&str> =
            imports.iter().filter_map(|import| import.split(['/', '@']).next()).collect();
        packages.sort_unstable();
        packages.dedup();
        section(
            ["IMPORTS"],
            (!packages.is_empty()).then(|| [packages.join(", ")]).into_iter().collect(),
        );
        let row = |it: &Version| {
            let mark = match &it.withdrawn {
                _ if it.digest == summary.digest => "current".into(),
                Some(reason) => format!("withdrawn: {reason}"),
                None => String::new(),
            };
            [it.label(), size(it.size), it.signer.short(), it.installed_at.clone(), mark]
        };
        section(
            ["VERSION", "SIZE", "SIGNER", "INSTALLED", ""],
            versions.iter().filter(|_| is_installed).map(row).collect(),
        );
        for tool in tools.iter().filter(|_| self.schemas) {
            let schemas = json!({ "arguments": tool.input_schema, "result": tool.output_schema });
            terminal::line(format_args!("\n{}: {schemas:#}", tool.name));
        }
        warnings.iter().for_each(|warning| terminal::warning(warning));
        warn_of_problem(summary);
    }
}

/// What it could use beside what it asks for. A language's runtime may import what no tool uses.
fn capabilities(manifest: Option<&Manifest>, imports: &[String]) -> Vec<[String; 4]> {
    let Capabilities { network, files, tools, models, sandboxes, process, events } =
        manifest.map(|it| it.capabilities.clone()).unwrap_or_default();
    let asked = [
        (
            "network",
            "wasi:http/outgoing-handler",
            network.map(|it| (terminal::list(it.hosts), it.reason)),
        ),
        ("files", "wasi:filesystem/preopens", files.map(|it| (it.access.to_string(), it.reason))),
        ("tools", "tenon:host/tools", tools.map(|it| (terminal::list(it.names), it.reason))),
        ("models", "tenon:host/models", models.map(|it| (terminal::list(it.names), it.reason))),
        ("events", "", events.map(|it| (terminal::list(it.names), it.reason))),
        (
            "sandboxes",
            "tenon:sandbox/leases",
            sandboxes.map(|it| (terminal::list(it.names), it.reason)),
        ),
        (
            "process",
            "tenon:sandbox/process",
            process
                .map(|it| (terminal::list(it.commands.values().map(|it| it.target())), it.reason)),
        ),
    ];
    let row = |(name, interface, asked): (&str, &str, Option<(String, String)>)| {
        // Events come to it, and so need no import.
        let is_imported = match interface {
            "" => asked.is_some(),
            _ => imports.iter().any(|import| import.starts_with(interface)),
        };
        let (what, reason) =
            asked.or_else(|| is_imported.then(|| ("nothing".into(), String::new())))?;
        Some([name.into(), yes_or_no(is_imported), what, reason])
    };
    asked.into_iter().filter_map(row).collect()
}

fn yes_or_no(truth: bool) -> String {
    if truth { "yes" } else { "no" }.into()
}

fn section<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) {
    if !rows.is_empty() {
        terminal::line("");
        terminal::table(header, rows);
    }
}
