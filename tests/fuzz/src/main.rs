//! Every Rust target, in one program. `TENON_FUZZ_TARGET` chooses one, and a panic is a finding.

#![no_main]

mod cursor;
mod keys;
mod packages;
mod peers;
mod scrubber;
mod shape;
mod signature;
mod sse;
mod text;

use std::sync::LazyLock;

// The providers' framing finds these two at its crate's root.
use crate::sse::{Failure, Result};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(chosen);

libfuzzer_sys::fuzz_target!(|input: &[u8]| (*TARGET)(input));

fn chosen() -> fn(&[u8]) {
    match std::env::var("TENON_FUZZ_TARGET").unwrap_or_default().as_str() {
        "catalog" => packages::catalog,
        "cursor" => cursor::rest,
        "frame" => peers::frame,
        "host-pattern" => text::host_pattern,
        "keys" => keys::order,
        "link" => peers::link,
        "manifest" => packages::manifest,
        "offer" => peers::offer,
        "package" => packages::package,
        "packet" => peers::packet,
        "scrubber" => scrubber::pieces,
        "shape" => shape::codec,
        "signature" => signature::header,
        "sse" => sse::documents,
        "text" => text::values,
        other => panic!("TENON_FUZZ_TARGET is `{other}`, which is no target"),
    }
}

/// Uneven pieces, whose sizes the bytes themselves decide, so that a mutation also moves the cuts.
fn cut(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let size = 1 + usize::from(*bytes.first()?) % 23;
        let (piece, rest) = bytes.split_at(size.min(bytes.len()));
        bytes = rest;
        Some(piece)
    })
}
