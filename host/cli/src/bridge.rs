//! Joins this process's standard streams to a connection, for a host that cannot take them over.

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::executor::block_on;
use reqwest::Upgraded;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// Copies both ways until the host closes, and tells whether our client had finished by then.
///
/// Each way has a thread that blocks on its own side, since tokio's standard streams would add a
/// hop between threads to every message.
pub(crate) async fn bridge(connection: Upgraded) -> bool {
    let (mut from_host, mut to_host) = tokio::io::split(connection);
    let input_ended = Arc::new(AtomicBool::new(false));
    let ended = input_ended.clone();
    std::thread::spawn(move || -> io::Result<()> {
        let mut input = io::stdin().lock();
        while let Ok(bytes @ [_, ..]) = input.fill_buf() {
            let length = bytes.len();
            block_on(async { to_host.write_all(bytes).await.and(to_host.flush().await) })?;
            input.consume(length);
        }
        ended.store(true, Ordering::Release);
        block_on(to_host.shutdown())
    });

    let mut buffer = vec![0; 64 * 1024];
    let mut output = io::stdout().lock();
    while let Ok(length @ 1..) = from_host.read(&mut buffer).await {
        if output.write_all(&buffer[..length]).and_then(|()| output.flush()).is_err() {
            return true;
        }
    }
    input_ended.load(Ordering::Acquire)
}
