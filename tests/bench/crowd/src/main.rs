//! One run of a benchmark. It prints its figures as JSON, and fails at any wrong reply.

mod calls;
mod models;
mod readings;
mod voices;

use anyhow::{Context, Result, bail};
use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use futures::{StreamExt, TryStreamExt, stream};
use tenon_client::Tenon;
use tenon_client::peer::{Device, News, Peer, Transport};
use tokio::sync::mpsc;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str =
    "usage: crowd models | calls|voices|readings|rows URL REGISTRATION DEVICES NUMBER";
const CONNECTING_AT_ONCE: usize = 16;

type Connected = (Peer, mpsc::Receiver<News>);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [what, url, registration, devices, number] = &arguments[..] else {
        return if arguments == ["models"] { models::serve().await } else { bail!(USAGE) };
    };
    let (devices, number) = (devices.parse()?, number.parse()?);
    let connect = |transport| connect(url, registration, devices, transport);
    let figures = match &**what {
        "calls" => calls::run(connect(Transport::WebRtc).await?, number).await?,
        "voices" => voices::run(connect(Transport::WebRtcWithTrack).await?, number).await?,
        "readings" => readings::report(connect(Transport::WebSocket).await?, number).await?,
        "rows" => readings::insert(url, devices, number).await?,
        _ => bail!(USAGE),
    };
    println!("{figures}");
    // So that the host hears of each device's leaving, and is at rest for the next run.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    Ok(())
}

/// The same devices each time.
async fn connect(
    url: &str,
    registration: &str,
    devices: u32,
    transport: Transport,
) -> Result<Vec<Connected>> {
    let workspace =
        Tenon::builder(url.parse()?).patience(Default::default()).build()?.workspace("default");
    let one = async |number: u32| {
        let mut seed = [1; 32];
        seed[..4].copy_from_slice(&number.to_be_bytes());
        let pair = Ed25519KeyPair::from_seed_unchecked(&seed).ok().context("no key")?;
        let mut device = Device::new(pair.public_key().as_ref().try_into()?, move |text| {
            pair.sign(text).as_ref().into()
        });
        device.registration = Some(registration.into());
        Ok(workspace.peer().device(device).transport(transport).connect().await?)
    };
    stream::iter(0..devices).map(one).buffered(CONNECTING_AT_ONCE).try_collect().await
}

/// In microseconds.
fn percentile(mut times: Vec<std::time::Duration>, percent: usize) -> u128 {
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1].as_micros()
}
