use std::time::Duration;

use bytes::Bytes;
use http::{Request, header};
use http_body_util::BodyExt;
use tenon_types::HostPattern;
use url::Url;

use crate::{Body, Client, Error, Timeouts, USER_AGENT};

const MOST_REDIRECTS: usize = 10;
const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

/// Fetches a file that an operator named. It may lie at the address given, and may redirect to the
/// public internet but never from TLS to plain HTTP.
pub async fn download(mut url: Url, limit: u64) -> Result<Bytes, Error> {
    let named =
        url.host().map(|host| HostPattern::exactly(&host.to_owned(), url.port_or_known_default()));
    let client = Client::new(named.into_iter().chain([HostPattern::PUBLIC_INTERNET]).collect());
    for _ in 0..=MOST_REDIRECTS {
        let request = Request::get(url.as_str())
            .header(header::USER_AGENT, USER_AGENT)
            .body(Body::empty())
            .map_err(|fault| Error::BadRequest(fault.to_string()))?;
        let response = client
            .send(client.check(request)?, Timeouts { head: PATIENCE, between_bytes: PATIENCE })
            .await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response.into_body().limit(limit).collect().await?.to_bytes());
        }
        let next = response.headers().get(header::LOCATION).filter(|_| status.is_redirection());
        let next = next.and_then(|location| url.join(location.to_str().ok()?).ok());
        let next =
            next.ok_or_else(|| Error::BadRequest(format!("the server answered {status}")))?;
        if url.scheme() == "https" && next.scheme() != "https" {
            return Err(Error::BadRequest(format!("it redirects to {next}, which is not https")));
        }
        url = next;
    }
    Err(Error::BadRequest(format!("it redirects more than {MOST_REDIRECTS} times")))
}
