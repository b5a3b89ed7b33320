use std::time::Duration;

use bytes::Bytes;
use http::{Request, header};
use http_body::Body as _;
use http_body_util::BodyExt;
use url::Url;

use crate::{Body, Client, Error, Timeouts, USER_AGENT};

const MOST_REDIRECTS: usize = 10;
const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

/// Is told the bytes so far, and the whole where that is known.
pub type Progress = std::sync::Arc<dyn Fn(u64, Option<u64>) + Send + Sync>;

/// Fetches a file that an operator named. It may redirect, but never from TLS to plain HTTP.
pub async fn download(mut url: Url, limit: u64, progress: &Progress) -> Result<Bytes, Error> {
    let client = Client::for_download(&url).await;
    for _ in 0..=MOST_REDIRECTS {
        let request = Request::get(url.as_str())
            .header(header::USER_AGENT, USER_AGENT)
            .body(Body::empty())
            .map_err(|fault| Error::BadRequest(fault.to_string()))?;
        let timeouts = Timeouts { connect: None, head: PATIENCE, between_bytes: PATIENCE };
        let response = client.send(client.check(request)?, timeouts).await?;
        let status = response.status();
        if status.is_success() {
            return collect(response.into_body().limit(limit), progress).await;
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

async fn collect(mut body: Body, progress: &Progress) -> Result<Bytes, Error> {
    let (whole, mut bytes) = (body.size_hint().exact(), Vec::new());
    while let Some(frame) = body.frame().await {
        bytes.extend_from_slice(&frame?.into_data().unwrap_or_default());
        progress(bytes.len() as u64, whole);
    }
    Ok(bytes.into())
}
