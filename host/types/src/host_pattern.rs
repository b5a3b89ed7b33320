use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use url::Host;

use crate::{Error, Result, network, text};

/// Where a grant lets a plugin connect: `example.com`, `*.example.com`, `*`, an address or a range
/// such as `10.0.0.0/8`. With `:port` after it, that port only; without, any port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostPattern {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    Public,
    Name(String),
    Subdomains(String),
    Addresses(IpNet),
}

crate::as_text!(HostPattern);

impl HostPattern {
    pub const PUBLIC_INTERNET: Self = Self { hosts: Hosts::Public, port: None };

    /// Ends the name of a stored pattern that cannot be read. No pattern allows such a name.
    pub const UNREADABLE: &str = ".unreadable.invalid";

    /// The narrowest pattern for `host`, as a URL parser gives it.
    pub fn exactly(host: &Host, port: Option<u16>) -> Self {
        let hosts = match host {
            Host::Domain(name) => Hosts::Name(name.trim_end_matches('.').into()),
            Host::Ipv4(address) => Hosts::Addresses(IpAddr::from(*address).into()),
            Host::Ipv6(address) => Hosts::Addresses(address.to_canonical().into()),
        };
        Self { hosts, port }
    }

    /// Whether `name` may be looked up. Its addresses still have to pass their own check.
    pub fn allows_name(&self, name: &str, port: u16) -> bool {
        let name = name.trim_end_matches('.');
        self.allows_port(port)
            && !name.ends_with(Self::UNREADABLE)
            && match &self.hosts {
                Hosts::Public => true,
                Hosts::Name(granted) => granted == name,
                Hosts::Subdomains(parent) => {
                    name.strip_suffix(parent.as_str()).is_some_and(|rest| rest.ends_with('.'))
                }
                Hosts::Addresses(_) => false,
            }
    }

    pub fn allows_address(&self, address: IpAddr, port: u16) -> bool {
        let address = address.to_canonical();
        self.allows_port(port)
            && match &self.hosts {
                Hosts::Public => network::is_public(address),
                Hosts::Addresses(range) => range.contains(&address),
                Hosts::Name(name) => name == "localhost" && address.is_loopback(),
                Hosts::Subdomains(_) => false,
            }
    }

    /// Whether `host` is one of these, going by its spelling alone.
    pub fn allows(&self, host: &Host, port: u16) -> bool {
        match host {
            Host::Domain(name) => self.allows_name(name, port),
            Host::Ipv4(address) => self.allows_address((*address).into(), port),
            Host::Ipv6(address) => self.allows_address((*address).into(), port),
        }
    }

    /// Whether this is `*`, a whole top-level domain, or every address.
    pub fn is_anywhere(&self) -> bool {
        match &self.hosts {
            Hosts::Addresses(range) => range.prefix_len() == 0,
            Hosts::Subdomains(parent) => !parent.contains('.'),
            hosts => *hosts == Hosts::Public,
        }
    }

    /// Whether some host and port is among both, going by their spellings alone.
    pub fn overlaps(&self, other: &Self) -> bool {
        let has_one_of = |wide: &Self, narrow: &Self| {
            let port = narrow.port.or(wide.port).unwrap_or(443);
            match &narrow.hosts {
                Hosts::Public => false,
                Hosts::Name(name) => wide.allows_name(name, port),
                Hosts::Subdomains(parent) => wide.allows_name(&format!("any.{parent}"), port),
                Hosts::Addresses(range) => wide.allows_address(range.addr(), port),
            }
        };
        has_one_of(self, other) || has_one_of(other, self)
    }

    /// Every address, private ones included: for the back ends that an operator names.
    pub fn every_address() -> [Self; 2] {
        [IpNet::V4(Ipv4Net::default()), IpNet::V6(Ipv6Net::default())]
            .map(|range| Self { hosts: Hosts::Addresses(range), port: None })
    }

    /// Whether this reaches past the public internet, which only a host administrator may grant.
    pub fn is_privileged(&self) -> bool {
        match &self.hosts {
            Hosts::Name(name) => name == "localhost",
            Hosts::Addresses(range) => !network::is_all_public(*range),
            Hosts::Public | Hosts::Subdomains(_) => false,
        }
    }

    fn allows_port(&self, port: u16) -> bool {
        self.port.is_none_or(|granted| granted == port)
    }
}

impl FromStr for HostPattern {
    type Err = Error;

    fn from_str(pattern: &str) -> Result<Self> {
        let pattern = pattern.trim();
        parse(pattern).ok_or_else(|| {
            let advice = match url::Url::parse(pattern) {
                Ok(url) if url.has_host() => {
                    format!("write `{}`, without the scheme and path", url.authority())
                }
                _ => {
                    "write `example.com`, `example.com:8443`, `*.example.com`, `10.0.0.0/8` or `*`"
                        .into()
                }
            };
            Error::invalid(format!("`{}` is not a host pattern: {advice}", text::excerpt(pattern)))
        })
    }
}

fn parse(pattern: &str) -> Option<HostPattern> {
    if let Some(hosts) = parse_hosts(pattern) {
        return Some(HostPattern { hosts, port: None });
    }
    let (hosts, port) = pattern.rsplit_once(':')?;
    let port = port.parse().ok().filter(|port| *port != 0)?;
    Some(HostPattern { hosts: parse_hosts(hosts)?, port: Some(port) })
}

fn parse_hosts(hosts: &str) -> Option<Hosts> {
    if hosts == "*" {
        return Some(Hosts::Public);
    }
    if let Ok(range) = hosts.parse::<IpNet>() {
        // A range of one is written as its address, and so has to mean what that does.
        return Some(Hosts::Addresses(match range.prefix_len() == range.max_prefix_len() {
            true => range.addr().to_canonical().into(),
            false => range.trunc(),
        }));
    }
    if let Ok(address) = hosts.parse::<IpAddr>() {
        return Some(Hosts::Addresses(address.to_canonical().into()));
    }
    let parent = hosts.strip_prefix("*.");
    let host = Host::parse(parent.unwrap_or(hosts)).ok()?;
    // Once it is decoded, or `127.0.0.1%2e%2e` would be granted as a name and stored as an address.
    if matches!(&host, Host::Domain(name) if name.contains("..")) {
        return None;
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    match HostPattern::exactly(&host, None).hosts {
        Hosts::Name(name) if name.len() > 253 || !name.split('.').all(is_label) => None,
        Hosts::Name(name) if parent.is_some() => Some(Hosts::Subdomains(name)),
        hosts => parent.is_none().then_some(hosts),
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::Public => f.write_str("*"),
            Hosts::Name(name) => f.write_str(name),
            Hosts::Subdomains(parent) => write!(f, "*.{parent}"),
            Hosts::Addresses(range) if range.prefix_len() < range.max_prefix_len() => range.fmt(f),
            Hosts::Addresses(IpNet::V4(single)) => single.addr().fmt(f),
            Hosts::Addresses(IpNet::V6(single)) => write!(f, "[{}]", single.addr()),
        }?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> HostPattern {
        text.parse().unwrap()
    }

    #[test]
    fn spellings_of_one_host_are_one_pattern() {
        assert_eq!(pattern(" Example.COM. "), pattern("example.com"));
        assert_eq!(pattern("0x7f.1:80"), pattern("127.0.0.1:80"));
        assert_eq!(pattern("[::ffff:127.0.0.1]"), pattern("127.0.0.1"));
        assert_eq!(pattern("::ffff:127.0.0.1/128"), pattern("127.0.0.1"));
        assert_eq!(pattern("bücher.example").to_string(), "xn--bcher-kva.example");
    }

    #[test]
    fn a_wildcard_covers_subdomains_only() {
        let wildcard = pattern("*.example.com");
        assert!(wildcard.allows_name("a.b.example.com", 443));
        assert!(!wildcard.allows_name("example.com", 443));
        assert!(!wildcard.allows_name("badexample.com", 443));
    }

    #[test]
    fn a_name_that_is_marked_as_unreadable_allows_nothing() {
        for text in ["a.1.unreadable.invalid", "*.1.unreadable.invalid"] {
            assert!(!pattern(text).allows_name("a.1.unreadable.invalid", 443), "{text}");
            assert!(!pattern(text).is_privileged(), "{text}");
        }
    }

    #[test]
    fn a_port_binds() {
        assert!(pattern("example.com:8443").allows_name("example.com", 8443));
        assert!(!pattern("example.com:8443").allows_name("example.com", 443));
        assert!(!pattern("10.0.0.0/8:80").allows_address([10, 0, 0, 1].into(), 81));
    }

    #[test]
    fn what_is_not_a_pattern_is_refused_with_advice() {
        for text in
            ["", "a*.com", "*.*", "*.10.0.0.1", "a..b", "a:0", "a:99999", "a/b", "u@h", "a,b"]
        {
            assert!(text.parse::<HostPattern>().is_err(), "{text}");
        }
        let error = "https://example.com/docs".parse::<HostPattern>().unwrap_err();
        assert!(error.message.contains("write `example.com`, without"), "{error}");
    }

    #[test]
    fn a_name_that_would_read_back_as_something_else_is_refused() {
        for text in ["127.0.0.1%2e%2e", "127.0.0.1。。", "0x7f.%2e:80", "a.1%2e%2e", "*.1%2e%2e"]
        {
            assert!(text.parse::<HostPattern>().is_err(), "{text}");
        }
    }

    #[test]
    fn whatever_parses_prints_as_itself() {
        let pieces = [
            "*", ".", ":", "a", "B", "0x7f", "1", "80", "[", "]", "::", "/8", "é", "-", "10.0.0.0",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        let mut parsed = 0;
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Ok(first) = text.parse::<HostPattern>() {
                assert_eq!(first.to_string().parse::<HostPattern>().ok(), Some(first), "{text}");
                parsed += 1;
            }
        }
        assert!(parsed > 1000);
    }
}
