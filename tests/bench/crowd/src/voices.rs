//! Each device keeps its microphone open, says something, and listens to the answer.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use serde_json::{Value, json};
use tenon_client::peer::News;
use tenon_client::types::peer::Codec;
use tenon_peer::audio::{Encoder, FRAME, samples_in};
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep, timeout};

use crate::models::{ANSWER, ANSWER_SECONDS, voice};
use crate::{Connected, percentile};

const RATE: u32 = 16_000;
/// Over which the calls begin.
const SPREAD: Duration = Duration::from_secs(1);
const LONGEST_TURN: Duration = Duration::from_secs(60);

struct Turn {
    /// From the event that tells of the end of speech, to the first frame of the answer.
    wait: Duration,
    /// Those that come after their moment, for a player that begins with the first and has no buffer.
    late: usize,
}

pub(crate) async fn run(devices: Vec<Connected>, turns: u32) -> Result<Value> {
    let quiet = |seconds| voice(seconds, RATE).map(|it| it / 500.0);
    let (sound, mut encoder) = (
        Vec::from_iter(quiet(1).chain(voice(1, RATE)).chain(quiet(60))),
        Encoder::new(Codec::Opus, RATE)?,
    );
    let frames = sound
        .chunks(samples_in(FRAME, RATE))
        .map(|it| encoder.encode(it))
        .collect::<Result<Vec<_>, _>>()?;
    let (mut calls, count) = (JoinSet::new(), devices.len() as u32);
    for (place, mut device) in (0..).zip(devices) {
        let frames = frames.clone();
        calls.spawn(async move {
            device.0.call::<Value>("voice.start", &json!({ "detect": true, "rate": RATE })).await?;
            sleep(SPREAD * place / count).await;
            let mut taken = Vec::new();
            for _ in 0..turns {
                taken.push(timeout(LONGEST_TURN, take_turn(&mut device, &frames)).await??);
            }
            Ok(taken)
        });
    }
    let turns = calls.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
    let (waits, late): (Vec<_>, Vec<_>) =
        turns.iter().flatten().map(|it| (it.wait, it.late)).unzip();
    Ok(json!({ "wait": percentile(waits, 50), "late": late.iter().sum::<usize>() }))
}

async fn take_turn((peer, news): &mut Connected, frames: &[Bytes]) -> Result<Turn> {
    let (mut microphone, mut clock) = (frames.iter(), interval(FRAME));
    let (mut ended, mut arrivals, mut caption) = (None, Vec::new(), Value::Null);
    loop {
        tokio::select! {
            biased;
            news = news.recv() => match news.context("the connection has ended")? {
                News::Audio { .. } => arrivals.push(Instant::now()),
                News::Event { data, .. } if data["state"] == "thinking" => ended = Some(Instant::now()),
                News::Event { data, .. } if data["state"] == "idle" => break,
                News::Event { data, .. } if data["role"] == "assistant" => caption = data,
                News::Event { name, data } if name == "voice.failed" => bail!("{data}"),
                News::Left(cause) => bail!(cause),
                _ => {}
            },
            _ = clock.tick() => drop(peer.play(0, microphone.next().context("no answer")?.clone()).await?),
        }
    }
    let expected =
        Duration::from_secs(ANSWER_SECONDS.into()).div_duration_f32(FRAME).round() as usize;
    ensure!(
        caption["text"] == ANSWER && arrivals.len() >= expected,
        "{} frames, and {caption}",
        arrivals.len()
    );
    let late =
        (0..).zip(&arrivals).filter(|(place, at)| **at > arrivals[0] + FRAME * *place).count();
    Ok(Turn { wait: arrivals[0] - ended.context("no end of speech")?, late })
}
