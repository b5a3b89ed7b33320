//! Just enough HTTP/1.1 to time one request at a time on an open connection.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::host::Host;

/// `line` is a method and a path.
pub(super) fn request(line: &str, token: &str, body: &str) -> String {
    let headers = format!(
        "Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: {}",
        body.len()
    );
    format!("{line} HTTP/1.1\r\n{headers}\r\n\r\n{body}")
}

pub(super) struct Connection(BufReader<TcpStream>);

impl Connection {
    pub(super) fn to(host: &Host) -> Result<Self> {
        let stream = TcpStream::connect(host.url.trim_start_matches("http://"))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(30)))?;
        Ok(Self(BufReader::new(stream)))
    }

    pub(super) fn send(&mut self, request: &str) -> Result<()> {
        Ok(self.0.get_mut().write_all(request.as_bytes())?)
    }

    /// Gives the whole reply, which has to be a 200.
    pub(super) fn ask(&mut self, request: &str) -> Result<String> {
        self.send(request)?;
        let mut reply = String::new();
        while !reply.ends_with("\r\n\r\n") {
            ensure!(self.0.read_line(&mut reply)? > 0, "the host closed the connection");
        }
        let length =
            reply.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        self.0
            .by_ref()
            .take(length.context("a reply with no length")?)
            .read_to_string(&mut reply)?;
        ensure!(reply.starts_with("HTTP/1.1 200"), "a wrong reply: {reply}");
        Ok(reply)
    }
}
