//! A plugin's source folder: made from a template, and built into one file.

mod changes;
mod sdk;
mod sections;
mod template;
mod toolchain;

use std::path::{Path, PathBuf};

use bytes::Bytes;
use clap::ValueEnum;
use tenon_types::{Error, Manifest, Result};

pub(crate) use self::changes::Changes;
pub(crate) use self::template::create;
pub(crate) use self::toolchain::Purpose;
use crate::input;

const MANIFEST: &str = "plugin.toml";
/// Where Tenon keeps its own files in a project.
const OWN_FOLDER: &str = ".tenon";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Language {
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(name = "ts", alias = "typescript")]
    TypeScript,
}

pub(crate) struct Project {
    pub(crate) folder: PathBuf,
    language: Language,
}

pub(crate) struct Built {
    pub(crate) manifest: Manifest,
    pub(crate) component: Bytes,
}

impl Project {
    /// The project that `start` lies in.
    pub(crate) fn find(start: &Path) -> Result<Self> {
        let whole = start
            .canonicalize()
            .map_err(|it| Error::invalid(format!("cannot open {}: {it}", start.display())))?;
        let folder =
            whole.ancestors().find(|folder| folder.join(MANIFEST).is_file()).ok_or_else(|| {
                Error::not_found(format!(
                    "there is no {MANIFEST} in {} or above it",
                    whole.display()
                ))
                .hint("make a plugin with `tenon plugin new NAME --lang rust|python|ts`")
            })?;
        let marks = [
            ("Cargo.toml", Language::Rust),
            ("plugin.py", Language::Python),
            ("plugin.ts", Language::TypeScript),
        ];
        let (_, language) =
            marks.into_iter().find(|(mark, _)| folder.join(mark).is_file()).ok_or_else(|| {
                Error::invalid(format!(
                    "{} has no Cargo.toml, plugin.py or plugin.ts to build",
                    folder.display()
                ))
            })?;
        Ok(Self { folder: folder.into(), language })
    }

    /// The toolchain's own messages go to standard error.
    pub(crate) async fn build(&self, purpose: Purpose) -> Result<Built> {
        // First, since a typo should not wait for a compiler.
        let text = input::file(&self.folder.join(MANIFEST).to_string_lossy())?;
        let manifest = Manifest::parse(&text)?;
        let docs = sections::wit_docs(&self.folder.join("wit"))?;
        sdk::provide(&self.folder, self.language)?;
        let mut component = input::file(&self.compile(purpose).await?.to_string_lossy())?;
        sections::append(&mut component, "tenon:manifest", &text);
        docs.inspect(|docs| sections::append(&mut component, "package-docs", docs));
        Ok(Built { manifest, component: component.into() })
    }
}

/// Leaves a file alone that is as it should be, so that no toolchain sees a change. Otherwise whoever
/// reads it gets the old or the new, and never half.
pub(crate) fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    if std::fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let draft = path.with_file_name(format!(".tenon-draft-{}", std::process::id()));
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let saved = folder
        .and_then(|()| std::fs::write(&draft, bytes))
        .and_then(|()| std::fs::rename(&draft, path));
    saved.map_err(|cause| Error::internal(format_args!("write {}", path.display()), cause))
}
