//! What every request passes before it is routed, so that no route can be left unguarded.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use http::uri::Authority;
use http::{HeaderMap, Request, Uri, header};
use tenon_kernel::{Kernel, Principal};
use tenon_types::text::{excerpt, shell_word};
use tenon_types::{Code, Error, Result};

use crate::failure::Failure;

pub(crate) const PUBLIC_PATHS: [&str; 3] = ["/healthz", "/readyz", "/openapi.json"];

pub(crate) struct Guard {
    kernel: Arc<Kernel>,
    host_names: Vec<String>,
    visited: AtomicBool,
}

impl Guard {
    pub(crate) fn new(kernel: Arc<Kernel>, host_names: Vec<String>) -> Self {
        Self { kernel, host_names, visited: AtomicBool::default() }
    }

    /// Leaves the [`Principal`] in the request's extensions.
    pub(crate) fn admit<B>(&self, request: &mut Request<B>) -> Result<(), Failure> {
        self.visited.store(true, Relaxed);
        check_site(request.headers(), &self.host_names)?;
        if !PUBLIC_PATHS.contains(&request.uri().path()) {
            let principal = self.authenticate(request.headers())?;
            request.extensions_mut().insert(principal);
        }
        Ok(())
    }

    /// Whether a request has come since this was last asked.
    pub(crate) fn take_visited(&self) -> bool {
        self.visited.swap(false, Relaxed)
    }

    fn authenticate(&self, headers: &HeaderMap) -> Result<Principal> {
        let credentials = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        match credentials {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                self.kernel.authenticate(token.trim())
            }
            _ => Err(Error::new(Code::Unauthorized, "this route needs a token").hint(
                "send `Authorization: Bearer TOKEN`; `tenon token create --role member` makes one",
            )),
        }
    }
}

/// Keeps web pages out. A page can point its own name at this machine, so a name must be known to
/// us, which an address need not be. And a page of any other origin is refused.
fn check_site(headers: &HeaderMap, host_names: &[String]) -> Result<()> {
    let host =
        headers.get(header::HOST).and_then(|value| Authority::try_from(value.as_bytes()).ok());
    let host = host.ok_or_else(|| Error::invalid("the request needs a valid Host header"))?;
    let name = host.host().trim_end_matches('.');
    let is_known = |known: &str| known.eq_ignore_ascii_case(name);
    if address(name).is_none()
        && !is_known("localhost")
        && !host_names.iter().any(|known| is_known(known))
    {
        let name = excerpt(name);
        return Err(Error::forbidden(format!("this host does not answer to the name `{name}`"))
            .hint(format!(
                "if it should, start it with `tenon serve --host-name {}`",
                shell_word(&name)
            )));
    }
    for origin in headers.get_all(header::ORIGIN) {
        let page = Uri::try_from(origin.as_bytes()).ok().filter(|uri| uri.scheme().is_some());
        let is_ours = |page: &Authority| {
            *page == host
                || (is_loopback(page) && is_loopback(&host) && page.port_u16() == host.port_u16())
        };
        if !page.as_ref().and_then(Uri::authority).is_some_and(is_ours) {
            let origin = String::from_utf8_lossy(origin.as_bytes());
            return Err(Error::forbidden(format!(
                "pages from `{}` may not use this host",
                excerpt(&origin)
            )));
        }
    }
    Ok(())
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
        check_site(&headers, &["tenon.example".into()]).is_ok()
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
