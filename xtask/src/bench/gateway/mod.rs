//! What the gateway costs: chat completions through Tenon, Portkey's gateway and LiteLLM, all in
//! front of one mock. docs/performance.md has the method.

mod routes;
mod streams;
mod upstream;

use std::time::Duration;

use anyhow::Result;

use self::routes::Route;
use self::upstream::Upstream;
use super::report::{Report, Target};
use super::wrk::Wrk;
use super::{Comparison, RUNS, median};
use crate::host::Host;
use crate::process::require_descriptors;
use crate::workspace::Workspace;

/// Portkey takes this long to reach its pace, since each worker has a JIT compiler of its own.
const DISCARDED_RUNS: usize = 3;
/// For the requests that wrk abandons at its end, which would take from the next in turn.
const SETTLING: Duration = Duration::from_millis(300);

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let wrk = Wrk::find(workspace)?;
    // A stream takes two sockets here, as client and as mock, and two in the host.
    require_descriptors(2 * streams::COUNT + 500)?;
    let upstream = Upstream::start()?;
    let host = Host::start(workspace, workspace.release_host()?, "bench-gateway")?;
    let routes = [
        Route::direct(&upstream),
        Route::tenon(&host, &upstream)?,
        Route::portkey(workspace, &upstream)?,
        Route::litellm(workspace, &upstream)?,
    ];
    // A first request may load code for longer than wrk waits.
    for route in &routes {
        median_microseconds(route)?;
    }

    let mut report = Report::default();
    let [direct, tenon, portkey, litellm] = take_turns("requests/s", &routes, |route| {
        let rate = wrk.requests_per_second(&route.origin, &route.post);
        std::thread::sleep(SETTLING);
        rate
    })?;
    for (name, baseline, target) in [
        ("against Portkey, requests/s", portkey, Target::AtLeast(8.0)),
        ("against LiteLLM, requests/s", litellm, Target::AtLeast(8.0)),
        // Any nearer, and the figures above might be the mock's.
        ("against the mock alone, requests/s", direct, Target::AtMost(0.5)),
    ] {
        report.relative(name, Comparison { tenon, baseline }, target);
    }

    let [direct, tenon, portkey, litellm] = take_turns("median µs", &routes, median_microseconds)?;
    for (name, baseline) in [
        ("against Portkey, added median µs", portkey),
        ("against LiteLLM, added median µs", litellm),
    ] {
        let added = Comparison { tenon: tenon - direct, baseline: baseline - direct };
        report.relative(name, added, Target::AtMost(0.5));
    }

    let [_, tenon, ..] = &routes;
    let name = format!("{} open streams, MB PSS", streams::COUNT);
    // The table is worth having even if the streams fail.
    let memory = streams::megabytes(&host, tenon, &upstream)
        .map(|megabytes| report.absolute(&name, megabytes, Target::Under(1000.0)));
    let verdict = report.finish();
    memory.and(verdict)
}

/// The median for each route. They alternate, so that a change in the machine's speed falls on all.
fn take_turns<const N: usize>(
    what: &str,
    routes: &[Route; N],
    measure: impl Fn(&Route) -> Result<f64>,
) -> Result<[f64; N]> {
    eprintln!("{what}");
    for _ in 0..DISCARDED_RUNS {
        routes.iter().try_for_each(|route| measure(route).map(drop))?;
    }
    let mut samples = [const { Vec::new() }; N];
    for run in 1..=RUNS {
        let mut figures = Vec::new();
        for (route, samples) in routes.iter().zip(&mut samples) {
            let figure = measure(route)?;
            figures.push(format!("{} {figure:.0}", route.name));
            samples.push(figure);
        }
        eprintln!("  run {run}: {}", figures.join(", "));
    }
    Ok(samples.map(median))
}

fn median_microseconds(route: &Route) -> Result<f64> {
    route.post.median_microseconds(&route.origin)
}
