//! Components to install, all built from source.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tenon_registry::{Signature, SigningKey};

const FIXTURES: [&str; 5] = ["conformance", "ledger", "probe", "shapes", "word-count"];

/// One of tests/fixtures. The first call builds them all.
pub(crate) fn fixture(name: &str) -> &'static str {
    static BUILT: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("guests");
        tenon_guest_build::build(&workspace, &target, &FIXTURES).unwrap()
    });
    BUILT[FIXTURES.iter().position(|known| *known == name).unwrap()].to_str().unwrap()
}

/// A component whose function `get` returns `number`, with `more` among its definitions.
pub(crate) fn answering(number: u32, more: &str) -> Vec<u8> {
    from_text(&format!(
        r#"(component {more}
            (core module $m (func (export "get") (result i32) i32.const {number}))
            (core instance $i (instantiate $m))
            (func (export "get") (result u32) (canon lift (core func $i "get"))))"#
    ))
}

/// The plugin `name` at `version`, whose `get` returns the version's digits: 120 for 1.2.0.
pub(crate) fn versioned(name: &str, version: &str) -> Vec<u8> {
    let manifest = format!("name='{name}'\\nversion='{version}'\\ndescription='Gives a number'");
    let number = version.replace('.', "").parse().unwrap();
    answering(number, &format!(r#"(@custom "tenon:manifest" "{manifest}")"#))
}

pub(crate) fn signed(component: &[u8], key: &SigningKey) -> Vec<u8> {
    Signature::make(key, component).unwrap().appended_to(component)
}

pub(crate) fn from_text(text: &str) -> Vec<u8> {
    wat::parse_str(text).unwrap()
}
