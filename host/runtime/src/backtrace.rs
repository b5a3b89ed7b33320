//! Where a guest was when it trapped, by the names of its functions.

use tenon_types::text::truncate;
use wasmtime::WasmBacktrace;

const MOST_FRAMES: usize = 12;
const LONGEST_NAME: usize = 200;
/// What lies between a panic and its trap.
const PANICKING: [&str; 6] = [
    "panick",
    "rust_begin_unwind",
    "rust_panic",
    "abort",
    "__rust_end_short_backtrace",
    "__rust_start_panic",
];

/// `None` for a component with no names in it.
pub(crate) fn symbolised(trap: &wasmtime::Error) -> Option<String> {
    let names =
        trap.downcast_ref::<WasmBacktrace>()?.frames().iter().filter_map(|frame| {
            Some(format!("{:#}", rustc_demangle::demangle(frame.func_name()?)))
        });
    let own =
        names.skip_while(|name| PANICKING.iter().any(|part| name.contains(part))).take(MOST_FRAMES);
    let lines: Vec<String> = own
        .enumerate()
        .map(|(depth, name)| format!("{depth:>3}: {}", truncate(&name, LONGEST_NAME)))
        .collect();
    (!lines.is_empty()).then(|| format!("innermost first\n{}", lines.join("\n")))
}
