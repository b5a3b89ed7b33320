//! The plugins inside this binary, and the grants that they start with. Nothing beneath the command
//! line knows them by name.

use std::collections::BTreeMap;

use bytes::Bytes;
use tenon_kernel::BuiltIn;
use tenon_registry::Package;
use tenon_types::{Access, Error, Grant, PluginName, Result};

/// One that a first start leaves off, and the flags that would turn it on.
pub(crate) const WAITING: (&str, &str) = ("fetch", "--allow-host example.com");

pub(crate) const USUAL_WORKFLOW: &str = "chat";

macro_rules! embedded {
    ($package:literal, $first_grant:expr) => {
        BuiltIn {
            component: include_bytes!(concat!(env!("OUT_DIR"), "/", $package, ".wasm")),
            digest: include_str!(concat!(env!("OUT_DIR"), "/", $package, ".digest")).parse()?,
            first_grant: $first_grant,
        }
    };
}

pub(crate) fn all() -> Result<Vec<BuiltIn>> {
    let own_folder = Grant { files: Some(Access::Write), ..Grant::default() };
    let scripts = Grant { sandboxes: vec!["js".into()], ..Grant::default() };
    Ok(vec![
        embedded!("tenon-files", Some(own_folder.clone())),
        embedded!("tenon-time", Some(Grant::default())),
        embedded!("tenon-fetch", None),
        embedded!("tenon-web-search", None),
        embedded!("tenon-openapi", None),
        embedded!("tenon-documents", None),
        embedded!("tenon-openai", None),
        embedded!("tenon-openai-responses", None),
        embedded!("tenon-anthropic", None),
        embedded!("tenon-gemini", None),
        embedded!("tenon-mcp", None),
        embedded!("tenon-chat", None),
        embedded!("tenon-plan", None),
        embedded!("tenon-translate", None),
        embedded!("tenon-js", Some(own_folder)),
        embedded!("tenon-bubblewrap", None),
        embedded!("tenon-run-js", Some(scripts)),
        embedded!("tenon-run-python", None),
        embedded!("tenon-shell", None),
        embedded!("tenon-browser", None),
        embedded!("tenon-android", None),
        embedded!("tenon-docker", None),
        embedded!("tenon-daytona", None),
        embedded!("tenon-e2b", None),
        embedded!("tenon-knowledge", None),
        embedded!("tenon-memory", None),
        embedded!("tenon-skills", None),
        embedded!("tenon-pet", None),
        embedded!("tenon-voiceprint", None),
        embedded!("tenon-ota", None),
        embedded!("tenon-telemetry", None),
        embedded!("tenon-content", None),
        embedded!("tenon-social", None),
        embedded!("tenon-gameplay", None),
    ])
}

/// Takes the components, some 20 MB, out of this process's resident memory.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only madvise gives back pages of the binary")]
pub(crate) fn release_pages() -> Result<()> {
    use rustix::mm::{Advice, madvise};

    let page = rustix::param::page_size();
    for BuiltIn { component, .. } in all()? {
        let aligned = component.get(component.as_ptr().align_offset(page)..).unwrap_or_default();
        let (start, length) = (aligned.as_ptr().cast_mut().cast(), aligned.len() / page * page);
        // SAFETY: These are whole pages of `include_bytes!`, which are mapped from the binary and
        // never written, so a later read brings the same bytes back.
        let _ = unsafe { madvise(start, length, Advice::LinuxDontNeed) };
    }
    Ok(())
}

pub(crate) fn component(name: &str) -> Result<Bytes> {
    let packages =
        all()?.into_iter().filter_map(|it| Package::parse(Bytes::from_static(it.component)).ok());
    let mut named = packages.filter(|it| it.manifest.as_ref().is_some_and(|it| *it.name == *name));
    named
        .next()
        .map(|it| it.bytes)
        .ok_or_else(|| Error::not_found(format!("no plugin `{name}` is built in")))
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
