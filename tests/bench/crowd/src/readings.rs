//! Each device sends one batch after another, of readings that have four values each.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use serde_json::{Value, json};
use tenon_client::Tenon;

use crate::Connected;

const RUN: Duration = Duration::from_secs(3);
/// Far more milliseconds than a device sends readings in a run.
const SPAN: u64 = 600_000;

pub(crate) async fn report(devices: Vec<Connected>, batch: u32) -> Result<Value> {
    let services =
        Vec::from_iter(devices.iter().map(|(peer, _)| peer.workspace().service("telemetry")));
    let send = async |device: usize, readings: Value| {
        let receipt: Value =
            services[device].call("report", &json!({ "readings": readings })).await?;
        ensure!(
            receipt["stored"] == 4 * batch && receipt["dropped"] == 0,
            "a wrong receipt: {receipt}"
        );
        Ok(())
    };
    let (figures, sent) = measure(devices.len(), batch, send).await?;
    let query = json!({ "metric": "battery.percent", "from": "1h", "step": "1d" });
    let history: Value = services[0].call("query", &query).await?;
    let kept: u64 = history["windows"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| it["count"].as_u64())
        .sum();
    ensure!(kept >= sent, "{sent} readings were sent, and {kept} are kept");
    Ok(figures)
}

/// To the baseline.
pub(crate) async fn insert(url: &str, devices: u32, batch: u32) -> Result<Value> {
    let bare = Tenon::builder(url.parse()?).build()?.workspace("default").service("telemetry");
    let send = async |device: usize, readings: Value| {
        let stored: u32 =
            bare.call("report", &json!({ "device": device, "readings": readings })).await?;
        ensure!(stored == batch, "{stored} rows were stored");
        Ok(())
    };
    Ok(measure(devices as usize, batch, send).await?.0)
}

/// Also gives how many readings the first device has sent.
async fn measure(
    devices: usize,
    batch: u32,
    send: impl AsyncFn(usize, Value) -> Result<()>,
) -> Result<(Value, u64)> {
    let (start, first) =
        (Instant::now(), SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as u64 - SPAN);
    let reading = |n: u64| {
        let battery = json!({ "percent": n % 100, "millivolts": 3700 + n % 400 });
        json!({ "at": first + n, "battery": battery, "network": { "rssi": -40 - (n % 50).cast_signed() }, "system": { "celsius": (n % 500) as f64 / 10.0 } })
    };
    let device = async |device| {
        let mut sent = 0;
        while start.elapsed() < RUN {
            send(device, (sent..sent + u64::from(batch)).map(reading).collect()).await?;
            sent += u64::from(batch);
        }
        anyhow::Ok(sent)
    };
    let sent = try_join_all((0..devices).map(device)).await?;
    Ok((
        json!({ "per_second": sent.iter().sum::<u64>() as f64 / start.elapsed().as_secs_f64() }),
        sent[0],
    ))
}
