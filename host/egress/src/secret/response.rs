//! Takes secrets out of a response, and refuses one in which they could not be seen.

use std::borrow::Cow;
use std::io::Write;

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use http::{HeaderMap, HeaderValue, Response, header};
use http_body::{Body as _, Frame};
use http_body_util::{BodyExt, StreamBody};

use super::scrub::{Scrubber, Sieve};
use crate::{Body, Error};

/// gzip inflates a thousandfold at most, so one step stays within a few megabytes.
const COMPRESSED_STEP: usize = 4096;

pub(crate) fn ask_for_scannable(headers: &mut HeaderMap) {
    let takes_gzip = tokens(headers, header::ACCEPT_ENCODING).any(|coding| coding == "gzip");
    let accepted = HeaderValue::from_static(if takes_gzip { "gzip" } else { "identity" });
    headers.insert(header::ACCEPT_ENCODING, accepted);
    headers.remove(header::ACCEPT_CHARSET);
}

pub(crate) fn scrubbed(
    response: Response<Body>,
    scrubber: Scrubber,
) -> Result<Response<Body>, Error> {
    let (mut head, body) = response.into_parts();
    if body.is_end_stream() {
        head.headers = scrub_headers(head.headers, &scrubber);
        return Ok(Response::from_parts(head, body));
    }
    let is_gzip = is_gzip(&head.headers).map_err(|mut coding| {
        scrubber.text(&mut coding);
        Error::Unscannable(coding)
    })?;
    head.headers.remove(header::CONTENT_ENCODING);
    head.headers.remove(header::CONTENT_LENGTH);
    head.headers = scrub_headers(head.headers, &scrubber);
    let scan = Scan {
        body,
        gzip: is_gzip.then(|| MultiGzDecoder::new(Vec::new())),
        unread: Bytes::new(),
        sieve: Sieve::new(scrubber.clone()),
        scrubber,
        trailers: None,
        has_ended: false,
    };
    let frames = futures::stream::try_unfold(scan, |mut scan| async {
        Ok::<_, Error>(scan.next().await?.map(|frame| (frame, scan)))
    });
    Ok(Response::from_parts(head, Body::new(StreamBody::new(frames))))
}

/// The error names an encoding that would hide a value.
fn is_gzip(headers: &HeaderMap) -> Result<bool, String> {
    let is_wide = |part: &String| {
        part.starts_with("charset")
            && ["16", "32", "utf-7", "ucs"].iter().any(|it| part.contains(it))
    };
    let transfer = tokens(headers, header::TRANSFER_ENCODING).find(|coding| coding != "chunked");
    if let Some(other) = transfer.or_else(|| tokens(headers, header::CONTENT_TYPE).find(is_wide)) {
        return Err(other);
    }
    let codings = tokens(headers, header::CONTENT_ENCODING).filter(|coding| coding != "identity");
    match codings.collect::<Vec<_>>().join(", ").as_str() {
        "" => Ok(false),
        "gzip" | "x-gzip" => Ok(true),
        other => Err(other.into()),
    }
}

fn tokens(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = String> {
    let values = headers.get_all(name).into_iter();
    let parts = values.flat_map(|value| value.as_bytes().split(|byte| b",;".contains(byte)));
    parts.map(|part| String::from_utf8_lossy(part).trim().to_ascii_lowercase())
}

fn scrub_headers(headers: HeaderMap, scrubber: &Scrubber) -> HeaderMap {
    let is_clean = |bytes: &[u8]| matches!(scrubber.bytes(bytes), Cow::Borrowed(_));
    if headers.iter().all(|(name, value)| is_clean(name.as_ref()) && is_clean(value.as_ref())) {
        return headers;
    }
    let named_safely = headers.iter().filter(|(name, _)| is_clean(name.as_ref()));
    named_safely
        .filter_map(|(name, value)| {
            Some((name.clone(), HeaderValue::from_bytes(&scrubber.bytes(value.as_bytes())).ok()?))
        })
        .collect()
}

struct Scan {
    body: Body,
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
    unread: Bytes,
    sieve: Sieve,
    scrubber: Scrubber,
    trailers: Option<HeaderMap>,
    has_ended: bool,
}

impl Scan {
    async fn next(&mut self) -> Result<Option<Frame<Bytes>>, Error> {
        while !self.has_ended {
            let clean = match self.unread.is_empty() {
                true => self.receive().await?,
                false => self.step()?,
            };
            if !clean.is_empty() {
                return Ok(Some(Frame::data(clean)));
            }
        }
        let trailers = self.trailers.take().map(|fields| scrub_headers(fields, &self.scrubber));
        Ok(trailers.map(Frame::trailers))
    }

    /// Gives bytes only at the end: those that were held back.
    async fn receive(&mut self) -> Result<Bytes, Error> {
        // Asking a body that is known to be whole would wait for the connection's task.
        let frame = if self.body.is_end_stream() { None } else { self.body.frame().await };
        match frame.transpose()?.map(Frame::into_data) {
            Some(Ok(piece)) => self.unread = piece,
            Some(Err(frame)) => self.trailers = frame.into_trailers().ok(),
            None => {
                self.has_ended = true;
                let last = self.gzip.take().map(MultiGzDecoder::finish).transpose();
                return Ok(self.sieve.finish(&last.map_err(damaged)?.unwrap_or_default()));
            }
        }
        Ok(Bytes::new())
    }

    fn step(&mut self) -> Result<Bytes, Error> {
        let Some(gzip) = &mut self.gzip else {
            let piece = std::mem::take(&mut self.unread);
            self.has_ended = self.body.is_end_stream();
            return Ok(if self.has_ended {
                self.sieve.finish(&piece)
            } else {
                self.sieve.pour(&piece)
            });
        };
        let compressed = self.unread.split_to(self.unread.len().min(COMPRESSED_STEP));
        gzip.write_all(&compressed).and_then(|()| gzip.flush()).map_err(damaged)?;
        Ok(self.sieve.pour(&std::mem::take(gzip.get_mut())))
    }
}

fn damaged(cause: std::io::Error) -> Error {
    Error::Protocol(format!("its gzip is damaged: {cause}"))
}
