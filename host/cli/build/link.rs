//! Links a smaller release.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

/// Most of an idle host's memory is its own file. These fold identical functions, of which generics
/// leave many, and pack the table of relocations that every start reads whole.
const SMALLER: [&str; 2] = ["-Wl,--icf=all", "-Wl,-z,pack-relative-relocs"];

pub(crate) fn shrink() -> anyhow::Result<()> {
    if env::var("PROFILE")? == "release" && env::var("HOST")? == env::var("TARGET")? {
        for argument in SMALLER.into_iter().filter(|argument| works(argument).unwrap_or(false)) {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    Ok(())
}

/// Not every linker knows them, and not every C library can load the result.
fn works(argument: &str) -> anyhow::Result<bool> {
    let program = PathBuf::from(env::var("OUT_DIR")?).join("empty");
    fs::write(program.with_extension("rs"), "fn main() {}")?;
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.arg(program.with_extension("rs")).arg("-o").arg(&program).stderr(Stdio::null());
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={argument}"));
    Ok(rustc.status()?.success() && Command::new(program).status()?.success())
}
