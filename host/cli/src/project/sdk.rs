//! The copy of an SDK that a project builds with. It is laid out as this repository is, so that the
//! paths within it hold.

use std::path::Path;

use tenon_types::{Error, Result};
use toml::{Table, Value};

use super::{Language, OWN_FOLDER, save};

static FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

/// The embedded files beneath `folder`, by their paths from there.
pub(super) fn files_in(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().filter_map(move |(path, text)| Some((path.strip_prefix(folder)?, *text)))
}

pub(super) fn provide(project: &Path, language: Language) -> Result<()> {
    let parts: &[&str] = match language {
        Language::Rust => &[
            "sdk/plugin/Cargo.toml",
            "sdk/plugin/src/",
            "sdk/plugin/base/",
            "sdk/plugin/macros/",
            "sdk/plugin/provider/",
            "sdk/plugin/sandbox/",
            "sdk/plugin/service/",
            "sdk/plugin/workflow/",
        ],
        Language::Python => &["sdk/plugin/python/"],
        Language::TypeScript => &["sdk/plugin/typescript/"],
    };
    let own = project.join(OWN_FOLDER);
    for part in parts.iter().chain(&["wit/"]) {
        files_in(part).try_for_each(|(rest, text)| {
            save(&own.join(format!("{part}{rest}")), text.as_bytes())
        })?;
    }
    if language == Language::Rust {
        save(&own.join("Cargo.toml"), cargo_workspace()?.as_bytes())?;
    }
    save(&own.join(".gitignore"), b"*\n")
}

/// The SDK's crates take their versions from a workspace, so they get ours with no other member.
fn cargo_workspace() -> Result<String> {
    let ours = files_in("Cargo.toml").next().and_then(|(_, text)| text.parse::<Table>().ok());
    let Some(Value::Table(mut workspace)) = ours.and_then(|mut ours| ours.remove("workspace"))
    else {
        return Err(Error::internal("provide the SDK", "its workspace is not embedded"));
    };
    workspace.remove("default-members");
    workspace.remove("exclude");
    let members = vec![
        "sdk/plugin",
        "sdk/plugin/base",
        "sdk/plugin/macros",
        "sdk/plugin/provider",
        "sdk/plugin/sandbox",
        "sdk/plugin/service",
        "sdk/plugin/workflow",
    ];
    workspace.insert("members".into(), members.into());
    Ok(Table::from_iter([("workspace".into(), workspace.into())]).to_string())
}
