//! What the process has counted since it started. No label names a workspace, a person or a tool,
//! of which there may be any number.

mod family;
mod page;
mod sample;

pub use self::family::Family;
pub use self::page::Page;
pub use self::sample::{Counted, Counter, Gauge, Histogram, Sample, Sum};

/// Declares each family, and the function that writes them all.
macro_rules! families {
    ($($family:ident: $sample:ident = $name:literal $labels:tt, $help:literal;)*) => {
        $(
            #[doc = $help]
            pub static $family: Family<$sample, { <[&str]>::len(&$labels) }> =
                Family::new($name, $help, $labels);
        )*

        pub fn write(page: &mut Page) {
            // So that it reads 0 before the first run, and is not absent.
            RUNS_RUNNING.with([]);
            $($family.write(page);)*
        }
    };
}

families! {
    REQUESTS: Counter = "tenon_requests_total" ["method", "route", "status"],
        "Requests that have been answered, on HTTP or to a peer.";
    REQUEST_TIMES: Histogram = "tenon_request_duration_seconds" ["route"],
        "From a request's head until its response's.";
    CALL_TIMES: Histogram = "tenon_call_duration_seconds" ["plugin"],
        "Of calls, with their wait for a turn.";
    CALL_ERRORS: Counter = "tenon_call_errors_total" ["plugin", "error"],
        "Calls that have failed, or were refused or cancelled.";
    MODEL_REQUESTS: Counter = "tenon_model_requests_total" ["provider", "model", "outcome"],
        "Attempts to ask a model. Each retry and each fallback is one.";
    MODEL_TIMES: Histogram = "tenon_model_duration_seconds" ["provider", "model"],
        "Of attempts to ask a model.";
    FIRST_CHUNK_TIMES: Histogram = "tenon_model_first_chunk_seconds" ["provider", "model"],
        "Until the first output of a streamed answer.";
    MODEL_TOKENS: Counter = "tenon_model_tokens_total" ["provider", "model", "kind"],
        "Tokens that were charged. Input has those of the cache, and output those of reasoning.";
    MODEL_COSTS: Sum = "tenon_model_cost_total" ["provider", "model"],
        "What was charged, in the currency of the model's prices.";
    RUNS: Counter = "tenon_runs_total" ["status"],
        "Runs that have ended.";
    RUN_TIMES: Histogram = "tenon_run_duration_seconds" [],
        "From when a run begins or goes on until it ends or waits.";
    RUNS_RUNNING: Gauge = "tenon_runs_running" [],
        "Runs at work, without those that wait for a person, a timer or a sub-agent.";
    PEERS: Gauge = "tenon_peers" ["transport"],
        "Peers that are connected, and have proved who they are.";
    PEER_CONNECTIONS: Counter = "tenon_peer_connections_total" ["transport"],
        "How often a peer has connected, and proved who it is.";
}
