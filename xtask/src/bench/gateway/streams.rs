//! The host's memory while many streams stand open, each in the middle of its answer.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::routes::Route;
use super::upstream::Upstream;
use crate::bench::http::Connection;
use crate::bench::mock::ANSWER;
use crate::bench::{RUNS, median};
use crate::host::Host;

pub(super) const COUNT: usize = 2000;

pub(super) fn megabytes(host: &Host, route: &Route, upstream: &Upstream) -> Result<f64> {
    eprintln!("{COUNT} open streams, MB PSS");
    let mut post = route.post.clone();
    post.body["stream"] = true.into();
    let request = post.text(&route.origin);

    let mut samples = Vec::new();
    for run in 1..=RUNS {
        let hold = upstream.hold_streams();
        let open = |n| Stream::open(&route.origin, &request).with_context(|| format!("stream {n}"));
        let streams = (1..=COUNT).map(open).collect::<Result<Vec<_>>>()?;
        let megabytes = host.process.proportional_bytes()? as f64 / 1e6;
        drop(hold);
        // One that had been dropped to save memory could not finish.
        streams.into_iter().try_for_each(Stream::finish)?;
        eprintln!("  run {run}: Tenon {megabytes:.0}");
        samples.push(megabytes);
    }
    Ok(median(samples))
}

struct Stream {
    connection: Connection,
    received: String,
}

impl Stream {
    /// Returns once some of the answer has come through.
    fn open(origin: &str, request: &str) -> Result<Self> {
        let mut connection = Connection::at(origin)?;
        connection.begin(request)?;
        let mut received = String::new();
        while text(&received).is_empty() {
            received += &connection.chunk()?.with_context(|| format!("it ended: {received}"))?;
        }
        Ok(Self { connection, received })
    }

    fn finish(mut self) -> Result<()> {
        let events = self.received + &self.connection.remaining_chunks()?;
        let is_right = text(&events) == ANSWER && events.ends_with("data: [DONE]\n\n");
        ensure!(is_right, "a wrong stream: {events}");
        Ok(())
    }
}

fn text(events: &str) -> String {
    let piece = |line: &str| {
        let chunk: Value = serde_json::from_str(line.strip_prefix("data: ")?).ok()?;
        chunk["choices"][0]["delta"]["content"].as_str().map(str::to_owned)
    };
    events.lines().filter_map(piece).collect()
}
