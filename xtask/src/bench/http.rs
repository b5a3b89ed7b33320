//! Just enough HTTP/1.1 to time one request at a time on an open connection.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::host::Host;

/// `line` is a method and a path.
pub(super) fn request(line: &str, token: &str, body: &str) -> String {
    head(line, token, body.len()) + body
}

fn head(line: &str, token: &str, length: usize) -> String {
    format!(
        "{line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\
         Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
    )
}

pub(super) struct Connection(BufReader<TcpStream>);

impl Connection {
    pub(super) fn to(host: &Host) -> Result<Self> {
        Self::at(&host.url)
    }

    pub(super) fn at(origin: &str) -> Result<Self> {
        let stream = TcpStream::connect(origin.trim_start_matches("http://"))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        Ok(Self(BufReader::new(stream)))
    }

    /// A server's end, which waits for as long as the client stays.
    pub(super) fn accepted(stream: TcpStream) -> Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self(BufReader::new(stream)))
    }

    /// The head and the body of the next request or reply.
    pub(super) fn receive(&mut self) -> Result<(String, String)> {
        let head = self.head()?;
        let body = match content_length(&head) {
            Some(length) => self.text(length)?,
            None if head.starts_with("HTTP/1.1 204") => String::new(),
            None => self.remaining_chunks()?,
        };
        Ok((head, body))
    }

    pub(super) fn send(&mut self, request: &str) -> Result<()> {
        Ok(self.0.get_mut().write_all(request.as_bytes())?)
    }

    /// Gives the whole reply, which has to be a 200.
    pub(super) fn ask(&mut self, request: &str) -> Result<String> {
        self.send(request)?;
        let (head, body) = self.receive()?;
        let reply = head + &body;
        ensure!(reply.starts_with("HTTP/1.1 200"), "a wrong reply: {reply}");
        Ok(reply)
    }

    /// Gives the reply's body, which has to tell of success.
    pub(super) fn exchange(&mut self, line: &str, token: &str, body: &[u8]) -> Result<String> {
        self.send(&head(line, token, body.len()))?;
        self.0.get_mut().write_all(body)?;
        let (head, body) = self.receive()?;
        ensure!(head.starts_with("HTTP/1.1 2"), "a wrong reply to {line}: {head}{body}");
        Ok(body)
    }

    /// Sends a request whose reply has to be a 200 that comes in chunks.
    pub(super) fn begin(&mut self, request: &str) -> Result<()> {
        self.send(request)?;
        let head = self.head()?;
        if let Some(length) = content_length(&head) {
            bail!("a reply that is not a stream: {head}{}", self.text(length)?);
        }
        ensure!(head.starts_with("HTTP/1.1 200"), "a wrong reply: {head}");
        Ok(())
    }

    /// Gives nothing at the end of the reply.
    pub(super) fn chunk(&mut self) -> Result<Option<String>> {
        let mut size = String::new();
        self.line(&mut size)?;
        let length = u64::from_str_radix(size.trim(), 16).context("a chunk with no size")?;
        let chunk = self.text(length)?;
        self.line(&mut size)?;
        Ok((length > 0).then_some(chunk))
    }

    pub(super) fn remaining_chunks(&mut self) -> Result<String> {
        std::iter::from_fn(|| self.chunk().transpose()).collect()
    }

    fn head(&mut self) -> Result<String> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            self.line(&mut head)?;
        }
        Ok(head)
    }

    fn line(&mut self, text: &mut String) -> Result<()> {
        ensure!(self.0.read_line(text)? > 0, "the server closed the connection");
        Ok(())
    }

    fn text(&mut self, length: u64) -> Result<String> {
        let mut text = String::with_capacity(length as usize);
        self.0.by_ref().take(length).read_to_string(&mut text)?;
        Ok(text)
    }
}

fn content_length(head: &str) -> Option<u64> {
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    headers.find(|(name, _)| name.eq_ignore_ascii_case("content-length"))?.1.parse().ok()
}
