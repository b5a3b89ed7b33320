//! `test`: a project's cases, in the real runtime.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use clap::Args;
use serde::Serialize;
use serde_json::json;
use tenon_egress::{Exchange, Tape};
use tenon_kernel::Settings;
use tenon_registry::Package;
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::quoted;
use tenon_types::{Access, Error, Grant, LogLine, Reason, Result, SecretName};

use crate::address::ComponentFile;
use crate::cases::{Case, Cases};
use crate::contract::{self, Suite};
use crate::grant_flags::GrantFlags;
use crate::options::Options;
use crate::project::{self, Built, Project, Purpose};
use crate::scratch::{Scratch, find_tool};
use crate::toml_file::Source;
use crate::{built_ins, input, terminal};

const RECORDING: SizeLimit = SizeLimit { what: "a recording", bytes: 256 * MIB, flag: None };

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

#[derive(Default, Serialize)]
struct Verdict {
    name: String,
    fault: Option<String>,
    recorded: usize,
    replayed: usize,
    logs: Vec<LogLine>,
}

/// Plays a case's requests back, or records them.
struct Deck {
    tape: Arc<Tape>,
    folder: PathBuf,
    records_anew: bool,
    /// Why no request may be sent.
    obstacle: Option<String>,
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

impl Deck {
    async fn judge(&self, scratch: &Scratch, tool: &str, case: Case) -> Result<Verdict> {
        let path = self.folder.join(case.file_name());
        let recording =
            (path.exists() && !self.records_anew).then(|| read_recording(&path)).transpose()?;
        let is_live = recording.is_none() && self.obstacle.is_none();
        let advice = if recording.is_some() {
            Some("if that is as it should be, run with --record")
        } else {
            self.obstacle.as_deref()
        };
        self.tape.begin(if is_live { None } else { Some(recording.unwrap_or_default()) });
        let outcome = scratch.call(tool, case.arguments).await;
        let is_whole = self.tape.is_whole();
        let (exchanges, unknown) = self.tape.end();
        // Even where the plugin has coped, or the case expects an error.
        let unknown = unknown.map(|request| {
            format!("there is no recording of {request}\nhint: {}", advice.unwrap_or_default())
        });
        let fault = unknown.or_else(|| case.expectation.fault_in(&outcome.result));
        let is_kept = is_live && fault.is_none() && is_whole;
        if !is_whole && fault.is_none() {
            terminal::warning(&format!(
                "a request of `{}` got no answer, so nothing is recorded",
                case.name
            ));
        }
        if is_kept && !exchanges.is_empty() {
            project::save(&path, format!("{:#}\n", json!(exchanges)).as_bytes())?;
        } else if is_kept && path.exists() {
            std::fs::remove_file(&path)
                .map_err(|it| Error::internal(format_args!("delete {}", path.display()), it))?;
        }
        let (recorded, replayed) =
            (if is_kept { exchanges.len() } else { 0 }, if is_live { 0 } else { exchanges.len() });
        Ok(Verdict { name: case.name, fault, recorded, replayed, logs: outcome.logs })
    }
}

fn read_recording(path: &Path) -> Result<Vec<Exchange>> {
    serde_json::from_str(&input::text(&path.to_string_lossy(), RECORDING)?).map_err(|fault| {
        Error::invalid(format!("{} is not a recording: {fault}", path.display()))
            .hint("run with --record to replace it")
    })
}

impl Verdict {
    fn print(&self) {
        let note = match (self.recorded, self.replayed) {
            (0, 0) => String::new(),
            (0, replayed) => format!(" ({} replayed)", terminal::count(replayed, "request")),
            (recorded, _) => format!(" ({} recorded)", terminal::count(recorded, "request")),
        };
        terminal::line(format_args!(
            "{:<4}  {}{note}",
            if self.fault.is_some() { "FAIL" } else { "ok" },
            self.name
        ));
        if let Some(fault) = &self.fault {
            let logs = self.logs.iter().filter(|line| !fault.contains(line.message.trim()));
            let logs =
                logs.map(|line| format!("\n{} {}", terminal::label(line.level), line.message));
            terminal::line(format_args!(
                "      {}",
                (fault.clone() + &logs.collect::<String>()).replace('\n', "\n      ")
            ));
        }
    }
}

fn conclude(verdicts: Vec<Verdict>, as_json: bool) -> Result<()> {
    let (all, failed) = (
        terminal::count(verdicts.len(), "case"),
        verdicts.iter().filter(|it| it.fault.is_some()).count(),
    );
    if failed > 0 {
        let value = as_json.then(|| Box::new(json!({ "cases": verdicts })));
        return Err(Error {
            value,
            ..Error::tool_failed(Reason::Error, format!("{failed} of {all} failed"))
        });
    }
    if as_json {
        terminal::json(&json!({ "cases": verdicts }))
    } else {
        terminal::line(format_args!("{all} passed"))
    }
    Ok(())
}
