//! Where a secret may go, and where its value comes from.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Host, Url};
use utoipa::ToSchema;

use crate::text::{excerpt, shell_word};
use crate::{Error, HostPattern, Result, network};

/// What a guest holds in place of a value is this, and 32 hex digits.
pub const PLACEHOLDER: &str = "tenon-placeholder-";
const MOST_HOSTS: usize = 64;
/// The host sets these, or removes them.
const OWN_HEADERS: [&str; 6] =
    ["host", "content-length", "transfer-encoding", "connection", "accept-encoding", "range"];
const LONGEST_TEXT: usize = 2048;

/// All of a secret but its value. Changing any of it needs the value again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SecretTerms {
    pub hosts: Vec<SecretHost>,
    /// The one header that it goes in. Absent, `Authorization` and the usual API-key headers.
    pub header: Option<String>,
    /// The query parameter that it goes in, instead of any header.
    pub query: Option<String>,
    /// Each caller has a value, or an authorisation, of their own.
    pub personal: bool,
    /// The value is an access token that the host fetches and renews.
    pub oauth: Option<OAuth>,
    /// A program in a plugin's own sandbox may be given the value itself, and no placeholder.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_sandbox: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    pub token_url: String,
    /// With it the grant is an authorisation code, and without it client credentials.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub authorize_url: Option<String>,
    pub client_id: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
}

/// A [`HostPattern`] that a secret is bound to. With `http://` before it, also without TLS.
#[derive(Clone, Debug, PartialEq)]
pub struct SecretHost {
    pattern: HostPattern,
    plain_http: bool,
}

crate::as_text!(SecretHost);

impl SecretHost {
    /// `None` for a pattern that names no host in particular.
    pub fn new(pattern: HostPattern) -> Option<Self> {
        (!pattern.is_anywhere()).then_some(Self { pattern, plain_http: false })
    }

    pub fn pattern(&self) -> &HostPattern {
        &self.pattern
    }

    pub fn allows(&self, host: &Host, port: u16, encrypted: bool) -> bool {
        self.pattern.allows(host, port)
            && (encrypted || self.plain_http || network::is_loopback(host))
    }
}

impl FromStr for SecretHost {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let text = given.trim().to_ascii_lowercase();
        let plain = text.strip_prefix("http://");
        let pattern =
            plain.or(text.strip_prefix("https://")).unwrap_or(&text).trim_end_matches('/');
        // A path is left to the pattern's own advice, which needs the scheme to know a URL.
        let pattern = pattern.parse().or_else(|_| text.parse())?;
        let host = Self::new(pattern).ok_or_else(|| {
            Error::invalid("a secret must name its hosts: a plugin could send it to one of its own")
        })?;
        Ok(Self { plain_http: plain.is_some(), ..host })
    }
}

impl fmt::Display for SecretHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.plain_http { "http://" } else { "" }, self.pattern)
    }
}

impl SecretTerms {
    /// In the one spelling that is compared, so that another order is no change.
    #[must_use]
    pub fn tidied(mut self) -> Self {
        self.hosts.sort_by_key(ToString::to_string);
        self.hosts.dedup();
        self.header = self.header.map(|name| name.to_ascii_lowercase());
        self.oauth.iter_mut().for_each(|oauth| oauth.scopes.sort());
        self
    }

    /// Whether someone has to authorise it in a browser.
    pub fn needs_consent(&self) -> bool {
        self.oauth.as_ref().is_some_and(|oauth| oauth.authorize_url.is_some())
    }

    pub fn validate(&self) -> Result<()> {
        let is_name = |name: &String| {
            (1..=128).contains(&name.len())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let is_the_hosts =
            |name: &String| OWN_HEADERS.iter().any(|own| own.eq_ignore_ascii_case(name));
        let fewest = usize::from(!self.in_sandbox);
        let (key, fault) = if self.in_sandbox && (self.personal || self.oauth.is_some()) {
            ("in_sandbox", "a sandbox can be given only a key that everyone shares".into())
        } else if !(fewest..=MOST_HOSTS).contains(&self.hosts.len()) {
            ("hosts", format!("a secret needs 1 to {MOST_HOSTS} hosts that it may be sent to"))
        } else if self.header.is_some() && self.query.is_some() {
            ("query", "a secret goes in a header or in a query parameter, not in both".into())
        } else if let Some(name) =
            self.header.iter().find(|name| !is_name(name) || is_the_hosts(name))
        {
            (
                "header",
                format!("`{}` is not the name of a header that can hold a secret", excerpt(name)),
            )
        } else if let Some(name) = self.query.iter().find(|name| !is_name(name)) {
            ("query", format!("`{}` is not the name of a query parameter", excerpt(name)))
        } else if self.personal && self.oauth.is_some() && !self.needs_consent() {
            ("personal", "a personal OAuth secret needs a URL where each person authorises".into())
        } else {
            return self.oauth.iter().try_for_each(OAuth::validate).map_err(|it| it.at(&["oauth"]));
        };
        Err(Error::invalid(fault).at(&[key]))
    }
}

/// The flags of `tenon secret set` that give these terms.
impl fmt::Display for SecretTerms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = |name: &str, value: &str| format!("--{name} {}", shell_word(value));
        let mut flags: Vec<_> = self.hosts.iter().map(|it| flag("host", &it.to_string())).collect();
        flags.extend(self.header.iter().map(|name| flag("header", name)));
        flags.extend(self.query.iter().map(|name| flag("query", name)));
        flags.extend(self.personal.then(|| "--personal".into()));
        flags.extend(self.in_sandbox.then(|| "--in-sandbox".into()));
        if let Some(oauth) = &self.oauth {
            flags.extend(oauth.authorize_url.iter().map(|url| flag("authorize-url", url)));
            flags
                .extend([flag("token-url", &oauth.token_url), flag("client-id", &oauth.client_id)]);
            flags.extend(oauth.scopes.iter().map(|scope| flag("scope", scope)));
        }
        f.write_str(&flags.join(" "))
    }
}

impl OAuth {
    /// One of its two URLs.
    pub fn url(text: &str) -> Result<Url> {
        let url = Url::parse(text).ok().filter(|url| url.username().is_empty());
        url.filter(|url| network::is_confidential(url) && text.len() <= LONGEST_TEXT).ok_or_else(
            || {
                Error::invalid(format!(
                    "`{}` is not an https URL, or one on loopback",
                    excerpt(text)
                ))
            },
        )
    }

    fn validate(&self) -> Result<()> {
        Self::url(&self.token_url).map_err(|error| error.at(&["token_url"]))?;
        let authorize_url = self.authorize_url.as_deref().map(Self::url).transpose();
        authorize_url.map_err(|error| error.at(&["authorize_url"]))?;
        if self.client_id.is_empty() || self.client_id.len() + self.scope().len() > LONGEST_TEXT {
            return Err(Error::invalid(format!(
                "OAuth needs a client id, which with the scopes may be {LONGEST_TEXT} bytes"
            )));
        }
        Ok(())
    }

    pub fn scope(&self) -> String {
        self.scopes.join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(bound: &str, host: &str, port: u16, encrypted: bool) -> bool {
        bound.parse::<SecretHost>().unwrap().allows(&Host::parse(host).unwrap(), port, encrypted)
    }

    #[test]
    fn plain_http_needs_loopback_or_a_binding_that_says_so() {
        assert!(allows("HTTPS://API.example.com/", "api.example.com", 443, true));
        assert!(!allows("api.example.com", "api.example.com", 80, false));
        assert!(!allows("10.0.0.5", "10.0.0.5", 80, false));
        assert!(allows("http://api.example.com", "api.example.com", 80, false));
        assert!(allows("localhost:8080", "localhost", 8080, false));
        assert!(!allows("localhost:8080", "localhost", 8081, false));
    }

    #[test]
    fn a_secret_cannot_be_bound_to_everywhere() {
        for text in
            ["*", "*:443", "http://*", "*.com", "0.0.0.0/0", "::/0", "https://example.com/v1"]
        {
            assert!(text.parse::<SecretHost>().is_err(), "{text}");
        }
    }
}
