//! A plugin's source folder: made from a template, and built into one file.

mod changes;
mod sdk;
mod sections;
mod template;
mod toolchain;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytes::Bytes;
use clap::ValueEnum;
use tenon_types::{Error, Manifest, Result};

pub(crate) use self::changes::Changes;
pub(crate) use self::template::create;
pub(crate) use self::toolchain::Purpose;
use crate::{input, terminal};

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
        let (manifest, text) = self.manifest()?;
        let docs = sections::wit_docs(&self.folder.join("wit"))?;
        sdk::provide(&self.folder, self.language)?;
        let mut component = input::file(&self.compile(purpose).await?.to_string_lossy())?;
        sections::append(&mut component, "tenon:manifest", &text);
        docs.inspect(|docs| sections::append(&mut component, "package-docs", docs));
        Ok(Built { manifest, component: component.into() })
    }

    pub(crate) fn manifest(&self) -> Result<(Manifest, Vec<u8>)> {
        let text = input::file(&self.folder.join(MANIFEST).to_string_lossy())?;
        Ok((Manifest::parse(&text)?, text))
    }

    pub(crate) fn component_path(&self, manifest: &Manifest) -> PathBuf {
        self.folder.join(format!("{}.wasm", manifest.name))
    }

    /// The file that `build` or `sign` has left, unless the source has changed since.
    pub(crate) fn finished_component(&self) -> Result<PathBuf> {
        let path = self.component_path(&self.manifest()?.0);
        let name = terminal::path(&path);
        let fault = match path.metadata().and_then(|it| it.modified()) {
            Ok(built) => match changes::saved_since(&self.folder, built) {
                Some(source) => format!("{name} is older than {}", terminal::path(&source)),
                None => return Ok(path),
            },
            Err(_) => format!("{name} has not been built"),
        };
        Err(Error::conflict(fault).hint("run `tenon plugin sign`, which builds it too"))
    }
}

/// Like [`save`], and with the time of this build even if it gave the same bytes.
pub(crate) fn save_built(path: &Path, bytes: &[u8]) -> Result<()> {
    save(path, bytes)?;
    let touched = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    touched.map_err(|cause| Error::internal(format_args!("write {}", path.display()), cause))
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
