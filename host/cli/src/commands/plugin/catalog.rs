//! `index` and `search`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use tenon_registry::Package;
use tenon_registry::catalog::{FILE_NAME, Index};
use tenon_registry::remote::Catalog;
use tenon_types::text::size;
use tenon_types::{Error, Result};

use crate::catalog::CatalogFlag;
use crate::options::Options;
use crate::{input, project, terminal};

const DEEPEST: usize = 8;

#[derive(Args)]
pub(crate) struct MakeIndex {
    /// A folder with .wasm files in it or beneath it
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

#[derive(Args)]
pub(crate) struct Search {
    /// Looked for in names and descriptions; with none, all is listed
    words: Vec<String>,
    #[command(flatten)]
    catalog: CatalogFlag,
}

impl MakeIndex {
    pub(super) fn run(self, options: &Options) -> Result<()> {
        let mut index = Index::default();
        for path in components_in(&self.folder, DEEPEST)? {
            let within = path.strip_prefix(&self.folder).unwrap_or(&path).to_string_lossy();
            let added = Package::parse(input::file(&path.to_string_lossy())?.into())
                .and_then(|package| index.add(&within, &package));
            added.map_err(|error| error.context(path.display()))?;
        }
        let (path, versions) = (self.folder.join(FILE_NAME), index.releases().count());
        if versions == 0 {
            return Err(Error::not_found(format!("{} has no .wasm file", self.folder.display())));
        }
        if std::fs::read(&path).is_ok_and(|old| Index::parse(&old).is_err()) {
            return Err(Error::conflict(format!("{} is not a catalog's index", path.display()))
                .hint("move it away, so that it is not lost"));
        }
        project::save(&path, format!("{:#}\n", json!(index)).as_bytes())?;
        let plugins = index.search(&[]).len();
        if options.json {
            let path = path.to_string_lossy();
            terminal::json(&json!({ "path": path, "plugins": plugins, "versions": versions }));
        } else {
            let (plugins, versions) =
                (terminal::count(plugins, "plugin"), terminal::count(versions, "version"));
            terminal::line(format_args!("Wrote {}: {versions} of {plugins}", path.display()));
        }
        Ok(())
    }
}

/// In order, and without what is hidden.
fn components_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    if depth == 0 {
        return Err(Error::invalid(format!(
            "{} lies over {DEEPEST} folders deep",
            folder.display()
        )));
    }
    let entries = folder.read_dir().and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<PathBuf> = entries
        .map_err(|cause| Error::invalid(format!("cannot list {}: {cause}", folder.display())))?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(components_in(&path, depth - 1)?);
        } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("wasm")) {
            found.push(path);
        }
    }
    Ok(found)
}

impl Search {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let url = self.catalog.url()?.ok_or_else(|| {
            Error::invalid("no catalog is named").hint("give --catalog, or set TENON_CATALOG")
        })?;
        let found = Catalog::open(&url).await?.search(&self.words);
        if options.json {
            terminal::json(&json!(found));
            return Ok(());
        }
        let rows = found.plugins.into_iter().map(|it| {
            [it.name.to_string(), it.version, size(it.size), it.signer.short(), it.description]
        });
        let header = ["PLUGIN", "VERSION", "SIZE", "SIGNER", "DESCRIPTION"];
        terminal::table_or("No plugin of the catalog matches", header, rows);
        Ok(())
    }
}
