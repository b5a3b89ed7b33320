//! The CNCF's layout: a config that lists imports and exports, and the component as the one layer.

use std::collections::BTreeMap;

use bytes::Bytes;
use oci_client::annotations::{
    ORG_OPENCONTAINERS_IMAGE_DESCRIPTION as DESCRIPTION, ORG_OPENCONTAINERS_IMAGE_TITLE as TITLE,
    ORG_OPENCONTAINERS_IMAGE_VERSION as VERSION,
};
use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, ImageIndexEntry,
    OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest,
};
use serde_json::json;
use tenon_types::text::{excerpt, quoted};
use tenon_types::{Digest, Error, Result};

use crate::Package;

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
const OS: &str = "wasip2";
/// An index's entries of any other type have to be passed over.
const MANIFEST_TYPES: [&str; 4] = [
    OCI_IMAGE_MEDIA_TYPE,
    OCI_IMAGE_INDEX_MEDIA_TYPE,
    IMAGE_MANIFEST_MEDIA_TYPE,
    IMAGE_MANIFEST_LIST_MEDIA_TYPE,
];
/// A fixed time, so that pushing a file again gives the same digest.
const CREATED: &str = "1970-01-01T00:00:00Z";

pub(super) struct Artifact {
    pub(super) config: Bytes,
    pub(super) manifest: Bytes,
}

pub(super) fn describe(package: &Package) -> Artifact {
    let config = json!({
        "created": CREATED,
        "architecture": "wasm",
        "os": OS,
        "layerDigests": [package.digest],
        "component": { "exports": package.exports, "imports": package.imports },
    });
    let config = Bytes::from(config.to_string());
    let descriptor = |media_type: &str, digest: Digest, bytes: &[u8]| OciDescriptor {
        media_type: media_type.into(),
        digest: digest.to_string(),
        size: bytes.len() as i64,
        ..OciDescriptor::default()
    };
    let own = package.manifest.as_ref();
    // `oras pull` saves only a layer that has a file's name.
    let file_name = format!("{}.wasm", own.map_or("plugin", |manifest| &manifest.name));
    let manifest = OciImageManifest {
        media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()),
        config: descriptor(CONFIG_TYPE, Digest::of(&config), &config),
        layers: vec![OciDescriptor {
            annotations: Some([(TITLE.into(), file_name)].into()),
            ..descriptor(LAYER_TYPE, package.digest, &package.bytes)
        }],
        annotations: own.map(|own| {
            BTreeMap::from([
                (TITLE.into(), own.name.to_string()),
                (VERSION.into(), own.version.clone()),
                (DESCRIPTION.into(), own.description.clone()),
            ])
        }),
        ..OciImageManifest::default()
    };
    Artifact { config, manifest: json!(manifest).to_string().into() }
}

/// Other tools give it media types of their own, and `oras push` by default only a file's name.
pub(super) fn component_layer(manifest: &OciImageManifest) -> Result<OciDescriptor> {
    let is_wasm = |layer: &&OciDescriptor| {
        let title = layer.annotations.as_ref().and_then(|notes| notes.get(TITLE));
        layer.media_type.ends_with("wasm")
            || title.is_some_and(|title| title.to_ascii_lowercase().ends_with(".wasm"))
    };
    match manifest.layers.iter().filter(is_wasm).collect::<Vec<_>>()[..] {
        // Its `urls` would be fetched in the registry's place.
        [only] => Ok(OciDescriptor { urls: None, ..only.clone() }),
        [] => {
            let types = manifest.layers.iter().take(3).map(|layer| excerpt(&layer.media_type));
            Err(Error::invalid(format!("it holds no WebAssembly, only {}", quoted(types))))
        }
        ref several => Err(Error::invalid(format!(
            "it holds {} WebAssembly files, and a plugin is one",
            several.len()
        ))),
    }
}

/// Picks from an index of images for several platforms. Gives the digest of the first that fits best.
pub(super) fn wasm_entry(entries: &[ImageIndexEntry]) -> Result<String> {
    let distance = |entry: &&ImageIndexEntry| match &entry.platform {
        Some(platform) if !platform.architecture.to_string().starts_with("wasm") => 3,
        Some(platform) if platform.os.to_string() == OS => 0,
        Some(_) => 1,
        None => 2,
    };
    let known = entries.iter().filter(|it| MANIFEST_TYPES.contains(&it.media_type.as_str()));
    let best = known.min_by_key(distance).map(|entry| entry.digest.clone());
    best.ok_or_else(|| Error::invalid("it is an index that lists no image"))
}
