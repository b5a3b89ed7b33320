//! Finds which of Tenon's contracts a component exports.

use tenon_types::{Code, Error, Result};
use wasmtime::component::InstancePre;

use crate::instance::State;

/// `None` unless it exports some version of `interface`. `bind` checks that export's types.
pub(crate) fn find<T>(
    linked: &InstancePre<State>,
    interface: &str,
    bind: impl FnOnce(InstancePre<State>) -> wasmtime::Result<T>,
) -> Result<Option<T>> {
    let outline = linked.component().component_type();
    let mut exports = outline.exports(linked.engine()).map(|(name, _)| name);
    let Some(name) = exports.find(|name| name.starts_with(interface)) else { return Ok(None) };
    bind(linked.clone()).map(Some).map_err(|cause| {
        let message = format!("the export `{name}` is not one that this host knows: {cause:#}");
        Error::new(Code::InvalidComponent, message)
            .hint("build the plugin against the contracts in this release's wit/ folder")
    })
}

/// An export that was there when the same code was first loaded.
pub(crate) fn had<T>(export: &Option<T>) -> wasmtime::Result<&T> {
    export.as_ref().ok_or_else(|| wasmtime::format_err!("the export is gone"))
}
