//! Turns the ways in which a call can end badly into errors that name the cause and the next step.

use std::time::Duration;

use tenon_types::limits::{LARGEST_CALL_MEMORY, LIST_ELEMENTS, LONGEST_CALL_TIME};
use tenon_types::text::{size, truncate};
use tenon_types::{Code, Error, Grant, LogLevel, LogLine, Reason};
use wasmtime::PoolConcurrencyLimitError;
use wasmtime::component::ResourceTableError;
use wasmtime_wasi::I32Exit;

use crate::instance::HOST_HANDLES;
use crate::memory::OutOfMemory;
use crate::{Bounds, Runtime};

/// Of a message that the guest wrote.
pub(crate) const LONGEST_MESSAGE: usize = 16 * 1024;

pub(crate) enum Failure {
    /// Already in words.
    Reported(Error),
    Stopped(wasmtime::Error),
    Timeout,
    ResultTooLarge,
    TooManyElements,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Reported(error)
    }
}

impl From<wasmtime::Error> for Failure {
    fn from(error: wasmtime::Error) -> Self {
        Self::Stopped(error)
    }
}

/// `denial` says what the guest was last refused, which is the likely cause of its own errors.
pub(crate) fn explain(
    failure: Failure,
    runtime: &Runtime,
    bounds: &Bounds,
    logs: &[LogLine],
    denial: Option<String>,
) -> Error {
    let mut error = match failure {
        Failure::Reported(error) => error,
        Failure::Stopped(cause) => stopped(&cause, runtime, bounds, logs),
        Failure::Timeout => timeout(bounds),
        Failure::ResultTooLarge => result_too_large(runtime),
        Failure::TooManyElements => Error::tool_failed(
            Reason::ResultTooLarge,
            format!("the result has more than {LIST_ELEMENTS} list elements"),
        )
        .hint("ask for less, or have the plugin export `tenon:tool`, which has no such limit"),
    };
    // A guest that reports the refusal in the host's own words needs only the remedy added.
    let remedy = |denial: String| {
        denial.strip_prefix(&format!("{}; ", error.message)).map(Into::into).unwrap_or(denial)
    };
    error.hint = error.hint.take().or(denial.map(remedy));
    error
}

fn stopped(cause: &wasmtime::Error, runtime: &Runtime, bounds: &Bounds, logs: &[LogLine]) -> Error {
    match cause.downcast_ref() {
        Some(OutOfMemory::Call { wanted }) => return out_of_memory(*wanted, bounds),
        Some(OutOfMemory::Host) => {
            let message = format!(
                "the running calls use all that they may of the host's {} of guest memory",
                size(runtime.memory.capacity())
            );
            return Error::new(Code::Unavailable, message).hint(
                "try again shortly, or raise the limit with `tenon serve --max-memory SIZE`",
            );
        }
        None => {}
    }
    if cause.is::<PoolConcurrencyLimitError>() {
        return Error::new(Code::Unavailable, "the host's instance pool is full")
            .hint("try again shortly");
    }
    let root = cause.root_cause().to_string();
    // wasmtime has no public type for this one.
    if root.contains("fuel allocated for hostcalls") {
        return result_too_large(runtime);
    }
    let mut message = match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(I32Exit(status)), _) => {
            format!("the plugin exited with status {status} before it returned")
        }
        (_, Some(ResourceTableError::Full)) => {
            format!("the plugin held more than {HOST_HANDLES} handles at once")
        }
        _ => format!(
            "the plugin trapped: {}",
            truncate(root.trim_start_matches("wasm trap: "), LONGEST_MESSAGE)
        ),
    };
    for line in last_words(logs) {
        message = format!("{message}\n{}", truncate(line, 500));
    }
    Error::tool_failed(Reason::Trap, message)
}

/// Where a panic or an uncaught exception leaves its message.
fn last_words(logs: &[LogLine]) -> Vec<&str> {
    let stderr =
        logs.iter().filter(|line| line.level == LogLevel::Stderr).map(|line| line.message.as_str());
    let telling = stderr.filter(|line| !line.trim().is_empty() && !line.contains("RUST_BACKTRACE"));
    let mut lines: Vec<&str> = telling.rev().take(8).collect();
    lines.reverse();
    lines
}

fn timeout(bounds: &Bounds) -> Error {
    let limit = bounds.grant.timeout();
    let longer = (limit * 2).clamp(Duration::from_secs(1), LONGEST_CALL_TIME);
    let needs = Grant { timeout_ms: Some(longer.as_millis() as u64), ..Grant::default() };
    Error::tool_failed(Reason::Timeout, format!("the call ran past its time limit of {limit:?}"))
        .hint(format!("to raise the limit, {}", (bounds.remedy)(&needs)))
}

fn out_of_memory(wanted: u64, bounds: &Bounds) -> Error {
    let limit = bounds.grant.memory();
    let larger = wanted.min(LARGEST_CALL_MEMORY).next_power_of_two();
    let needs = Grant { memory_bytes: Some(larger), ..Grant::default() };
    Error::tool_failed(
        Reason::Memory,
        format!("the call needs more than its memory limit of {}", size(limit)),
    )
    .hint(format!("to raise the limit, {}", (bounds.remedy)(&needs)))
}

fn result_too_large(runtime: &Runtime) -> Error {
    let message =
        format!("the result is larger than the limit of {}", size(runtime.limits.payload));
    Error::tool_failed(Reason::ResultTooLarge, message)
        .hint("ask for less, or raise the limit with `tenon serve --max-payload SIZE`")
}
