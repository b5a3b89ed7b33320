//! A catalog, on a web server or in a folder.

use std::path::Path;

use clap::Args;
use tenon_registry::Package;
use tenon_registry::catalog::{FILE_NAME, Index, LIMIT, Release};
use tenon_types::limits::{GIB, SizeLimit};
use tenon_types::{Error, PluginName, Result};
use url::Url;

use crate::address::{ComponentFile, download};

#[derive(Args)]
pub(crate) struct CatalogFlag {
    /// The catalog in which to look up names
    #[arg(long, env = "TENON_CATALOG", value_name = "URL|DIR")]
    catalog: Option<String>,
}

pub(crate) struct Catalog {
    url: Url,
    pub(crate) index: Index,
}

impl CatalogFlag {
    pub(crate) fn url(&self) -> Result<Option<Url>> {
        let given = self.catalog.as_deref().filter(|text| !text.trim().is_empty());
        given.map(|text| locate(text, Path::new(""))).transpose()
    }
}

/// The URL of the index, from that or its folder, as a URL or as a path from `folder`.
pub(crate) fn locate(text: &str, folder: &Path) -> Result<Url> {
    let url = match text.trim() {
        url if url.contains("://") => Url::parse(url).ok(),
        path => {
            let path = folder.join(path);
            let whole = path.canonicalize().or_else(|_| std::path::absolute(&path));
            whole.ok().and_then(|path| Url::from_file_path(path).ok())
        }
    };
    let mut url =
        url.filter(|url| matches!(url.scheme(), "http" | "https" | "file")).ok_or_else(|| {
            Error::invalid(format!("`{text}` is not a folder, or an http or https URL"))
        })?;
    // The host keeps the URL, and shows it to everyone who may list plugins.
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(Error::invalid("a catalog's URL can hold no login and no query")
            .hint("keep private plugins in a registry, or in a folder"));
    }
    if !url.path().to_ascii_lowercase().ends_with(".json")
        && let Ok(mut parts) = url.path_segments_mut()
    {
        parts.pop_if_empty().push(FILE_NAME);
    }
    Ok(url)
}

impl Catalog {
    pub(crate) async fn open(url: &Url) -> Result<Self> {
        let bytes = download(url, LIMIT).await.map_err(|error| match url.scheme() {
            "file" => error.hint("`tenon plugin index DIR` makes a catalog of a folder"),
            _ => error,
        })?;
        Ok(Self { index: Index::parse(&bytes).map_err(|it| it.context(url))?, url: url.clone() })
    }

    pub(crate) async fn fetch(
        &self,
        name: &PluginName,
        release: &Release,
    ) -> Result<ComponentFile> {
        let mut url = self.url.clone();
        if let Ok(mut parts) = url.path_segments_mut() {
            parts.pop().extend(release.path_parts()?);
        }
        let limit = SizeLimit { what: "the file", bytes: release.size.min(GIB), flag: None };
        let bytes = download(&url, limit).await.map_err(|error| {
            error.hint("the file may have changed since the catalog's index was made")
        })?;
        let package = Package::parse(bytes).map_err(|error| error.context(&release.path))?;
        release.check(name, &package)?;
        Ok(ComponentFile { name: name.to_string(), bytes: package.bytes })
    }
}
