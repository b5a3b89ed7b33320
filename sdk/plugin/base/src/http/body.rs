//! Streams bodies in both directions.

use std::io::{self, Read};

use anyhow::{Context, Result};
use http::Uri;
use serde::de::DeserializeOwned;
use wasip2::http::types::{IncomingBody, IncomingResponse, OutgoingBody, http_error_code};
use wasip2::io::streams::{InputStream, OutputStream, StreamError};

use super::deadline::wait;
use super::{Deadline, Error, ErrorCode};

const CHUNK: usize = 64 * 1024;

/// A response's body, which arrives as it is read. One that breaks off is an error, not an end.
#[derive(Debug)]
pub struct Body {
    // Declared first, because a stream must be dropped before the body that it came from.
    stream: InputStream,
    _body: IncomingBody,
    uri: Uri,
    deadline: Option<Deadline>,
}

impl Body {
    pub(super) fn of(
        response: &IncomingResponse,
        uri: &Uri,
        deadline: Option<Deadline>,
    ) -> Option<Self> {
        let body = response.consume().ok()?;
        Some(Self { stream: body.stream().ok()?, _body: body, uri: uri.clone(), deadline })
    }

    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn text(self) -> Result<String> {
        String::from_utf8(self.bytes()?).context("the response is not UTF-8")
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_slice(&self.bytes()?).context("the response is not the expected JSON")
    }

    /// What has arrived, once anything has, and at most 64 KiB. Nothing at the end of the body.
    pub fn chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let chunk = self.next_chunk(CHUNK).map_err(|code| Error::new(&self.uri, code))?;
        Ok((!chunk.is_empty()).then_some(chunk))
    }

    /// Replaces the deadline of the request.
    pub fn set_deadline(&mut self, deadline: Deadline) {
        self.deadline = Some(deadline);
    }

    /// Empty at the end of the body.
    fn next_chunk(&self, most: usize) -> Result<Vec<u8>, ErrorCode> {
        loop {
            wait(&self.stream.subscribe(), self.deadline)?;
            match self.stream.read(most as u64) {
                Ok(chunk) if chunk.is_empty() && most > 0 => {}
                Ok(chunk) => return Ok(chunk),
                Err(StreamError::Closed) => return Ok(Vec::new()),
                Err(StreamError::LastOperationFailed(error)) => {
                    return Err(
                        http_error_code(&error).unwrap_or(ErrorCode::HttpResponseIncomplete)
                    );
                }
            }
        }
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let chunk = self.next_chunk(buffer.len());
        chunk.map_err(|code| io::Error::other(Error::new(&self.uri, code)))?.as_slice().read(buffer)
    }
}

/// Fails only when `content` does. If the other side stops listening, its response tells why.
pub(super) fn upload(
    content: &mut dyn Read,
    body: OutgoingBody,
    deadline: Option<Deadline>,
) -> io::Result<()> {
    let Ok(stream) = body.write() else { return Ok(()) };
    let mut buffer = vec![0; CHUNK];
    while let length @ 1.. = content.read(&mut buffer)? {
        if write_all(&stream, &buffer[..length], deadline).is_none() {
            return Ok(());
        }
    }
    drop(stream);
    OutgoingBody::finish(body, None)
        .map_err(|_| io::Error::other("its length is not that of the Content-Length header"))
}

fn write_all(stream: &OutputStream, mut bytes: &[u8], deadline: Option<Deadline>) -> Option<()> {
    while !bytes.is_empty() {
        wait(&stream.subscribe(), deadline).ok()?;
        let room = stream.check_write().ok()?.min(bytes.len() as u64) as usize;
        stream.write(bytes.split_off(..room)?).ok()?;
    }
    Some(())
}
