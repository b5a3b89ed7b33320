//! `test`: a project's cases, in the real runtime.

mod deck;
mod verdict;

use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use clap::Args;
use tenon_kernel::Settings;
use tenon_registry::Package;
use tenon_types::text::quoted;
use tenon_types::{Access, Error, Grant, Result, SecretName};

use self::deck::Deck;
use self::verdict::{Verdict, conclude};
use crate::address::ComponentFile;
use crate::cases::Cases;
use crate::contract::{self, Suite};
use crate::grant_flags::GrantFlags;
use crate::options::Options;
use crate::project::{Built, Project, Purpose};
use crate::scratch::{Scratch, find_tool};
use crate::toml_file::Source;
use crate::{built_ins, input};

#[derive(Args)]
#[command(
    after_help = "A case's HTTP is recorded in recordings/ the first time that it passes, and replayed from then on. \
    Recording takes secrets from the environment variables of their names."
)]
pub(crate) struct Test {
    /// The plugin's folder, or one within it; for a sandbox driver, also its .wasm file
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Test one of the sandbox drivers that are built in
    #[arg(long, value_name = "NAME", conflicts_with = "folder")]
    built_in: Option<String>,
    /// Run only the cases whose names hold this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    case: String,
    /// Send every request, and replace the recordings
    #[arg(long)]
    record: bool,
    /// Send no request: one that has no recording fails
    #[arg(long, conflicts_with = "record")]
    offline: bool,
    #[command(flatten)]
    grant: GrantFlags,
}

impl Test {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        if let Some(component) = self.given_component()? {
            return self.check_driver(component, options).await;
        }
        let project = Project::find(&self.folder)?;
        if project.manifest()?.0.driver.is_some() {
            return self
                .check_driver(project.build(Purpose::Trying).await?.component, options)
                .await;
        }
        let Cases { config, files, mut cases } =
            Cases::read(&Source::load(&project.folder.join("tests.toml").to_string_lossy())?)?;
        cases.retain(|case| case.name.contains(&self.case));
        if cases.is_empty() {
            return Err(Error::not_found("there is no case to run")
                .hint("see the [[case]] tables in tests.toml"));
        }
        let mut given = Grant { config, ..Grant::default() };
        given.extend(self.grant.into_grant()?);
        let Built { manifest, component } = project.build(Purpose::Trying).await?;
        let mut grant = manifest.requests(&given);
        grant.extend(given);
        if let Some(name) = manifest.secrets.keys().find(|name| grant.config.contains_key(&***name))
        {
            return Err(Error::invalid(format!(
                "`{name}` is a secret, and as a setting it could end up in a recording"
            ))
            .hint(format!("set {name} in the environment")));
        }

        let is_needed =
            |variable: &str| manifest.secrets.get(variable).is_none_or(|it| it.required);
        let unset: Vec<_> = grant
            .secrets
            .iter()
            .filter(|(variable, name)| {
                is_needed(variable) && input::secret_from_environment(name).is_none()
            })
            .map(|(_, name)| name)
            .collect();
        let obstacle = match unset[..] {
            _ if self.offline => Some("run the case once without --offline".into()),
            [] => None,
            _ => Some(format!(
                "to record it, set {} in the environment",
                quoted(unset.iter().map(|name| &***name))
            )),
        };
        let deck = Deck {
            tape: Arc::default(),
            folder: project.folder.join("recordings"),
            records_anew: self.record,
            obstacle,
        };
        let built_ins = if grant.tools.is_empty() { Vec::new() } else { built_ins::all()? };
        let settings = Settings { tape: Some(deck.tape.clone()), built_ins, ..Settings::default() };
        let work = async |scratch: &Scratch| {
            scratch
                .install(ComponentFile { name: manifest.name.to_string(), bytes: component }, false)
                .await?;
            put_files(scratch, &files).await?;
            // With one or without, the plugin finds a placeholder, and so a replay is like its recording.
            let value_of = |name: &SecretName| {
                Ok(input::secret_from_environment(name)
                    .unwrap_or_else(|| format!("no value of {name}").into()))
            };
            let tools = scratch.enable(&manifest.name, grant, value_of).await?;
            let mut verdicts = Vec::new();
            for case in cases {
                let tool = find_tool(&tools, &manifest.name, &case.tool)
                    .map_err(|it| it.context(format_args!("case `{}`", case.name)))?;
                let verdict = deck.judge(scratch, tool, case).await?;
                if !options.json {
                    verdict.print();
                }
                verdicts.push(verdict);
            }
            Ok(verdicts)
        };
        conclude(Scratch::with(options, settings, work).await?, options.json)
    }

    fn given_component(&self) -> Result<Option<Bytes>> {
        match &self.built_in {
            Some(name) => built_ins::component(name).map(Some),
            None if self.folder.extension().is_some_and(|it| it.eq_ignore_ascii_case("wasm")) => {
                Ok(Some(input::file(&self.folder.to_string_lossy())?.into()))
            }
            None => Ok(None),
        }
    }

    /// Its requests are real: a recording could not tell whether a sandbox keeps the contract.
    async fn check_driver(self, component: Bytes, options: &Options) -> Result<()> {
        let manifest = Package::parse(component.clone())?.manifest;
        let Some((traits, manifest)) = manifest.and_then(|it| Some((it.driver.clone()?, it)))
        else {
            return Err(Error::invalid("that is no sandbox driver").hint("name a project's folder"));
        };
        let config = contract::SETTINGS.map(|(key, value)| (key.into(), value.into())).into();
        let mut given = Grant { config, ..Grant::default() };
        given.extend(self.grant.into_grant()?);
        let mut grant = manifest.requests(&given);
        grant.extend(given);
        let work = async |scratch: &Scratch| {
            scratch
                .install(ComponentFile { name: manifest.name.to_string(), bytes: component }, false)
                .await?;
            let value_of = |name: &SecretName| {
                let unset = || Error::invalid(format!("set {name} in the environment"));
                input::secret_from_environment(name).ok_or_else(unset)
            };
            scratch.enable(&manifest.name, grant, value_of).await?;
            let (suite, mut verdicts) = (Suite::new(scratch, &manifest.name, &traits)?, Vec::new());
            for (name, case) in
                suite.cases().into_iter().filter(|(name, _)| name.contains(&self.case))
            {
                let fault = case(&suite).await.err().map(|error| error.with_hint());
                let verdict = Verdict { name: name.into(), fault, ..Verdict::default() };
                if !options.json {
                    verdict.print();
                }
                verdicts.push(verdict);
            }
            Ok(verdicts)
        };
        conclude(Scratch::with(options, Settings::default(), work).await?, options.json)
    }
}

async fn put_files(
    scratch: &Scratch,
    files: &std::collections::BTreeMap<String, String>,
) -> Result<()> {
    let folder = scratch.kernel.files(&scratch.admin, &scratch.workspace, Access::Write).await?;
    for (path, text) in files {
        let mut draft = folder.draft(path).await?;
        draft.write(text.as_bytes()).await?;
        draft.finish().await?;
    }
    Ok(())
}
