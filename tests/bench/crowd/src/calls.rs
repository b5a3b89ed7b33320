//! Each device calls a tool at a steady rate, and their moments are spread evenly.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::{Connected, percentile};

const SECONDS: u32 = 10;

pub(crate) async fn run(devices: Vec<Connected>, per_second: u32) -> Result<Value> {
    let (start, period, mut callers) =
        (Instant::now(), Duration::from_secs(1) / per_second, JoinSet::new());
    for (place, (peer, _)) in (0..).zip(&devices) {
        let (workspace, first) =
            (peer.workspace().clone(), start + period * place / devices.len() as u32);
        callers.spawn(async move {
            let mut times = Vec::new();
            for round in 0..SECONDS * per_second {
                sleep_until(first + period * round).await;
                let (began, words) = (Instant::now(), 1 + (place + round) % 9);
                let called = workspace
                    .call("words_count", &json!({ "text": "word ".repeat(words as usize) }))
                    .await?;
                times.push(began.elapsed());
                ensure!(called.result == words, "a wrong count: {}", called.result);
            }
            Ok(times)
        });
    }
    let times = callers.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
    Ok(json!({ "median": percentile(times.clone(), 50), "p99": percentile(times, 99) }))
}
