//! Which names the host answers to, and which web pages may use it.

use std::net::IpAddr;

use http::uri::Authority;
use http::{HeaderMap, HeaderValue, Uri, header};
use tenon_types::text::{excerpt, shell_word};
use tenon_types::{Error, Result};

#[derive(Default)]
pub struct Sites {
    /// Names by which clients reach the host, beside `localhost` and addresses.
    pub host_names: Vec<String>,
    /// Other origins whose pages may use it, such as `https://app.example.com`.
    pub origins: Vec<String>,
}

impl Sites {
    /// A page can point its own name at this machine, so a name must be known to us, which an
    /// address need not be. Gives the origin of a page that is allowed and is not our own.
    pub(super) fn check(&self, headers: &HeaderMap) -> Result<Option<HeaderValue>> {
        let host =
            headers.get(header::HOST).and_then(|value| Authority::try_from(value.as_bytes()).ok());
        let host = host.filter(|host| !host.as_str().contains('@'));
        let host = host.ok_or_else(|| Error::invalid("the request needs a valid Host header"))?;
        let name = host.host().trim_end_matches('.');
        let is_known = |known: &str| known.eq_ignore_ascii_case(name);
        if address(name).is_none()
            && !is_known("localhost")
            && !self.host_names.iter().any(|it| is_known(it))
        {
            let name = excerpt(name);
            return Err(Error::forbidden(format!(
                "this host does not answer to the name `{name}`"
            ))
            .hint(format!(
                "if it should, start it with `tenon serve --host-name {}`",
                shell_word(&name)
            )));
        }
        let mut foreign = None;
        for origin in headers.get_all(header::ORIGIN).iter().filter(|origin| !is_own(origin, &host))
        {
            let text = String::from_utf8_lossy(origin.as_bytes());
            if !self.origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(&text)) {
                let text = excerpt(&text);
                return Err(Error::forbidden(format!("pages from `{text}` may not use this host"))
                    .hint(format!(
                        "if they should, start it with `tenon serve --allow-origin {}`",
                        shell_word(&text)
                    )));
            }
            foreign = Some(origin.clone());
        }
        Ok(foreign)
    }
}

fn is_own(origin: &HeaderValue, host: &Authority) -> bool {
    let page = Uri::try_from(origin.as_bytes()).ok().filter(|uri| uri.scheme().is_some());
    page.as_ref().and_then(Uri::authority).is_some_and(|page| {
        page == host
            || (is_loopback(page) && is_loopback(host) && page.port_u16() == host.port_u16())
    })
}

fn address(name: &str) -> Option<IpAddr> {
    name.trim_matches(['[', ']']).parse().ok()
}

fn is_loopback(site: &Authority) -> bool {
    site.host().eq_ignore_ascii_case("localhost")
        || address(site.host()).is_some_and(|ip| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(host: &str, origin: Option<&str>) -> bool {
        let pairs = [(header::HOST, Some(host)), (header::ORIGIN, origin)];
        let headers = pairs
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?.parse().unwrap())))
            .collect();
        Sites { host_names: vec!["tenon.example".into()], origins: Vec::new() }
            .check(&headers)
            .is_ok()
    }

    #[test]
    fn only_addresses_and_known_names_are_answered() {
        for host in [
            "127.0.0.1:7878",
            "[::1]:7878",
            "LOCALHOST",
            "localhost.:1",
            "192.0.2.7",
            "Tenon.Example",
        ] {
            assert!(passes(host, None), "{host}");
        }
        for host in [
            "evil.example",
            "localhost.evil.example",
            "127.0.0.1.evil.example",
            "localhost@evil.example",
            "",
        ] {
            assert!(!passes(host, None), "{host}");
        }
    }

    #[test]
    fn only_the_hosts_own_pages_are_answered() {
        assert!(passes("127.0.0.1:7878", Some("http://localhost:7878")));
        assert!(passes("tenon.example", Some("https://tenon.example")));
        for origin in [
            "null",
            "http://evil.example:7878",
            "http://localhost:3000",
            "http://192.0.2.7:7878",
            "file://",
        ] {
            assert!(!passes("127.0.0.1:7878", Some(origin)), "{origin}");
        }
    }
}
