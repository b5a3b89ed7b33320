//! Decides, without any I/O, where a request may go.

use std::net::IpAddr;

use http::Uri;
use http::uri::Scheme;
use tenon_types::{HostPattern, network, text};
use url::Host;

use crate::Error;

pub(crate) struct Policy(pub Vec<HostPattern>);

/// Where a request goes, with its host in the one spelling that is checked and connected to.
pub(crate) struct Target {
    pub host: Host,
    pub port: u16,
    pub is_encrypted: bool,
    /// The port, unless it is the scheme's usual one.
    unusual_port: Option<u16>,
}

impl Target {
    pub(crate) fn of(uri: &Uri) -> Result<Self, Error> {
        let bad = |fault: &str| {
            Error::BadRequest(format!("`{}` {fault}", text::excerpt(&uri.to_string())))
        };
        let usual_port = match uri.scheme() {
            Some(scheme) if *scheme == Scheme::HTTP => 80,
            Some(scheme) if *scheme == Scheme::HTTPS => 443,
            _ => return Err(bad("is not an http or https URL")),
        };
        let authority = uri.authority().ok_or_else(|| bad("has no host"))?;
        let port = match authority.as_str().strip_prefix(authority.host()) {
            _ if authority.as_str().contains('@') => {
                return Err(bad("holds a user name; send an Authorization header"));
            }
            Some("") => usual_port,
            _ => authority.port_u16().ok_or_else(|| bad("has an invalid port"))?,
        };
        let host = Host::parse(authority.host()).map_err(|_| bad("has an invalid host"))?;
        // What a denial suggests must be a pattern for this host alone: not `*`, say.
        if let Host::Domain(_) = host
            && let alone = HostPattern::exactly(&host, None)
            && alone.to_string().parse().ok() != Some(alone)
        {
            return Err(bad("has an invalid host"));
        }
        Ok(Self {
            host,
            port,
            is_encrypted: usual_port == 443,
            unusual_port: Some(port).filter(|port| *port != usual_port),
        })
    }

    /// `uri` with the host spelled as it was checked.
    pub(crate) fn rewrite(&self, uri: Uri) -> Result<Uri, Error> {
        let bad = |fault: &dyn std::error::Error| Error::BadRequest(fault.to_string());
        let authority = match self.unusual_port {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.to_string(),
        };
        let mut parts = uri.into_parts();
        parts.authority = Some(authority.parse().map_err(|fault| bad(&fault))?);
        parts.path_and_query.get_or_insert(http::uri::PathAndQuery::from_static("/"));
        Uri::from_parts(parts).map_err(|fault| bad(&fault))
    }
}

pub(crate) fn pattern_of(address: IpAddr, port: Option<u16>) -> HostPattern {
    let host = match address {
        IpAddr::V4(address) => Host::Ipv4(address),
        IpAddr::V6(address) => Host::Ipv6(address),
    };
    HostPattern::exactly(&host, port)
}

impl Policy {
    /// The check before any lookup, since a name sent to a resolver is already a way out.
    pub(crate) fn check_target(&self, target: &Target) -> Result<(), Error> {
        let Target { host, port, unusual_port, .. } = target;
        if self.0.iter().any(|pattern| pattern.allows(host, *port)) {
            return Ok(());
        }
        Err(Error::NotGranted { needs: HostPattern::exactly(host, *unusual_port) })
    }

    /// Those of a granted name's addresses that may be connected to.
    pub(crate) fn check_addresses(
        &self,
        name: &str,
        port: u16,
        found: &[IpAddr],
    ) -> Result<Vec<IpAddr>, Error> {
        let allowed = |address: &IpAddr| {
            network::is_public(*address)
                || self.0.iter().any(|pattern| pattern.allows_address(*address, port))
        };
        let passed: Vec<IpAddr> = found.iter().copied().filter(allowed).collect();
        match found.first() {
            None => Err(Error::Dns { name: name.into(), cause: "it has no address".into() }),
            Some(&address) if passed.is_empty() => Err(Error::PrivateAddress {
                name: name.into(),
                address,
                needs: pattern_of(address, Some(port)),
            }),
            Some(_) => Ok(passed),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(patterns: &[&str]) -> Policy {
        Policy(patterns.iter().map(|pattern| pattern.parse().unwrap()).collect())
    }

    fn check(patterns: &[&str], url: &str) -> Result<(), String> {
        let target = Target::of(&url.parse().unwrap()).map_err(|error| error.to_string())?;
        policy(patterns).check_target(&target).map_err(|error| error.to_string())
    }

    #[test]
    fn the_public_internet_excludes_every_spelling_of_a_private_address() {
        for host in
            ["127.0.0.1", "0x7f.1", "2130706433", "017700000001", "127.1", "[::ffff:7f00:1]"]
        {
            let refusal = check(&["*"], &format!("http://{host}/")).unwrap_err();
            assert_eq!(refusal, "network access to 127.0.0.1 is not granted", "{host}");
        }
        assert_eq!(check(&["*"], "http://1.1.1.1/"), Ok(()));
    }

    #[test]
    fn a_url_cannot_hide_its_host_or_port() {
        for url in [
            "http://example.com@other.test/",
            "http://example.com:99999/",
            "http://*/",
            "ftp://example.com/",
        ] {
            assert!(check(&["example.com:80", "*"], url).is_err(), "{url}");
        }
    }

    #[test]
    fn only_the_addresses_that_pass_are_kept() {
        let found = [[10, 0, 0, 1].into(), [1, 1, 1, 1].into(), [192, 168, 0, 1].into()];
        let kept = |patterns| policy(patterns).check_addresses("example.com", 443, &found).unwrap();
        assert_eq!(kept(&["example.com"]), found[1..2]);
        assert_eq!(kept(&["example.com", "10.0.0.0/8"]), found[..2]);
    }
}
