//! The options that every command takes.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use tenon_kernel::DataFolder;
use tenon_types::{Error, Result, WorkspaceName};
use url::Url;

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Options {
    /// The workspace to act on [default: default]
    #[arg(short, long, global = true, env = "TENON_WORKSPACE", value_name = "NAME")]
    workspace: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// The host's data folder [default: `tenon` in your user's data folder]
    #[arg(long, global = true, env = "TENON_DATA", value_name = "DIR")]
    data: Option<OsString>,
    /// The host to use, with the token in TENON_TOKEN [default: the one that holds the data folder]
    #[arg(long, global = true, env = "TENON_URL")]
    url: Option<String>,
    /// Trust the certificate authorities in this PEM file too, beside the system's
    #[arg(long, global = true, env = "TENON_EXTRA_CA", value_name = "FILE")]
    extra_ca: Option<OsString>,
}

/// A variable that is set and empty counts as unset, here and below.
fn given(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

impl Options {
    pub(crate) fn workspace(&self) -> Result<WorkspaceName> {
        given(self.workspace.as_deref()).map_or_else(|| Ok(WorkspaceName::default()), str::parse)
    }

    pub(crate) fn names_workspace(&self) -> bool {
        given(self.workspace.as_deref()).is_some()
    }

    pub(crate) fn extra_ca(&self) -> Option<PathBuf> {
        std::path::absolute(self.extra_ca.as_ref()?).ok()
    }

    pub(crate) fn trust_extra_authorities(&self) -> Result<()> {
        let Some(path) = self.extra_ca().map(|path| path.display().to_string()) else {
            return Ok(());
        };
        tenon_egress::trust_also(&crate::input::file(&path)?)
            .map_err(|cause| Error::invalid(format!("cannot trust {path}: {cause}")))
    }

    /// The data folder, if it is not the usual one.
    pub(crate) fn chosen_data(&self) -> Option<DataFolder> {
        self.data
            .as_ref()
            .filter(|path| !path.is_empty())
            .map(|path| DataFolder::new(path.as_ref()))
    }

    pub(crate) fn data(&self) -> Result<DataFolder> {
        let usual = || dirs::data_dir().map(|folder| DataFolder::new(&folder.join("tenon")));
        self.chosen_data().or_else(usual).ok_or_else(|| {
            Error::invalid("you have no home folder to keep data in")
                .hint("name a folder with --data")
        })
    }

    pub(crate) fn url(&self) -> Result<Option<Url>> {
        let Some(text) = given(self.url.as_deref()) else { return Ok(None) };
        let whole = if text.contains("://") { text.into() } else { format!("http://{text}") };
        let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Some).ok_or_else(|| {
            Error::invalid(format!("`{text}` is not the address of a host"))
                .hint("write it as http://127.0.0.1:7878")
        })
    }

    /// There is no flag for it, since other users can read a command line.
    pub(crate) fn token(&self) -> Option<String> {
        given(std::env::var("TENON_TOKEN").ok().as_deref()).map(Into::into)
    }

    /// Where compiled code goes, if not to the usual place.
    pub(crate) fn cache(&self) -> Option<PathBuf> {
        std::path::absolute(std::env::var_os("TENON_CACHE")?).ok()
    }
}
