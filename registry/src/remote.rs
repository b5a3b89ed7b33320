//! Fetches a component from a URL, a registry or a catalog.

use std::path::Path;

use bytes::Bytes;
use tenon_egress::Progress;
use tenon_types::limits::SizeLimit;
use tenon_types::view::{CatalogEntry, CatalogPage};
use tenon_types::{Error, Origin, PluginName, Result};
use url::Url;

use crate::Package;
use crate::catalog::{self, Index, Release};
use crate::oci::{self, Reference};

pub enum Remote {
    Url(Url),
    Registry(Reference),
    Catalog(Origin),
}

pub struct ComponentFile {
    pub name: String,
    pub bytes: Bytes,
}

pub struct Fetched {
    pub file: ComponentFile,
    /// An address that goes on giving this file when newer ones appear, where there is such.
    pub exact: Option<String>,
}

/// On a web server, or in a folder.
pub struct Catalog {
    url: Url,
    pub index: Index,
}

impl Remote {
    /// `None` for a text that is neither a URL nor a registry's reference.
    pub fn parse(text: &str) -> Option<Result<Self>> {
        if Reference::is_meant_by(text) {
            return Some(text.parse().map(Self::Registry));
        }
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        text.contains("://").then(|| {
            url.map(Self::Url).ok_or_else(|| {
                Error::invalid(format!("cannot get a component from `{text}`"))
                    .hint("give a file, an http or https URL, or an oci:// reference")
            })
        })
    }

    /// What it calls the component.
    pub fn name(&self) -> &str {
        match self {
            Self::Url(url) => {
                url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default()
            }
            Self::Registry(reference) => reference.name(),
            Self::Catalog(origin) => &origin.wanted.name,
        }
    }

    pub fn origin(&self) -> Option<&Origin> {
        if let Self::Catalog(origin) = self { Some(origin) } else { None }
    }

    pub async fn fetch(&self, limit: SizeLimit, progress: &Progress) -> Result<Fetched> {
        let (bytes, exact) = match self {
            Self::Url(url) => (download(url, limit, progress).await?, None),
            Self::Registry(reference) => {
                let pulled = oci::pull(reference, limit, progress).await;
                let pulled =
                    pulled.map_err(|it| it.context(format_args!("cannot pull {reference}")))?;
                (pulled.component, Some(pulled.reference.to_string()))
            }
            Self::Catalog(Origin { catalog, wanted }) => {
                let catalog = Catalog::open(&Catalog::locate(catalog, Path::new(""))?).await?;
                let release = catalog.index.find(wanted)?;
                let file = catalog.fetch(&wanted.name, release, limit, progress).await?;
                (file.bytes, Some(format!("{}@{}", wanted.name, release.version)))
            }
        };
        Ok(Fetched { file: ComponentFile { name: self.name().into(), bytes }, exact })
    }
}

impl Catalog {
    /// The URL of the index, from that or its folder, as a URL or as a path from `folder`.
    pub fn locate(text: &str, folder: &Path) -> Result<Url> {
        let url = match text.trim() {
            url if url.contains("://") => Url::parse(url).ok(),
            path => {
                let path = folder.join(path);
                let whole = path.canonicalize().or_else(|_| std::path::absolute(&path));
                whole.ok().and_then(|path| Url::from_file_path(path).ok())
            }
        };
        let mut url =
            url.filter(|url| matches!(url.scheme(), "http" | "https" | "file")).ok_or_else(
                || Error::invalid(format!("`{text}` is not a folder, or an http or https URL")),
            )?;
        // The host keeps the URL, and shows it to everyone who may list plugins.
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(Error::invalid("a catalog's URL can hold no login and no query")
                .hint("keep private plugins in a registry, or in a folder"));
        }
        if !url.path().to_ascii_lowercase().ends_with(".json")
            && let Ok(mut parts) = url.path_segments_mut()
        {
            parts.pop_if_empty().push(catalog::FILE_NAME);
        }
        Ok(url)
    }

    pub async fn open(url: &Url) -> Result<Self> {
        let bytes = download(url, catalog::LIMIT, &unwatched()).await;
        let bytes = bytes.map_err(|error| match url.scheme() {
            "file" => error.hint("`tenon plugin index DIR` makes a catalog of a folder"),
            _ => error,
        })?;
        Ok(Self { index: Index::parse(&bytes).map_err(|it| it.context(url))?, url: url.clone() })
    }

    pub fn search(&self, words: &[String]) -> CatalogPage {
        let entry = |(name, release): (&PluginName, &Release)| {
            let Release { version, description, path, size, digest, signer } = release.clone();
            let (name, version) = (name.clone(), version.to_string());
            CatalogEntry { name, version, description, path, size, digest, signer }
        };
        let plugins = self.index.search(words).into_iter().map(entry).collect();
        CatalogPage { url: self.url.to_string(), plugins }
    }

    pub async fn fetch(
        &self,
        name: &PluginName,
        release: &Release,
        limit: SizeLimit,
        progress: &Progress,
    ) -> Result<ComponentFile> {
        let mut url = self.url.clone();
        if let Ok(mut parts) = url.path_segments_mut() {
            parts.pop().extend(release.path_parts()?);
        }
        limit.check(release.size)?;
        let limit = SizeLimit { what: "the file", bytes: release.size, flag: None };
        let bytes = download(&url, limit, progress).await.map_err(|error| {
            error.hint("the file may have changed since the catalog's index was made")
        })?;
        let package = Package::parse(bytes).map_err(|error| error.context(&release.path))?;
        release.check(name, &package)?;
        Ok(ComponentFile { name: name.to_string(), bytes: package.bytes })
    }
}

/// For a transfer that nobody looks at.
pub fn unwatched() -> Progress {
    std::sync::Arc::new(|_, _| {})
}

/// A `file:` URL is read from the disk.
async fn download(url: &Url, limit: SizeLimit, progress: &Progress) -> Result<Bytes> {
    let (Ok(path), "file") = (url.to_file_path(), url.scheme()) else {
        let bytes = tenon_egress::download(url.clone(), limit.bytes, progress).await;
        return bytes.map_err(|cause| {
            let is_too_large = matches!(cause, tenon_egress::Error::TooLarge { .. });
            let hint = limit.refusal().hint.filter(|_| is_too_large);
            Error { hint, ..Error::invalid(format!("cannot download {url}: {cause}")) }
        });
    };
    let file = tokio::fs::metadata(&path).await.ok().filter(|it| it.is_file());
    let file =
        file.ok_or_else(|| Error::not_found(format!("there is no file {}", path.display())))?;
    limit.check(file.len())?;
    let bytes = tokio::fs::read(&path).await.map(Bytes::from);
    bytes.map_err(|cause| Error::invalid(format!("cannot read {}: {cause}", path.display())))
}
