//! The options that every command takes.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::Args;
use tenon_kernel::DataFolder;
use tenon_types::{Error, Result, WorkspaceName};
use url::Url;

use crate::contexts::{self, Context, Contexts};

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
    /// A host that `tenon login` has kept, or `local` [default: the one of `tenon context use`]
    #[arg(long = "on", global = true, env = "TENON_CONTEXT", value_name = "CONTEXT")]
    context_name: Option<String>,
    #[arg(skip)]
    context: Option<(String, Context)>,
    /// Trust the certificate authorities in this PEM file too, beside the system's
    #[arg(long, global = true, env = "TENON_EXTRA_CA", value_name = "FILE")]
    extra_ca: Option<OsString>,
}

/// A variable that is set and empty counts as unset, here and below.
fn given(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

pub(crate) fn is_flag(value: Option<impl AsRef<OsStr>>, variable: &str) -> bool {
    value.is_some_and(|value| std::env::var_os(variable).is_none_or(|set| set != value.as_ref()))
}

pub(crate) fn host_address(text: &str) -> Result<Url> {
    let whole = if text.contains("://") { text.into() } else { format!("http://{text}") };
    let url = Url::parse(&whole).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        Error::invalid(format!("`{text}` is not the address of a host"))
            .hint("write it as http://127.0.0.1:7878")
    })
}

impl Options {
    pub(crate) fn workspace(&self) -> Result<WorkspaceName> {
        let kept = self.context.as_ref().map(|(_, context)| context.workspace.clone());
        given(self.workspace.as_deref()).map_or_else(|| Ok(kept.unwrap_or_default()), str::parse)
    }

    /// Takes the host, the token and the workspace from a context, where one is meant. A flag goes
    /// before a variable, and any way to name a host goes before the current context.
    pub(crate) fn adopt_context(&mut self, may_use_current: bool) -> Result<()> {
        let has_host_flag = is_flag(self.url.as_ref(), "TENON_URL");
        let has_context_flag = is_flag(self.context_name.as_ref(), "TENON_CONTEXT");
        if has_host_flag && has_context_flag {
            return Err(Error::invalid("--on and --url each name a host").hint("give only one"));
        }
        let is_overruled = has_host_flag || is_flag(self.data.as_ref(), "TENON_DATA");
        let named = given(self.context_name.as_deref());
        let named = named.filter(|_| has_context_flag || !is_overruled);
        let needs_none = !may_use_current || self.token().is_some() || self.chosen_data().is_some();
        if named.map_or(needs_none, contexts::is_local) {
            return Ok(());
        }
        let kept = Contexts::load()?;
        let current = kept.current.as_deref().map(|name| kept.find(name)).transpose();
        let found = match (named, self.url()?) {
            (Some(name), _) => Some(kept.find(name)?),
            (None, Some(url)) => {
                let mut all = current.ok().flatten().into_iter().chain(&kept.contexts);
                all.find(|(_, context)| host_address(&context.url).is_ok_and(|it| it == url))
            }
            (None, None) => current?,
        };
        self.context = found.map(|(name, context)| (name.clone(), context.clone()));
        Ok(())
    }

    /// The name of the one in use.
    pub(crate) fn context(&self) -> Option<&str> {
        self.context.as_ref().map(|(name, _)| name.as_str())
    }

    pub(crate) fn names_workspace(&self) -> bool {
        given(self.workspace.as_deref()).is_some()
    }

    pub(crate) fn has_workspace_flag(&self) -> bool {
        is_flag(self.workspace.as_ref(), "TENON_WORKSPACE")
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
        let kept = self.context.as_ref().map(|(_, context)| context.url.as_str());
        kept.or(given(self.url.as_deref())).map(host_address).transpose()
    }

    /// There is no flag for it, since other users can read a command line.
    pub(crate) fn token(&self) -> Option<String> {
        let kept = self.context.as_ref().map(|(_, context)| context.token.clone());
        kept.or_else(|| given(std::env::var("TENON_TOKEN").ok().as_deref()).map(Into::into))
    }

    /// Where compiled code goes, if not to the usual place.
    pub(crate) fn cache(&self) -> Option<PathBuf> {
        std::path::absolute(std::env::var_os("TENON_CACHE")?).ok()
    }
}
