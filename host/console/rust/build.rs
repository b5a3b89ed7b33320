//! Builds the console with npm, in a copy, so that the checkout stays clean. Without Node.js the
//! binary is built all the same, and its page says why it has no console.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

const CONSOLE: &str = "host/console";
const SDK: &str = "sdk/js/src";
const LEFT_OUT: [&str; 4] = ["Cargo.toml", "dist", "node_modules", "rust"];
/// `skip` builds without it, and `require` fails where it cannot be built.
const SWITCH: &str = "TENON_BUILD_CONSOLE";
/// What Vite needs.
const OLDEST_NODE: (u32, u32) = (20, 19);

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed={SWITCH}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let files = match env::var(SWITCH).unwrap_or_default().as_str() {
        "skip" => format!("Err({:?})", format!("{SWITCH} was `skip`")),
        "require" => build(&out)?,
        "" => build(&out).unwrap_or_else(|cause| {
            println!("cargo::warning=building without the console, since {cause}");
            println!("cargo::warning=to try again, build with {SWITCH}=require");
            format!("Err({:?})", cause.to_string())
        }),
        _ => bail!("{SWITCH} is `skip` or `require`"),
    };
    Ok(fs::write(out.join("files.rs"), files)?)
}

/// Gives the source of `FILES`.
fn build(out: &Path) -> Result<String> {
    check_node()?;
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let (console, dist) = (out.join(CONSOLE), out.join("dist"));
    for folder in [CONSOLE, SDK] {
        mirror(&root.join(folder), &out.join(folder)).context("its sources could not be copied")?;
    }

    let lock = fs::read(console.join("package-lock.json"))?;
    let receipt = console.join("node_modules/.installed");
    if !fs::read(&receipt).is_ok_and(|installed| installed == lock) {
        npm(&console, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(receipt, lock)?;
    }
    npm(&console, &["run", "build", "--", "--emptyOutDir", "--outDir", &dist.to_string_lossy()])?;

    let mut entries = String::new();
    compress(&dist, "", &mut entries)?;
    Ok(format!("Ok(&[{entries}])"))
}

fn check_node() -> Result<()> {
    let said = Command::new("node").arg("--version").output().context("Node.js was not found")?;
    let said = String::from_utf8_lossy(&said.stdout);
    let mut numbers = said.trim_start_matches('v').split('.').map(|it| it.parse().unwrap_or(0));
    let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    ensure!(version >= OLDEST_NODE, "Node.js {} is too old", said.trim());
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut npm = Command::new("npm");
    let ended = npm.args(arguments).current_dir(folder).output().context("npm was not found")?;
    if !ended.status.success() {
        let said = String::from_utf8_lossy(&ended.stderr);
        said.lines().take(20).for_each(|line| println!("cargo::warning={line}"));
        bail!("`npm {}` failed", arguments[0]);
    }
    Ok(())
}

/// Leaves the packages that are installed in `to`.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for old in sources_in(to)? {
        if old.is_dir() { fs::remove_dir_all(old) } else { fs::remove_file(old) }?;
    }
    for source in sources_in(from)? {
        println!("cargo::rerun-if-changed={}", source.display());
        let copy = to.join(source.strip_prefix(from)?);
        if source.is_dir() { mirror(&source, &copy)? } else { fs::copy(source, copy).map(drop)? }
    }
    Ok(())
}

fn sources_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| !LEFT_OUT.iter().any(|name| path.ends_with(name)));
    paths.sort();
    Ok(paths)
}

/// Replaces each file with its compressed form, and lists it.
fn compress(folder: &Path, prefix: &str, entries: &mut String) -> Result<()> {
    for path in sources_in(folder)? {
        let name = format!("{prefix}{}", path.strip_prefix(folder)?.display());
        if path.is_dir() {
            compress(&path, &format!("{name}/"), entries)?;
            continue;
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&fs::read(&path)?)?;
        fs::write(&path, encoder.finish()?)?;
        writeln!(entries, "({name:?}, include_bytes!({:?})),", path.to_string_lossy())?;
    }
    Ok(())
}
