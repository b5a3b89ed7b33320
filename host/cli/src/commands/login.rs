//! `login`, `logout` and `context`.

use clap::{Args, Subcommand};
use serde_json::json;
use tenon_client::Method;
use tenon_types::view::{self, ExpiringToken, Identity};
use tenon_types::{Code, Error, Result, WorkspaceName, network};
use url::Url;

use crate::client::{Client, host_url};
use crate::contexts::{self, Contexts, LOCAL};
use crate::options::{Options, host_address};
use crate::{input, terminal};

/// Each goes before the current context.
const OVERRIDES: [&str; 4] = ["TENON_CONTEXT", "TENON_URL", "TENON_TOKEN", "TENON_DATA"];

#[derive(Args)]
#[command(after_help = "The password or the token is asked for, or read from standard input.")]
pub(crate) struct Login {
    /// The host's address, with https unless it is on this machine [default: the current host]
    #[arg(value_name = "URL")]
    host: Option<String>,
    /// Sign in with this user's password [default: with an API token]
    #[arg(short, long, value_name = "NAME")]
    user: Option<String>,
    /// What to call the context [default: the host's name]
    #[arg(long, value_parser = contexts::new_name)]
    name: Option<String>,
}

#[derive(Subcommand)]
pub(crate) enum Context {
    /// List the hosts that you have signed in to
    #[command(alias = "ls")]
    List,
    /// Send later commands to this one; with -w, also change its workspace
    Use {
        /// A context, or `local` for the host of your data folder
        name: String,
    },
    /// Forget one, and leave its token as it is
    #[command(alias = "rm")]
    Remove { name: String },
}

impl Login {
    pub(crate) fn names_host(&self) -> bool {
        self.host.is_some()
    }

    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let url = self.host.as_deref().map_or_else(|| host_url(options), address)?;
        if !network::is_confidential(&url) {
            terminal::warning("this address has no TLS, so what you send can be overheard");
        }
        let (token, expires_at) = self.token(options, &url).await?;
        let client = Client::holding(options, url.clone(), token.clone())?;
        let me = client.wait(client.tenon.me()).await?;
        let (workspace, who) = (workspace_for(&me, options)?, me.actor.who.to_string());

        let name = Contexts::change(|kept| {
            let name = self.name.unwrap_or_else(|| kept.name_for(&url, &who));
            let (url, workspace, who) = (url.to_string(), workspace.clone(), who.clone());
            kept.contexts.insert(name.clone(), contexts::Context { url, token, workspace, who });
            Ok(kept.current.insert(name).clone())
        })?;
        let reply = json!({ "context": name, "url": url.as_str(), "who": who, "workspace": workspace, "expires_at": expires_at });
        client.show(&reply, "context", |name: String| {
            let until = expires_at.map(|end| format!(", until {}", end.to_the_second()));
            terminal::line(format_args!(
                "Signed in to {url} as {who}{}",
                until.unwrap_or_default()
            ));
            terminal::line(format_args!(
                "Commands now use the context {name}, and its workspace {workspace}"
            ));
        })?;
        warn_of_overrides();
        Ok(())
    }

    async fn token(
        &self,
        options: &Options,
        url: &Url,
    ) -> Result<(String, Option<tenon_types::Timestamp>)> {
        let Some(user) = self.user.clone() else {
            let token =
                input::secret("API token (for a password, give --user)")?.ok_or_else(|| {
                    Error::invalid("no token was given")
                        .hint("to sign in with a password, give --user")
                })?;
            return Ok((token.reveal().into(), None));
        };
        let client = Client::anonymous(options, Some(url.clone()))?;
        let login = view::Login { user, password: input::password("Password")? };
        let request = client.request(Method::POST, &["login"]).json(&login);
        let ExpiringToken { token, expires_at } = client.wait(request.read()).await?;
        Ok((token, Some(expires_at)))
    }
}

/// People paste what their browser shows, and leave out the scheme.
fn address(text: &str) -> Result<Url> {
    let mut url = host_address(text.trim())?;
    if !text.contains("://") && !network::is_confidential(&url) {
        url = host_address(&format!("https://{}", text.trim()))?;
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid("a host's address holds no login").hint("give --user"));
    }
    let path =
        url.path().split("/console").next().unwrap_or_default().trim_end_matches('/').to_owned();
    url.set_path(&path);
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

fn workspace_for(me: &Identity, options: &Options) -> Result<WorkspaceName> {
    let wanted = options.workspace()?;
    match me.roles.keys().next() {
        _ if me.roles.contains_key(&wanted) => Ok(wanted),
        _ if options.names_workspace() => Err(Error::forbidden(format!(
            "`{}` has no role in the workspace `{wanted}`",
            me.actor.who
        ))),
        first => Ok(first.cloned().unwrap_or_default()),
    }
}

fn warn_of_overrides() {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if let Some(variable) = OVERRIDES.into_iter().find(is_set) {
        terminal::warning(&format!("{variable} is set here, and goes before the current context"));
    }
}

pub(super) async fn logout(options: &Options) -> Result<()> {
    let name = options.context().ok_or_else(|| {
        Error::not_found("no context is in use").hint("see `tenon context list`, and give --on")
    })?;
    let client = Client::new(options)?;
    match client.send(client.request(Method::POST, &["logout"])).await.map(drop) {
        Err(error) if error.code == Code::InvalidArguments => {
            terminal::hint("its API token still works, until `tenon token revoke` ends it")
        }
        Err(error) if error.code != Code::Unauthorized => {
            return Err(
                error.hint(format!("to forget it anyway, run `tenon context remove {name}`"))
            );
        }
        _ => {}
    }
    let removed = Contexts::change(|kept| kept.remove(name))?;
    client.show(&json!({ "removed": removed }), "removed", |name: String| {
        terminal::line(format_args!("Signed out of {name}"))
    })
}

impl Context {
    pub(crate) fn run(self, options: &Options) -> Result<()> {
        let (reply, said) = match self {
            Self::List => return list(options),
            Self::Use { name } => {
                let name = Contexts::change(|kept| choose(kept, &name, options))?;
                warn_of_overrides();
                (json!({ "current": name }), format!("Commands now use the context {name}"))
            }
            Self::Remove { name } => {
                let name = Contexts::change(|kept| kept.remove(&name))?;
                (json!({ "removed": name }), format!("Removed the context {name}"))
            }
        };
        if options.json {
            terminal::json(&reply)
        } else {
            terminal::line(said)
        }
        Ok(())
    }
}

fn choose(kept: &mut Contexts, name: &str, options: &Options) -> Result<String> {
    if contexts::is_local(name) {
        if options.has_workspace_flag() {
            return Err(Error::invalid("`local` keeps no workspace").hint("set TENON_WORKSPACE"));
        }
        kept.current = None;
        return Ok(LOCAL.into());
    }
    let name = kept.find(name)?.0.clone();
    if let Some(context) = kept.contexts.get_mut(&name).filter(|_| options.names_workspace()) {
        context.workspace = options.workspace()?;
    }
    Ok(kept.current.insert(name).clone())
}

fn list(options: &Options) -> Result<()> {
    let Contexts { current, contexts } = Contexts::load()?;
    let current = current.as_deref().unwrap_or(LOCAL);
    if options.json {
        let entries = contexts.iter().map(|(name, it)| {
            json!({ "name": name, "url": it.url, "who": it.who, "workspace": it.workspace })
        });
        terminal::json(&json!({ "current": current, "contexts": entries.collect::<Vec<_>>() }));
        return Ok(());
    }
    let marked = |name: &str| {
        format!("{} {name}", if name.eq_ignore_ascii_case(current) { '*' } else { ' ' })
    };
    let local =
        [marked(LOCAL), "that of your data folder".into(), "administrator".into(), "-".into()];
    let rows = contexts
        .iter()
        .map(|(name, it)| [marked(name), it.url.clone(), it.who.clone(), it.workspace.to_string()]);
    terminal::table(["  CONTEXT", "HOST", "AS", "WORKSPACE"], [local].into_iter().chain(rows));
    Ok(())
}
