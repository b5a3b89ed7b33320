//! The company's proxy, from `HTTPS_PROXY` and `NO_PROXY`. TLS passes through it unopened. Plain
//! HTTP never goes there, since a secret that is meant for loopback would cross the network.

use std::sync::LazyLock;

use http::Uri;
use http::uri::Scheme;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tower_service::Service;

use crate::Error;
use crate::resolver::CONNECT_TIME;

/// `None` with no proxy. A setting that cannot work fails each request, where the cause is seen.
static RULES: LazyLock<Result<Option<Matcher>, Error>> = LazyLock::new(|| {
    let variable = |name: &str| {
        let values = [name.into(), name.to_lowercase()].map(std::env::var);
        values.into_iter().flatten().find(|value| !value.trim().is_empty())
    };
    rules(variable("HTTPS_PROXY"), &variable("NO_PROXY").unwrap_or_default())
});

fn rules(proxy: Option<String>, exempt: &str) -> Result<Option<Matcher>, Error> {
    let Some(proxy) = proxy.filter(|_| exempt.split(',').all(|entry| entry.trim() != "*")) else {
        return Ok(None);
    };
    let matcher = || Matcher::builder().https(proxy.trim());
    match matcher().build().intercept(&Uri::from_static("https://any/")) {
        Some(proxy) if proxy.uri().scheme() == Some(&Scheme::HTTP) => {
            Ok(Some(matcher().no(exempt).build()))
        }
        _ => Err(Error::Connect("HTTPS_PROXY must be of the form http://HOST:PORT".into())),
    }
}

pub(crate) fn proxy_for(uri: &Uri) -> Result<Option<Intercept>, Error> {
    if uri.scheme() != Some(&Scheme::HTTPS) {
        return Ok(None);
    }
    Ok(RULES.as_ref().map_err(Error::clone)?.as_ref().and_then(|rules| rules.intercept(uri)))
}

pub(crate) async fn tunnel(proxy: Intercept, to: Uri) -> Result<TokioIo<TcpStream>, Error> {
    let mut tcp = HttpConnector::new();
    tcp.set_nodelay(true);
    let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp);
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    let cause = match tokio::time::timeout(CONNECT_TIME, tunnel.call(to)).await {
        Ok(Ok(stream)) => return Ok(stream),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => "it took too long".into(),
    };
    Err(Error::Connect(format!("the proxy at {} failed: {cause}", proxy.uri())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn goes_through(exempt: &str, url: &'static str) -> bool {
        let rules = rules(Some("proxy.test:3128".into()), exempt).unwrap();
        rules.and_then(|rules| rules.intercept(&Uri::from_static(url))).is_some()
    }

    #[test]
    fn exemptions_are_read_as_curl_reads_them() {
        assert!(goes_through("corp.test, 10.0.0.0/8", "https://notcorp.test/"));
        assert!(!goes_through("corp.test, 10.0.0.0/8", "https://git.corp.test/"));
        assert!(!goes_through("corp.test, 10.0.0.0/8", "https://10.1.2.3/"));
        assert!(!goes_through("*", "https://10.1.2.3/"));
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_never_passed_over() {
        for proxy in ["socks5://proxy.test", "ftp://proxy.test", "not a url"] {
            assert!(rules(Some(proxy.into()), "").is_err(), "{proxy}");
        }
    }
}
