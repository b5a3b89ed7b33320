//! The plugins inside this binary, and the grants that they start with. Nothing beneath the command
//! line knows them by name.

use std::collections::BTreeMap;

use tenon_kernel::BuiltIn;
use tenon_types::{Access, Grant, PluginName, Result};

/// One that a first start leaves off, and the flags that would turn it on.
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
        BuiltIn { component: embedded!("tenon-web-search"), first_grant: None },
    ]
}

/// What `tenon mcp --dir` enables.
pub(crate) fn for_project(folder: &str, access: Access) -> Result<BTreeMap<PluginName, Grant>> {
    let only = match access {
        Access::Read => ["read", "list", "glob", "grep"].map(String::from).into(),
        Access::Write => Vec::new(),
    };
    // Editors tell their models the project's whole path, and models use it.
    let config = [("host_path".into(), folder.into())].into();
    let files = Grant { files: Some(access), only, config, ..Grant::default() };
    Ok([("files".parse()?, files), ("time".parse()?, Grant::default())].into())
}
