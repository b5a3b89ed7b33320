use std::fmt;
use std::str::FromStr;

use url::{Host, Url};

use crate::{Error, HostPattern, Result};

/// A host in a manifest: a pattern, or `${config.KEY}` for an API that each customer runs.
#[derive(Clone, Debug, PartialEq)]
pub enum AskedHost {
    Pattern(HostPattern),
    Setting(String),
}

crate::as_text!(AskedHost);

impl AskedHost {
    /// A setting holds a URL, or a host with or without a port. It stands for that host alone, so
    /// that no value can widen what an operator takes it to be.
    pub(crate) fn resolve<'a>(
        &self,
        setting: impl Fn(&str) -> Option<&'a str>,
    ) -> Option<HostPattern> {
        let value = match self {
            Self::Pattern(pattern) => return Some(pattern.clone()),
            Self::Setting(key) => setting(key)?.trim(),
        };
        let has_scheme = value.contains("://");
        // `https` would hide a port of 443, and so this has no usual port.
        let url =
            Url::parse(&if has_scheme { value.into() } else { format!("any://{value}") }).ok()?;
        let host = Host::parse(url.host_str()?).ok()?;
        let alone = HostPattern::exactly(&host, url.port_or_known_default());
        (alone.to_string().parse().ok().as_ref() == Some(&alone)).then_some(alone)
    }
}

impl FromStr for AskedHost {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().strip_prefix("${config.").and_then(|rest| rest.strip_suffix('}')) {
            Some(key) => Ok(Self::Setting(key.into())),
            None => text.parse().map(Self::Pattern),
        }
    }
}

impl fmt::Display for AskedHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pattern(pattern) => pattern.fmt(f),
            Self::Setting(key) => write!(f, "${{config.{key}}}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_names_one_host_and_never_a_pattern() {
        let asked: AskedHost = "${config.site}".parse().unwrap();
        let resolve = |value| asked.resolve(|_| Some(value)).map(|host| host.to_string());
        assert_eq!(
            resolve("https://Jira.Example.com/rest/").as_deref(),
            Some("jira.example.com:443")
        );
        assert_eq!(resolve(" jira.example.com:8443 ").as_deref(), Some("jira.example.com:8443"));
        assert_eq!(resolve("http://localhost").as_deref(), Some("localhost:80"));
        assert_eq!(resolve("10.0.0.5:443").as_deref(), Some("10.0.0.5:443"));
        assert_eq!(resolve("10.0.0.0/8").as_deref(), Some("10.0.0.0"));
        assert_eq!(["*", "*.example.com", "", "a b"].map(resolve), [None, None, None, None]);
    }
}
