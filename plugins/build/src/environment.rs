//! Keeps the settings of the outer build away from the nested one.

use std::env;
use std::process::Command;

/// Prefixes of what describes the outer build: its flags, wrappers, package and profile.
const OUTER: [&str; 7] = [
    "CARGO_",
    "CLIPPY_",
    "OUT_DIR",
    "RUSTC_LINKER",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
];

/// Prefixes of what describes the machine, or is meant for guests.
const SHARED: [&str; 8] = [
    "CARGO_BUILD_JOBS",
    "CARGO_HOME",
    "CARGO_HTTP_",
    "CARGO_MAKEFLAGS",
    "CARGO_NET_",
    "CARGO_REGISTRIES_",
    "CARGO_REGISTRY_",
    "CARGO_TARGET_WASM32_",
];

pub(crate) fn forget_outer_build(cargo: &mut Command) {
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(describes_outer_build) {
            cargo.env_remove(name);
        }
    }
}

fn describes_outer_build(name: &str) -> bool {
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    is_among(&OUTER) && !is_among(&SHARED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_go_and_the_way_to_the_registry_stays() {
        for name in ["CARGO_ENCODED_RUSTFLAGS", "CARGO_BUILD_TARGET", "RUSTC_WORKSPACE_WRAPPER"] {
            assert!(describes_outer_build(name), "{name}");
        }
        for name in ["CARGO_HOME", "CARGO_NET_OFFLINE", "RUSTUP_TOOLCHAIN", "RUSTC_BOOTSTRAP"] {
            assert!(!describes_outer_build(name), "{name}");
        }
    }
}
