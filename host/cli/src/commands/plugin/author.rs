//! `new` and `build`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;
use tenon_types::text::size;
use tenon_types::{Digest, Error, PluginName, Result};

use crate::options::Options;
use crate::project::{self, Built, Language, Project, Purpose};
use crate::terminal;

#[derive(Args)]
pub(crate) struct New {
    /// The plugin's name, and that of its new folder
    name: PluginName,
    /// The language to write it in
    #[arg(long, ignore_case = true)]
    lang: Language,
    /// What it is
    #[arg(long, ignore_case = true, default_value = "tool")]
    kind: Kind,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Tool,
    Provider,
    Workflow,
    Service,
}

impl Kind {
    fn templates(self, language: Language) -> Result<&'static [&'static str]> {
        let only_rust = |kind| {
            Error::invalid(format!("only Rust has an SDK for {kind}")).hint("use `--lang rust`")
        };
        match (self, language) {
            (Self::Tool, Language::Rust) => Ok(&["rust", "all"]),
            (Self::Tool, Language::Python) => Ok(&["python", "all"]),
            (Self::Tool, Language::TypeScript) => Ok(&["ts", "all"]),
            (Self::Provider, Language::Rust) => Ok(&["provider"]),
            (Self::Workflow, Language::Rust) => Ok(&["workflow"]),
            (Self::Service, Language::Rust) => Ok(&["service"]),
            (Self::Provider, _) => Err(only_rust("providers")),
            (Self::Workflow, _) => Err(only_rust("workflows")),
            (Self::Service, _) => Err(only_rust("services")),
        }
    }
}

#[derive(Args)]
pub(crate) struct Build {
    /// The plugin's folder, or one within it
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Where to write the component [default: NAME.wasm in that folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl New {
    pub(super) fn run(self, options: &Options) -> Result<()> {
        let Self { name, lang, kind } = self;
        project::create(Path::new(&*name), &name, lang, kind.templates(lang)?)?;
        if options.json {
            terminal::json(&json!({ "created": name }));
        } else {
            terminal::line(format_args!("Created the plugin {name}"));
            let next = match kind {
                Kind::Tool | Kind::Service => "test",
                Kind::Provider | Kind::Workflow => "build",
            };
            terminal::hint(&format!("to try it, run `cd {name} && tenon plugin {next}`"));
        }
        Ok(())
    }
}

impl Build {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let project = Project::find(&self.folder)?;
        let Built { manifest, component } = project.build(Purpose::Publishing).await?;
        let path = self.output.unwrap_or_else(|| project.component_path(&manifest));
        project::save_built(&path, &component)?;
        let (digest, bytes) = (Digest::of(&component), component.len() as u64);
        if options.json {
            let (name, version) = (manifest.name, manifest.version);
            terminal::json(
                &json!({ "name": name, "version": version, "path": path.to_string_lossy(), "digest": digest, "size": bytes }),
            );
        } else {
            let path = terminal::path(&path);
            terminal::line(format_args!(
                "Built {path}: version {} ({}), {}",
                manifest.version,
                digest.short(),
                size(bytes)
            ));
        }
        Ok(())
    }
}
