//! HTTP on the Engine's socket, with one connection for each request.

use std::io::{BufRead, Read, Write};

use serde_json::{Value, json};
use tenon_linux::Print;
use tenon_linux::api::{Reply, garbled};
use tenon_plugin_sandbox::driver::Result;
use tenon_plugin_sandbox::{Channel, Pipe, process};

/// That of Docker 25, and the oldest that Docker 29.0 takes.
const VERSION: &str = "/v1.44";
const LONGEST_HEAD: u64 = 64 << 10;
const PIECE: usize = 64 << 10;

/// In HTTP/1.0, whose answers are never chunked and end with the connection.
pub(crate) fn ask(method: &str, path: &str, body: Option<&Value>) -> Result<Reply<Pipe>> {
    exchange(&format!("{method} {VERSION}{path} HTTP/1.0"), body)
}

/// Starts an exec, whose streams then take over the connection.
pub(crate) fn attach(exec: &str, input: &[u8], print: Print) -> Result<()> {
    let head =
        format!("POST {VERSION}/exec/{exec}/start HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: tcp");
    let mut pipe = exchange(&head, Some(&json!({ "Detach": false, "Tty": false })))?.success()?;
    // If it has ended early, its output and its exit code tell why.
    let _ = input.chunks(PIECE).try_for_each(|piece| pipe.write_all(piece));
    let mut buffer = vec![0; PIECE];
    while !pipe.fill_buf()?.is_empty() {
        let mut header = [0; 8];
        pipe.read_exact(&mut header)?;
        let [stream, _, _, _, length @ ..] = header;
        let channel = if stream == 1 { Channel::Stdout } else { Channel::Stderr };
        let mut frame = (&mut pipe).take(u32::from_be_bytes(length).into());
        while let length @ 1.. = frame.read(&mut buffer)? {
            print(channel, &buffer[..length]);
        }
    }
    Ok(())
}

fn exchange(head: &str, body: Option<&Value>) -> Result<Reply<Pipe>> {
    let mut pipe = Pipe::from(process::run("engine", &[])?);
    let body = body.map(Value::to_string).unwrap_or_default();
    let headers = format!("Content-Type: application/json\r\nContent-Length: {}", body.len());
    pipe.write_all(format!("{head}\r\nHost: docker\r\n{headers}\r\n\r\n{body}").as_bytes())?;

    let mut lines = (&mut pipe).take(LONGEST_HEAD).lines();
    let first = lines.next().transpose()?.unwrap_or_default();
    let status = first.split(' ').nth(1).and_then(|status| status.parse().ok());
    let status = status.ok_or_else(|| garbled("it is not HTTP"))?;
    while lines.next().transpose()?.is_some_and(|header| !header.is_empty()) {}
    Ok(Reply { service: "Docker", status, body: pipe })
}
