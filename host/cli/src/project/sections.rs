//! What a toolchain leaves out of a component: the manifest, and the WIT doc comments.

use std::path::Path;

use tenon_types::{Error, Result};
use wasm_encoder::{ComponentSection, CustomSection};
use wit_parser::{PackageMetadata, Resolve};

pub(super) fn append(component: &mut Vec<u8>, name: &str, data: &[u8]) {
    CustomSection { name: name.into(), data: data.into() }.append_to_component(component);
}

/// `None` for a project with no WIT of its own.
pub(super) fn wit_docs(folder: &Path) -> Result<Option<Vec<u8>>> {
    if !folder.is_dir() {
        return Ok(None);
    }
    let mut resolve = Resolve::default();
    let (package, _) = resolve.push_dir(folder).map_err(|fault| {
        Error::invalid(format!(
            "cannot read the WIT in {}: {}",
            folder.display(),
            resolve.render_error(&fault)
        ))
    })?;
    let docs = PackageMetadata::extract(&resolve, package).encode();
    docs.map(Some).map_err(|cause| Error::internal("encode the doc comments", cause))
}
