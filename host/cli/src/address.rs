//! Where a component comes from: a file, a URL, a registry or a catalog.

use std::path::Path;

pub(crate) use tenon_registry::remote::{ComponentFile, Fetched, Remote};
use tenon_types::limits::{GIB, SizeLimit};
use tenon_types::{Code, Error, Origin, Result, Wanted};
use url::Url;

use crate::input;
use crate::terminal::Spinner;

/// The host has a limit of its own. This one keeps a wrong address from filling memory.
pub(crate) const LIMIT: SizeLimit = SizeLimit { what: "a download", bytes: GIB, flag: None };

pub(crate) enum Address {
    File(String),
    Remote(Remote),
}

impl Address {
    /// Paths start from `folder`. A plugin's name is looked up in `catalog`, unless a file has it.
    pub(crate) fn parse(text: &str, folder: &Path, catalog: Option<&Url>) -> Result<Self> {
        if let Some(remote) = Remote::parse(text) {
            return remote.map(Self::Remote);
        }
        let path = folder.join(text);
        let named = Self::of_name(text, catalog).filter(|_| !path.is_file());
        named.unwrap_or_else(|| Ok(Self::File(path.to_string_lossy().into())))
    }

    /// `None` with no catalog, and for a text that does not begin as a plugin's name.
    pub(crate) fn of_name(text: &str, catalog: Option<&Url>) -> Option<Result<Self>> {
        let catalog = catalog?.to_string();
        text.split('@').next()?.parse::<Wanted>().ok()?;
        Some(text.parse().map(|wanted| Self::Remote(Remote::Catalog(Origin { catalog, wanted }))))
    }

    pub(crate) fn origin(&self) -> Option<&Origin> {
        if let Self::Remote(remote) = self { remote.origin() } else { None }
    }

    pub(crate) async fn fetch(&self) -> Result<Fetched> {
        match self {
            Self::File(path) => {
                let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy().into();
                let file = ComponentFile { name, bytes: input::file(path)?.into() };
                Ok(Fetched { file, exact: None })
            }
            Self::Remote(remote) => {
                let spinner = Spinner::start(format!("Downloading {}", remote.name()));
                remote.fetch(LIMIT, &spinner.progress()).await
            }
        }
    }
}

/// For the commands that take no catalog.
pub(crate) async fn component(source: &str) -> Result<ComponentFile> {
    Ok(Address::parse(source, Path::new(""), None)?.fetch().await?.file)
}

/// For what is wrong with a file, rather than with the way to it.
pub(crate) fn blame(source: &str) -> impl Fn(Error) -> Error {
    move |error| match error.code {
        Code::InvalidComponent => error.context(source),
        _ => error,
    }
}
