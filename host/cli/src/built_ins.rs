//! The plugins inside this binary, and the grants that they start with. Nothing beneath the command
//! line knows them by name.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tenon_kernel::BuiltIn;
use tenon_types::{Access, Folder, Grant, PluginName, Result};

/// The one that a first start leaves off, and the flags that would turn it on.
pub(crate) const WAITING: (&str, &str) = ("fetch", "--allow-host example.com");

macro_rules! embedded {
    ($package:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $package, ".wasm"))
    };
}

pub(crate) fn all() -> Vec<BuiltIn> {
    let own_folder = Grant { files: Some(Access::Write), ..Grant::default() };
    vec![
        BuiltIn { component: embedded!("tenon-files"), first_grant: Some(own_folder) },
        BuiltIn { component: embedded!("tenon-time"), first_grant: Some(Grant::default()) },
        BuiltIn { component: embedded!("tenon-fetch"), first_grant: None },
    ]
}

/// What `tenon mcp --dir` enables.
pub(crate) fn for_project(folder: PathBuf, access: Access) -> Result<BTreeMap<PluginName, Grant>> {
    let mount =
        Grant { files: Some(access), folder: Some(Folder::Mount(folder)), ..Grant::default() };
    Ok([("files".parse()?, mount), ("time".parse()?, Grant::default())].into())
}
