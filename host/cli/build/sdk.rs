//! Puts the plugin SDKs and their templates into the binary, since they are on no registry.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

const SOURCES: [&str; 3] = ["Cargo.toml", "sdk/plugin", "wit"];

/// Writes `$OUT_DIR/sdk.rs`: an array of each file's path in the repository, and its text.
pub(crate) fn embed() -> anyhow::Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let mut entries = String::new();
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
        list(&root, source, &mut entries)?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("sdk.rs"), format!("[{entries}]"))?)
}

fn list(root: &Path, path: &str, entries: &mut String) -> anyhow::Result<()> {
    let whole = root.join(path);
    if whole.is_file() {
        return Ok(writeln!(entries, "({path:?}, include_str!({:?})),", whole.to_string_lossy())?);
    }
    let names =
        whole.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<anyhow::Result<Vec<String>>>()?;
    // What editors and linters leave behind.
    names.retain(|name| {
        !name.starts_with('.') && !["__pycache__", "node_modules"].contains(&name.as_str())
    });
    names.sort();
    names.iter().try_for_each(|name| list(root, &format!("{path}/{name}"), entries))
}
