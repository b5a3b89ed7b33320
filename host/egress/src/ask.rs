use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, Request, Response, header};
use http_body_util::{BodyExt, Full};
use tenon_types::HostPattern;
use tenon_types::limits::MIB;

use crate::policy::Target;
use crate::{Body, Client, Error, Timeouts, USER_AGENT};

const PATIENCE: Duration = Duration::from_secs(15);

/// Which addresses the name in a URL may lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    PublicInternet,
    /// For a URL that a host administrator gave.
    Anywhere,
}

/// One small exchange of the host's own, such as with an OAuth server. It follows no redirect.
pub async fn ask(mut request: Request<Bytes>, reach: Reach) -> Result<Response<Bytes>, Error> {
    let client = Client::new(match reach {
        Reach::PublicInternet => vec![HostPattern::PUBLIC_INTERNET],
        Reach::Anywhere => {
            let named = HostPattern::exactly(&Target::of(request.uri())?.host, None);
            HostPattern::every_address().into_iter().chain([named]).collect()
        }
    });
    request.headers_mut().insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
    request.headers_mut().insert(header::ACCEPT, HeaderValue::from_static("application/json"));
    let request = client.check(request.map(|body| Body::new(Full::new(body))))?;
    let exchange = async {
        let (head, body) = client.send(request, Timeouts::default()).await?.into_parts();
        Ok(Response::from_parts(head, body.limit(MIB).collect().await?.to_bytes()))
    };
    tokio::time::timeout(PATIENCE, exchange).await.unwrap_or(Err(Error::Timeout))
}
