//! Connects only to addresses that were just checked.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use http::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tower_service::Service;
use url::Host;

use crate::Error;
use crate::policy::{Policy, Target};
use crate::proxy::{proxy_for, tunnel};

pub(crate) const CONNECT_TIME: Duration = Duration::from_secs(10);

pub(crate) type Lookup = fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>>;

pub(crate) fn system_lookup(name: String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> {
    Box::pin(async move {
        Ok(tokio::net::lookup_host((name, 0)).await?.map(|found| found.ip()).collect())
    })
}

#[derive(Clone)]
pub(crate) struct CheckedConnector {
    pub policy: Arc<Policy>,
    pub lookup: Lookup,
}

impl CheckedConnector {
    /// The proxy looks the name up again and picks the address, so all that we find must pass. Many
    /// company networks resolve no outside name, and then the proxy's own rules are the only check.
    async fn check_for_proxy(&self, name: String, port: u16) -> Result<(), Error> {
        let found = (self.lookup)(name.clone()).await.unwrap_or_default();
        found
            .into_iter()
            .try_for_each(|one| self.policy.check_addresses(&name, port, &[one]).map(drop))
    }
}

impl Service<Uri> for CheckedConnector {
    type Response = TokioIo<TcpStream>;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Self::Response, Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let connector = self.clone();
        Box::pin(async move {
            let Target { host, port, .. } = Target::of(&uri)?;
            if let Some(proxy) = proxy_for(&uri)? {
                if let Host::Domain(name) = host {
                    connector.check_for_proxy(name, port).await?;
                }
                return tunnel(proxy, uri).await;
            }
            let mut tcp = HttpConnector::new_with_resolver(CheckedResolver { connector, port });
            tcp.enforce_http(false);
            tcp.set_nodelay(true);
            tcp.set_connect_timeout(Some(CONNECT_TIME));
            tcp.call(uri).await.map_err(|error| Error::from_chain(&error, true))
        })
    }
}

/// hyper tells a resolver only the name, so each connection gets one that knows the port.
#[derive(Clone)]
struct CheckedResolver {
    connector: CheckedConnector,
    port: u16,
}

impl Service<Name> for CheckedResolver {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Self::Response, Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let Self { connector: CheckedConnector { policy, lookup }, port } = self.clone();
        Box::pin(async move {
            let name = name.as_str();
            let found = lookup(name.into()).await;
            let found = found
                .map_err(|cause| Error::Dns { name: name.into(), cause: cause.to_string() })?;
            let passed = policy.check_addresses(name, port, &found)?;
            Ok(passed
                .into_iter()
                .map(|address| SocketAddr::new(address, port))
                .collect::<Vec<_>>()
                .into_iter())
        })
    }
}
