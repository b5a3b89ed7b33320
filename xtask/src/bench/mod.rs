//! Benchmarks: Tenon and a baseline take turns on one machine, and the ratio is held to a target.

mod agents;
mod calls;
mod cluster;
mod crowd;
mod gateway;
mod growth;
mod guests;
mod http;
mod mock;
mod neighbours;
mod peers;
mod reload;
mod report;
mod sandboxes;
mod scale;
mod services;
mod stdio;
mod telemetry;
mod timing;
mod words;
mod wrk;

use anyhow::Result;

use crate::Task;

pub(crate) const BENCHMARKS: &[Task] = &[
    Task {
        name: "calls",
        about: "a word count over REST and MCP, and the host's memory",
        run: calls::run,
    },
    Task { name: "guests", about: "the same in Python and JavaScript", run: guests::run },
    Task { name: "scale", about: "1,000 plugins and 10,000 workspaces", run: scale::run },
    Task { name: "growth", about: "time and memory at ten times the size", run: growth::run },
    Task {
        name: "neighbours",
        about: "one workspace's latency while another's guests spin",
        run: neighbours::run,
    },
    Task {
        name: "gateway",
        about: "chat completions beside Portkey and LiteLLM, and 2,000 open streams",
        run: gateway::run,
    },
    Task {
        name: "agents",
        about: "a run beside the OpenAI Agents SDK, many runs at once, and long threads",
        run: agents::run,
    },
    Task {
        name: "sandboxes",
        about: "a line of code in a sandbox, beside starting node, python3 or bwrap",
        run: sandboxes::run,
    },
    Task {
        name: "services",
        about: "a document read beside SurrealDB's own, and searches over 100,000 passages",
        run: services::run,
    },
    Task { name: "peers", about: "1,000 devices on WebRTC, and 50 voice calls", run: peers::run },
    Task {
        name: "telemetry",
        about: "readings beside a row for each in SurrealDB",
        run: telemetry::run,
    },
    Task {
        name: "cluster",
        about: "what devices and changes cost among three nodes",
        run: cluster::run,
    },
    Task { name: "reload", about: "from saving a Rust file to the new answer", run: reload::run },
];

const RUNS: usize = 5;

/// The medians of Tenon's runs and of the baseline's.
#[derive(Clone, Copy)]
struct Comparison {
    tenon: f64,
    baseline: f64,
}

impl Comparison {
    /// Alternates the two, so that a change in the machine's speed falls on both.
    fn measure(
        what: &str,
        mut tenon: impl FnMut() -> Result<f64>,
        mut baseline: impl FnMut() -> Result<f64>,
    ) -> Result<Self> {
        eprintln!("{what}");
        // Discarded: it fills pools and lets a JIT compiler settle.
        tenon()?;
        baseline()?;

        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for run in 1..=RUNS {
            let (tenon, baseline) = (tenon()?, baseline()?);
            eprintln!("  run {run}: Tenon {tenon:.0}, baseline {baseline:.0}");
            ours.push(tenon);
            theirs.push(baseline);
        }
        Ok(Self { tenon: median(ours), baseline: median(theirs) })
    }

    fn ratio(self) -> f64 {
        self.tenon / self.baseline
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
