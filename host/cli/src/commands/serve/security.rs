//! The master key, trusted signers, the OIDC issuer, and how long records are kept.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use tenon_kernel::{IssuerClient, IssuerSettings, Retention, Settings};
use tenon_types::{Error, Result, network};
use url::Url;

use crate::grant_flags::duration;
use crate::input;
use crate::keys::TrustFlag;

#[derive(Args)]
#[command(next_help_heading = "Keys and records")]
pub(super) struct Security {
    /// The key that encrypts secrets, unless TENON_MASTER_KEY holds it [default: master.key in the data folder]
    #[arg(long, env = "TENON_MASTER_KEY_FILE", value_name = "FILE")]
    master_key_file: Option<PathBuf>,
    /// Delete the secrets that this key does not open, instead of refusing to start
    #[arg(long)]
    discard_unreadable_secrets: bool,
    #[command(flatten)]
    trust: TrustFlag,
    /// How long call records are kept, or `forever`
    #[arg(long, env = "TENON_KEEP_CALLS", value_name = "TIME", default_value = "30d", value_parser = period)]
    keep_calls: Period,
    /// How long the audit log's entries are kept
    #[arg(long, env = "TENON_KEEP_AUDIT", value_name = "TIME", default_value = "forever", value_parser = period)]
    keep_audit: Period,
    #[command(flatten)]
    oidc: Oidc,
}

#[derive(Args)]
#[command(next_help_heading = "OIDC")]
struct Oidc {
    /// Take JWTs from this issuer as tokens
    #[arg(long, env = "TENON_OIDC_ISSUER", value_name = "URL", value_parser = issuer)]
    oidc_issuer: Option<String>,
    /// An `aud` that means this host, beside its public URL
    #[arg(
        long,
        env = "TENON_OIDC_AUDIENCE",
        value_name = "TEXT",
        value_delimiter = ',',
        requires = "oidc_issuer"
    )]
    oidc_audience: Vec<String>,
    /// Let people sign in to the console at the issuer, which knows it by this id; its secret, if
    /// it has one, goes in TENON_OIDC_CLIENT_SECRET
    #[arg(long, env = "TENON_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// A scope for the console and MCP clients to ask the issuer for
    #[arg(
        long,
        env = "TENON_OIDC_SCOPE",
        value_name = "SCOPE",
        value_delimiter = ',',
        default_value = "openid"
    )]
    oidc_scope: Vec<String>,
    /// The claim that names a person, as oidc:NAME
    #[arg(long, env = "TENON_OIDC_NAME_CLAIM", value_name = "CLAIM", default_value = "sub")]
    oidc_name_claim: String,
    /// The claim that lists their groups, to which `tenon user role group:NAME` gives roles
    #[arg(long, env = "TENON_OIDC_GROUPS_CLAIM", value_name = "CLAIM", default_value = "groups")]
    oidc_groups_claim: String,
    /// A group whose people administer the host
    #[arg(long, env = "TENON_OIDC_ADMIN_GROUP", value_name = "NAME", requires = "oidc_issuer")]
    oidc_admin_group: Vec<String>,
}

/// `None` is for ever.
#[derive(Clone, Copy)]
struct Period(Option<Duration>);

impl Security {
    pub(super) fn into_settings(self, public_url: Option<&str>) -> Result<Settings> {
        Ok(Settings {
            master_key: crate::master_key::source(self.master_key_file)?,
            discard_unreadable: self.discard_unreadable_secrets,
            trusted_keys: self.trust.keys()?,
            issuer: self.oidc.into_settings(public_url)?,
            retention: Retention { calls: self.keep_calls.0, audit: self.keep_audit.0 },
            ..Settings::default()
        })
    }
}

impl Oidc {
    fn into_settings(self, public_url: Option<&str>) -> Result<Option<IssuerSettings>> {
        let Some(url) = self.oidc_issuer else { return Ok(None) };
        if self.oidc_audience.is_empty() && public_url.is_none() && self.oidc_client_id.is_none() {
            return Err(Error::invalid(
                "the host must know which of the issuer's tokens are meant for it",
            )
            .hint("give --oidc-audience, or --public-url if that is their `aud`"));
        }
        Ok(Some(IssuerSettings {
            url,
            audiences: self.oidc_audience,
            resource: public_url.map(Into::into),
            scopes: self.oidc_scope,
            name_claim: self.oidc_name_claim,
            groups_claim: self.oidc_groups_claim,
            admin_groups: self.oidc_admin_group,
            client: self.oidc_client_id.map(|id| IssuerClient {
                id,
                secret: input::secret_from_environment("TENON_OIDC_CLIENT_SECRET"),
            }),
        }))
    }
}

fn issuer(text: &str) -> Result<String, &'static str> {
    let is_safe = Url::parse(text.trim()).is_ok_and(|url| network::is_confidential(&url));
    is_safe.then(|| text.trim().into()).ok_or("write an https URL, or an http one on loopback")
}

fn period(text: &str) -> Result<Period, &'static str> {
    if text.trim().eq_ignore_ascii_case("forever") {
        return Ok(Period(None));
    }
    let time = duration(text).ok().filter(|time| time.as_secs() > 0);
    time.map(|time| Period(Some(time))).ok_or("write a time such as 12h or 30d, or `forever`")
}
