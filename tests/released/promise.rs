//! Holds a part of the public surface to its list. The command line's own tests use this too.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

#[track_caller]
pub(crate) fn hold(list: &str, today: &BTreeSet<String>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released").join(list);
    let text = fs::read_to_string(&path).expect("the list exists");
    let released: BTreeSet<String> = text.lines().map(Into::into).collect();
    let lines = |of: &BTreeSet<String>, without| -> String {
        of.difference(without).map(|line| format!("{line}\n")).collect()
    };

    let lost = lines(&released, today);
    assert!(lost.is_empty(), "this was released, and has changed or gone:\n{lost}");
    if env::var_os("TENON_RELEASE").is_some() {
        return fs::write(path, lines(today, &BTreeSet::new())).expect("the list is writable");
    }
    let new = lines(today, &released);
    assert!(new.is_empty(), "`TENON_RELEASE=1 cargo test released` adds this to {list}:\n{new}");
}
