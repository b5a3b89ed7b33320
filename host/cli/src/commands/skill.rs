use std::collections::BTreeMap;
use std::fs::DirEntry;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use clap::{Args, Subcommand};
use serde::Deserialize;
use serde_json::{Value, json};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::text::truncate;
use tenon_types::{Code, Error, Result};

use crate::client::Client;
use crate::methods::{Instance, Methods};
use crate::{input, local_files, terminal};

const INSTRUCTIONS: &str = "SKILL.md";
const MOST_FILES: usize = 400;
/// It goes in one call, as base64. Packed, it may hold more.
const LARGEST: SizeLimit =
    SizeLimit { what: "a skill or its archive", bytes: 11 * MIB, flag: None };

#[derive(Args)]
pub(crate) struct Skill {
    #[command(flatten)]
    instance: Instance,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Add skills, or new versions of them
    Add {
        /// A skill's folder or ZIP archive, a folder of such folders, or a SKILL.md by itself
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// List the skills
    #[command(alias = "ls")]
    List,
    /// Print a skill's instructions, and list its files
    Show {
        name: String,
        /// [default: the one that agents get]
        #[arg(long, value_name = "N")]
        version: Option<u32>,
    },
    /// List a skill's versions
    Versions { name: String },
    /// Make a version the one that agents get
    Activate { name: String, version: u32 },
    /// Delete a skill with all its versions
    #[command(aliases = ["rm", "delete"])]
    Remove {
        name: String,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    version: u32,
    description: String,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
    description: String,
    files: BTreeMap<String, Value>,
    added_by: String,
    added_at: String,
}

#[derive(Deserialize)]
struct Loaded {
    #[serde(flatten)]
    skill: Listed,
    instructions: String,
    files: Vec<String>,
}

impl Skill {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let service = &Methods::of(client, "skills", self.instance);
        match self.action {
            Action::Add { paths } => add(service, &paths).await,
            Action::List => service.show("list", json!({}), print_skills).await,
            Action::Show { name, version } => {
                service.show("load", json!({ "name": name, "version": version }), print_skill).await
            }
            Action::Versions { name } => {
                service.show("versions", json!({ "name": name }), print_versions).await
            }
            Action::Activate { name, version } => {
                let print = |it: Listed| {
                    terminal::line(format_args!(
                        "Agents now get version {} of {}",
                        it.version, it.name
                    ))
                };
                service.show("activate", json!({ "name": name, "version": version }), print).await
            }
            Action::Remove { name, yes } => {
                terminal::make_sure(
                    yes,
                    &format!("Delete the skill {name} with all its versions?"),
                )?;
                service.call::<Value>("remove", json!({ "name": name })).await?;
                client.show(&json!({ "removed": name }), "removed", |name: String| {
                    terminal::line(format_args!("Removed {name}"))
                })
            }
        }
    }
}

/// One that is at fault fails alone.
async fn add(service: &Methods<'_>, paths: &[PathBuf]) -> Result<()> {
    let (bundles, mut added, mut failed) =
        (Vec::from_iter(paths.iter().flat_map(|it| bundles_in(it))), Vec::new(), Vec::new());
    for path in &bundles {
        match async { service.call::<Value>("add", arguments_for(path)?).await }.await {
            Ok(skill) => {
                if added.iter().any(|it: &Value| it["name"] == skill["name"]) {
                    terminal::warning(&format!(
                        "{} has the name of an earlier one, and replaces it",
                        terminal::path(path)
                    ));
                }
                added.push(skill);
            }
            Err(error)
                if matches!(error.code, Code::InvalidArguments | Code::TooLarge)
                    || !path.exists() =>
            {
                failed.push(error.context(terminal::path(path)));
            }
            Err(error) => return Err(error),
        }
    }
    service.client.show(&json!({ "skills": added }), "skills", |skills: Vec<Value>| {
        for skill in skills {
            let (name, version) = (skill["name"].as_str().unwrap_or_default(), &skill["version"]);
            terminal::line(match skill["is_new"] == true {
                true => format!("Added {name}, version {version}"),
                false => format!("{name} is unchanged, at version {version}"),
            });
        }
    })?;
    if bundles.len() == 1 || failed.is_empty() {
        return failed.pop().map_or(Ok(()), Err);
    }
    failed.iter().for_each(|error| terminal::warning(&error.message));
    Err(Error::invalid(format!("{} of {} skills could not be added", failed.len(), bundles.len())))
}

/// The path itself, unless it is a folder of skills.
fn bundles_in(path: &Path) -> Vec<PathBuf> {
    let mut inner: Vec<PathBuf> =
        entries(path).map(|it| it.path()).filter(|it| is_skill(it)).collect();
    inner.sort();
    if is_skill(path) || inner.is_empty() { vec![path.into()] } else { inner }
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> {
    folder.read_dir().into_iter().flatten().flatten()
}

fn is_skill(folder: &Path) -> bool {
    entries(folder).any(|it| it.file_name().eq_ignore_ascii_case(INSTRUCTIONS))
}

fn arguments_for(path: &Path) -> Result<Value> {
    let read = |file: &Path| input::file_within(&file.to_string_lossy(), LARGEST);
    if !path.is_dir() {
        let bytes = read(path)?;
        let base64 = BASE64_STANDARD.encode(&bytes);
        return Ok(match bytes.starts_with(b"PK") {
            true => json!({ "archive": base64 }),
            false => {
                if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(INSTRUCTIONS)) {
                    terminal::aside(
                        "This adds that file alone. Give its folder to add the files beside it.",
                    );
                }
                json!({ "files": [{ "path": INSTRUCTIONS, "base64": base64 }] })
            }
        });
    }
    if !is_skill(path) {
        return Err(Error::invalid(format!("it has no {INSTRUCTIONS}")));
    }
    let (mut files, mut total) = (Vec::new(), 0);
    for (file, path) in local_files::beneath(path, MOST_FILES, |_| true)? {
        let (bytes, mode) = (read(&file)?, file.metadata().map_or(0, |it| it.permissions().mode()));
        total += bytes.len() as u64;
        LARGEST.check(total)?;
        files.push(json!({ "path": path, "base64": BASE64_STANDARD.encode(bytes), "executable": mode & 0o100 != 0 }));
    }
    Ok(json!({ "files": files }))
}

fn print_skills(skills: Vec<Listed>) {
    let row = |it: Listed| [it.name, it.version.to_string(), truncate(&it.description, 200).into()];
    let none = "No skills yet. `tenon skill add FOLDER` adds one.";
    terminal::table_or(none, ["SKILL", "VERSION", "DESCRIPTION"], skills.into_iter().map(row));
}

fn print_skill(Loaded { skill, instructions, files }: Loaded) {
    terminal::line(format_args!("{}, version {}", skill.name, skill.version));
    terminal::fields([
        ("description", Some(skill.description)),
        ("files", Some(terminal::list(files))),
    ]);
    terminal::line(format_args!("\n{instructions}"));
}

fn print_versions(versions: Vec<Version>) {
    let row = |it: Version| {
        [
            it.version.to_string(),
            it.added_at,
            it.added_by,
            it.files.len().to_string(),
            truncate(&it.description, 120).into(),
        ]
    };
    terminal::table(
        ["VERSION", "ADDED", "BY", "FILES", "DESCRIPTION"],
        versions.into_iter().map(row),
    );
}
