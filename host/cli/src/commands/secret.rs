use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::json;
use tenon_kernel::generate_master_key;
use tenon_types::view::{Link, NewSecret, Rotation, SecretSummary};
use tenon_types::{Error, OAuth, Result, SecretHost, SecretName, SecretTerms};

use crate::client::Client;
use crate::options::Options;
use crate::terminal::count;
use crate::{input, terminal};

/// A shorter value is likely to occur in unrelated text, and to be guessed.
const SHORT: usize = 8;

#[derive(Subcommand)]
pub(crate) enum Secret {
    /// Set a secret, whose value comes on standard input
    Set(Box<Set>),
    /// List the workspace's secrets, without their values
    #[command(alias = "ls")]
    List,
    /// Print the link where you authorise an OAuth secret
    Connect { name: SecretName },
    /// Delete a secret
    #[command(aliases = ["rm", "delete"])]
    Remove {
        name: SecretName,
        /// Delete only your own value of a personal secret
        #[arg(long)]
        mine: bool,
        /// Delete only this person's value, as `tenon logs` names them
        #[arg(long, value_name = "WHO", conflicts_with = "mine")]
        of: Option<String>,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Args)]
#[command(
    after_help = "With none of these flags, an existing secret gets a new value and keeps its terms."
)]
pub(crate) struct Set {
    name: SecretName,
    /// Taken only to refuse it without repeating it.
    #[arg(hide = true)]
    misplaced_value: Option<String>,
    /// Where it may be sent: HOST, HOST:PORT or '*.DOMAIN'; with http:// before it, also unencrypted
    #[arg(long, value_delimiter = ',')]
    host: Vec<SecretHost>,
    /// The header that it goes in [default: Authorization and the usual API-key headers]
    #[arg(long, value_name = "NAME")]
    header: Option<String>,
    /// The query parameter that it goes in, instead of a header
    #[arg(long, value_name = "NAME", conflicts_with = "header")]
    query: Option<String>,
    /// Have each caller use a value of their own
    #[arg(long)]
    personal: bool,
    /// Let a program in a plugin's own sandbox, such as an MCP server, have the value itself
    #[arg(long, conflicts_with_all = ["personal", "mine", "token_url"])]
    in_sandbox: bool,
    /// Set your own value of a personal secret
    #[arg(long, conflicts_with_all = ["host", "header", "query", "personal", "token_url"])]
    mine: bool,
    /// Have the host fetch and renew an access token there; standard input is the client's secret
    #[arg(long, value_name = "URL", requires = "client_id", help_heading = "OAuth 2")]
    token_url: Option<String>,
    /// Use the authorisation code grant, with this page, instead of client credentials
    #[arg(long, value_name = "URL", requires = "token_url", help_heading = "OAuth 2")]
    authorize_url: Option<String>,
    /// The client's id
    #[arg(long, value_name = "ID", requires = "token_url", help_heading = "OAuth 2")]
    client_id: Option<String>,
    /// A scope to ask for
    #[arg(long, requires = "token_url", help_heading = "OAuth 2")]
    scope: Vec<String>,
}

#[derive(Subcommand)]
pub(crate) enum Key {
    /// Replace the key in the host's key file, and encrypt everything under the new one
    Rotate {
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
    /// Print a new key, for TENON_MASTER_KEY or --master-key-file
    Generate,
}

impl Secret {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        match self {
            Self::Set(command) => command.run(client).await,
            Self::List => {
                let reply = client.ask(client.in_workspace(Method::GET, &["secrets"])).await?;
                client.show(&reply, "secrets", |secrets: Vec<SecretSummary>| {
                    let header =
                        ["SECRET", "KIND", "HOSTS", "PLACE", "READY", "PLUGINS", "UPDATED"];
                    terminal::table_or("No secrets.", header, secrets.into_iter().map(row));
                })
            }
            Self::Connect { name } => {
                let reply = client
                    .ask(client.in_workspace(Method::POST, &["secrets", &name, "connect"]))
                    .await?;
                client.show(&reply, "", |Link { link, .. }| {
                    terminal::line(link);
                    terminal::hint("open this link within ten minutes, and give it to nobody else");
                })
            }
            Self::Remove { name, mine: false, of: None, yes } => remove(client, &name, yes).await,
            Self::Remove { name, of, .. } => {
                let path = match &of {
                    Some(holder) => vec!["secrets", &name, "values", holder],
                    None => vec!["secrets", &name, "mine"],
                };
                client.send(client.in_workspace(Method::DELETE, &path)).await?;
                client.show(&json!({ "deleted": name }), "deleted", |name: String| {
                    terminal::line(format_args!("Deleted one value of {name}"));
                })
            }
        }
    }
}

impl Set {
    async fn run(self, client: &Client) -> Result<()> {
        let Self {
            name,
            misplaced_value,
            host,
            header,
            query,
            personal,
            in_sandbox,
            mine,
            token_url,
            authorize_url,
            client_id,
            scope,
        } = self;
        let oauth = token_url.zip(client_id).map(|(token_url, client_id)| OAuth {
            token_url,
            authorize_url,
            client_id,
            scopes: scope,
        });
        let given =
            SecretTerms { hosts: host, header, query, personal, in_sandbox, oauth }.tidied();
        if misplaced_value.is_some() {
            return Err(Error::invalid(
                "a value comes on standard input, since others can read a command line",
            )
            .hint("leave it out to be asked for it, and clear it from your shell's history"));
        }
        let terms = if mine { given } else { settle_terms(client, &name, given).await? };
        let value = match &terms.oauth {
            Some(_) => input::secret("The OAuth client's secret")?,
            None if personal => None,
            None => Some(input::secret(&format!("The value of {name}"))?.ok_or_else(|| {
                Error::invalid("no value came on standard input")
                    .hint(format!("pipe it in, as in `printenv {name} | tenon secret set …`"))
            })?),
        };
        if value.as_ref().is_some_and(|value| value.reveal().len() < SHORT) {
            terminal::warning(
                "this value is short, so unrelated text that happens to contain it will be redacted too",
            );
        }
        let request = match mine {
            true => client
                .in_workspace(Method::PUT, &["secrets", &name, "mine"])
                .json(&json!({ "value": value })),
            false => client
                .in_workspace(Method::PUT, &["secrets", &name])
                .json(&NewSecret { terms, value }),
        };
        client.show(&client.ask(request).await?, "", |secret| report(client, &secret, mine))
    }
}

async fn find(client: &Client, name: &SecretName) -> Result<Option<SecretSummary>> {
    let reply = client.ask(client.in_workspace(Method::GET, &["secrets"])).await?;
    Ok(client
        .part::<Vec<SecretSummary>>(&reply, "secrets")?
        .into_iter()
        .find(|it| it.name == *name))
}

/// No flags mean the terms that it has. Others are pointed out, since one left out may widen them.
async fn settle_terms(
    client: &Client,
    name: &SecretName,
    given: SecretTerms,
) -> Result<SecretTerms> {
    let old = find(client, name).await?;
    if given == SecretTerms::default() {
        let lacking = || {
            Error::invalid(format!(
                "the new secret `{name}` needs --host, for where it may be sent"
            ))
        };
        return old.map(|old| old.terms).ok_or_else(lacking);
    }
    given.validate()?;
    if let Some(SecretSummary { terms, values, .. }) = old.filter(|old| old.terms != given) {
        terminal::warning(&format!("this replaces the terms `{terms}`"));
        if values > 0 {
            terminal::warning(&format!("it deletes {} given under those", count(values, "value")));
            terminal::make_sure(false, "Go on?")?;
        }
    }
    Ok(given)
}

async fn remove(client: &Client, name: &SecretName, yes: bool) -> Result<()> {
    let (plugins, values) =
        find(client, name).await?.map(|it| (it.plugins, it.values)).unwrap_or_default();
    terminal::make_sure(
        yes || values == 0,
        &format!("Delete {name} with {} that people gave?", count(values, "value")),
    )?;
    client.send(client.in_workspace(Method::DELETE, &["secrets", name])).await?;
    client.show(&json!({ "deleted": name }), "deleted", |name: String| {
        terminal::line(format_args!("Deleted the secret {name}"));
        if !plugins.is_empty() {
            terminal::warning(&format!(
                "calls are refused until it is set again, for: {}",
                terminal::list(plugins)
            ));
        }
    })
}

fn report(
    client: &Client,
    SecretSummary { name, terms, ready, plugins, .. }: &SecretSummary,
    mine: bool,
) {
    let (whose, flag) =
        (if mine { "your value of" } else { "the secret" }, client.workspace.flag());
    terminal::line(format_args!(
        "Set {whose} {name} in {}, for {}",
        client.workspace,
        hosts(terms)
    ));
    if terms.needs_consent() && (terms.personal || !ready) {
        let who = if terms.personal { "each person runs" } else { "run" };
        terminal::hint(&format!("to authorise it, {who} `tenon secret connect {name}{flag}`"));
    } else if terms.personal && !mine {
        terminal::hint(&format!(
            "each person sets their value with `tenon secret set {name} --mine{flag}`"
        ));
    }
    if plugins.is_empty() && !mine {
        terminal::hint(&format!(
            "to let a plugin use it, run `tenon enable PLUGIN --secret {name}{flag}`"
        ));
    }
}

fn hosts(terms: &SecretTerms) -> String {
    let hosts = terms.hosts.iter().map(ToString::to_string);
    terminal::list(hosts.chain(terms.in_sandbox.then(|| "sandboxes, as it is".into())))
}

fn row(
    SecretSummary { name, terms, ready, plugins, updated_at, .. }: SecretSummary,
) -> [String; 7] {
    let kind = match (terms.personal, terms.oauth.is_some()) {
        (false, false) => "key",
        (false, true) => "OAuth",
        (true, false) => "personal key",
        (true, true) => "personal OAuth",
    };
    let query = terms.query.as_ref().map(|name| format!("?{name}="));
    let place = terms.header.clone().or(query).unwrap_or_else(|| "usual headers".into());
    let ready = if ready { "yes" } else { "no" };
    [
        name.to_string(),
        kind.into(),
        hosts(&terms),
        place,
        ready.into(),
        terminal::list(&plugins),
        updated_at,
    ]
}

impl Key {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let Self::Rotate { yes } = self else {
            let key = generate_master_key()?;
            if options.json {
                terminal::json(&json!({ "key": key }))
            } else {
                terminal::line(key)
            }
            return Ok(());
        };
        let client = Client::new(options)?;
        terminal::make_sure(yes, "Backups made so far need the key that this deletes. Go on?")?;
        let reply = client.ask(client.request(Method::POST, &["master-key", "rotate"])).await?;
        client.show(&reply, "", |Rotation { key_id, values }| {
            terminal::line(format_args!(
                "The master key is now {key_id}, and protects {}",
                count(values, "value")
            ));
            terminal::hint("back up the key's file again");
        })
    }
}
