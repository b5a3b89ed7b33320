//! The hosts that this user has signed in to, kept in their configuration folder.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tenon_types::text::{excerpt, quoted};
use tenon_types::{Error, Result, WorkspaceName};
use url::Url;

use crate::options::host_address;
use crate::toml_file::Source;

/// Stands for no context: the host of the data folder.
pub(crate) const LOCAL: &str = "local";
const LONGEST_NAME: usize = 64;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Contexts {
    pub(crate) current: Option<String>,
    pub(crate) contexts: BTreeMap<String, Context>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Context {
    pub(crate) url: String,
    pub(crate) token: String,
    #[serde(default)]
    pub(crate) workspace: WorkspaceName,
    /// Whom the host took the token for.
    #[serde(default)]
    pub(crate) who: String,
}

impl Contexts {
    pub(crate) fn load() -> Result<Self> {
        match path().ok().filter(|path| path.exists()) {
            Some(path) => Source::load(&path.to_string_lossy())
                .and_then(|source| source.parse())
                .map_err(|it| it.hint("repair or delete that file, or give `--on local`")),
            None => Ok(Self::default()),
        }
    }

    /// Under a lock, so that two commands at once lose nothing.
    pub(crate) fn change<T>(edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let path = path()?;
        let failed = |cause| Error::internal(format_args!("write {}", path.display()), cause);
        let folder = path.parent().unwrap_or(&path);
        let lock = fs::create_dir_all(folder).and_then(|()| File::open(folder)).map_err(failed)?;
        lock.lock().map_err(failed)?;

        let mut contexts = Self::load()?;
        let outcome = edit(&mut contexts)?;
        let text = toml::to_string(&contexts).map_err(|it| Error::internal("save contexts", it))?;
        let mut private = tempfile::Builder::new();
        let draft = private.permissions(Permissions::from_mode(0o600)).tempfile_in(folder);
        let mut draft = draft.map_err(failed)?;
        draft
            .write_all(text.as_bytes())
            .and_then(|()| draft.as_file().sync_all())
            .map_err(failed)?;
        draft.persist(&path).map(|_| outcome).map_err(|it| failed(it.error))
    }

    /// Its name as it is kept, whatever the case of `name`.
    pub(crate) fn find(&self, name: &str) -> Result<(&String, &Context)> {
        let found = self.contexts.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            let names = self.contexts.keys().map(String::as_str).chain([LOCAL]);
            Error::not_found(format!("there is no context `{}`", excerpt(name)))
                .hint(format!("choose from {}, or add one with `tenon login URL`", quoted(names)))
        })
    }

    /// That of the context which is already this person's at this host, or else a new one.
    pub(crate) fn name_for(&self, url: &Url, who: &str) -> String {
        let is_here = |it: &Context| host_address(&it.url).is_ok_and(|it| it == *url);
        let current = self.current.iter().filter_map(|name| self.find(name).ok());
        match current.chain(&self.contexts).find(|(_, it)| is_here(it) && it.who == who) {
            Some((name, _)) => name.clone(),
            None if self.find(url.authority()).is_ok() => format!("{who}@{}", url.authority()),
            None => url.authority().into(),
        }
    }

    pub(crate) fn remove(&mut self, name: &str) -> Result<String> {
        let name = self.find(name)?.0.clone();
        self.contexts.remove(&name);
        self.current.take_if(|current| current.eq_ignore_ascii_case(&name));
        Ok(name)
    }
}

pub(crate) fn is_local(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case(LOCAL)
}

/// Parses the name of a new context.
pub(crate) fn new_name(text: &str) -> Result<String, String> {
    let name = text.trim().to_ascii_lowercase();
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.:@".contains(it));
    match name {
        name if is_local(&name) => Err(format!("`{LOCAL}` is the host of your data folder")),
        name if is_plain && (1..=LONGEST_NAME).contains(&name.len()) => Ok(name),
        _ => Err(format!("write up to {LONGEST_NAME} letters, digits and any of -_.:@")),
    }
}

fn path() -> Result<PathBuf> {
    let folder = dirs::config_dir().map(|folder| folder.join("tenon/contexts.toml"));
    folder.ok_or_else(|| {
        Error::invalid("you have no home folder to keep a context in")
            .hint("set TENON_URL and TENON_TOKEN instead")
    })
}
