//! Where a component comes from: a file, a URL, a registry or a catalog.

use std::path::Path;

use bytes::Bytes;
use tenon_registry::oci::{self, Reference};
use tenon_types::limits::{GIB, SizeLimit};
use tenon_types::{Code, Error, Origin, Result, Wanted};
use url::Url;

use crate::catalog::Catalog;
use crate::input;
use crate::terminal::Spinner;

/// The host has a limit of its own. This one keeps a wrong address from filling memory.
const LIMIT: SizeLimit = SizeLimit { what: "a download", bytes: GIB, flag: None };

pub(crate) enum Address {
    File(String),
    Url(Url),
    Registry(Reference),
    Catalog(Origin),
}

pub(crate) struct ComponentFile {
    pub(crate) name: String,
    pub(crate) bytes: Bytes,
}

pub(crate) struct Fetched {
    pub(crate) file: ComponentFile,
    /// An address that goes on giving this file when newer ones appear, where there is such.
    pub(crate) exact: Option<String>,
}

impl Address {
    /// Paths start from `folder`. A plugin's name is looked up in `catalog`, unless a file has it.
    pub(crate) fn parse(text: &str, folder: &Path, catalog: Option<&Url>) -> Result<Self> {
        if Reference::is_meant_by(text) {
            return text.parse().map(Self::Registry);
        }
        if text.contains("://") {
            let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            return url.map(Self::Url).ok_or_else(|| {
                Error::invalid(format!("cannot get a component from `{text}`"))
                    .hint("give a file, an http or https URL, or an oci:// reference")
            });
        }
        let path = folder.join(text);
        let named = Self::of_name(text, catalog).filter(|_| !path.is_file());
        named.unwrap_or_else(|| Ok(Self::File(path.to_string_lossy().into())))
    }

    /// `None` with no catalog, and for a text that does not begin as a plugin's name.
    pub(crate) fn of_name(text: &str, catalog: Option<&Url>) -> Option<Result<Self>> {
        let catalog = catalog?.to_string();
        text.split('@').next()?.parse::<Wanted>().ok()?;
        Some(text.parse().map(|wanted| Self::Catalog(Origin { catalog, wanted })))
    }

    pub(crate) fn origin(&self) -> Option<&Origin> {
        if let Self::Catalog(origin) = self { Some(origin) } else { None }
    }

    pub(crate) async fn fetch(&self) -> Result<Fetched> {
        let last_part =
            |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into();
        let (name, bytes, exact) = match self {
            Self::File(path) => (last_part(path), input::file(path)?.into(), None),
            Self::Url(url) => (last_part(url.path()), download(url, LIMIT).await?, None),
            Self::Registry(reference) => {
                let spinner = Spinner::start(format!("Pulling {}", reference.name()));
                let pulled = oci::pull(reference, LIMIT, &spinner.progress()).await;
                let pulled =
                    pulled.map_err(|it| it.context(format_args!("cannot pull {reference}")))?;
                (reference.name().into(), pulled.component, Some(pulled.reference.to_string()))
            }
            Self::Catalog(Origin { catalog, wanted }) => {
                let catalog =
                    Catalog::open(&crate::catalog::locate(catalog, Path::new(""))?).await?;
                let release = catalog.index.find(wanted)?;
                let file = catalog.fetch(&wanted.name, release).await?;
                (file.name, file.bytes, Some(format!("{}@{}", wanted.name, release.version)))
            }
        };
        Ok(Fetched { file: ComponentFile { name, bytes }, exact })
    }
}

/// For the commands that take no catalog.
pub(crate) async fn component(source: &str) -> Result<ComponentFile> {
    Ok(Address::parse(source, Path::new(""), None)?.fetch().await?.file)
}

/// A `file:` URL is read from the disk.
pub(crate) async fn download(url: &Url, limit: SizeLimit) -> Result<Bytes> {
    if let (Ok(path), "file") = (url.to_file_path(), url.scheme()) {
        return Ok(input::file_within(&path.to_string_lossy(), limit)?.into());
    }
    let name = url.path().rsplit('/').next().unwrap_or_default();
    let spinner = Spinner::start(format!("Downloading {name}"));
    let bytes = tenon_egress::download(url.clone(), limit.bytes, &spinner.progress()).await;
    bytes.map_err(|cause| Error::invalid(format!("cannot download {url}: {cause}")))
}

/// For what is wrong with a file, rather than with the way to it.
pub(crate) fn blame(source: &str) -> impl Fn(Error) -> Error {
    move |error| match error.code {
        Code::InvalidComponent => error.context(source),
        _ => error,
    }
}
